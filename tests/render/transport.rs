//! Random stages with effects, played, rewound and sought with one renderer, which keeps its pixels.

use super::*;

const FRAMES: usize = 12;

/// Flat and solid things. Some move or change their effects, each over a few of the frames.
fn invent(random: &mut Random) -> Stage {
    let mut stage = Stage::new();
    stage.set_size(200, 112);
    stage.add(Background::new(SILVER.with_alpha([1.0, 0.5][random.below(2)])));
    match random.below(4) {
        0 => _ = stage.add(Ground::new().at(0.0, -3.0, 0.0)),
        1 => _ = stage.add(Studio::new().at(0.0, -3.0, 0.0)),
        _ => {}
    }
    let mut nodes: Vec<Handle<Composite>> = Vec::new();
    for _ in 0..7 {
        let [from, to] = [(); 2].map(|()| {
            vec3(random.between(-7.0..7.0), random.between(-2.0..4.0), random.between(-2.0..2.0))
        });
        let (node, color) =
            (stage.add(Composite.at_point(from)), [CORAL, TEAL, GOLD][random.below(3)]);
        match random.below(4) {
            0 => _ = stage.add_to(node, Solid::torus(1.0, 0.4).material(color)),
            1 => {
                _ = stage
                    .add_to(node, Solid::sphere(1.0).material(Material::glass(color, 0.2, 1.0)))
            }
            2 => _ = stage.add_to(node, Circle::new(1.0).stroke(color, 0.3)),
            _ => _ = stage.add_to(node, Rectangle::new(3.0, 2.0).fill(color.with_alpha(0.7))),
        }
        match (random.below(8), nodes.last()) {
            (0, _) => stage.set_effects(node, Effects::new().drop_shadow([0.2, -0.2], 0.2, BLACK)),
            (1, _) => stage.set_effects(node, Effects::new().blend_mode(BlendMode::Multiply)),
            (2, Some(&mask)) => stage.set_mask(node, mask, MaskMode::InverseAlpha),
            _ => {}
        }
        let (effects, start) = (node.effects(), random.between(0.0..0.25));
        match random.below(6) {
            0 => stage.play(effects.blur().to(0.4).over(0.15).delay(start)),
            1 => stage.play(effects.glow_color().to(WHITE).over(0.15).delay(start)),
            2 => stage.play(effects.saturation().to(0.0).over(0.15).delay(start)),
            3 => stage.play(node.fade_out().over(0.15).delay(start)),
            _ => stage.play(node.move_to(to).over(0.15).delay(start)),
        };
        nodes.push(node);
    }
    stage.play(wait(1.0));
    stage
}

#[test]
fn every_frame_has_the_bytes_of_forward_play_and_a_new_renderer() {
    for seed in 0..10 {
        let (mut random, mut list) = (Random::new(seed), DrawList::default());
        let mut engine = Engine::new(invent(&mut random)).unwrap();
        let play = |_| {
            engine.draw(&mut list);
            engine.step_forward().unwrap();
            CpuRenderer::new().threads(1).image(&list).unwrap()
        };
        let played: Vec<_> = (0..=FRAMES).map(play).collect();
        assert!(played[0] != played[FRAMES], "seed {seed}");

        let (mut renderer, mut frame) = (CpuRenderer::new().threads(2), FRAMES + 1);
        for _ in 0..25 {
            frame = match random.below(3) {
                0 if frame < FRAMES => engine.step_forward().map(|()| frame + 1),
                1 if frame > 0 => engine.step_back().map(|()| frame - 1),
                _ => {
                    let to = random.below(FRAMES + 1);
                    engine.seek_frame(to as u64).map(|()| to)
                }
            }
            .unwrap();
            engine.draw(&mut list);
            let is_same = renderer.render(&list).unwrap() == played[frame].pixels();
            assert!(is_same, "seed {seed}, frame {frame}");
        }
    }
}
