//! SRT and WebVTT, read, searched and written.
#![no_main]

use kinora::prelude::*;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(cues) = Cues::from_bytes_with(bytes, &kinora_fuzz::options()) else { return };
    for cue in cues.all().iter().take(4) {
        std::hint::black_box(cue.text().split(' ').next_back().map(|word| cues.time_of(word)));
    }
    if !cues.all().is_empty() {
        let again = Cues::from_bytes(cues.to_vtt().as_bytes()).expect("what we write can be read");
        assert_eq!(again.all().len(), cues.all().len());
    }
});
