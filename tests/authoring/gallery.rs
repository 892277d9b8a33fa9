//! A small stage for each drawable and each effect, to be shown at [`MOMENT`].

use kinora::prelude::*;

/// Half way through the effects, in seconds.
pub const MOMENT: f64 = 0.5;

const LOGO: &[u8] = include_bytes!("../../examples/shared/logo.svg");

fn across(from: Color, to: Color) -> Gradient {
    Gradient::linear([-6.0, 0.0], [6.0, 0.0], [(0.0, from), (1.0, to)])
}

fn zigzag(y: f32) -> Shape {
    Shape::new(Path::polyline([
        [-6.0, y - 0.7],
        [-2.0, y - 0.7],
        [0.0, y + 0.7],
        [1.0, y - 0.7],
        [6.0, y - 0.7],
    ]))
}

type Build = fn(&mut Stage);

const CASES: &[(&str, Build)] = &[
    ("circle", |s| _ = s.add(Circle::new(3.0).fill(GOLD).stroke(CRIMSON, 0.6))),
    ("ellipse", |s| _ = s.add(Ellipse::new(6.0, 3.0).stroke(CYAN, 0.4))),
    ("arcs", |s| {
        s.add(
            CircleArc::new(3.0, degrees(30.0), degrees(240.0)).stroke(GOLD, 0.7).at(-3.5, 0.0, 0.0),
        );
        s.add(CircleArc::slice(3.0, degrees(90.0), degrees(-240.0)).fill(CORAL).at(3.5, 0.0, 0.0));
    }),
    ("rectangles", |s| {
        s.add(Rectangle::new(5.0, 6.0).fill(TEAL).at(-4.0, 0.0, 0.0));
        s.add(Rectangle::new(5.0, 4.0).rounded(1.2).anchored(Anchor::BOTTOM).at(3.0, -3.0, 0.0));
    }),
    ("polygons", |s| {
        s.add(Polygon::regular(5, 3.0).fill(ORANGE).at(-3.5, 0.0, 0.0));
        s.add(Polygon::star(6, 3.5, 1.6).at(3.5, 0.0, 0.0));
    }),
    ("line", |s| _ = s.add(Line::new([-6.0, -3.0], [6.0, 3.0]).stroke(WHITE, 0.3))),
    ("arrows", |s| {
        s.add(Arrow::new([-6.0, -2.5], [6.0, -2.5]).stroke(GOLD, 0.4));
        s.add(
            Arrow::new([-6.0, 0.0], [6.0, 0.0])
                .bent(degrees(50.0))
                .stroke(WHITE.with_alpha(0.6), 0.4),
        );
    }),
    ("points", |s| {
        let places = (0..24).map(|i| vec3(i as f32 * 0.5 - 6.0, (i as f32 * 0.5).sin() * 3.0, 0.0));
        s.add(Points::new(places, 0.25).fill(LIME));
    }),
    ("bezier_path", |s| {
        let path = Path::from_svg_data("M-6 2C-6-8 9 6 6-3Q0-4-6 2z").unwrap();
        s.add(Shape::new(path).fill(PURPLE).stroke(PINK, 0.3));
    }),
    ("bezier_surface", |s| {
        let rows = [-1.0, 0.0, 1.0]
            .map(|z| [-1.0, 0.0, 1.0].map(|x| vec3(x, 1.0 - x * x * 1.5 + z * z * 0.5, z) * 4.0));
        s.add(
            BezierSurface::new(rows)
                .material(CORAL)
                .at(0.0, -1.5, -3.0)
                .turned(Vec3::X, degrees(30.0)),
        );
    }),
    ("caps_and_joins", |s| {
        let ends =
            [(Cap::Butt, Join::Miter), (Cap::Round, Join::Round), (Cap::Square, Join::Bevel)];
        for (y, (cap, join)) in [2.6, 0.0, -2.6].into_iter().zip(ends) {
            s.add(zigzag(y).stroke(WHITE, Stroke::new(0.8).cap(cap).join(join)));
        }
    }),
    ("dashes", |s| {
        s.add(zigzag(2.0).stroke(GOLD, Stroke::new(0.4).cap(Cap::Butt).dashes([1.2, 0.5])));
        s.add(zigzag(-2.0).stroke(GOLD, Stroke::new(0.5).dashes([0.0, 0.9])).trim(0.0, 0.7));
    }),
    ("gradients", |s| {
        s.add(Rectangle::new(12.0, 3.0).fill(across(RED, CYAN)).at(0.0, 2.3, 0.0));
        let glow = Gradient::radial([0.0, 0.0], 2.0, [(0.0, WHITE), (1.0, PURPLE)]);
        s.add(Circle::new(2.0).fill(glow).at(0.0, -2.0, 0.0));
    }),
    ("group_opacity", |s| {
        let pair =
            [(-1.5, RED), (1.5, LIME)].map(|(x, c)| Circle::new(3.0).fill(c).at(x, 0.0, 0.0));
        s.add(Composite::of(pair).faded(0.5));
    }),
    ("flat_in_depth", |s| {
        s.add(Solid::sphere(2.0).material(CORAL));
        let card =
            Composite.with(Rectangle::new(11.0, 5.0).fill(TEAL)).with(Text::new("Depth").size(3.0));
        s.add(card.turned(Vec3::Y, degrees(50.0)));
    }),
    // Here a unit is 10 pixels.
    ("text_16px", |s| {
        _ = s.add(Text::new("AVATAR office Type\nquick brown foxes\n0123456789 éñßø").size(1.6))
    }),
    ("text_wrapped", |s| {
        let text =
            Text::new("Lines break where they must.").size(1.8).wrap(12.0).align(Align::Right);
        s.add(text.font(&Font::bold()).highlight("break", GOLD).at(7.0, 0.0, 0.0));
    }),
    ("text_scripts", |s| _ = s.add(Text::new("Κίνηση Кадр\nحركة 24 תנועה").size(2.0))),
    ("text_painted", |s| {
        let font = Font::from_bytes(ttf_inter::REGULAR).unwrap().variation("wght", 800.0).unwrap();
        s.add(
            Text::new("Paint").size(4.0).font(&font).fill(across(GOLD, CRIMSON)).at(0.0, 2.0, 0.0),
        );
        s.add(
            Text::new("Line").size(4.0).font(&Font::bold()).stroke(WHITE, 0.12).at(0.0, -2.2, 0.0),
        );
    }),
    ("svg", |s| _ = s.add(Svg::from_bytes(LOGO).unwrap().fit(10.0))),
    ("draw_on", |s| {
        let star =
            s.add(Polygon::star(5, 3.0, 1.4).fill(GOLD).stroke(WHITE, 0.2).at(-4.0, 0.0, 0.0));
        let arrow =
            s.add(Arrow::new([0.0, -2.0], [7.0, -2.0]).bent(degrees(80.0)).stroke(CYAN, 0.3));
        s.play(star.draw_on().over(0.9).with(arrow.draw_on().over(0.9)));
    }),
    ("draw_on_text", |s| {
        let text = s.add(Text::new("Write").size(5.0));
        s.play(text.draw_on().over(0.9));
    }),
    ("draw_on_svg", |s| {
        let logo = s.add(Svg::from_bytes(LOGO).unwrap().fit(10.0));
        s.play(logo.draw_on().over(0.9));
    }),
    ("morph", |s| {
        let shape = s.add(Shape::new(Circle::new(3.5)).fill(RED));
        s.play(shape.morph_to(Text::new("B").size(10.0)).over(0.8).with(shape.fill().to(CYAN)));
    }),
    ("reveal", |s| {
        for (y, reveal) in [(2.8, Reveal::Letters), (0.0, Reveal::Words), (-2.8, Reveal::Typed)] {
            let text = s.add(Text::new("one two three").size(2.0).at(0.0, y, 0.0));
            s.play(text.reveal(reveal));
        }
    }),
    ("count", |s| {
        let number = s.add(Text::new("").size(5.0));
        s.play(number.count(0.0, 80.0, |n| format!("{n:.0}%")));
    }),
];

/// Each stage, 160 by 90 pixels, and its name.
pub fn stages() -> impl Iterator<Item = (&'static str, Stage)> {
    CASES.iter().map(|&(name, build)| {
        let mut stage = Stage::new();
        stage.set_size(160, 90);
        stage.add(Background::new(Color::hex(0x181a2c)));
        build(&mut stage);
        (name, stage)
    })
}
