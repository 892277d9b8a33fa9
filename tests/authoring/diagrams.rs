//! A small stage for each object of `explain`, to be shown at the gallery's moment.
#![cfg(all(feature = "formulas", feature = "code", feature = "layout"))]

use kinora::explain::*;
use kinora::prelude::*;

type Build = fn(&mut Stage);

const SOURCE: &str = "def area(r):\n    # of a circle\n    return 3.14 * r ** 2\nprint('ok')";

const CASES: &[(&str, Build)] = &[
    ("text_spans", |s| {
        let text = Text::new(r"print in fine type, $\frac{\pi}{2}r^2$ big mono").with_math();
        let text = text.font(&Font::sans()).size(1.4).wrap(14.0).span(Span::word("in"), GOLD);
        s.add(text.span("big", SpanStyle::new().size(2.6).fill(CORAL)).span("mono", &Font::mono()));
    }),
    ("text_overlapping", |s| {
        let text = Text::new("merged").font(&Font::bold()).size(4.2).letter_spacing(-0.17);
        s.add(text.fill(CORAL.with_alpha(0.5)).stroke(WHITE, 0.08));
    }),
    ("text_transform", |s| {
        let text = s.add(Text::new("dog bites man").size(1.8));
        s.play(text.transform_to("man bites a dog").over(0.75));
    }),
    ("trim_offset", |s| {
        s.add(Rectangle::new(9.0, 5.0).stroke(GOLD, 0.5).trim(0.0, 0.4).trim_offset(0.85));
    }),
    ("math", |s| {
        let latex = r"\int_0^x \sqrt{\frac{t^2}{4}}\,dt \le \begin{pmatrix}a\\b\end{pmatrix}";
        s.add(Math::new(latex).size(1.6).highlight("t^2", GOLD));
    }),
    ("math_animated", |s| {
        let [top, bottom] =
            [2.2, -2.2].map(|y| s.add(Math::new("a^2+b=c").size(2.2).at(0.0, y, 0.0)));
        s.play(top.draw_on().over(0.8).with(bottom.transform_to("a^2=c-b").over(0.8)));
    }),
    ("code", |s| {
        let code = s.add(Code::new(SOURCE).language("python").line_numbers().size(0.85));
        s.play(code.focus(Span::line(3)));
    }),
    ("code_light_scrolled", |s| {
        let code = s.add(Code::new(SOURCE).language("py").theme(Theme::LIGHT).size(0.9).rows(3));
        s.play(code.scroll_to(2).over(1.0).with(code.reveal(Reveal::Typed).over(0.55)));
    }),
    ("axes", |s| {
        let axes = Axes::new(-4.0..4.0, -3.0..3.0).size(13.0, 6.6).label_size(0.6).grid();
        let axes = s.add(axes.titles("$x$", "$y$"));
        let graph = axes.graph(f32::tan);
        s.add(graph.area(-1.0, 1.2).fill(TEAL));
        s.add(graph.stroke(WHITE, 0.1));
        s.add(graph.tangent(2.5, 5.0).stroke(GOLD, 0.1));
        s.add(graph.dot(2.5).fill(GOLD).scaled(2.0));
    }),
    ("axes_data", |s| {
        let axes = Axes::new(AxisRange::names(["ant", "cat", "cow"]), AxisRange::log(1.0..1e6));
        let axes = s.add(axes.size(11.0, 6.5).label_size(0.6));
        let data = [[1.0, 20.0], [2.0, 4e3], [3.0, 7e5]];
        s.add(axes.bars(data, 0.6).fill(TEAL));
        s.add(axes.polyline(data).stroke(GOLD, 0.1));
        s.add(axes.points(data, 0.25).fill(GOLD));
    }),
    ("parametric", |s| {
        let axes = s.add(Axes::new(-1.0..1.0, -1.0..1.0).size(12.0, 7.5).label_size(0.6));
        s.add(
            axes.parametric(0.0, 6.3, |t| vec2((3.0 * t).sin(), (2.0 * t).sin()))
                .stroke(CORAL, 0.1),
        );
    }),
    ("number_line", |s| {
        let line = s.add(NumberLine::new(-0.5..1.5).length(13.0).label_size(0.8));
        s.add(line.dot(0.7).fill(GOLD).scaled(2.0));
        s.add(
            Brace::new(line.region(0.0, 0.7), Side::TOP).gap(0.4).label(Math::new("p").size(1.2)),
        );
    }),
    ("surface", |s| {
        let axes =
            Axes3::new(-3.0..3.0, -3.0..3.0, -1.0..1.0).label_size(0.45).titles("x", "y", "z");
        let axes = s.add(
            axes.turned(Vec3::Y, degrees(-30.0)).turned(Vec3::X, degrees(25.0)).at(0.0, 0.9, 0.0),
        );
        s.add(axes.surface(|x, y| x.sin() * y.cos()));
    }),
    ("layout", |s| {
        let cards =
            ["rows", "of", "cards", "wrap"].map(|word| Layout::card(Text::new(word).size(1.3)));
        let row = s.add(Layout::row().wrap(12.5).padding(0.6).stroke(WHITE, 0.08).with_all(cards));
        s.play(row.swap(0, 1).over(0.8));
        s.add(Text::new("pinned").pinned(Side::BOTTOM_RIGHT, 0.3));
        s.add(Text::new("next to").next_to(row, Side::TOP, 0.3).align_to(row, Side::LEFT));
    }),
    ("table", |s| {
        let rows = [
            ["Sort", "Order", "Steps"],
            ["Bubble", "$n^2$", "4950"],
            ["Merge", r"$n\log n$", "664"],
        ];
        let table = s.add(Table::new(rows).with_math().size(0.95));
        s.add(box_around(table.row(2), 0.2).stroke(GOLD, 0.08));
    }),
    ("connectors", |s| {
        let a = s.add(Circle::new(1.3).fill(TEAL).at(-5.5, -1.0, 0.0));
        let b = s.add(Polygon::regular(3, 2.0).fill(CORAL).at(5.0, 0.0, 0.0));
        s.add(
            Connector::arrow(a, b)
                .bent(degrees(40.0))
                .stroke(WHITE, 0.12)
                .label(Text::new("calls")),
        );
        s.add(Connector::line(b, a).stroke(GOLD, 0.12).label(Text::new("knows")));
    }),
    ("marks", |s| {
        let text = s.add(Text::new("box  line  flash").size(1.7));
        s.add(box_around(text.part("box"), 0.2).stroke(CORAL, 0.1));
        s.add(underline(text.part("line"), 0.0).stroke(CYAN, 0.1));
        let flash = s.add(Flash::around(text.part("flash"), GOLD));
        s.play(flash.burst().over(1.5).with(text.part("flash").indicate().over(1.0)));
    }),
    ("trail", |s| {
        let dot = s.add(Circle::new(0.4));
        let trail = s.add(Trail::behind(dot).fading_after(0.4).stroke(GOLD, 0.4));
        s.play(dot.follow_path(&Path::ellipse([6.0, 3.0])).over(0.6).with(trail.record(1.0)));
    }),
];

