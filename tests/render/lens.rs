//! Depth of field and bloom, in a picture of 480×480 where a unit at a distance of 10 is 48 pixels.

use super::*;

const SIZE: u32 = 480;

/// A camera at the origin.
fn through_lens(build: impl FnOnce(&mut Stage)) -> Image {
    staged(|stage| {
        stage.set_size(SIZE, SIZE);
        let camera = stage.camera();
        stage.reposition(camera, Vec3::ZERO);
        let frustum = stage.frustum();
        *stage.get_mut(frustum).unwrap() = Frustum::off_center(-0.5, 0.5, -0.5, 0.5, 1.0, 500.0);
        stage.add(Background::new(BLACK));
        build(stage);
    })
}

fn light(image: &Image, x: u32, y: u32) -> f32 {
    Color::from_rgba8(image.pixel(x, y).unwrap()).to_linear()[0]
}

/// A white wall that covers the left half of the picture.
fn half_wall(stage: &mut Stage, distance: f32, solid: bool) -> NodeId {
    let place = vec3(-distance, 0.0, -distance);
    match solid {
        true => stage
            .add(
                Solid::new(Mesh::new(quad(2.0 * distance)).unwrap())
                    .material(Material::unlit(WHITE))
                    .at_point(place),
            )
            .id(),
        false => stage
            .add(Rectangle::new(2.0 * distance, 2.0 * distance).fill(WHITE).at_point(place))
            .id(),
    }
}

/// The radius of the disc that has blurred the edge down the middle. Over such an edge, the light
/// that is out of place adds up to 4r/3π.
fn blur_radius(image: &Image) -> f32 {
    let misplaced = (0..SIZE).map(|x| (light(image, x, SIZE / 2) - f32::from(x < SIZE / 2)).abs());
    misplaced.sum::<f32>() * 3.0 * std::f32::consts::PI / 4.0
}

#[test]
fn the_circle_of_confusion_is_that_of_a_thin_lens() {
    // An aperture of 0.5, focused at 10, gives a radius of 48 × 0.25 × |d − 10| / d pixels.
    for (distance, expected) in [(5.0, 12.0), (6.0, 8.0), (20.0, 6.0), (40.0, 9.0)] {
        for solid in [false, true] {
            let found = blur_radius(&through_lens(|stage| {
                half_wall(stage, distance, solid);
                stage.add(DepthOfField::new(10.0, 0.5));
            }));
            assert!((found / expected - 1.0).abs() < 0.12, "{found} for {expected} at {distance}");
        }
    }
}

#[test]
fn what_is_in_focus_stays_sharp_over_a_blurred_background() {
    let image = through_lens(|stage| {
        let wall = half_wall(stage, 7.0, true);
        stage.add_to(wall, DepthOfField::on_node(0.5));
    });
    assert!((0..SIZE / 2).all(|x| image.pixel(x, 99) == Some([255; 4])));
    assert!((SIZE / 2 + 1..SIZE).all(|x| light(&image, x, 99) < 0.02));
}

#[test]
fn a_blurred_foreground_spreads_over_what_is_in_focus() {
    let image = through_lens(|stage| {
        half_wall(stage, 5.0, true);
        stage.add(Rectangle::new(20.0, 20.0).fill(BLACK).at(0.0, 0.0, -10.0));
        stage.add(DepthOfField::new(10.0, 0.5));
    });
    assert!((blur_radius(&image) / 12.0 - 1.0).abs() < 0.12, "{}", blur_radius(&image));
}

#[test]
fn only_light_beyond_white_blooms_and_by_its_share() {
    let lamp = |strength: f32| {
        through_lens(|stage| {
            let mut material = Material::new(BLACK);
            (material.emissive, material.emissive_strength) = (WHITE, strength);
            stage.add(Light::ambient(BLACK, 0.0));
            stage.add(
                Solid::new(Mesh::new(quad(20.0)).unwrap()).material(material).at(-10.0, 0.0, -10.0),
            );
            stage.add(Circle::new(0.5).fill(WHITE).at(4.0, 4.0, -10.0));
            stage.add(Bloom::new(0.2));
        })
    };
    assert_eq!(light(&lamp(1.0), SIZE / 2, 240), 0.0);
    let bright = lamp(4.0);
    // Half of the 3 beyond white reaches the edge, and a fifth of that spreads.
    assert!(
        (light(&bright, SIZE / 2, 240) - 0.28).abs() < 0.03,
        "{}",
        light(&bright, SIZE / 2, 240)
    );
    assert!(light(&bright, 260, 240) > 0.02);
    assert_eq!(bright.pixel(432, 78), Some([0, 0, 0, 255]));
}
