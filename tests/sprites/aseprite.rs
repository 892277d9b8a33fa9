//! What the corpus has no reference for, on files that are built here.

use kinora::prelude::{Cels, Rect, Sprite};

use crate::build::*;
use crate::{pixels, tags};

fn read(size: [u16; 2], bits: u16, flags: u32, frames: &[&[Vec<u8>]]) -> Sprite {
    Sprite::from_bytes(&aseprite(size, bits, flags, frames)).unwrap()
}

fn dot(layer: u16, z_index: i16, color: [u8; 4]) -> Vec<u8> {
    cel(layer, 0, z_index, [1, 1], &color)
}

fn plain() -> Vec<u8> {
    layer(1, 0, 0, 0, 255)
}

/// The expected colours are the W3C's formulas, evaluated in floating point.
#[test]
fn every_blend_mode_follows_its_formula() {
    let expected: [[u8; 3]; 19] = [
        [40, 180, 120],
        [31, 71, 14],
        [209, 209, 136],
        [162, 141, 28],
        [40, 100, 30],
        [200, 180, 120],
        [237, 255, 57],
        [0, 35, 0],
        [63, 164, 28],
        [170, 125, 28],
        [160, 80, 90],
        [177, 139, 122],
        [11, 181, 108],
        [186, 104, 46],
        [31, 171, 111],
        [209, 109, 39],
        [240, 255, 150],
        [160, 0, 0],
        [255, 142, 64],
    ];
    for (mode, expected) in (0..).zip(expected) {
        let (below, above) = (dot(0, 0, [200, 100, 30, 255]), dot(1, 0, [40, 180, 120, 255]));
        let sprite = read([1, 1], 32, 1, &[&[plain(), layer(1, 0, 0, mode, 255), below, above]]);
        let found = pixels(&sprite, 0)[0];
        let is_close = found.iter().zip(expected).all(|(&a, b)| a.abs_diff(b) <= 1);
        assert!(is_close, "mode {mode}: {found:?}, not {expected:?}");
    }
}

#[test]
fn a_z_index_moves_a_cel_among_the_layers_for_one_frame() {
    let first = [plain(), plain(), dot(0, 1, RED), dot(1, 0, GREEN)];
    let second = [linked_cel(0, 0), linked_cel(1, 0)];
    let sprite = read([1, 1], 32, 1, &[&first, &second, &[dot(0, 0, RED), dot(1, -1, BLUE)]]);
    assert_eq!([0, 1, 2].map(|cel| pixels(&sprite, cel)[0]), [RED, GREEN, RED]);
}

#[test]
fn hidden_groups_and_reference_layers_are_left_out() {
    let layers = [plain(), layer(0, 1, 0, 0, 255), layer(1, 0, 1, 0, 255), layer(65, 0, 0, 0, 255)];
    let cels = [dot(0, 0, RED), dot(2, 0, GREEN), dot(3, 0, BLUE)];
    assert_eq!(pixels(&read([1, 1], 32, 1, &[&[&layers[..], &cels].concat()]), 0), [RED]);
}

#[test]
fn a_group_fades_as_one_picture_only_where_the_file_says_so() {
    let inner = || layer(1, 0, 1, 0, 255);
    let chunks = [layer(1, 1, 0, 0, 51), inner(), inner(), dot(1, 0, RED), dot(2, 0, GREEN)];
    assert_eq!(pixels(&read([1, 1], 32, 3, &[&chunks]), 0), [[0, 255, 0, 51]]);
    assert_eq!(pixels(&read([1, 1], 32, 1, &[&chunks]), 0), [GREEN]);
}

#[test]
fn tiles_flip_across_down_and_diagonally() {
    let tiles = [1, 1 | FLIP_X, 1 | FLIP_Y, 1 | FLIP_DIAGONAL, 1 | FLIP_DIAGONAL | FLIP_X, 0];
    let greys = [[9, 255]; 4].into_iter().chain([1, 2, 3, 4].map(|grey| [grey, 255]));
    let set = tileset(2, 2, &greys.flatten().collect::<Vec<_>>());
    let sprite = read([12, 2], 16, 1, &[&[set, layer(1, 2, 0, 0, 255), tile_cel(0, &tiles)]]);
    let greys: Vec<_> = pixels(&sprite, 0).iter().map(|pixel| pixel[0]).collect();
    assert_eq!(greys[..12], [1, 2, 2, 1, 3, 4, 1, 3, 3, 1, 0, 0]);
    assert_eq!(greys[12..], [3, 4, 4, 3, 1, 2, 2, 4, 4, 2, 0, 0]);
}

