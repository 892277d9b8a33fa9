//! PNG, animated or still. The decoder ignores checksums in a fuzzing build.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"\x89PNG") {
        kinora_fuzz::sprite(bytes);
    }
});
