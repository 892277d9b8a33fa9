//! JSON sheets.

use std::fs;

use kinora::import::ImportOptions;
use kinora::prelude::{Rect, Sprite, Time, vec2};

use crate::build::*;
use crate::{durations, pixels, tags};

/// Opens `json` as `sheet.json`, with the picture at the relative path `picture`.
fn open(json: impl AsRef<[u8]>, picture: &str) -> kinora::Result<Sprite> {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("art")).unwrap();
    fs::write(folder.path().join(picture), sheet_picture()).unwrap();
    fs::write(folder.path().join("sheet.json"), json).unwrap();
    Sprite::open(folder.path().join("sheet.json"))
}

fn check(sprite: &Sprite) {
    assert_eq!(pixels(sprite, 0), [RED, GREEN, CLEAR, CLEAR]);
    assert_eq!(pixels(sprite, 1), [CLEAR, CLEAR, CLEAR, BLUE]);
    assert_eq!(pixels(sprite, 2), [BLUE, RED, CLEAR, CLEAR]);
    assert_eq!(durations(sprite), [40, 250, 100].map(Time::millis));
    assert_eq!(tags(sprite), [("bounce", vec![0, 1, 2, 1, 0]), ("é", vec![2, 0, 2])]);
    let slice = &sprite.slices()[0];
    assert_eq!((slice.bounds(0), slice.bounds(2)), (None, Some(Rect::new([1., 0.], [2., 2.]))));
    assert_eq!(slice.pivot(1), Some(vec2(2.0, 1.0)));
}

#[test]
fn the_picture_is_found_by_its_path_its_name_or_the_sheets_name() {
    for picture in ["art/picture.png", "picture.png", "sheet.png"] {
        check(&open(SHEET, picture).unwrap());
    }
    let error = open(SHEET, "other.png").unwrap_err().to_string();
    assert!(error.contains("picture.png") && error.contains("sheet.png"), "{error}");
}

#[test]
fn an_absolute_picture_is_never_opened_and_is_no_error() {
    let elsewhere = tempfile::tempdir().unwrap();
    let decoy = elsewhere.path().join("picture.png");
    fs::write(&decoy, png(3, 2, &[GREEN; 6])).unwrap();
    for named in [decoy.to_str().unwrap(), r"C:\Users\me\picture.png"] {
        let json = SHEET.replace("\"art/picture.png\"", &format!("{named:?}"));
        check(&open(&json, "picture.png").unwrap());
        assert!(open(&json, "other.png").is_err());
    }
}

#[test]
fn sheets_as_people_save_them_read_the_same() {
    let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let forms = [
        format!("\u{feff}{}", SHEET.replace('\n', "\r\n")).into_bytes(),
        wide(&format!("\u{feff}{SHEET}")),
        SHEET.replace("art/", r"art\\").into_bytes(),
        SHEET.replace(": 1", ": 1.0").replace(": 40", ": 4e1").replace("\"2\"", "2.0").into_bytes(),
    ];
    for json in forms {
        check(&open(json, "art/picture.png").unwrap());
    }
}

#[test]
fn bytes_find_their_picture_only_in_an_asset_root() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("picture.png"), sheet_picture()).unwrap();
    let options = ImportOptions::new().asset_root(folder.path());
    check(&Sprite::from_bytes_with(SHEET.as_bytes(), &options).unwrap());
    assert!(Sprite::from_bytes(SHEET.as_bytes()).unwrap_err().to_string().contains("asset root"));
}

#[test]
fn a_flaw_is_named_by_its_place() {
    let flaws = [
        ("\"to\": 2", "\"to\": 3", "meta.frameTags[0].to is 3, which is out of range"),
        ("\"x\": 2", "\"x\": 3", "frames.m.frame reaches [4, 2], which is out of range"),
        ("250", "-1", "frames.a.duration is -1 ms"),
        ("250", "NaN", "not finite"),
        ("[\"m\",", "[\"q\",", "animations.é[0] is \"q\""),
        ("\"pingpong\"", "\"sideways\"", "meta.frameTags[0].direction is not"),
    ];
    for (good, bad, message) in flaws {
        let error = open(SHEET.replace(good, bad), "sheet.png").unwrap_err().to_string();
        assert!(error.contains(message) && error.contains("sheet.json"), "{error}");
    }
}
