//! The small pictures of `docs/gallery.md`, and the README's. `docs/pictures/remake` saves them.
//!
//! The code that stands beside a picture in the gallery must stand here too.

use std::path::{Path as FilePath, PathBuf};

use kinora::export::Export;
use kinora::prelude::*;

use crate::pieces::showreel::showreel;

const INK: Color = Color::hex(0x14142b);
const LOGO: &[u8] = include_bytes!("../../examples/shared/logo.svg");

type Build = fn(&mut Stage);

fn dusk() -> [(f32, Color); 2] {
    [(0.0, GOLD), (1.0, CRIMSON)]
}

fn wave() -> Path {
    Path::spline([[-6.0, -2.0], [-2.0, 2.5], [2.0, -2.5], [6.0, 2.0]])
}

#[rustfmt::skip]
const SHAPES: &[(&str, Build)] = &[
    ("circle", |s| _ = s.add(Circle::new(3.0).fill(GOLD))),
    ("ellipse", |s| _ = s.add(Ellipse::new(6.0, 3.0).stroke(CYAN, 0.4))),
    ("arc", |s| _ = s.add(CircleArc::new(3.0, degrees(0.0), degrees(270.0)).stroke(GOLD, 0.6))),
    ("slice", |s| _ = s.add(CircleArc::slice(3.0, degrees(30.0), degrees(300.0)).fill(CORAL))),
    ("rectangle", |s| _ = s.add(Rectangle::new(9.0, 5.0).rounded(1.0).fill(CYAN))),
    ("polygon", |s| _ = s.add(Polygon::regular(6, 3.4).fill(CORAL))),
    ("star", |s| _ = s.add(Polygon::star(5, 3.6, 1.6).fill(GOLD))),
    ("line", |s| _ = s.add(Line::new([-6.0, -2.0], [6.0, 2.0]).stroke(WHITE, 0.3))),
    ("arrow", |s| _ = s.add(Arrow::new([-6.0, -1.0], [6.0, -1.0]).bent(degrees(50.0)).stroke(GOLD, 0.4))),
    ("points", |s| {
        let positions = (0..20).map(|at| wave().point_at(at as f32 / 19.0).extend(0.0));
        s.add(Points::new(positions, 0.3).fill(CYAN));
    }),
    ("shape", |s| _ = s.add(Shape::new(Path::spline([[-6.0, -2.0], [0.0, 2.5], [6.0, -2.0]])).stroke(CORAL, 0.4))),
    ("text", |s| _ = s.add(Text::new("Type").size(5.0).highlight("y", GOLD))),
    ("svg", |s| _ = s.add(Svg::from_bytes(LOGO).unwrap().fit(8.0))),
    ("linear", |s| _ = s.add(Rectangle::new(12.0, 6.0).fill(Gradient::linear([-6.0, 0.0], [6.0, 0.0], dusk())))),
    ("radial", |s| _ = s.add(Circle::new(3.6).fill(Gradient::radial([0.0, 0.0], 3.6, dusk())))),
    ("dashes", |s| _ = s.add(Shape::new(wave()).stroke(WHITE, Stroke::new(0.3).dashes([1.0, 0.8])))),
    ("joins", |s| {
        let zigzag = Shape::new(Path::polyline([[-5.0, -2.0], [-2.0, 2.0], [1.0, -2.0], [5.0, 2.0]]));
        s.add(zigzag.stroke(GOLD, Stroke::new(1.2).cap(Cap::Butt).join(Join::Miter)));
    }),
    ("trim", |s| _ = s.add(Rectangle::new(9.0, 5.0).stroke(CYAN, 0.5).trim(0.0, 0.7))),
];

/// Stands something on the studio's ground, and looks at it from a little above.
fn stand(stage: &mut Stage, thing: impl Spawn, height: f32) {
    stage.add(Background::new(Color::hex(0xd9d4cc)));
    stage.add(Studio::new());
    stage.add(thing.at(0.0, height, 0.0));
    let (camera, middle) = (stage.camera(), stage.add(Composite.at(0.0, 0.9, 0.0)));
    stage.reposition(camera, [2.4, 2.9, 4.6]);
    stage.set_aim(camera, Some(middle.id()));
}

