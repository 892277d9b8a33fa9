//! glTF and GLB, read and then posed.
#![no_main]

use kinora::prelude::*;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(mut model) = Model::from_bytes_with(bytes, &kinora_fuzz::options()) else { return };
    for clip in 0..model.clips().len().min(3) {
        for along in [0.3, 1.0] {
            model.set_clip(clip, model.clips()[clip].duration().scaled(along)).unwrap();
            std::hint::black_box((model.bounds(), model.posed_bounds(), model.frustum(0).ok()));
        }
    }
});
