//! Effects and masks on nodes and layers, and all that is new under the transport.

use kinora::draw::EnvironmentMap;

use super::*;

/// In the default view, a unit is 100/9 pixels.
fn alpha_at(image: &Image, x: f32, y: f32) -> u8 {
    at(image, (x * 100.0 / 9.0).floor() as i32, (y * 100.0 / 9.0).floor() as i32)[3]
}

#[test]
fn a_subtree_casts_one_shadow_even_from_off_screen_and_fades_with_it() {
    let image = staged(|stage| {
        let shadow = Effects::new().drop_shadow([-7.0, 0.0], 0.0, BLACK.with_alpha(0.8));
        let pair = stage.add(Composite.with_effects(shadow).at(7.0, 0.0, 0.0).faded(0.5));
        for y in [-0.5, 0.5] {
            stage.add_to(pair, Rectangle::new(2.0, 2.0).fill(RED).at(0.0, y, 0.0));
        }
    });
    assert_eq!([0.0, 1.2, 2.0].map(|y| alpha_at(&image, 0.0, y)), [102, 102, 0]);
}

#[test]
fn a_mask_moves_by_itself_is_not_seen_and_masks_nothing_once_removed() {
    let masked = |removed: bool| {
        staged(|stage| {
            let card = stage.add(Rectangle::new(6.0, 2.0).fill(RED));
            let holder = stage.add(Composite.at(2.0, 0.0, 0.0));
            let mask = stage.add_to(holder, Composite.faded(0.6));
            stage.add_to(mask, Rectangle::new(1.0, 8.0).fill(BLUE));
            stage.set_mask(card, mask, MaskMode::Alpha);
            if removed {
                stage.remove(mask);
            }
        })
    };
    let seen =
        |image: Image| [(2.0, 0.0), (2.0, 3.0), (0.0, 0.0)].map(|(x, y)| alpha_at(&image, x, y));
    assert_eq!([seen(masked(false)), seen(masked(true))], [[153, 0, 0], [255, 0, 255]]);
}

#[test]
fn a_layer_has_effects_and_a_mask_and_blends_with_those_beneath() {
    let image = staged(|stage| {
        stage.add(Background::new(Color::hex(0xff8000)));
        let layer = stage.add_layer("over");
        stage.add_to(layer, Background::new(Color::hex(0x808080)));
        stage.set_effects(layer, Effects::new().blur(1.0).blend_mode(BlendMode::Multiply));
        let mask = stage.add_to(layer, Circle::new(2.0).fill(WHITE));
        stage.set_mask(layer, mask, MaskMode::InverseAlpha);
    });
    assert_eq!([at(&image, 0, 0), at(&image, -50, 49)], [[255, 128, 0, 255], [128, 64, 0, 255]]);
}

#[test]
fn a_piece_looks_the_same_at_any_resolution() {
    let [small, large] = [100, 300].map(|side| {
        staged(|stage| {
            stage.set_size(side, side);
            stage.add(Circle::new(1.5).fill(RED).with_effects(Effects::new().glow(0.4, GOLD)));
            let layer = stage.default_layer();
            stage.set_effects(layer, Effects::new().blur(0.3));
        })
    });
    for x in 0..100 {
        assert!(
            small.pixel(x, 50).unwrap()[3].abs_diff(large.pixel(3 * x + 1, 151).unwrap()[3]) <= 4,
            "{x}"
        );
    }
}

