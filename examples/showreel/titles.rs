//! The first and last chapters.

use kinora::Result;
use kinora::prelude::*;

use super::Chapter;
use super::look::*;

const SIZE: f32 = 3.3;
const BASELINE: f32 = -0.75;
const RADIUS: f32 = 0.3;
/// The top of the small letters.
const ROOF: f32 = BASELINE + 0.546 * SIZE;
/// When the ball strikes the a, the o and the i, and when it settles as the i's dot.
const STRIKES: [f32; 4] = [0.75, 1.35, 1.95, 2.25];

/// The name draws together, and a ball hops along it to dot the i, leaving its frames behind it.
pub fn opening(chapter: &mut Chapter) -> Result<Animation> {
    let fonts = chapter.fonts;
    chapter.add(Background::new(INK));

    // Each letter is a text of its own, where the whole word would have set it.
    let name = "Kınora";
    let width = |part: &str| fonts.display(part, SIZE).measure().size().x;
    let (mut letters, mut xs) = (Vec::new(), Vec::new());
    for (start, letter) in name.char_indices() {
        let end = start + letter.len_utf8();
        let x = width(&name[..end]) - width(&name[start..end]) / 2.0 - width(name) / 2.0;
        let text = fonts.display(&name[start..end], SIZE).fill(PAPER);
        let foot = Anchor::point([0.0, text.measure().min.y, 0.0]);
        letters.push(chapter.write(text.anchored(foot).at(x, BASELINE, 0.0)));
        xs.push(x);
    }
    let gather = letters.iter().zip(&xs).map(|(letter, x)| letter.slide_in(Vec3::X * x * 0.4));
    let gather = parallel(gather.map(|slide| slide.over(0.9).ease(Ease::QuartOut)));

    let xs = [xs[5], xs[3], xs[1] - 0.02];
    let ghosts = (3..59).map(|frame| {
        let seconds = frame as f32 / 30.0;
        let ring = Circle::new(RADIUS - 0.01).stroke(FLAME, 0.025);
        let ring = chapter.add(ring.at_point(flight(seconds, xs)).faded(0.0));
        ring.opacity().between(0.8, 0.0).over(0.9).delay(seconds)
    });
    let ghosts = parallel(ghosts.collect::<Vec<_>>());
    let ball = chapter.write(Circle::new(RADIUS).fill(FLAME));
    let hops = motion(STRIKES[3], move |time, scene| {
        scene.reposition(ball, flight(time.as_seconds(), xs));
    });
    let squashes = [5, 3, 1].into_iter().zip(STRIKES).map(|(letter, strike)| {
        let keys = letters[letter].scale().keys().key(0.0, Vec3::ONE).key(0.07, [1.06, 0.86, 1.0]);
        keys.key(0.6, Vec3::ONE).ease(Spring::bouncy(0.4, 0.55)).delay(strike - 0.03)
    });

    let promise = fonts.body("Any frame is the same frame.", 0.62).fill(PAPER.with_alpha(0.75));
    let promise = chapter.add(promise.highlight("same frame.", AMBER).at(0.0, -1.85, 0.0));
    // The line creeps forward while it is read.
    let push = promise.scale_to(1.08).over(2.5).ease(Ease::Linear);

    // The dot swells into the next chapter's page.
    let swell = ball.radius().to(14.0).over(0.6).ease(Ease::QuartIn);
    let page = chapter.write(Circle::new(0.0).fill(PAPER).at_point(flight(STRIKES[3], xs)));
    let page = page.radius().to(14.0).over(0.55).ease(Ease::QuartIn).delay(0.15);

    Ok(gather
        .with(hops)
        .with(ghosts)
        .with(parallel(squashes))
        .with(promise.reveal(Reveal::Words).over(0.9).with(push).delay(1.9))
        .with(swell.with(page).delay(3.7)))
}

/// Where the ball is: on a parabola from one strike to the next.
fn flight(seconds: f32, xs: [f32; 3]) -> Vec3 {
    let top = ROOF + RADIUS;
    let stops = [(8.4, top + 0.6), (xs[0], top), (xs[1], top), (xs[2], top), (xs[2], top + 0.2)];
    let hop = STRIKES[..3].partition_point(|&strike| strike < seconds);
    let start = if hop == 0 { 0.0 } else { STRIKES[hop - 1] };
    let t = (seconds - start) / (STRIKES[hop] - start);
    let ground = Vec2::from(stops[hop]).lerp(stops[hop + 1].into(), t);
    (ground + Vec2::Y * [2.2, 2.1, 1.9, 0.45][hop] * 4.0 * t * (1.0 - t)).extend(0.0)
}

/// The logo draws itself and fans out beside the name.
pub fn closing(chapter: &mut Chapter) -> Result<Animation> {
    let fonts = chapter.fonts;
    chapter.add(Background::new(INK));
    let logo = chapter.write(logo()?.fit(3.6).at(-3.75, 0.25, 0.0));
    let name = fonts.display("Kinora", 2.3).align(Align::Left).fill(PAPER);
    let name = chapter.write(name.at(-1.75, 0.6, 0.0));
    let line = fonts.body("Animation in Rust, on any machine.", 0.42).align(Align::Left);
    let line = chapter.write(line.fill(PAPER.with_alpha(0.75)).at(-1.65, -0.9, 0.0));

    let play = chapter.stage.find(logo, "play")?;
    let press =
        play.scale_to(0.75).over(0.12).then(play.scale_to(1.0).spring(Spring::bouncy(0.4, 0.5)));
    let arrive = logo.slide_in(Vec3::X * 3.5).over(0.8).ease(Ease::QuintInOut).delay(0.75);
    let words = name
        .reveal(Reveal::Letters)
        .over(0.7)
        .then_early(0.4, line.reveal(Reveal::Words).over(0.7));
    Ok((logo.draw_on().over(1.2).delay(0.1))
        .with(arrive)
        .with(words.delay(1.15))
        .with(press.delay(2.3)))
}
