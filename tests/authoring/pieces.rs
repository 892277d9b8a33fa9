//! Whole pieces: the showreel, and the shortest program that uses a bit of everything.

#![cfg(all(feature = "formulas", feature = "code", feature = "layout"))]

#[path = "../../examples/showreel/mod.rs"]
pub mod showreel;

use kinora::draw::DrawList;
use kinora::prelude::*;
use kinora::render::CpuRenderer;

#[test]
fn the_showreel_rewinds_and_seeks_to_the_frames_that_it_played() {
    const EVERY: u64 = 13;
    let mut engine = Engine::new(showreel::showreel().unwrap()).unwrap();
    let (mut renderer, mut list) = (CpuRenderer::new(), DrawList::new(160, 90));
    let mut show = |engine: &mut Engine| {
        engine.draw(&mut list);
        assert_eq!(list.warnings(), []);
        renderer.image(&list).unwrap()
    };
    let mut played = Vec::new();
    for frame in 0..engine.frame_count().unwrap() {
        if frame % EVERY == 0 {
            played.push(show(&mut engine));
        }
        engine.step_forward().unwrap();
    }
    assert_eq!(engine.chapters().len(), 10);
    assert!(played.windows(2).filter(|pair| pair[0] == pair[1]).count() < 4, "it stands still");
    let scattered = (0..played.len()).map(|index| index * 31 % played.len());
    for index in (0..played.len()).rev().chain(scattered) {
        engine.seek_frame(index as u64 * EVERY).unwrap();
        assert!(show(&mut engine) == played[index], "frame {}", index as u64 * EVERY);
    }
}

#[cfg(feature = "gltf")]
#[test]
#[ignore = "needs the corpus"]
fn a_title_dots_and_a_fox_read_like_their_storyboard() -> kinora::Result<()> {
    let mut stage = Stage::new();
    let title = stage.add(Text::new("Hello").at(0.0, 2.0, 0.0));
    let fox = stage.add(Model::open(crate::support::corpus("gltf/Fox.glb"))?.fit(3.0));
    let dots = [-2.0, 0.0, 2.0].map(|x| stage.add(Circle::new(0.4).fill(GOLD).at(x, -2.0, 0.0)));

    let intro = title
        .fade_in()
        .over(1.0)
        .then(stagger(0.15, dots.map(|dot| dot.slide_in(Vec3::NEG_X * 8.0).over(0.6))))
        .then(fox.clip("Run").repeat(3).with(stage.camera().orbit(degrees(90.0)).over(2.0)));
    stage.play(intro);

    // A second for the title, 0.9 for the dots, and three runs of 1.158.
    let mut engine = Engine::new(stage)?;
    assert_eq!(engine.frame_count(), Some(163));
    assert_eq!(dots[2].x().read(engine.scene()), Some(-6.0));
    engine.seek(1.9)?;
    assert_eq!(dots[2].x().read(engine.scene()), Some(2.0));
    Ok(())
}
