//! Aseprite files.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.get(4..6) == Some(&[0xE0, 0xA5]) {
        kinora_fuzz::sprite(bytes);
    }
});
