//! Images' metadata, and forms of them that decoders get wrong.

use kinora::prelude::{Image, Sprite};

use crate::build::*;
use crate::pixels;

fn png_with(size: [u32; 2], pixels: &[[u8; 4]], set: impl FnOnce(&mut png::Info)) -> Vec<u8> {
    let (mut bytes, mut info) = (Vec::new(), png::Info::with_size(size[0], size[1]));
    info.color_type = png::ColorType::Rgba;
    set(&mut info);
    let mut writer = png::Encoder::with_info(&mut bytes, info).unwrap().write_header().unwrap();
    writer.write_image_data(pixels.as_flattened()).unwrap();
    drop(writer);
    bytes
}

#[test]
fn each_exif_orientation_is_applied() {
    // As EXIF defines them, for the stored rows 0 1 2 and 3 4 5.
    let shown: [&[u8]; 8] = [
        &[0, 1, 2, 3, 4, 5],
        &[2, 1, 0, 5, 4, 3],
        &[5, 4, 3, 2, 1, 0],
        &[3, 4, 5, 0, 1, 2],
        &[0, 3, 1, 4, 2, 5],
        &[3, 0, 4, 1, 5, 2],
        &[5, 2, 4, 1, 3, 0],
        &[2, 5, 1, 4, 0, 3],
    ];
    for (way, shown) in (1..).zip(shown) {
        let exif =
            [&b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0"[..], &[way, 0, 0, 0, 0, 0, 0, 0]];
        let stored = [0, 1, 2, 3, 4, 5].map(|red| [red, 0, 0, 255]);
        let file =
            png_with([3, 2], &stored, |info| info.exif_metadata = Some(exif.concat().into()));
        let image = Image::from_bytes(&file).unwrap();
        assert_eq!(image.pixels().iter().step_by(4).copied().collect::<Vec<_>>(), shown, "{way}");
        assert_eq!(image.width(), if way < 5 { 3 } else { 2 });
        assert_eq!(pixels(&Sprite::from_bytes(&file).unwrap(), 0).concat(), image.pixels());
    }
}

#[test]
fn a_sprite_heeds_gamma_and_a_texture_keeps_its_values() {
    let file = |gamma| {
        png_with([1, 1], &[[128, 0, 255, 77]], |info| {
            info.source_gamma = Some(png::ScaledFloat::new(gamma))
        })
    };
    // Half of full light is 188 in sRGB.
    assert_eq!(pixels(&Sprite::from_bytes(&file(1.0)).unwrap(), 0), [[188, 0, 255, 77]]);
    assert_eq!(pixels(&Sprite::from_bytes(&file(0.45455)).unwrap(), 0), [[128, 0, 255, 77]]);
    assert_eq!(Image::from_bytes(&file(1.0)).unwrap().pixels(), [128, 0, 255, 77]);
}

#[test]
fn a_profile_that_cannot_be_applied_is_warned_of() {
    let file = png_with([1, 1], &[RED], |info| info.icc_profile = Some(vec![7; 200].into()));
    assert!(Sprite::from_bytes(&file).unwrap().warnings()[0].to_string().contains("profile"));
}

#[test]
fn an_interlaced_frame_may_be_narrower_than_its_canvas() {
    let start = |control: &[u8], data: &[u8]| {
        (control.to_vec(), miniz_oxide::deflate::compress_to_vec_zlib(data, 1))
    };
    let words =
        |words: &[u32]| words.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<_>>();
    let control =
        |order, width| [words(&[order, width, 2, 0, 0]), vec![0, 1, 0, 10, 0, 0]].concat();
    // Adam7 takes a picture of 2x2 as its top left, its top right, and then its lower row.
    let whole = start(&control(0, 2), &[&[0][..], &RED, &[0], &RED, &[0], &RED, &RED].concat());
    let column = start(&control(1, 1), &[&[0][..], &GREEN, &[0], &BLUE].concat());
    let (mut bytes, mut info) = (Vec::new(), png::Info::with_size(2, 2));
    (info.color_type, info.interlaced) = (png::ColorType::Rgba, true);
    let mut writer = png::Encoder::with_info(&mut bytes, info).unwrap().write_header().unwrap();
    let chunks = [
        (png::chunk::acTL, words(&[2, 0])),
        (png::chunk::fcTL, whole.0),
        (png::chunk::IDAT, whole.1),
        (png::chunk::fcTL, column.0),
        (png::chunk::fdAT, [words(&[2]), column.1].concat()),
    ];
    chunks.iter().for_each(|(kind, data)| writer.write_chunk(*kind, data).unwrap());
    drop(writer);
    assert_eq!(pixels(&Sprite::from_bytes(&bytes).unwrap(), 1), [GREEN, RED, BLUE, RED]);
}
