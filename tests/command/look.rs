//! The flags for a model's light, materials and camera.

use serde_json::json;

use crate::desk::Desk;
use crate::files::slide;

const SIZE: [usize; 2] = [100, 100];

/// A desk with `grey.gltf`, whose square is lit and has a second scene, and `even.hdr`, whose light
/// is 0.5 all round.
fn desk() -> Desk {
    let (desk, mut model) = (Desk::new(), slide());
    model["materials"][0] = json!({ "pbrMetallicRoughness": { "metallicFactor": 0 } });
    model["nodes"].as_array_mut().unwrap().push(json!({ "mesh": 0, "scale": [2, 2, 2] }));
    model["scenes"] = json!([{ "nodes": [0] }, { "name": "large", "nodes": [2] }]);
    desk.write("grey.gltf", model.to_string());
    desk.write("even.hdr", [&b"#?RADIANCE\n\n-Y 1 +X 1\n"[..], &[128; 4]].concat());
    desk
}

#[test]
fn the_eye_the_target_and_the_field_place_the_camera() {
    let desk = desk();
    let extent = |flags: &str| {
        let frames = desk.frames(&format!("grey.gltf --rest --no-ground --fov 90 {flags}"), SIZE);
        assert_eq!(frames.len(), 1);
        frames[0].extent().unwrap()
    };
    // From 5 away, a unit is 10 pixels.
    assert_eq!(extent("--hide Hat --eye -1,0,5 --target -1,0,0"), [55, 45, 65, 55]);
    assert_eq!(extent("--scene large --eye 0,0,5"), [40, 40, 60, 60]);
}

#[test]
fn an_environment_is_exposed_and_tone_mapped() {
    let desk = desk();
    let middle = |flags: &str| {
        desk.frames(&format!("grey.gltf --rest --hide Hat --environment even.hdr {flags}"), SIZE)[0]
            .pixels[5050][0]
    };
    // A white surface gives back 0.5, half of that, and 0.5 less 0.04.
    for (flags, expected) in [("", 188), ("--exposure 0.5", 137), ("--tone-map neutral", 181)] {
        assert!(middle(flags).abs_diff(expected) <= 1, "{} with {flags}", middle(flags));
    }
}

#[test]
fn a_model_stands_on_a_shadow_only_over_an_opaque_background() {
    let desk = desk();
    let still = |flags: &str| desk.frames(&format!("grey.gltf --rest {flags}"), SIZE);
    assert!(still("--background white") != still("--background white --no-ground"));
    assert!(still("--background transparent") == still("--background transparent --no-ground"));
}

#[test]
fn wrong_values_are_named() {
    let desk = desk();
    desk.fails("render grey.gltf --eye 1,2 -o x.png", 2, "three numbers");
    desk.fails("render grey.gltf --exposure 0 -o x.png", 2, "above zero");
    desk.fails(
        "render grey.gltf --eye 1,2,3 --target 1,2,3 -o x.png",
        1,
        "the eye is at its target",
    );
    desk.fails("render grey.gltf --environment slide.bin -o x.png", 1, "slide.bin");
    desk.fails("render grey.gltf --scene small -o x.png", 1, "large");
    desk.fails("render grey.gltf --variant blue -o x.png", 1, "variant");
}