/// A ball of a material, with some posts behind it.
fn ball(stage: &mut Stage, material: Material) {
    stand(stage, Solid::sphere(1.0).material(material), 1.0);
    for x in [-4.0, -2.5, -1.0, 0.5] {
        stage.add(Solid::cylinder(0.2, 1.4).material(TEAL).at(x, 0.7, -2.6 - x * 0.5));
    }
}

fn finished(stage: &mut Stage, color: Color, change: fn(&mut kinora::draw::Finish)) {
    let mut material = Material::new(color);
    material.roughness = 0.9;
    change(material.finish_mut());
    ball(stage, material);
}

/// A white ball on a white floor, in one light.
fn lit(stage: &mut Stage, light: Light) {
    let (camera, ball) = (stage.camera(), stage.add(Solid::sphere(1.0).at(0.0, 1.0, 0.0)));
    stage.reposition(camera, [0.0, 4.4, 5.0]);
    stage.set_aim(camera, Some(ball.id()));
    stage.add(Solid::plane(30.0, 30.0));
    stage.add(Light::ambient(WHITE, 0.04));
    stage.add(light.at(-2.5, 4.0, 2.0).facing([2.5, -3.4, -2.0], Vec3::Y));
}

#[rustfmt::skip]
const SOLIDS: &[(&str, Build)] = &[
    ("cuboid", |s| stand(s, Solid::cuboid(2.0, 1.6, 1.6).material(CORAL), 0.8)),
    ("sphere", |s| stand(s, Solid::sphere(1.0).material(CORAL), 1.0)),
    ("cylinder", |s| stand(s, Solid::cylinder(0.8, 1.8).material(CORAL), 0.9)),
    ("cone", |s| stand(s, Solid::cone(1.0, 2.0).material(CORAL), 1.0)),
    ("torus", |s| stand(s, Solid::torus(1.1, 0.4).material(CORAL), 0.8)),
    ("plane", |s| stand(s, Solid::plane(3.0, 2.0).material(CORAL), 0.8)),
    ("bezier_surface", |s| {
        let steps = [-1.0, 0.0, 1.0];
        let rows = steps.map(|z| steps.map(|x| vec3(x * 1.4, z * z * 0.8 - x * x * 1.2, z)));
        stand(s, BezierSurface::new(rows).material(CORAL), 1.1);
    }),
    ("satin", |s| ball(s, Material::new(CRIMSON))),
    ("unlit", |s| ball(s, Material::unlit(CRIMSON))),
    ("metal", |s| ball(s, Material::metal(GOLD, 0.15))),
    ("rough_metal", |s| ball(s, Material::metal(SILVER, 0.5))),
    ("glass", |s| ball(s, Material::glass(WHITE, 0.0, 2.0))),
    ("frosted", |s| ball(s, Material::glass(WHITE, 0.35, 0.5))),
    ("clearcoat", |s| finished(s, CRIMSON, |finish| finish.clearcoat = 1.0)),
    ("sheen", |s| finished(s, PURPLE, |finish| (finish.sheen, finish.sheen_roughness) = (PINK, 0.5))),
    ("directional", |s| lit(s, Light::directional(WHITE, 0.9).shadows(degrees(8.0)))),
    ("point", |s| lit(s, Light::point(ORANGE, 12.0))),
    ("spot", |s| lit(s, Light::spot(WHITE, 20.0, degrees(20.0), degrees(28.0)).shadows(degrees(3.0)))),
    ("hemisphere", |s| lit(s, Light::hemisphere(WHITE, CRIMSON, 0.6))),
    ("focus", |s| {
        ball(s, Material::metal(GOLD, 0.15));
        s.add(DepthOfField::new(5.0, 0.5));
    }),
    ("bloom", |s| {
        let mut material = Material::new(BLACK);
        (material.emissive, material.emissive_strength) = (ORANGE, 8.0);
        s.add(Solid::torus(2.4, 0.2).material(material).turned(Vec3::X, degrees(70.0)));
        s.add(Bloom::new(0.6));
    }),
];

/// The logo with effects, half over a pale stripe.
fn affected(stage: &mut Stage, effects: Effects) {
    stage.add(Rectangle::new(8.0, 9.0).fill(SILVER).at(4.0, 0.0, 0.0));
    let parts =
        Composite.with(Circle::new(2.8).fill(CORAL)).with(Polygon::star(5, 2.3, 1.0).fill(GOLD));
    stage.add(parts.with_effects(effects));
}

