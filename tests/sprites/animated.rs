//! GIF, APNG and numbered images.

use std::fs;

use kinora::prelude::{Cels, FrameRate, Sprite, Time};
use png::{BlendOp, DisposeOp};

use crate::build::*;
use crate::{durations, pixels};

fn frames(sprite: &Sprite) -> Vec<Vec<[u8; 4]>> {
    (0..sprite.cel_count()).map(|cel| pixels(sprite, cel)).collect()
}

#[test]
fn a_gif_image_of_no_delay_merges_into_the_next() {
    let sprite = Sprite::from_bytes(&gif(&[(0, 0, 0), (1, 1, 7), (2, 2, 2)])).unwrap();
    assert_eq!(frames(&sprite), [[RED, GREEN, CLEAR], [RED, GREEN, BLUE]]);
    assert_eq!(durations(&sprite), [70, 20].map(Time::millis));
}

#[test]
fn a_gif_with_no_delays_shows_each_image_for_100_ms() {
    let sprite = Sprite::from_bytes(&gif(&[(0, 0, 0), (1, 1, 0)])).unwrap();
    assert_eq!(durations(&sprite), [100, 100].map(Time::millis));
}

#[test]
fn a_gif_delay_of_one_hundredth_lasts_a_tenth() {
    let sprite = Sprite::from_bytes(&gif(&[(0, 0, 1), (1, 1, 2)])).unwrap();
    assert_eq!(durations(&sprite), [100, 20].map(Time::millis));
    assert!(sprite.warnings()[0].to_string().contains("as in browsers"));
}

#[test]
fn a_gif_that_is_cut_short_keeps_its_whole_images_and_says_so() {
    let bytes = gif(&[(0, 0, 5), (1, 1, 5)]);
    assert_eq!(Sprite::from_bytes(&bytes[..bytes.len() - 1]).unwrap().cel_count(), 2);
    for cut in 2..12 {
        let sprite = Sprite::from_bytes(&bytes[..bytes.len() - cut]).unwrap();
        assert!(!sprite.warnings().is_empty(), "{cut}");
        assert_eq!(pixels(&sprite, 0), [RED, CLEAR, CLEAR]);
    }
    let first = gif(&[(0, 0, 5)]);
    assert!(Sprite::from_bytes(&first[..first.len() - 6]).is_err());
}

#[test]
fn apng_frames_are_blended_and_disposed_of() {
    let half_blue = [0, 0, 255, 51];
    let frames_in: [ApngFrame; 4] = [
        (0, &[RED, RED], (1, 30), DisposeOp::None, BlendOp::Source),
        (1, &[half_blue], (5, 0), DisposeOp::Previous, BlendOp::Over),
        (0, &[half_blue], (0, 1), DisposeOp::Background, BlendOp::Source),
        (0, &[CLEAR], (2, 1), DisposeOp::None, BlendOp::Over),
    ];
    for poster in [None, Some([GREEN; 2])] {
        let sprite = Sprite::from_bytes(&apng(poster, &frames_in)).unwrap();
        let expected = [[RED, RED], [RED, [204, 0, 51, 255]], [half_blue, RED], [CLEAR, RED]];
        assert_eq!(frames(&sprite), expected);
        assert_eq!(durations(&sprite), [1.0 / 30.0, 0.05, 0.1, 2.0].map(Time::seconds));
    }
}

#[test]
fn numbered_images_are_read_in_numeric_order_with_none_missing() {
    let folder = tempfile::tempdir().unwrap();
    let write =
        |name: &str, color| fs::write(folder.path().join(name), png(1, 1, &[color])).unwrap();
    let open = |name: &str| Sprite::open_sequence(folder.path().join(name), FrameRate::new(20.0)?);
    write("f_9.png", RED);
    write("f_10.png", GREEN);
    write("f_x.png", BLUE);
    let sprite = open("f_%02d.png").unwrap();
    assert_eq!(frames(&sprite), [[RED], [GREEN]]);
    assert_eq!(durations(&sprite), [Time::millis(50); 2]);

    write("f_12.png", BLUE);
    assert!(open("f_%d.png").unwrap_err().to_string().contains("no image numbered 11"));
    assert!(open("g_%d.png").is_err() && open("f_9.png").is_err());
}
