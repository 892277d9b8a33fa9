//! A short lesson: the slope of a curve, the area under it, and how the two are related.
//!
//! With `--size 1080x1920` it lays itself out for a phone.

use kinora::explain::*;
use kinora::prelude::*;

const MINT: Color = Color::hex(0x2fd0b0);
const AMBER: Color = Color::hex(0xffc145);

fn main() -> kinora::Result<()> {
    let mut stage = Stage::new();
    stage.add(Background::new(Color::hex(0x14142b)));
    let page = match kinora::cli::requested_size() {
        Some([width, height]) if height > width => Layout::column().gap(0.7).scaled(0.58),
        _ => Layout::row().gap(0.6).scaled(1.0),
    };
    let page = stage.add(page);

    let axes = Axes::new(0.0..4.0, 0.0..4.0).size(6.4, 6.4).grid().titles("$t$", "$f(t)$");
    let axes = stage.add(page.item(axes));
    let (f, x) = (axes.graph(|t| t * t / 4.0), stage.value(0.6));
    let area = stage.add(f.area(0.0, x).fill(MINT.with_alpha(0.35)));
    let curve = stage.add(f.stroke(WHITE, 0.06));
    let tangent = stage.add(f.tangent(x, 3.6).stroke(AMBER, 0.05));
    let dot = stage.add(f.dot(x).fill(AMBER));
    let height = Brace::new(area, Side::RIGHT).gap(0.3).label(Math::new("f(x)").size(0.5));
    let height = stage.add_to(axes, height);

    let notes = stage.add(page.item(Layout::column().width(6.6).height(5.4).gap(0.7)));
    let bold = Font::sans().variation("wght", 700.0)?;
    let title = stage.add(notes.item(Text::new("How steep is it?").font(&bold).size(0.58)));
    let formula = Math::new(r"f'(x) = \frac{x}{2}").size(0.8).highlight("x", AMBER);
    let formula = stage.add(notes.item(formula));
    let figures = Font::sans().feature("tnum")?;
    let mut readout =
        |color| stage.add(notes.spare(Text::new("").size(0.7).font(&figures).fill(color)));
    let (slope, total) = (readout(AMBER), readout(MINT));
    stage.derive(slope.content(), move |s| format!("slope {:.2}", f.slope(s, x.get(s))));
    stage.derive(total.content(), move |s| format!("area {:.2}", x.get(s).powi(3) / 12.0));
    let result = stage.add_to(formula, box_around(formula.part("f(x)"), 0.1).stroke(MINT, 0.05));

    let slide = |to: f32, seconds: f64| x.to(to).over(seconds).ease(Ease::SineInOut);
    let opening = (axes.draw_on().with(title.reveal(Reveal::Words)))
        .then_early(0.7, curve.draw_on().with(formula.draw_on()))
        .then_early(
            0.3,
            dot.grow_in().with(tangent.draw_on().over(0.6)).with(notes.insert(2, slope)),
        );
    let integral = (title.transform_to("How much is under it?").with(tangent.fade_out()))
        .with(formula.transform_to(r"A(x) = \int_0^x \frac{t^2}{4}\,dt"))
        .with(notes.remove_item(slope).with(notes.insert(2, total)).with(area.fade_in()));
    let solve = formula.transform_to(r"A(x) = \frac{x^3}{12}").pair("t^2", "x^3").pair("4", "12");
    let theorem = (title.transform_to("How fast does it grow?"))
        .with(formula.transform_to(r"A'(x) = \frac{x^2}{4} = f(x)").pair("12", "4"));
    stage.play(
        (opening.then(slide(3.4, 2.2)).then(slide(1.4, 1.4)))
            .then(integral.then(slide(3.6, 2.2)).then(solve.with(slide(2.2, 1.8))))
            .then(theorem.then(height.draw_on().over(0.8).with(result.draw_on().over(0.8))))
            .then(slide(3.2, 2.0).then(wait(1.0))),
    );
    kinora::run(stage)
}