#[rustfmt::skip]
const EFFECTS: &[(&str, Build)] = &[
    ("no_effect", |s| affected(s, Effects::new())),
    ("blur", |s| affected(s, Effects::new().blur(0.3))),
    ("drop_shadow", |s| affected(s, Effects::new().drop_shadow([0.6, -0.5], 0.3, BLACK))),
    ("glow", |s| affected(s, Effects::new().glow(0.6, CYAN))),
    ("tint", |s| affected(s, Effects::new().tint(BLUE.with_alpha(0.5)))),
    ("saturation", |s| affected(s, Effects::new().saturation(0.0))),
    ("blend_mode", |s| affected(s, Effects::new().blend_mode(BlendMode::Difference))),
];

/// Plays one animation of `object`, with a rest before it and after.
fn show<S: Spawn, A: AnimationObject>(
    stage: &mut Stage,
    object: S,
    animate: fn(Handle<S::Object>) -> A,
) {
    let object = stage.add(object);
    stage.play(animate(object).delay(0.3).then(wait(0.7)));
}

fn star() -> Shape {
    Shape::new(Polygon::star(5, 2.8, 1.3)).fill(GOLD)
}

fn words() -> Text {
    Text::new("one two three").size(2.0)
}

fn shoot<A: AnimationObject>(stage: &mut Stage, animate: fn(Handle<Camera>) -> A) {
    for (x, color) in [(-4.5, CORAL), (0.0, GOLD), (4.5, CYAN)] {
        stage.add(Solid::cuboid(2.4, 2.4, 2.4).material(color).at(x, 0.0, 0.0));
    }
    stage.play(animate(stage.camera()).delay(0.3).then(wait(0.7)));
}

fn join(stage: &mut Stage, transition: Transition) {
    let [first, second] = [("A", CORAL), ("B", TEAL)].map(|(name, color)| {
        let layer = stage.add_layer(name);
        stage.add_to(layer, Rectangle::new(16.0, 9.0).fill(color));
        stage.add_to(layer, Text::new(name).size(6.0));
        layer
    });
    stage.timeline().scene(first, wait(1.5)).transition(transition).scene(second, wait(1.5));
}

#[rustfmt::skip]
const ANIMATIONS: &[(&str, Build)] = &[
    ("fade_in", |s| show(s, star(), |node| node.fade_in())),
    ("slide_in", |s| show(s, star(), |node| node.slide_in(Vec3::X * 11.0))),
    ("grow_in", |s| show(s, star(), |node| node.grow_in())),
    ("move_by", |s| show(s, star(), |node| node.move_by([4.0, 1.0]))),
    ("scale_to", |s| show(s, star(), |node| node.scale_to(1.5).ease(Ease::BackOut))),
    ("turn", |s| show(s, star(), |node| node.turn(Vec3::Z, degrees(144.0)))),
    ("steer_along", |s| {
        s.add(Shape::new(wave()).stroke(GRAY, 0.1));
        let dart = Polygon::new([[1.0, 0.0], [-0.8, 0.7], [-0.8, -0.7]]).fill(GOLD);
        show(s, dart.at(-6.0, -2.0, 0.0), |node| node.steer_along(&wave()).over(1.5));
    }),
    ("shake", |s| show(s, star(), |node| node.shake(0.8, 1))),
    ("indicate", |s| show(s, words(), |text| text.part("two").indicate())),
    ("draw_on", |s| show(s, star(), |shape| shape.draw_on())),
    ("morph_to", |s| show(s, star(), |shape| shape.morph_to(Text::new("K").size(8.0)))),
    ("reveal", |s| show(s, words(), |text| text.reveal(Reveal::Letters))),
    ("count", |s| show(s, words().size(5.0), |text| text.count(0.0, 80.0, percent))),
    ("transform_to", |s| show(s, words(), |text| text.transform_to("three to one"))),
    ("text_focus", |s| show(s, words(), |text| text.focus("two"))),
    ("orbit", |s| shoot(s, |camera| camera.orbit(degrees(50.0)))),
    ("zoom", |s| shoot(s, |camera| camera.zoom(2.0))),
    ("fade", |s| join(s, Transition::fade(1.0))),
    ("cross_fade", |s| join(s, Transition::cross_fade(1.0))),
    ("wipe", |s| join(s, Transition::wipe(1.0, Vec2::X))),
    ("slide", |s| join(s, Transition::slide(1.0, Vec2::Y))),
    ("spin", |s| join(s, Transition::spin(1.0))),
];

