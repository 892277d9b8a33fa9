//! Sound files, against what ffmpeg decodes from them.

use std::fs;
use std::path::PathBuf;

use kinora::import::{ImportOptions, Limit};
use tempfile::TempDir;

use super::*;

const FORMATS: [(&str, &str); 8] = [
    ("x.wav", ""),
    ("24.wav", "-c:a pcm_s24le"),
    ("x.flac", ""),
    ("x.mp3", "-q:a 5"),
    ("bare.mp3", "-b:a 32k -write_xing 0"),
    ("x.ogg", ""),
    ("x.m4a", "-aac_pns 0"),
    ("x.aac", "-aac_pns 0"),
];

/// A rising tone on the left and a steady one on the right, at 44.1 kHz.
fn encode(folder: &TempDir, (name, options): (&str, &str), seconds: f64) -> PathBuf {
    let (path, sound) = (folder.path().join(name), "0.5*sin(1000*t+90*t*t)|0.3*sin(2000*t)");
    run("ffmpeg", &format!("-y -f lavfi -i aevalsrc={sound}:d={seconds} {options} @"), &[&path]);
    path
}

/// A WAV file of 16-bit stereo at 8 kHz, whose header promises `count` samples.
fn wav(count: u32, data: &[u8]) -> Vec<u8> {
    let words =
        |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let format = words(&[16, 0x2_0001, 8000, 32_000, 0x10_0004]);
    [b"RIFF", &*words(&[36 + 4 * count]), b"WAVEfmt ", &format, b"data", &words(&[4 * count]), data]
        .concat()
}

