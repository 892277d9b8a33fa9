//! Real files against their references, pixel for pixel.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use kinora::prelude::*;
use sha2::{Digest, Sha256};

use crate::support::corpus;
use crate::{durations, pixels, tags, visible};

fn files(folder: &str, ending: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(corpus(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.to_str().unwrap().ends_with(ending)).collect()
}

fn assert_same(sprite: &Sprite, cel: usize, expected: &[u8], name: &Path) {
    let (found, expected) = (pixels(sprite, cel), visible(expected));
    assert_eq!(found.len(), expected.len(), "{name:?}");
    let wrong: Vec<_> = found.iter().zip(&expected).filter(|(a, b)| a != b).collect();
    assert!(wrong.is_empty(), "{name:?}, cel {cel}: {} differ, as {:?}", wrong.len(), wrong[0]);
}

#[test]
#[ignore = "needs the corpus"]
fn aseprite_files_match_aseprites_own_exports() {
    let references = files("sprites/asefile", ".png");
    assert_eq!(references.len(), 23);
    for reference in references {
        let stem = reference.file_stem().unwrap().to_str().unwrap();
        let numbered =
            stem.rsplit_once('_').and_then(|(name, number)| Some((name, number.parse().ok()?)));
        let (name, number): (_, usize) = numbered.unwrap_or((stem, 1));
        let sprite = Sprite::open(reference.with_file_name(format!("{name}.aseprite"))).unwrap();
        assert_same(&sprite, number - 1, Image::open(&reference).unwrap().pixels(), &reference);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn sheets_match_the_files_that_they_were_exported_from() {
    let pairs = [
        ("man.json", "man.aseprite"),
        ("boonga.json", "boonga.ase"),
        ("kayahr.aseprite.json", "kayahr.aseprite"),
        ("countAndColours.json", "countAndColours.aseprite"),
        ("16x16Deliveryman.json", "16x16Deliveryman.aseprite"),
    ];
    for (sheet, native) in pairs {
        let [path, native] = [sheet, native].map(|name| corpus("sprites/sheets").join(name));
        let (sheet, native) = (Sprite::open(&path).unwrap(), Sprite::open(native).unwrap());
        assert_eq!((durations(&sheet), tags(&sheet)), (durations(&native), tags(&native)));
        for cel in 0..native.cel_count() {
            assert_same(&sheet, cel, native.cel_image(cel).unwrap().pixels(), &path);
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn texturepackers_animations_are_tags_on_the_largest_canvas() {
    let sprite = Sprite::open(corpus("sprites/texturepacker/building1.json")).unwrap();
    assert_eq!((sprite.size(), tags(&sprite)), ([95, 115], vec![("star", vec![1, 2, 3, 4])]));
}

#[test]
#[ignore = "needs the corpus"]
fn the_gif_suite_matches() {
    let cases = files("gif/suite", ".conf");
    assert_eq!(cases.len(), 9);
    for case in cases {
        let text = fs::read_to_string(&case).unwrap();
        let sections: Vec<HashMap<_, _>> = text
            .split("\n[")
            .map(|section| section.lines().filter_map(|line| line.split_once(" = ")).collect())
            .collect();
        let sprite = Sprite::open(case.with_extension("gif")).unwrap();
        assert_eq!(sprite.cel_count(), sections.len() - 2, "{case:?}");
        for (cel, frame) in sections[2..].iter().enumerate() {
            assert_same(
                &sprite,
                cel,
                &fs::read(case.with_file_name(frame["pixels"])).unwrap(),
                &case,
            );
            let hundredths = frame.get("delay").map_or(10, |delay| delay.parse().unwrap());
            assert_eq!(sprite.cel_duration(cel), Time::millis(hundredths * 10), "{case:?}");
        }
    }
}

/// Browsers cut off an image that hangs over the screen, as we do; Pillow widens its canvas from
/// that frame on. So the hashes are compared on a screen made wide enough, cut to Pillow's width.
#[test]
#[ignore = "needs the corpus"]
fn real_gifs_match_pillow() {
    let cut = |sprite: &Sprite, cel, width: usize| -> Vec<u8> {
        let pixels = pixels(sprite, cel);
        pixels.chunks(sprite.size()[0] as usize).flat_map(|row| row[..width].concat()).collect()
    };
    for name in ["peachy_example", "MorphWave", "BoxAnimated150"] {
        let expected = fs::read(corpus(&format!("gif/{name}.expected.json"))).unwrap();
        let expected: serde_json::Value = serde_json::from_slice(&expected).unwrap();
        let frames = expected["frames"].as_array().unwrap();
        let bytes = fs::read(corpus(&format!("gif/{name}.gif"))).unwrap();
        let mut widened = bytes.clone();
        widened[6..8].copy_from_slice(&(expected["width"].as_u64().unwrap() as u16).to_le_bytes());
        let [sprite, wide] = [&bytes, &widened].map(|bytes| Sprite::from_bytes(bytes).unwrap());
        assert_eq!(sprite.cel_count(), frames.len(), "{name}");

        let mut headers = gif::Decoder::new(&bytes[..]).unwrap();
        let screen = usize::from(headers.width());
        let mut width = screen;
        for (cel, frame) in frames.iter().enumerate() {
            let header = headers.read_next_frame().unwrap().unwrap();
            width = width.max((header.left + header.width).into());
            let hash = format!("{:x}", Sha256::digest(cut(&wide, cel, width)));
            assert_eq!(hash, frame["sha256"], "{name}, cel {cel}");
            assert!(pixels(&sprite, cel).concat() == cut(&wide, cel, screen), "{name}, cel {cel}");
            assert_eq!(sprite.cel_duration(cel), Time::millis(frame["delayMs"].as_i64().unwrap()));
        }
    }
}
