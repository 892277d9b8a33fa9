//! A macroquad game with a Kinora character in it. The character walks behind the game's wall and
//! in front of its hedge, and the game leaves a footprint for each step that it is told of.

#[path = "shared/pip.rs"]
mod pip;

use std::collections::VecDeque;

use kinora::draw::DrawList;
use kinora::glam::Mat4;
use kinora::prelude::*;
use kinora::render::GpuRenderer;
use macroquad::prelude as mq;

fn window() -> mq::Conf {
    let window_title = "kinora in macroquad".into();
    mq::Conf {
        window_title,
        window_width: 960,
        window_height: 540,
        sample_count: 4,
        ..Default::default()
    }
}

/// Draws the stage into macroquad's picture, through its camera and against its depth buffer.
fn draw(
    engine: &mut Engine,
    camera: &mq::Camera3D,
    renderer: &mut GpuRenderer,
    list: &mut DrawList,
) -> kinora::Result<()> {
    // macroquad has an older glam, so matrices cross over as arrays.
    let (width, height) = macroquad::miniquad::window::screen_size();
    let view = mq::Mat4::look_at_rh(camera.position, camera.target, camera.up);
    let projection =
        mq::Mat4::perspective_rh_gl(camera.fovy, width / height, camera.z_near, camera.z_far);
    let [view, projection] =
        [view, projection].map(|matrix| Mat4::from_cols_array(&matrix.to_cols_array()));
    let mut through_its_camera = View::default();
    through_its_camera.host = Some((Affine3A::from_mat4(view), projection));
    list.resize(width as u32, height as u32);
    engine.draw_with(list, &through_its_camera);

    // SAFETY: nothing else of macroquad's is called while this borrows its context.
    #[allow(unsafe_code)]
    let mut gl = unsafe { mq::get_internal_gl() };
    gl.flush();
    gl.quad_context.begin_default_pass(macroquad::miniquad::PassAction::Nothing);
    let drawn = renderer.draw(gl.quad_context, list);
    gl.quad_context.end_render_pass();
    drawn
}

#[macroquad::main(window)]
async fn main() -> kinora::Result<()> {
    const RADIUS: f32 = 1.7;
    let mut stage = Stage::new();
    let axle = stage.add(Composite);
    let hero =
        stage.add_to(axle, pip::model()?.turned(Vec3::Y, degrees(90.0)).at(0.0, 0.0, RADIUS));
    let feet = [hero.joint(&stage, "foot.L")?, hero.joint(&stage, "foot.R")?];
    let lap = std::f32::consts::TAU * RADIUS / pip::WALK_SPEED;
    stage.play(hero.clip("walk").forever());
    stage.play(axle.turn(Vec3::Y, degrees(360.0)).over(lap).ease(Ease::Linear).forever());
    let mut engine = Engine::new(stage)?;

    // SAFETY: as in `draw`.
    #[allow(unsafe_code)]
    let mut renderer = GpuRenderer::new(unsafe { mq::get_internal_gl() }.quad_context)?;
    let (mut list, mut prints, mut steps) = (DrawList::default(), VecDeque::new(), 0);
    let (position, target) = (mq::vec3(0.0, 2.2, 8.5), mq::vec3(0.0, 0.9, 0.0));
    let camera = mq::Camera3D {
        position,
        target,
        up: mq::Vec3::Y,
        fovy: 0.55,
        z_near: 0.1,
        z_far: 100.0,
        ..Default::default()
    };
    let block = |center: [f32; 3], size: [f32; 3], color| {
        mq::draw_cube(center.into(), size.into(), None, mq::Color::from_hex(color));
    };

    while !mq::is_key_pressed(mq::KeyCode::Escape) && !mq::is_key_pressed(mq::KeyCode::Q) {
        engine.advance(mq::get_frame_time())?;
        for _ in 0..engine.events().filter(|event| event.name() == "step").count() {
            prints.extend(feet[steps % 2].world(engine.scene()).map(|foot| foot.translation));
            prints.drain(..prints.len().saturating_sub(12));
            steps += 1;
        }

        mq::clear_background(mq::Color::from_hex(0xcce6ff));
        mq::set_camera(&camera);
        block([0.0, -0.1, 0.0], [40.0, 0.2, 12.0], 0xfaeecf);
        block([0.0, 0.5, 2.2], [1.6, 1.0, 0.2], 0x4060a0);
        prints
            .iter()
            .for_each(|print| block([print.x, 0.0, print.z], [0.16, 0.01, 0.16], 0xcdbb92));

        draw(&mut engine, &camera, &mut renderer, &mut list)?;

        block([0.0, 1.0, -2.6], [7.0, 2.0, 0.4], 0x60a060);
        mq::set_default_camera();
        mq::draw_text(
            format!("Kinora in macroquad: {steps} steps"),
            24.0,
            44.0,
            32.0,
            mq::Color::from_hex(0x000080),
        );
        mq::next_frame().await;
    }
    Ok(())
}