/// Each stage, 320 by 180 pixels, and its name.
pub fn stages() -> impl Iterator<Item = (&'static str, Stage)> {
    CASES.iter().map(|&(name, build)| {
        let mut stage = crate::bare_stage(320, 180);
        stage.add(Background::new(Color::hex(0x101122)));
        build(&mut stage);
        (name, stage)
    })
}

#[test]
fn every_object_matches_its_reference() {
    crate::references::compare(stages());
}

/// Effects that overlap at random, on objects that all depend on each other.
fn random_stage(seed: u64) -> Stage {
    let (mut stage, mut random) = (crate::bare_stage(128, 72), Random::new(seed));
    let row = stage.add(Layout::row().wrap(15.0).fill(TEAL));
    let axes = stage.add(row.item(Axes::new(0.0..4.0, -2.0..2.0).size(4.0, 3.0)));
    let math = stage.add(row.item(Math::new("a+b")));
    let code = stage.add(row.item(Code::new("f(a);").language("c").size(0.8)));
    let spare = stage.add(row.spare(Text::new("a fine day")));
    let x = stage.value(1.0);
    let dot = stage.add(axes.graph(f32::sin).dot(x));
    stage.add(Connector::arrow(math.part("a"), dot).label(Text::new("a")));
    stage.add(Text::new("code").next_to(code.part("a"), Side::BOTTOM, 0.5));
    let trail = stage.add(Trail::behind(dot).fading_after(0.3));
    let drift = row.y().to(-1.0).over(2.5);
    stage.play(if seed.is_multiple_of(2) {
        drift.with(trail.record(2.0))
    } else {
        Animation::new(drift)
    });
    for _ in 0..14 {
        let (pick, number) = (random.bits() as usize, random.between(0.0..3.0));
        let effect = match random.bits() % 10 {
            0 => Animation::new(row.swap(pick % 3, 2)),
            1 => Animation::new(row.insert(pick % 4, spare)),
            2 => Animation::new(row.remove_item(spare)),
            3 => Animation::new(math.transform_to(["b+a", r"\frac{a}{b}", "a^2"][pick % 3])),
            4 => Animation::new(code.transform_to(["g(a, 1);", "a++;\nf(a);"][pick % 2])),
            5 => Animation::new(math.part("a").fill().to([RED, GOLD][pick % 2])),
            6 => code.focus("a").then(spare.part("i").indicate()),
            7 => Animation::new(axes.x_range().to(-number..4.0)),
            8 => Animation::new(math.indicate()),
            _ => Animation::new(x.to(number)),
        };
        let effect = if random.bits() % 4 == 0 { effect.speed(2.0).ping_pong() } else { effect };
        stage.play(effect.delay(random.between(0.0..1.5)));
    }
    stage
}

#[test]
fn random_stages_show_the_same_frames_played_rewound_and_sought() {
    (0..8).map(random_stage).for_each(crate::assert_every_way_agrees);
}
