//! JSON sheets.

use std::fs;

use kinora::import::ImportOptions;
use kinora::prelude::{Rect, Sprite, Time, vec2};

use serde_json::{Value, json};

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
        ("\"x\": 2", "\"x\": 3", "frames.m.frame reaches [4, 2], which is out of range"),
        ("250", "-1", "frames.a.duration is -1 ms"),
        ("250", "NaN", "not finite"),
    ];
    for (good, bad, message) in flaws {
        let error = open(SHEET.replace(good, bad), "sheet.png").unwrap_err().to_string();
        assert!(error.contains(message) && error.contains("sheet.json"), "{error}");
    }
}

#[test]
fn what_engines_get_past_or_we_leave_undrawn_is_a_warning() {
    let flaws = [
        ("\"to\": 2", "\"to\": 3", "\"bounce\" covers frames 0 to 3 of 3"),
        ("[\"m\",", "[\"q\",", "animations.é[0] is \"q\""),
        ("\"pingpong\"", "\"sideways\"", "meta.frameTags[0].direction is not"),
        ("\"a\":", "\"m\":", "share a name"),
        ("\"image\"", "\"size\": {\"w\": 6, \"h\": 4}, \"image\"", "picture of 6x4"),
        ("\"image\"", "\"premultiplyAlpha\": true, \"image\"", "premultiplied"),
        ("\"image\"", "\"related_multi_packs\": [\"lost.json\"], \"image\"", "lost.json"),
        ("\"duration\"", "\"triangles\": [], \"duration\"", "polygons"),
    ];
    assert_eq!(open(SHEET, "sheet.png").unwrap().warnings(), []);
    for (good, bad, message) in flaws {
        let sprite = open(SHEET.replacen(good, bad, 1), "sheet.png").unwrap();
        let warnings: String = sprite.warnings().iter().map(ToString::to_string).collect();
        assert!(warnings.contains(message), "{message}: {warnings}");
    }
}

/// A sheet over a picture whose pixels are red, green, blue and red from left to right.
fn strip(sheet: Value, beside: &[(&str, Value)]) -> Sprite {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("s.png"), png(4, 1, &[RED, GREEN, BLUE, RED])).unwrap();
    for (name, json) in beside.iter().chain([&("s.json", sheet)]) {
        fs::write(folder.path().join(name), json.to_string()).unwrap();
    }
    Sprite::open(folder.path().join("s.json")).unwrap()
}

fn frame(x: u32, w: u32) -> Value {
    json!({"frame": {"x": x, "y": 0, "w": w, "h": 1}})
}

#[test]
fn frames_are_placed_so_that_their_pivots_meet() {
    for key in ["pivot", "anchor"] {
        let mut frames = [frame(0, 3), frame(3, 1)];
        frames.iter_mut().for_each(|frame| frame[key] = json!({"x": 1, "y": 1}));
        let sprite = strip(json!({"frames": frames}), &[]);
        assert_eq!(
            [0, 1].map(|cel| pixels(&sprite, cel)),
            [[RED, GREEN, BLUE], [CLEAR, CLEAR, RED]]
        );
    }
}

#[test]
fn a_sheet_of_one_tag_keeps_that_tag() {
    let listed =
        json!([{"name": "idle", "from": 0, "to": 1}, {"name": "walk", "from": 2, "to": 4}]);
    let frames = [0, 1, 2].map(|x| frame(x, 1));
    let sprite = strip(json!({"frames": frames, "meta": {"frameTags": listed}}), &[]);
    assert_eq!((tags(&sprite), sprite.warnings().len()), (vec![("walk", vec![0, 1, 2])], 1));
}

#[test]
fn an_animation_may_use_the_frames_of_a_related_sheet() {
    let meta = json!({"related_multi_packs": ["t.json"]});
    let first =
        json!({"frames": {"a": frame(0, 1)}, "animations": {"go": ["b", "a"]}, "meta": meta});
    let sprite = strip(first, &[("t.json", json!({"frames": {"b": frame(2, 1)}}))]);
    assert_eq!((tags(&sprite), pixels(&sprite, 1)), (vec![("go", vec![1, 0])], vec![BLUE]));
}

#[test]
fn a_sheet_as_the_first_release_wrote_it_opens() {
    let cel = |index: u32| {
        json!({"filename": format!("s {index}"), "frame": {"x": 2 * index, "y": 0, "w": 2, "h": 1},
               "rotated": false, "trimmed": false, "spriteSourceSize": {"x": 0, "y": 0, "w": 2, "h": 1},
               "sourceSize": {"w": 2, "h": 1}, "duration": 33 + index})
    };
    let meta = json!({"app": "kinora", "version": "0.1.0", "image": "s.png", "format": "RGBA8888",
        "size": {"w": 4, "h": 1}, "scale": "1",
        "frameTags": [{"name": "0", "from": 0, "to": 0, "direction": "forward"},
                      {"name": "180", "from": 1, "to": 1, "direction": "forward"}]});
    let sprite = strip(json!({"frames": [cel(0), cel(1)], "meta": meta}), &[]);
    assert_eq!([0, 1].map(|cel| pixels(&sprite, cel)), [[RED, GREEN], [BLUE, RED]]);
    assert_eq!(
        (durations(&sprite), sprite.warnings()),
        ([33, 34].map(Time::millis).into(), &[][..])
    );
    assert_eq!(tags(&sprite), [("0", vec![0]), ("180", vec![1])]);
}

#[test]
fn a_hash_whose_keys_were_sorted_goes_by_their_numbers() {
    let frames = json!({"a 10.ase": frame(2, 1), "a 8.ase": frame(0, 1), "a 9.ase": frame(1, 1)});
    let sprite = strip(json!({"frames": frames}), &[]);
    assert_eq!([0, 1, 2].map(|cel| pixels(&sprite, cel)[0]), [RED, GREEN, BLUE]);
}
