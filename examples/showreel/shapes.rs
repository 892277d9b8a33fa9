//! A wall of tiles whose motifs morph and turn in waves.

use kinora::Result;
use kinora::explain::{Layout, Side};
use kinora::prelude::*;

use super::Chapter;
use super::look::*;

const TILE: f32 = 2.25;
/// The colours of a tile's ground and of its motif.
const SCHEMES: [(Color, Color); 5] =
    [(INK, AMBER), (AMBER, INK), (PAPER, FLAME), (FLAME, PAPER), (MINT, INK)];

fn motifs() -> [Path; 7] {
    let r = TILE / 2.0;
    let quarter = |builder: PathBuilder, center: [f32; 2], radius, start| {
        builder.arc(center, radius, degrees(start), degrees(90.0))
    };
    let corners = [[r, r], [-r, r], [-r, -r], [r, -r]];
    let sparkle = corners.into_iter().zip([270.0, 0.0, 90.0, 180.0]);
    let sparkle =
        sparkle.fold(Path::builder(), |b, (c, a)| b.arc(c, r, degrees(a), degrees(-90.0)));
    [
        Path::circle(r),
        quarter(Path::builder().move_to([-r, -r]), [-r, -r], TILE, 0.0).close().build(),
        Polygon::star(8, r * 0.9, r * 0.5).into(),
        quarter(quarter(Path::builder(), [-r, -r], TILE, 0.0), [r, r], TILE, 180.0).close().build(),
        [Path::circle(r * 0.85), Path::circle(r * 0.4).reversed()].into_iter().collect(),
        Path::polygon([[-r, -r], [r, -r], [-r, r]]),
        sparkle.close().build(),
    ]
}

pub fn build(chapter: &mut Chapter) -> Result<Animation> {
    chapter.add(Background::new(IRIS));
    let motifs = motifs();
    let mut tiles = Vec::new();
    for (row, column) in (0..4).flat_map(|row| (0..8).map(move |column| (row, column))) {
        let place = vec3(-7.875 + TILE * column as f32, 3.375 - TILE * row as f32, 0.0);
        let (ground, ink) = SCHEMES[(row * 2 + column) % SCHEMES.len()];
        let motif = |wave: usize| motifs[(row * 3 + column + wave * 2) % motifs.len()].clone();

        // The ground is a little large, so that no seam shows between tiles.
        let square = Rectangle::new(TILE + 0.02, TILE + 0.02).fill(ground);
        let tile = chapter.add(
            Composite
                .with(square)
                .clipped(Path::rectangle(Rect::centered([TILE + 0.02; 2])))
                .at_point(place),
        );
        let shape = chapter.stage.add_to(tile, Shape::new(motif(0)).fill(ink));
        let change = |wave: usize| {
            let (seconds, ease) = (0.7, Ease::QuartInOut);
            (shape.morph_to(motif(wave)).over(seconds).ease(ease))
                .with(shape.turn(Vec3::Z, degrees(-90.0)).over(seconds).ease(ease))
                .lasting(1.05)
        };
        let enter = shape.grow_in().over(0.6).ease(Ease::QuintOut).lasting(0.8);
        let start = 0.05 + 0.05 * (row + column) as f64;
        tiles.push(enter.then(sequence((1..4).map(change))).delay(start));
    }
    let words = chapter.fonts.display("Shapes that morph.", 1.05).fill(PAPER);
    let plate = Layout::card(words.highlight("morph.", AMBER)).width(5.0 * TILE).height(TILE);
    let plate = chapter.write(plate.rounded(TILE / 2.0).fill(IRIS));
    Ok(parallel(tiles)
        .with(plate.grow_in().ease(Ease::BackOut).delay(0.35))
        .with(chapter.caption("tile.morph_to(star)", Side::BOTTOM)))
}
