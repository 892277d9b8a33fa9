//! GIF.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"GIF8") {
        kinora_fuzz::sprite(bytes);
    }
});
