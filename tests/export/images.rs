//! JPEG and WebP.

use super::*;

fn cels(sprite: &Sprite) -> Vec<Pixels> {
    let cel = |index| sprite.cel_image(index).unwrap().pixels().as_chunks().0.to_vec();
    (0..sprite.cel_count()).map(cel).collect()
}

fn duration(sprite: &Sprite) -> Time {
    (0..sprite.cel_count()).fold(Time::ZERO, |sum, cel| sum + sprite.cel_duration(cel))
}

#[test]
fn a_webp_loses_nothing_whether_it_moves_or_not() {
    let (folder, frames) = (Folder::new(), raw(&mut looped(30.0), |export| export).unwrap());
    folder.export("a.webp").run(&mut looped(30.0)).unwrap();
    let sprite = Sprite::open(folder.path("a.webp")).unwrap();
    assert!(cels(&sprite) == frames);
    assert_eq!((duration(&sprite), sprite.warnings()), (Time::millis(1000), &[][..]));

    folder.export("b.webp").frames(7..8).run(&mut looped(30.0)).unwrap();
    assert!(read_png(&folder.path("b.webp")).1 == frames[7]);
    assert!(!fs::read(folder.path("b.webp")).unwrap().windows(4).any(|name| name == b"ANIM"));
}

#[test]
fn a_fast_webp_drops_frames_and_keeps_its_duration() {
    let folder = Folder::new();
    assert_eq!(folder.export("a.webp").run(&mut looped(120.0)).unwrap().warnings().len(), 1);
    let sprite = Sprite::open(folder.path("a.webp")).unwrap();
    assert_eq!((sprite.cel_count(), duration(&sprite)), (60, Time::millis(1000)));
}

#[test]
fn a_jpeg_lies_on_white_and_its_quality_trades_size() {
    let folder = Folder::new();
    let size = |quality| {
        folder.export("a.jpg").quality(quality).run(&mut once())?;
        Ok::<_, Error>(fs::read(folder.path("a.jpg")).unwrap().len())
    };
    assert!(size(0).is_err() && size(20).unwrap() < size(95).unwrap());
    let (_, pixels) = read_png(&folder.path("a.jpg"));
    for (found, expected) in [(pixels[8 * WIDTH + 3], [255, 215, 0, 255]), (pixels[40], [255; 4])] {
        assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) < 8), "{found:?}");
    }
}

#[test]
fn a_jpeg_that_is_cut_short_says_so() {
    let folder = Folder::new();
    folder.export("a.jpg").run(&mut once()).unwrap();
    let bytes = fs::read(folder.path("a.jpg")).unwrap();
    assert_eq!(Sprite::from_bytes(&bytes).unwrap().warnings(), []);
    let cut = Sprite::from_bytes(&bytes[..bytes.len() - 60]);
    assert!(cut.is_err() || !cut.unwrap().warnings().is_empty());
}

#[test]
#[ignore = "needs ImageMagick and ffmpeg"]
fn libwebp_reads_our_animation_and_we_read_its() {
    // ImageMagick 6 blends every frame, whatever the file says, so the frames are opaque.
    let frames = raw(&mut looped(10.0), |export| export.background(NAVY)).unwrap();
    let folder = Folder::new();
    let export = folder.export("a.webp").also(folder.path("a.apng")).unwrap();
    export.background(NAVY).run(&mut looped(10.0)).unwrap();
    let theirs = output_of("convert", "@ -coalesce -depth 8 rgba:-", &folder.path("a.webp"));
    assert!(cleaned(split(&theirs, WIDTH * HEIGHT)) == frames);

    let line = format!(
        "-v error -i @ -c:v libwebp_anim -lossless 1 -pix_fmt bgra {}",
        folder.path("b.webp").display()
    );
    output_of("ffmpeg", &line, &folder.path("a.apng"));
    assert!(cleaned(cels(&Sprite::open(folder.path("b.webp")).unwrap())) == frames);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_video_holds_a_still() {
    let (folder, mut still) = (Folder::new(), Engine::new(stage(16, 16)).unwrap());
    let export = folder.export("a.mp4").also(folder.path("a.gif")).unwrap();
    export.hold(0.5).run(&mut still).unwrap();
    assert_eq!(ffprobe(&folder.path("a.mp4"))["streams"][0]["nb_read_frames"], "15");
    assert_eq!(Sprite::open(folder.path("a.gif")).unwrap().cel_count(), 1);
}
