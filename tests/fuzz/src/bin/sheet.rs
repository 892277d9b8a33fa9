//! The JSON of sprite sheets.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.contains(&b'{') {
        kinora_fuzz::sprite(bytes);
    }
});