#[test]
fn mistakes_are_named() {
    let message = |build: fn(&mut Stage, NodeId)| {
        let mut stage = Stage::new();
        let card = stage.add(Circle::new(1.0).named("card")).id();
        build(&mut stage, card);
        stage.take_error().unwrap_err().to_string()
    };
    assert!(
        message(|stage, card| stage.set_effects(card, Effects::new().blur(-1.0)))
            .contains("size of a blur")
    );
    assert!(
        message(|stage, card| card.effects().blur().write(stage, f32::NAN))
            .contains("size of a blur")
    );
    assert!(
        message(|stage, card| stage.set_mask(card, card, MaskMode::Alpha)).contains("\"card\"")
    );
    assert!(message(|stage, _| _ = stage.add(DepthOfField::new(0.0, 1.0))).contains("focus"));

    let (mut stage, mut list) = (Stage::new(), DrawList::new(8, 8));
    let [a, b] = [(); 2].map(|()| stage.add(Circle::new(1.0)));
    stage.set_mask(a, b, MaskMode::Alpha);
    stage.set_mask(b, a, MaskMode::Alpha);
    stage.set_visible(a, true);
    stage.draw(&mut list, &View::default());
    assert!(list.warnings()[0].to_string().contains("masked by itself"));
}

/// A stage in which every kind of light, lens and effect is animated.
fn everything() -> Engine {
    let mut stage = Stage::new();
    stage.set_size(420, 240);
    let studio = stage.add(Studio::new().at(0.0, -2.5, 0.0));
    let map = EnvironmentMap::new(2, 2, [Vec3::ONE, Vec3::X, Vec3::Y * 0.2, Vec3::ZERO]).unwrap();
    let sky = stage.add(Environment::new(map).background(0.1));
    let spot = Light::spot(WHITE, 40.0, degrees(20.0), degrees(40.0)).shadows(degrees(5.0));
    stage.add(spot.at(3.0, 6.0, 0.0).facing([-0.4, -1.0, 0.0], Vec3::Z));
    let ring =
        stage.add(Solid::torus(1.5, 0.4).material(Material::metal(GOLD, 0.2)).at(-2.0, -1.0, -2.0));
    let glass =
        stage.add(Solid::sphere(1.5).material(Material::glass(WHITE, 0.0, 2.0)).at(0.0, -1.0, 2.0));
    let card = stage.add(Rectangle::new(4.0, 2.0).fill(CORAL).at(3.0, 1.0, 0.0));
    let hole = stage.add(Circle::new(0.6).at(3.0, 1.0, 0.0));
    stage.set_mask(card, hole, MaskMode::InverseAlpha);
    stage.set_effects(card, Effects::new().glow(0.1, TEAL).blend_mode(BlendMode::HardLight));
    let (focus, bloom) = (stage.add(DepthOfField::new(12.0, 0.6)), stage.add(Bloom::new(0.3)));
    let exposure = stage.add(Exposure::new(1.0).tone_map(ToneMap::Neutral));
    let tweens = [
        (focus.distance(), 20.0),
        (bloom.size(), 1.0),
        (exposure.factor(), 2.0),
        (glass.roughness(), 0.6),
        (hole.x(), 4.0),
        (card.effects().blur(), 0.3),
        (sky.intensity(), 0.3),
    ];
    for (property, to) in tweens {
        stage.play(property.to(to).over(0.2));
    }
    stage.play(studio.softness().to(degrees(40.0)).over(0.2));
    stage.play(ring.turn(Vec3::X, degrees(90.0)).over(0.2));
    stage.play(sky.turn(Vec3::Y, degrees(90.0)).over(0.2));
    Engine::new(stage).unwrap()
}

#[test]
fn the_bytes_are_the_same_for_any_threads_and_any_order_of_frames() {
    let frames = |order: [u64; 4], threads: usize| {
        let (mut engine, mut list) = (everything(), DrawList::default());
        let mut renderer = CpuRenderer::new().threads(threads);
        let mut frames = order.map(|frame| {
            engine.seek_frame(frame).unwrap();
            engine.draw(&mut list);
            (frame, renderer.image(&list).unwrap())
        });
        frames.sort_by_key(|(frame, _)| *frame);
        frames
    };
    let played = frames([0, 2, 3, 6], 1);
    assert!(played.windows(2).all(|pair| pair[0].1 != pair[1].1));
    assert!(frames([6, 2, 0, 3], 3) == played);
}