fn percent(number: f64) -> String {
    format!("{number:.0}%")
}

/// Where the pictures go: into the manual when they are being remade, and otherwise nowhere lasting.
fn folder(scratch: &tempfile::TempDir) -> PathBuf {
    std::env::var_os("KINORA_PICTURES").map_or(scratch.path().into(), PathBuf::from)
}

fn save(stage: Stage, file: &FilePath) {
    let export = Export::new(file).unwrap().frame_rate(FrameRate::new(20.0).unwrap());
    let mut engine = Engine::new(stage).unwrap();
    engine.set_looping(true);
    assert_eq!(export.dither(false).run(&mut engine).unwrap().warnings(), [], "{file:?}");
}

#[test]
fn every_swatch_is_drawn_and_shown_beside_its_own_code() {
    let bare = |code: &str| code.split_whitespace().collect::<String>();
    let source = bare(include_str!("swatches.rs"));
    let gallery = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/gallery.md");
    let gallery = std::fs::read_to_string(gallery).unwrap();
    let scratch = tempfile::tempdir().unwrap();
    for (cases, ending) in [(SHAPES, "png"), (SOLIDS, "png"), (EFFECTS, "png"), (ANIMATIONS, "gif")]
    {
        for (name, build) in cases {
            let (mut stage, file) = (crate::bare_stage(192, 108), format!("{name}.{ending}"));
            stage.add(Background::new(INK));
            build(&mut stage);
            save(stage, &folder(&scratch).join(&file));

            let row = gallery.lines().find(|row| row.contains(&format!("(pictures/{file})")));
            let code = row.and_then(|row| row.split('`').nth(1)).expect(&file);
            let case = source.split_once(&format!("(\"{name}\",|s|")).unwrap().1;
            assert!(case.split(",|s|").next().unwrap().contains(&bare(code)), "{name}: {code}");
        }
    }
}

/// Six chapters of the showreel side by side.
#[test]
fn the_readmes_picture_is_drawn() {
    const TILE: [u32; 2] = [288, 162];
    let chapters = ["Kinora", "Formulas", "Plots", "Code", "Characters", "Depth"];
    let count = if std::env::var_os("KINORA_PICTURES").is_some() { 56 } else { 2 };
    let rate = FrameRate::new(12.5).unwrap();
    let mut reel = Engine::new(showreel().unwrap()).unwrap();
    let (mut renderer, mut list) =
        (crate::CpuRenderer::new(), crate::DrawList::new(TILE[0], TILE[1]));

    let mut stage = crate::bare_stage(TILE[0] * 3, TILE[1] * 2);
    stage.set_frame_rate(rate);
    for (index, name) in chapters.into_iter().enumerate() {
        let marks = reel.chapters();
        let next = marks.iter().position(|mark| mark.name() == name).unwrap() + 1;
        let (start, end) =
            (marks[next - 1].time().as_seconds() + 0.6, marks[next].time().as_seconds());
        let frames = (0..count).map(|frame| {
            // It opens well into each chapter, for whoever sees only its first frame.
            let progress = (0.65 + frame as f32 / count as f32).fract();
            reel.seek(start + (end - start) * progress).unwrap();
            reel.draw(&mut list);
            renderer.image(&list).unwrap()
        });
        let tile = Sprite::sequence(frames, rate).unwrap().filter(Filter::Nearest).fit(8.0);
        let (x, y) = ((index % 3) as f32 * 8.0 - 8.0, 2.25 - (index / 3) as f32 * 4.5);
        let tile = stage.add(tile.at(x, y, 0.0));
        stage.play(tile.flipbook());
    }
    let scratch = tempfile::tempdir().unwrap();
    let export = Export::new(folder(&scratch).join("showreel.gif")).unwrap().dither(false);
    let mut engine = Engine::new(stage).unwrap();
    engine.set_looping(true);
    assert_eq!(export.run(&mut engine).unwrap().warnings(), []);
}
