use super::*;
use crate::export::pool::Pool;
use crate::export::staging::Inputs;
use crate::time::Time;

#[test]
fn a_long_animation_changes_palette_only_when_its_colours_do() {
    let folder = tempfile::tempdir().unwrap();
    let mut context = Context {
        path: &folder.path().join("x.gif"),
        size: [32, 32],
        frames: 24,
        looping: true,
        inputs: Inputs::default(),
        pool: &Pool::new(1, 1, u64::MAX),
        cancel: None,
        strict: true,
        warnings: Vec::new(),
    };
    // Reds that scroll, then blues; the budget holds only a few frames.
    let picture = |frame: usize| {
        let pixel = |n: usize| {
            let [x, y] = [(n + frame) % 32 * 2, n / 32].map(|part| part as u8);
            if frame < 12 { [190 + x, y, 0, 255] } else { [0, y, 190 + x, 255] }
        };
        (0..1024).flat_map(pixel).collect::<Vec<_>>()
    };
    let mut gif = Gif { budget: 70_000, ..Gif::open(&context, false).unwrap() };
    for frame in 0..24 {
        let [start, end] = [frame, frame + 1].map(|frame| Time::millis(100 * frame as i64));
        let pixels = &picture(frame);
        let prepared = &Arc::new(Runs::new(pixels.as_chunks().0));
        gif.add(Frame { pixels, prepared, start, end }, &mut context).unwrap();
        assert!(gif.held_bytes <= 70_000);
    }
    let staged = gif.finish(&mut context).unwrap();

    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let frames = options.read_info(File::open(staged[0].temporary()).unwrap()).unwrap();
    let (mut screen, mut palettes) = ([[0; 4]; 1024], Vec::new());
    for (number, frame) in frames.into_iter().map(Result::unwrap).enumerate() {
        assert_eq!(frame.delay, 10);
        let [left, top, width] = [frame.left, frame.top, frame.width].map(usize::from);
        for (at, pixel) in frame.buffer.as_chunks().0.iter().enumerate() {
            if pixel[3] != 0 {
                screen[(top + at / width) * 32 + left + at % width] = *pixel;
            }
        }
        assert!(screen.as_flattened().iter().zip(picture(number)).all(|(a, b)| a.abs_diff(b) <= 4));
        palettes.push(frame.palette);
    }
    assert!(palettes.len() == 24 && palettes[..8].iter().all(Option::is_none));
    palettes.dedup();
    assert!((2..=3).contains(&palettes.len()), "{}", palettes.len());
}
