use std::f32::consts::FRAC_PI_2;

use super::*;

/// Noise with every alpha but zero.
fn noise(width: u32, height: u32) -> Image {
    image_of(width, height, |x, y| {
        let [r, g, b, ..] = Random::new(u64::from(y * width + x)).bits().to_le_bytes();
        [r, g, b, ((y * width + x) % 255 + 1) as u8]
    })
}

fn whole(image: &Image) -> Rect {
    Rect::new([0.0, 0.0], [image.width() as f32, image.height() as f32])
}

fn drawing(image: &Image, side: f32, filter: Filter) -> impl Fn(&mut Canvas) + use<> {
    let image = image.clone();
    move |canvas| canvas.image(&image, whole(&image), Rect::centered([side, side]), filter, WHITE)
}

#[test]
fn an_image_at_its_own_size_keeps_every_byte() {
    let source = noise(SIDE, SIDE);
    for filter in [Filter::Nearest, Filter::Smooth] {
        assert!(parallel(drawing(&source, 100.0, filter)) == source, "{filter:?}");
        assert!(perspective(drawing(&source, 100.0, filter)) == source, "{filter:?}");
    }
}

#[test]
fn pixel_art_keeps_every_byte_enlarged_and_turned() {
    let source = noise(20, 20);
    let draw = drawing(&source, 100.0, Filter::Nearest);
    let image =
        parallel(move |canvas| canvas.transformed(Affine3A::from_rotation_z(FRAC_PI_2), &draw));
    assert!(image == image_of(SIDE, SIDE, |x, y| source.pixel(19 - y / 5, x / 5).unwrap()));
}

#[test]
fn a_smooth_image_has_no_dark_fringe() {
    let source = image_of(2, 1, |x, _| if x == 0 { [250, 200, 0, 255] } else { [0; 4] });
    let image = parallel(drawing(&source, 100.0, Filter::Smooth));
    assert_near(at(&image, 0, 0), [250, 200, 0, 125], 1);
    assert!(pixels(&image).iter().all(|pixel| pixel[3] == 0 || pixel[..3] == [250, 200, 0]));
}

#[test]
fn a_small_image_averages_its_pixels() {
    let checks =
        image_of(300, 300, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    let image = parallel(drawing(&checks, 22.0, Filter::Smooth));
    (-11..11).for_each(|x| assert_near(at(&image, x, x / 2), [128, 128, 128, 255], 1));
}

#[test]
fn nothing_outside_the_source_is_read_at_any_size() {
    let inside = |x, y| (13..50).contains(&x) && (7..38).contains(&y);
    let atlas =
        image_of(64, 64, |x, y| if inside(x, y) { [0, 255, 0, 255] } else { [255, 0, 0, 255] });
    for side in [1.3, 3.0, 9.7, 25.0, 93.3] {
        let (atlas, source) = (atlas.clone(), Rect::new([13.0, 7.0], [50.0, 38.0]));
        let image = parallel(move |c| {
            c.image(&atlas, source, Rect::centered([side, side]), Filter::Smooth, WHITE)
        });
        assert!(area(&image) > 0.0 && pixels(&image).iter().all(|pixel| pixel[0] == 0), "{side}");
    }
}

#[test]
fn tiles_meet_without_a_seam_and_take_their_tint() {
    let draw = |canvas: &mut Canvas| {
        let (white, tint) = (image_of(1, 1, |_, _| [255; 4]), GOLD.with_alpha(0.6));
        for left in [-200.0, 0.0] {
            let target = Rect::new([left, -200.0], [left + 200.0, 200.0]);
            canvas.image(&white, whole(&white), target, Filter::Nearest, tint);
        }
    };
    let image = parallel(move |canvas| canvas.transformed(Affine3A::from_rotation_z(0.3), draw));
    assert!(pixels(&image).iter().all(|&pixel| pixel == [255, 215, 0, 153]));
}
