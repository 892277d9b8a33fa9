//! Sound files, opened and listened to at each end.
#![no_main]

use kinora::prelude::*;

libfuzzer_sys::fuzz_target!(
    // The decoding library panics on some files, which Kinora turns into errors. libFuzzer's hook
    // would abort before that. A panic that escapes still fails the run.
    init: drop(std::panic::take_hook()),
    |bytes: &[u8]| {
        let Ok(sound) = Sound::from_bytes_with(bytes, &kinora_fuzz::options()) else { return };
        std::hint::black_box([Time::ZERO, sound.duration()].map(|time| sound.loudness_at(time)));
    }
);
