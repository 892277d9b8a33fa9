//! Damaged files give errors, never panics.

use kinora::Error;
use kinora::import::{ImportOptions, Limit};
use kinora::prelude::{Cels, Random, Sprite};
use png::{BlendOp, DisposeOp};

use crate::build::*;

fn animated_png() -> Vec<u8> {
    let frame = |x, pixels| (x, pixels, (1, 10), DisposeOp::Previous, BlendOp::Over);
    apng(None, &[frame(0, &[RED, RED][..]), frame(1, &[BLUE])])
}

/// Gives each chunk of a PNG the right checksum, so that a mutation gets past it.
fn mend_checksums(bytes: &mut [u8]) {
    let mut rest = bytes.get_mut(8..).unwrap_or_default();
    while let Some(length) = rest.first_chunk().map(|&length| u32::from_be_bytes(length) as usize)
        && let Some(chunk) = rest.split_off_mut(..length.saturating_add(12))
    {
        let step = |crc: u32, _| crc >> 1 ^ (0xEDB8_8320 * (crc & 1));
        let crc = chunk[4..length + 8]
            .iter()
            .fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), step));
        chunk[length + 8..].copy_from_slice(&(!crc).to_be_bytes());
    }
}

#[test]
fn mutated_files_are_read_or_refused() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("picture.png"), sheet_picture()).unwrap();
    let options =
        ImportOptions::new().limit(Limit::DecodedBytes, 1 << 20).asset_root(folder.path());
    let mut random = Random::new(5);
    for seed in
        [full_aseprite(), gif(&[(0, 0, 5), (2, 1, 0), (1, 2, 9)]), animated_png(), SHEET.into()]
    {
        Sprite::from_bytes_with(&seed, &options).unwrap().cel_image(1).unwrap();
        let mut refused = 0;
        for _ in 0..3000 {
            let mut bytes = seed.clone();
            for _ in 0..=random.below(3) {
                let at = random.below(bytes.len());
                match random.below(8) {
                    0 => bytes.truncate(at + 1),
                    1..4 => bytes[at] = [0, 1, 0x7F, 0x80, 0xFF, b'9', b'-'][random.below(7)],
                    _ => bytes[at] ^= 1 << random.below(8),
                }
            }
            if bytes.starts_with(b"\x89PNG") {
                mend_checksums(&mut bytes);
            }
            match Sprite::from_bytes_with(&bytes, &options) {
                Ok(sprite) => {
                    let mut cels = (0..sprite.cel_count())
                        .chain(sprite.tags().iter().flat_map(|tag| tag.cels().take(9)));
                    assert!(cels.all(|cel| sprite.cel_image(cel).is_some()));
                }
                Err(_) => refused += 1,
            }
        }
        assert!((300..2950).contains(&refused), "{refused} of 3000 were refused");
    }
}

#[test]
fn each_limit_names_its_flag() {
    let cases = [
        (full_aseprite(), Limit::Frames, "--max-input-frames"),
        (full_aseprite(), Limit::Nodes, "--max-nodes"),
        (full_aseprite(), Limit::Depth, "--max-depth"),
        (full_aseprite(), Limit::FileBytes, "--max-file-bytes"),
        (full_aseprite(), Limit::DecodedBytes, "--max-decoded-bytes"),
        (
            aseprite([1, 1], 32, 1, &[&[tag("a", 0, 0, 0, 0), tag("b", 0, 0, 0, 0)]]),
            Limit::Clips,
            "--max-clips",
        ),
        (gif(&[(0, 0, 5), (1, 1, 5)]), Limit::Frames, "--max-input-frames"),
        (gif(&[(0, 0, 5)]), Limit::ImageSide, "--max-image-side"),
        (animated_png(), Limit::Frames, "--max-input-frames"),
        (animated_png(), Limit::ImageSide, "--max-image-side"),
        (SHEET.into(), Limit::Frames, "--max-input-frames"),
    ];
    for (bytes, limit, flag) in cases {
        let error =
            Sprite::from_bytes_with(&bytes, &ImportOptions::new().limit(limit, 1)).unwrap_err();
        assert!(
            matches!(error, Error::Limit { .. }) && error.to_string().contains(flag),
            "{error}"
        );
    }
}