#[test]
fn the_transparent_index_is_solid_on_a_background_and_palettes_change_by_frame() {
    for (flags, first) in [(1, CLEAR), (9, RED)] {
        let start =
            [palette(&[RED, GREEN]), layer(flags, 0, 0, 0, 255), cel(0, 0, 0, [2, 1], &[0, 1])];
        let sprite = read([2, 1], 8, 1, &[&start, &[palette(&[RED, BLUE]), linked_cel(0, 0)]]);
        assert_eq!([pixels(&sprite, 0), pixels(&sprite, 1)], [[first, GREEN], [first, BLUE]]);
    }
}

#[test]
fn tags_have_four_directions_and_repeats() {
    let chunks =
        [tag("f", 0, 1, 0, 2), tag("r", 1, 2, 1, 0), tag("p", 0, 2, 2, 0), tag("q", 0, 2, 3, 2)];
    let expected = [
        ("f", vec![0, 1, 0, 1]),
        ("r", vec![2, 1]),
        ("p", vec![0, 1, 2, 1]),
        ("q", vec![2, 1, 0, 1, 2]),
    ];
    assert_eq!(tags(&read([1, 1], 32, 1, &[&chunks, &[], &[]])), expected);
}

#[test]
fn a_slice_is_a_hit_box_that_follows_the_cel() {
    let keys = slice("fist", &[[0, 0, 0, 1, 1], [1, 2, 1, 2, 1], [2, 0, 0, 0, 0]]);
    let mut sprite = read([4, 2], 32, 1, &[&[keys], &[], &[]]).pixel_size(1.0);
    let boxes = [0, 1, 2].map(|cel| {
        sprite.show_cel(cel, None);
        sprite.hit_box("fist").unwrap()
    });
    let (top_left, bottom_right) =
        (Rect::new([-2., 0.], [-1., 1.]), Rect::new([0., -1.], [2., 0.]));
    assert_eq!(boxes, [Some(top_left), Some(bottom_right), None]);
    assert!(sprite.hit_box("foot").unwrap_err().to_string().contains("choose from fist"));
}

#[test]
fn an_index_out_of_range_is_named_and_passed_over_where_aseprite_does_so() {
    let tiles = vec![tileset(1, 1, &CLEAR), layer(1, 2, 0, 0, 255), tile_cel(0, &[1])];
    let cases = [
        vec![plain(), dot(1, 0, RED)],
        vec![plain(), linked_cel(0, 0)],
        vec![layer(1, 0, 0, 19, 255)],
        vec![tag("t", 0, 0, 4, 0)],
        tiles,
    ];
    for chunks in cases {
        let sprite = Sprite::from_bytes(&aseprite([1, 1], 32, 1, &[&chunks])).unwrap();
        let warning = sprite.warnings()[0].to_string();
        assert!(warning.contains("out of range") && warning.contains("at byte"), "{warning}");
    }
    let orphan = Sprite::from_bytes(&aseprite([1, 1], 32, 1, &[&[layer(1, 0, 1, 0, 255)]]));
    assert!(orphan.unwrap_err().to_string().contains("out of range"));
}

#[test]
fn a_tag_past_the_last_frame_is_cut_short_or_left_out() {
    let first = [tag("long", 1, 5, 0, 0), tag("gone", 2, 3, 0, 0)];
    let sprite = Sprite::from_bytes(&aseprite([1, 1], 32, 1, &[&first, &[]])).unwrap();
    assert_eq!(crate::tags(&sprite), [("long", vec![1])]);
    let warnings = sprite.warnings().iter().map(ToString::to_string).collect::<Vec<_>>();
    assert!(warnings[0].contains("\"long\"") && warnings[1].contains("\"gone\""), "{warnings:?}");
}

#[test]
fn pixels_that_are_not_square_are_warned_of() {
    let mut bytes = aseprite([1, 1], 32, 1, &[&[]]);
    bytes[34..36].copy_from_slice(&[2, 1]);
    assert!(Sprite::from_bytes(&bytes).unwrap().warnings()[0].to_string().contains("2:1"));
}
