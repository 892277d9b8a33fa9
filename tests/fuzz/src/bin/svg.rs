//! SVG, read and then put in a scene.
#![no_main]

use kinora::prelude::*;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(svg) = Svg::from_bytes_with(bytes, &kinora_fuzz::options()) else { return };
    let mut scene = Scene::new();
    let node = scene.add(svg);
    std::hint::black_box(scene.bounds(node));
});