#[test]
#[ignore = "needs ffmpeg"]
fn every_format_decodes_as_ffmpeg_does_from_any_place() {
    let folder = TempDir::new().unwrap();
    // The first is kept in memory, and the second is streamed.
    for (format, seconds) in FORMATS.into_iter().flat_map(|format| [(format, 0.7), (format, 25.0)])
    {
        let path = encode(&folder, format, seconds);
        let (sound, expected) = (Sound::open(&path).unwrap(), decoded(&path));
        let count = (sound.duration().as_seconds_f64() * 44_100.0).round() as usize;
        // These two kinds do not say where their padding is.
        let padding = if ["bare.mp3", "x.aac"].contains(&format.0) { 2600 } else { 20 };
        assert!(count.abs_diff((seconds * 44_100.0) as usize) <= padding, "{format:?} has {count}");

        let stage = playing(sound, |sound| sound.play());
        let mut whole = vec![[0.0; 2]; count.min(expected.len())];
        Mixer::new(&stage, 44_100).unwrap().read(0, &mut whole).unwrap();
        let pairs = whole.as_flattened().iter().zip(expected.as_flattened());
        let error = pairs.map(|(ours, theirs)| (ours - theirs).abs()).fold(0.0, f32::max);
        assert!(error < 1e-3, "{format:?} of {seconds} s is off by {error}");

        let (mut mixer, mut part) = (Mixer::new(&stage, 44_100).unwrap(), [[0.0; 2]; 3000]);
        for first in [90, 10, 50, 0, 70, 30].map(|percent| whole.len() * percent / 100) {
            mixer.read(first as u64, &mut part).unwrap();
            assert!(part == whole[first..][..3000], "{format:?} differs from {first}");
        }
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn noisy_aac_is_the_same_backward_as_forward() {
    let (folder, noise) =
        (TempDir::new().unwrap(), "-f lavfi -i anoisesrc=d=24:r=48000:a=0.3 -b:a 32k @");
    let path = folder.path().join("noise.m4a");
    run("ffmpeg", noise, &[&path]);
    let stage = playing(Sound::open(&path).unwrap(), |sound| sound.play());
    let (whole, mut mixer) = (mix(&stage, 24.0), Mixer::new(&stage, 48_000).unwrap());
    for (second, expected) in whole.chunks(RATE).enumerate().rev() {
        let mut part = vec![[0.0; 2]; RATE];
        mixer.read((second * RATE) as u64, &mut part).unwrap();
        assert!(part == expected, "second {second}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn mono_surround_piped_and_tagged_files_open() {
    let folder = TempDir::new().unwrap();
    let level = |input: &str, name: &str| {
        let path = folder.path().join(name);
        run(
            "ffmpeg",
            &format!("-f lavfi -i aevalsrc={input}:d=0.2:s=48000 -metadata title=é @"),
            &[&path],
        );
        Vec2::from(mix(&playing(Sound::open(path).unwrap(), |sound| sound.play()), 0.2)[4800])
    };
    assert!(level("0.5", "mono.flac").abs_diff_eq(Vec2::splat(0.5), 1e-4));
    // Front left 0.2, centre 0.4, low frequency 0.9 and rear right 0.1.
    let expected = vec2(0.2 + 0.4 * 0.5_f32.sqrt(), 0.5 * 0.5_f32.sqrt()) / (1.0 + 2.0_f32.sqrt());
    assert!(level("0.2|0|0.4|0.9|0|0.1:c=5.1", "surround.wav").abs_diff_eq(expected, 1e-4));
    for format in ["wav", "flac", "mp3", "ogg"] {
        let piped = run("ffmpeg", &format!("-f lavfi -i sine=d=1 -f {format} -"), &[]);
        let length = Sound::from_bytes(&piped).unwrap().duration().as_seconds();
        assert!((1.0..1.06).contains(&length), "{format} lasts {length} s");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn damage_is_an_error_and_never_a_panic() {
    let (folder, mut random) = (TempDir::new().unwrap(), Random::new(3));
    for format in FORMATS {
        let bytes = fs::read(encode(&folder, format, 3.0)).unwrap();
        let (half, name) = (bytes.len() / 2, format.0);
        // These are plain runs of packets, so a shorter one is still a whole file.
        if !["bare.mp3", "x.aac", "x.ogg"].contains(&name) {
            let error = Sound::from_bytes(&bytes[..half]).expect_err(name).to_string();
            assert!(error.contains("cut short") || error.contains("damaged"), "{name}: {error}");
        }
        if ["x.flac", "x.ogg", "x.mp3"].contains(&name) {
            let mut holed = bytes.clone();
            holed[half..half + 2000].fill(0);
            assert!(
                Sound::from_bytes(&holed).expect_err(name).to_string().contains("damaged"),
                "{name}"
            );
        }
        let bytes = fs::read(encode(&folder, format, 0.1)).unwrap();
        for _ in 0..60 {
            let mut bytes = bytes.clone();
            let at = random.between(0.0..1500.0) as usize % bytes.len();
            bytes[at] = random.between(0.0..256.0) as u8;
            _ = Sound::from_bytes(&bytes);
        }
    }
    let opus = Sound::open(encode(&folder, ("x.opus", ""), 0.1)).unwrap_err().to_string();
    assert!(opus.contains("x.opus: the sound's codec is not supported; save it as"), "{opus}");
}

#[test]
fn empty_foreign_and_oversized_files_are_clear_errors() {
    let error = |bytes: &[u8]| Sound::from_bytes(bytes).unwrap_err().to_string();
    assert_eq!(error(b""), "the file is empty");
    assert_eq!(error(&wav(0, &[])), "the file holds no sound");
    assert_eq!(
        error(&wav(16_000, &[0; 32_000])),
        "the file is cut short or damaged: it holds 1.00 s of 2.00 s"
    );
    assert!(error(b"Not a sound at all.").starts_with("the file's format is not supported"));
    for limit in [Limit::FileBytes, Limit::DecodedBytes] {
        let error =
            Sound::from_bytes_with(&wav(800, &[0; 3200]), &ImportOptions::new().limit(limit, 999));
        assert!(matches!(error, Err(kinora::Error::Limit { .. })));
    }
    assert!(
        Sound::open("missing.wav").unwrap_err().to_string().starts_with("cannot read missing.wav")
    );
}

#[test]
fn an_hour_is_read_from_its_file_within_a_small_budget() {
    let (folder, count) = (TempDir::new().unwrap(), 3600 * 8000);
    let path = folder.path().join("hour.wav");
    fs::write(&path, wav(count, &[])).unwrap();
    let mut file = fs::OpenOptions::new().append(true).open(&path).unwrap();
    file.set_len(44 + 4 * u64::from(count - 8000)).unwrap();
    std::io::Write::write_all(&mut file, &[0, 0x40].repeat(16_000)).unwrap();

    let sound =
        Sound::open_with(&path, &ImportOptions::new().limit(Limit::DecodedBytes, 1 << 16)).unwrap();
    assert_eq!(sound.duration(), Time::seconds(3600.0));
    assert!((sound.loudness_at(3599.5) - 0.5).abs() < 1e-3 && sound.loudness_at(1800.0) == 0.0);
    let error = Sound::open_with(&path, &ImportOptions::new().limit(Limit::FileBytes, 1 << 20));
    assert!(matches!(error.unwrap_err().cause(), kinora::Error::Limit { .. }));
}
