//! The flags that light a model, choose its scene and materials, and place the camera by hand.

use std::path::PathBuf;

use clap::{Arg, value_parser};
use glam::Vec3;

use super::flags::{Flags, switch, valued};
use super::values;
use crate::draw::{EnvironmentMap, ToneMap};
use crate::error::Result;
use crate::import::Preview;
use crate::math::degrees;

pub(super) fn flags() -> impl Iterator<Item = Arg> {
    let camera = [
        valued("eye", "X,Y,Z", "Where auto stands, in the model's own coordinates")
            .value_parser(point)
            .allow_hyphen_values(true)
            .conflicts_with_all(["azimuth", "elevation", "ortho"]),
        valued("target", "X,Y,Z", "What the eye looks at [default: the model's middle]")
            .value_parser(point)
            .allow_hyphen_values(true)
            .requires("eye"),
        valued("fov", "DEGREES", "Auto's vertical field of view [default: 24]")
            .value_parser(field)
            .conflicts_with("ortho"),
    ];
    let look = [
        valued(
            "environment",
            "FILE",
            "Light a model with a Radiance .hdr panorama [default: a studio]",
        )
        .value_parser(value_parser!(PathBuf)),
        switch("no-lights", "Leave out the file's own lights"),
        switch("no-ground", "Leave out the shadow under the model"),
        valued("exposure", "FACTOR", "Multiply the light; 2 is a stop brighter [default: 1]")
            .value_parser(exposure),
        valued(
            "tone-map",
            "roll-off|neutral",
            "Neutral is Khronos PBR Neutral [default: roll-off]",
        )
        .value_parser(["roll-off", "neutral"])
        .hide_possible_values(true),
        valued("variant", "NAME|INDEX", "One of the file's sets of materials"),
        valued("scene", "NAME|INDEX", "One of the file's scenes [default: its own choice]"),
    ];
    let camera = camera.into_iter().map(|flag| flag.help_heading("Camera"));
    camera.chain(look.into_iter().map(|flag| flag.help_heading("Light and materials")))
}

pub(super) fn apply(flags: &Flags, mut preview: Preview) -> Result<Preview> {
    if let Some(path) = flags.get::<PathBuf>("environment") {
        preview = preview.environment(environment(path, flags)?);
    }
    if let Some(eye) = flags.get::<Vec3>("eye") {
        preview = flags.get::<Vec3>("target").into_iter().fold(preview.eye(eye), Preview::target);
    }
    if flags.get::<String>("tone-map").is_some_and(|name| name == "neutral") {
        preview = preview.tone_map(ToneMap::Neutral);
    }
    if flags.is_given("no-lights") {
        preview = preview.without_lights();
    }
    if flags.is_given("no-ground") {
        preview = preview.without_ground();
    }
    preview = flags.get("fov").map(degrees).into_iter().fold(preview, Preview::field_of_view);
    preview = flags.get("exposure").into_iter().fold(preview, Preview::exposure);
    preview = flags.get::<String>("variant").into_iter().fold(preview, Preview::variant);
    Ok(flags.get::<String>("scene").into_iter().fold(preview, Preview::scene))
}

#[cfg(feature = "hdr")]
fn environment(path: PathBuf, flags: &Flags) -> Result<EnvironmentMap> {
    EnvironmentMap::open_with(path, &flags.import_options())
}

#[cfg(not(feature = "hdr"))]
fn environment(path: PathBuf, _: &Flags) -> Result<EnvironmentMap> {
    Err(crate::import::Format::disabled("hdr").in_file(path))
}

fn point(text: &str) -> Result<Vec3, String> {
    let parts: Option<Vec<_>> = text.split(',').map(|part| values::finite(part).ok()).collect();
    let parts = parts.and_then(|parts| <[f32; 3]>::try_from(parts).ok());
    parts.map(Vec3::from).ok_or_else(|| "give three numbers, as in 0,1.5,-4".into())
}

fn field(text: &str) -> Result<f32, String> {
    let angle = values::finite(text).ok().filter(|angle| (0.01..=179.0).contains(angle));
    angle.ok_or_else(|| "give an angle from 0.01 to 179".into())
}

fn exposure(text: &str) -> Result<f32, String> {
    let factor = values::finite(text).ok().filter(|&factor| factor > 0.0);
    factor.ok_or_else(|| "give a factor above zero, such as 0.5 for a stop darker".into())
}
