//! Drawing into a host's pass, with its camera and its depth.

use std::process::Command;

use kinora::draw::DrawList;
use kinora::glam::camera;
use kinora::miniquad::{PassAction, RenderingBackend, TextureFormat, TextureParams};
use kinora::prelude::*;

use crate::headless::{Api, Headless};
use crate::screen::{Running, Screen};

const SIDE: u32 = 90;
const SKY: [u8; 4] = [0, 0, 255, 255];

/// Draws the stages in turn into one pass of a host whose camera shows 9 by 9 units, within
/// `scissor`. Gives the colours at x = −3, 0 and 3.
fn hosted(scissor: Option<[i32; 4]>, stages: impl IntoIterator<Item = Stage>) -> [[u8; 4]; 3] {
    let mut gpu = Headless::new(Api::Core33);
    let context = &mut gpu.context;
    let [color, depth] = [TextureFormat::RGBA8, TextureFormat::Depth].map(|format| {
        context.new_render_texture(TextureParams {
            width: SIDE,
            height: SIDE,
            format,
            ..Default::default()
        })
    });
    let pass = context.new_render_pass(color, Some(depth));
    context.begin_pass(Some(pass), PassAction::clear_color(0.0, 0.0, 1.0, 1.0));
    if let Some(scissor) = scissor {
        gpu.scissor(scissor);
    }
    let mut view = View::default();
    view.host = Some((
        Affine3A::IDENTITY,
        camera::rh::proj::opengl::orthographic(-4.5, 4.5, -4.5, 4.5, -9.0, 9.0),
    ));
    for mut stage in stages {
        let mut list = DrawList::new(SIDE, SIDE);
        stage.draw(&mut list, &view);
        gpu.renderer.draw(&mut gpu.context, &list).unwrap();
    }
    gpu.context.end_render_pass();
    let mut pixels = vec![0; (SIDE * SIDE * 4) as usize];
    gpu.context.texture_read_pixels(color, &mut pixels);
    let image = Image::new(SIDE, SIDE, pixels).unwrap();
    [15, 45, 75].map(|x| image.pixel(x, 45).unwrap())
}

fn slab(color: Color, width: f32, z: f32) -> impl Spawn + Clone {
    Solid::cuboid(width, 2.0, 0.1).material(Material::unlit(color)).at(0.0, 0.0, z)
}

fn stage_of(build: impl FnOnce(&mut Stage)) -> Stage {
    let mut stage = Stage::new();
    build(&mut stage);
    stage
}

/// A red wall in the middle, which stands for the host's own.
fn wall() -> Stage {
    stage_of(|stage| _ = stage.add(slab(RED, 2.0, 1.0)))
}

