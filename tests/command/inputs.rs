//! Wrong usage, bad files, and files as people save them.

use serde_json::{Value, json};

use crate::build;
use crate::desk::{Desk, errors};
use crate::files::{FLAG, dots, slide, slide_buffer};

#[test]
fn wrong_usage_exits_2_before_any_file_is_read() {
    let desk = Desk::new();
    let cases = [
        ("", "Usage"),
        ("paint absent", "paint"),
        ("render absent", "--output"),
        ("render absent -o a.gif --frames 5..5", "empty"),
        ("render absent -o a.gif --frame 1 --frames 0..2", "--frames"),
        ("render absent -o a.gif --size 0x9", "1280x720"),
        ("render absent -o a.gif --fps 0", "frame rate"),
        ("render absent -o a.gif --background reddish", "#rrggbb"),
        ("render absent -o a.gif --threads 0", "--threads"),
        ("render absent -o a.gif --azimuth nan", "finite"),
        ("render absent -o a.gif --audio a.wav", "--audio"),
        ("render absent -o a.png --frames 0..2", "%04d"),
        ("render absent -o a.png --directions 4", "--directions"),
        ("render absent -o a.bmp", "gif"),
        ("pose absent --rest --frame 1", "--rest"),
    ];
    for (line, message) in cases {
        desk.fails(line, 2, message);
    }
}

#[test]
fn help_has_examples_and_play_without_a_display_suggests_render() {
    let desk = Desk::new();
    for command in ["", "play", "render", "info", "pose"] {
        let help = String::from_utf8(desk.ok(&format!("{command} --help"))).unwrap();
        assert!(help.contains("Example") && help.contains("Fox.glb"), "{help}");
    }
    #[cfg(target_os = "linux")]
    desk.fails("play slide.gltf", 1, "kinora render");
}

#[test]
fn a_bad_file_is_named_with_what_is_wrong() {
    let desk = Desk::new();
    let model = slide().to_string();
    let cases: [(&[u8], _); 7] = [
        (b"", "is empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "Git LFS"),
        (b"<!DOCTYPE html><title>404</title>", "web page"),
        (b"Kaydara FBX Binary", "FBX"),
        (b"{\"name\": \"package\"}", "neither"),
        (&model.as_bytes()[..99], "cut short"),
        (&dots()[..200], "cut short"),
    ];
    desk.write("old.gif", "old");
    for (bytes, message) in cases {
        desk.write("bad.glb", bytes);
        desk.fails("render bad.glb -o old.gif", 1, message);
        desk.fails("info bad.glb", 1, "bad.glb");
    }
    desk.fails("render absent.glb -o old.gif", 1, "absent.glb");
    desk.fails("render slide.gltf -o absent/a.gif", 1, "absent");
    assert_eq!(desk.read("old.gif"), b"old");
}

#[test]
fn an_output_never_overwrites_an_input() {
    let desk = Desk::new();
    desk.write("man.json", build::SHEET.replace("art/picture", "art"));
    desk.write("art.png", build::sheet_picture());
    for out in ["man.json", "art.json", "./art.png"] {
        desk.fails(&format!("render man.json -o {out}"), 1, "input");
    }
    assert_eq!(desk.read("art.png"), build::sheet_picture());
}

#[test]
fn references_are_relative_and_can_be_confined() {
    let (desk, mut model) = (Desk::new(), slide());
    let mut refer = |uri: &str| {
        model["buffers"][0]["uri"] = uri.into();
        desk.write("in/m.gltf", model.to_string());
    };
    refer("../slide.bin");
    desk.ok("info in/m.gltf");
    desk.ok("info in/m.gltf --asset-root .");
    desk.fails("info in/m.gltf --asset-root in", 1, "asset root");
    refer(desk.path("slide.bin").to_str().unwrap());
    desk.fails("info in/m.gltf", 1, "absolute");
}

#[test]
fn a_missing_texture_warns_and_fails_a_strict_run() {
    let (desk, mut model) = (Desk::new(), slide());
    model["images"] = json!([{"uri": "lost.png"}]);
    model["textures"] = json!([{"source": 0}]);
    model["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
    desk.write("slide.gltf", model.to_string());
    let output = desk.run("render slide.gltf --size 8x8 -o a.gif");
    assert!(output.status.success());
    assert_eq!(errors(&output).lines().filter(|line| line.contains("lost.png")).count(), 1);
    desk.fails("render slide.gltf --size 8x8 --strict -o b.gif", 1, "lost.png");
}

/// With integers written as floats, and keys in the opposite order.
fn respelled(value: &Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(items) => items.iter().map(respelled).collect(),
        Value::Object(map) => {
            map.iter().rev().map(|(key, value)| (key, respelled(value))).collect()
        }
        other => other.clone(),
    }
}

#[test]
fn files_as_people_save_them_give_the_same_picture() {
    let desk = Desk::new();
    let render = |name: &str, bytes: &[u8]| {
        desk.write(name, bytes);
        let output =
            desk.command("render --size 32x16 --frame 9 --strict -o -").arg(name).output().unwrap();
        assert!(output.status.success(), "{name}: {}", errors(&output));
        output.stdout
    };
    let model = format!("{:#}", slide());
    for text in [&model, FLAG] {
        let clean = render("clean", text.as_bytes());
        let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let wide =
            |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
        assert!(render("MARKED.GLTF", marked.as_bytes()) == clean);
        assert!(render("wrong ending é.png", &wide(u16::to_le_bytes)) == clean);
        assert!(render("big.json", &wide(u16::to_be_bytes)) == clean);
    }
    let clean = render("clean", model.as_bytes());
    assert!(render("floats", respelled(&slide()).to_string().as_bytes()) == clean);
    desk.write("mes données/é.bin", slide_buffer());
    for uri in [r"mes données\\é.bin", "mes%20donn%C3%A9es/%C3%A9.bin"] {
        assert!(render("moved", model.replace("slide.bin", uri).as_bytes()) == clean, "{uri}");
    }
}
