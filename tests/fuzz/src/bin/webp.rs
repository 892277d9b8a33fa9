//! WebP, animated or still.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"RIFF") {
        kinora_fuzz::sprite(bytes);
    }
});