fn assert_near(found: [[u8; 4]; 3], expected: [[u8; 4]; 3]) {
    let mut pairs = found.as_flattened().iter().zip(expected.as_flattened());
    assert!(pairs.all(|(a, b)| a.abs_diff(*b) <= 1), "{found:?} is not {expected:?}");
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn whatever_is_drawn_through_the_hosts_camera_goes_behind_its_wall() {
    let half = [0, 128, 128, 255];
    let cases: [(fn(&mut Stage), _); 5] = [
        (|stage| _ = stage.add(slab(LIME, 8.0, 0.0)), LIME.to_rgba8()),
        (|stage| _ = stage.add(Rectangle::new(8.0, 2.0).fill(LIME)), LIME.to_rgba8()),
        (|stage| _ = stage.add(slab(LIME, 8.0, 0.0).faded(0.5)), half),
        (
            |stage| _ = stage.add(Composite.with(Rectangle::new(8.0, 2.0).fill(LIME)).faded(0.5)),
            half,
        ),
        (
            |stage| {
                stage.add(slab(LIME, 8.0, 0.0));
                let layer = stage.default_layer();
                stage.set_opacity(layer, 0.5);
            },
            half,
        ),
    ];
    for (build, beside) in cases {
        assert_near(hosted(None, [wall(), stage_of(build)]), [beside, RED.to_rgba8(), beside]);
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_layer_with_its_own_camera_goes_on_top_and_leaves_the_hosts_depth_alone() {
    let ours = || {
        stage_of(|stage| {
            stage.add(Background::new(GOLD));
            let caption = stage.add_layer("caption");
            stage.add_camera(caption);
            stage.add_to(caption, slab(LIME, 2.0, 0.0));
        })
    };
    let [green, white] = [LIME, WHITE].map(Color::to_rgba8);
    assert_near(hosted(None, [wall(), ours()]), [SKY, green, SKY]);
    // The wall is painted over, and still hides what comes later.
    let later = stage_of(|stage| _ = stage.add(slab(WHITE, 8.0, 0.0)));
    assert_near(hosted(None, [wall(), ours(), later]), [white, green, white]);
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn the_hosts_scissor_is_obeyed() {
    let ours = stage_of(|stage| {
        stage.add(slab(LIME, 8.0, 0.0));
        let caption = stage.add_layer("caption");
        stage.add_camera(caption);
        stage.add_to(caption, slab(WHITE, 4.0, 0.0).at(2.0, 0.0, 0.0));
        stage.add_to(caption, slab(WHITE, 2.0, 0.0));
    });
    assert_near(hosted(Some([0, 0, 60, 90]), [ours]), [LIME.to_rgba8(), WHITE.to_rgba8(), SKY]);
}

/// Runs an example, in which Pip walks in a circle between a blue wall and a green hedge.
fn pip_walks_between_the_wall_and_the_hedge(example: &str) {
    const WALL: [u8; 4] = [0x40, 0x60, 0xa0, 255];
    const HEDGE: [u8; 4] = [0x60, 0xa0, 0x60, 255];
    let mut build = Command::new(env!("CARGO"));
    let build =
        build.args(["build", "--message-format=json", "--example", example]).output().unwrap();
    let messages =
        serde_json::Deserializer::from_slice(&build.stdout).into_iter::<serde_json::Value>();
    let program = messages
        .filter_map(|message| message.ok()?["executable"].as_str().map(String::from))
        .last();
    let screen = Screen::new(&[]);
    let mut running =
        Running(screen.command(program.expect("the example did not build")).spawn().unwrap());
    screen.window();

    let count =
        |image: &Image, [left, top, right, bottom]: [u32; 4], test: &dyn Fn([u8; 4]) -> bool| {
            let pixels =
                (left..right).flat_map(|x| (top..bottom).map(move |y| image.pixel(x, y).unwrap()));
            pixels.filter(|&pixel| test(pixel)).count()
        };
    let is_leg = |[r, g, b, _]: [u8; 4]| r < 80 && g < 80 && b < 120;
    let is_head = |[r, ..]: [u8; 4]| r > 180;
    let (wall, above_wall, beside_wall) =
        ([370, 325, 590, 440], [440, 180, 520, 280], [620, 325, 760, 440]);
    screen.expect("the host's wall", |image| image.pixel(480, 400) == Some(WALL));

    // Pip reaches as low as the wall's top...
    screen.expect("Pip beside the wall", |image| count(image, beside_wall, &is_leg) > 100);
    // ...and when it is behind it, shows in front of the hedge, which is drawn later, and nowhere
    // in the wall, which is drawn earlier.
    let image =
        screen.expect("Pip behind the wall", |image| count(image, above_wall, &is_head) > 1000);
    assert_eq!(count(&image, wall, &|pixel| pixel != WALL), 0);
    assert_eq!([image.pixel(200, 200), image.pixel(760, 200)], [Some(HEDGE); 2]);
    assert!(count(&image, [0, 10, 960, 70], &|pixel| pixel == NAVY.to_rgba8()) > 100, "no caption");

    screen.xdotool("key Escape");
    assert!(running.exit_status().success());
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn the_miniquad_example_hides_pip_and_keeps_its_own_drawing() {
    pip_walks_between_the_wall_and_the_hedge("embed_miniquad");
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn the_macroquad_example_hides_pip_and_keeps_its_own_drawing() {
    pip_walks_between_the_wall_and_the_hedge("embed_macroquad");
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn the_hosts_polygon_offset_is_put_back() {
    let mut list = DrawList::new(SIDE, SIDE);
    wall().draw(&mut list, &View::default());
    let draw = |gpu: &mut Headless| drop(gpu.image(&list));
    for api in [Api::Core33, Api::Es3] {
        assert_eq!(Headless::new(api).polygon_offset_after([1.1, -0.25], draw), [1.1, -0.25]);
    }
}
