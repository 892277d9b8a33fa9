//! Formulas and code, in a piece.
#![cfg(all(feature = "formulas", feature = "code"))]

use kinora::explain::{Code, Math, Span, Tint};
use kinora::prelude::*;

use crate::{assert_every_way_agrees, bare_stage, error_of, picture};

/// Width, height and depth in ems, from KaTeX 0.19.1 in display style. The widths are those of its
/// HTML in Chromium 156 at 1000 pixels to the em, and the rest are from its own tree.
#[allow(clippy::approx_constant, reason = "these are measurements")]
const KATEX: [(&str, [f32; 3]); 12] = [
    (r"x^2", [0.972, 0.864, 0.000]),
    (r"a+b=c", [3.947, 0.694, 0.083]),
    (r"\frac{t^2}{4}", [1.001, 1.491, 0.686]),
    (r"\int_0^x \frac{t^2}{4}\,dt", [3.666, 1.491, 0.912]),
    (r"\sum_{n=1}^{\infty} a_n", [2.610, 1.651, 1.267]),
    (r"\sqrt{b^2-4ac}", [4.513, 1.062, 0.178]),
    (r"e^{i\pi}+1=0", [4.738, 0.875, 0.083]),
    (r"\left(\frac{a}{b}\right)^2", [2.363, 1.354, 0.686]),
    (r"\lim_{h\to0} f(x+h)", [5.366, 0.750, 0.752]),
    (r"\begin{pmatrix}a&b\\c&d\end{pmatrix}", [3.521, 1.450, 0.950]),
    (r"\hat{x}_i \le \mathbf{v}", [2.820, 0.694, 0.150]),
    (r"\text{if } x \in \mathbb{R}", [3.351, 0.694, 0.039]),
];

#[test]
fn formulas_measure_what_they_do_in_katex() {
    let mut wrong = Vec::new();
    for (latex, expected) in KATEX {
        let Rect { min, max } = Math::new(latex).size(1.0).align(Align::Left).measure();
        let found = vec3(max.x, max.y + 0.35, -0.35 - min.y);
        // RaTeX leaves a little more room beyond a limit or an accent.
        let is_roomy = [r"\sum", r"\lim", r"\hat"].iter().any(|name| latex.starts_with(name));
        let room = if is_roomy { 0.09 } else { 0.01 };
        let excess = found - Vec3::from(expected);
        if excess.min_element() < -0.01 || excess.cmpgt(vec3(0.01, room, room)).any() {
            wrong.push((latex, found, expected));
        }
    }
    assert_eq!(wrong, []);
}

#[test]
fn a_shared_symbol_travels_in_a_line_and_the_transform_ends_as_the_new_formula() {
    let math = |latex| Math::new(latex).size(2.0).align(Align::Left);
    let mut stage = bare_stage(160, 90);
    let formula = stage.add(math("x"));
    stage.play(formula.transform_to(r"y\quad x").ease(Ease::Linear));
    let mut engine = Engine::new(stage.clone()).unwrap();
    let [start, half, end] = [0.0, 0.5, 1.0].map(|time| {
        engine.seek(time).unwrap();
        formula.part("x").rect(engine.scene()).unwrap().min.x
    });
    // In TeX's fonts a y is 0.526 ems wide with its italic correction, and a quad is one em.
    assert!((end - start - 2.0 * 1.526).abs() < 0.01 && (half - (start + end) / 2.0).abs() < 1e-5);

    let mut still = bare_stage(160, 90);
    still.add(math(r"y\quad x"));
    assert!(picture(stage, 1.0) == picture(still, 0.0));
}

#[test]
fn mistakes_are_errors_before_anything_is_drawn() {
    assert!(error_of(|s| _ = s.add(Math::new(r"1 + \alfa"))).contains("at column 5"));
    assert!(error_of(|s| _ = s.add(Text::new(r"so $\alfa$").with_math())).contains(r"\alfa"));
    assert!(error_of(|s| _ = s.add(Math::new("x").size(f32::NAN))).contains("size"));
    assert!(error_of(|s| _ = s.add(Code::new("x").language("rusty"))).contains("choose from"));
    let later = error_of(|s| {
        let formula = s.add(Math::new("x"));
        s.play(wait(5.0).then(formula.transform_to("x^")));
    });
    assert!(later.contains("has a mistake"), "{later}");
    let pair = error_of(|s| {
        let formula = s.add(Math::new("x"));
        s.play(formula.transform_to("y").pair("x", "z"));
    });
    assert_eq!(pair, "the span \"z\" is not part of what it becomes");
}

#[test]
fn a_formula_from_a_file_is_the_same_however_its_lines_end() {
    for saved in ["\u{feff}a % one\r\n+b\r\n", "a % one\r+b\r"] {
        assert_eq!(Math::new(saved).measure(), Math::new("a+b").measure());
    }
}

#[test]
fn no_scrap_of_latex_panics() {
    let scraps = r"\frac \sqrt { } ^ _ & \\ \left( \right) \middle| x é 語 $ % \text{ \begin{matrix} \end{matrix} \color{red} \hat \sum \limits \rule{1em}{9e9em} \kern-9em \def\a{\a} \a \over ' [ ] \not";
    let (scraps, mut random) = (scraps.split(' ').collect::<Vec<_>>(), Random::new(7));
    let mut sound = 0;
    for _ in 0..1500 {
        let mut scrap = || scraps[random.bits() as usize % scraps.len()];
        let latex = [scrap(), scrap(), scrap(), scrap()].join(" ");
        let mut stage = bare_stage(16, 9);
        stage.add(Math::new(&latex));
        sound += usize::from(crate::record(stage, 0.0).is_ok());
    }
    assert!((50..1400).contains(&sound), "{sound}");
}

#[test]
fn edits_parts_and_focus_show_the_same_frames_played_rewound_and_sought() {
    let mut stage = bare_stage(160, 90);
    let formula = stage.add(Math::new("a+b=c").size(1.5).at(-4.0, 3.0, 0.0));
    let text = stage.add(Text::new("a fine day").size(1.2).at(4.0, 3.0, 0.0));
    let code = stage.add(Code::new("let a = 1;\nf(a);").language("rs").size(0.8).rows(2));
    let (b, i) = (formula.part("b"), text.part("i"));
    let algebra = b.fill().to(RED).then_early(0.5, formula.transform_to("a=c-b"));
    let again = formula.transform_to(Math::new("b^2").fill(CYAN)).ping_pong();
    stage
        .play(algebra.then(again).then(b.fill().to(Tint::NONE).with(formula.part("a").fade_out())));
    stage.play(i.indicate().then(text.transform_to("day is fine")).then(text.content().set("fin")));
    let edit = code.transform_to("let mut a = 1;\na += 1;\nf(a);");
    let focus = code.focus(Span::line(3)).with(code.scroll_to(2)).then(code.focus(Span::word("a")));
    stage.play(code.reveal(Reveal::Typed).over(0.5).then(edit).then(focus).then(code.unfocus()));
    assert_every_way_agrees(stage);
}
