//! A miniquad program that owns its window, loop, camera and depth buffer, and has Kinora draw a
//! character into its own pass. The character walks behind the program's wall, and in front of a
//! hedge that the program draws afterwards.

#[path = "shared/pip.rs"]
mod pip;

use std::time::Instant;

use kinora::draw::DrawList;
use kinora::glam::{Mat4, camera};
use kinora::miniquad::{self as mq, EventHandler, KeyCode, KeyMods, RenderingBackend};
use kinora::prelude::*;
use kinora::render::GpuRenderer;

/// Pip walks round an axle, with a caption on a layer that has a camera of its own.
fn walker() -> kinora::Result<Engine> {
    const RADIUS: f32 = 1.7;
    let mut stage = Stage::new();
    let axle = stage.add(Composite);
    let hero =
        stage.add_to(axle, pip::model()?.turned(Vec3::Y, degrees(90.0)).at(0.0, 0.0, RADIUS));
    let lap = std::f32::consts::TAU * RADIUS / pip::WALK_SPEED;
    stage.play(hero.clip("walk").forever());
    stage.play(axle.turn(Vec3::Y, degrees(360.0)).over(lap).ease(Ease::Linear).forever());

    let caption = stage.add_layer("caption");
    stage.add_camera(caption);
    stage.add_to(caption, Text::new("Kinora in miniquad").size(0.5).fill(NAVY).at(0.0, 3.8, 0.0));
    Engine::new(stage)
}

struct Game {
    context: Box<dyn RenderingBackend>,
    blocks: Blocks,
    engine: Engine,
    renderer: GpuRenderer,
    list: DrawList,
    clock: Instant,
}

impl Game {
    fn new(engine: Engine) -> kinora::Result<Self> {
        let mut context = mq::window::new_rendering_backend();
        let (blocks, renderer) = (Blocks::new(&mut *context), GpuRenderer::new(&mut *context)?);
        Ok(Self {
            context,
            blocks,
            engine,
            renderer,
            list: DrawList::default(),
            clock: Instant::now(),
        })
    }

    fn frame(&mut self) -> kinora::Result<()> {
        self.engine.advance(std::mem::replace(&mut self.clock, Instant::now()).elapsed())?;

        let (width, height) = mq::window::screen_size();
        let view = camera::rh::view::look_at_affine3a(vec3(0.0, 2.2, 8.5), Vec3::Y * 0.9, Vec3::Y);
        let projection = camera::rh::proj::opengl::perspective(0.55, width / height, 0.1, 100.0);
        let mut through_our_camera = View::default();
        through_our_camera.host = Some((view, projection));
        self.list.resize(width as u32, height as u32);
        self.engine.draw_with(&mut self.list, &through_our_camera);

        let (context, blocks, to_clip) = (&mut *self.context, &self.blocks, projection * view);
        context.begin_default_pass(mq::PassAction::clear_color(0.8, 0.9, 1.0, 1.0));
        context.apply_pipeline(&blocks.pipeline);
        context.apply_bindings(&blocks.bindings);
        Blocks::draw(context, to_clip, [0.0, -0.1, 0.0], [40.0, 0.2, 12.0], 0xe8dcc0);
        Blocks::draw(context, to_clip, [0.0, 0.5, 2.2], [1.6, 1.0, 0.2], 0x4060a0);

        self.renderer.draw(context, &self.list)?;

        // Our pipeline and bindings are still in force, and the depth buffer now holds Pip.
        Blocks::draw(context, to_clip, [0.0, 1.0, -2.6], [7.0, 2.0, 0.4], 0x60a060);
        context.end_render_pass();
        context.commit_frame();
        Ok(())
    }
}

impl EventHandler for Game {
    fn update(&mut self) {}

    fn draw(&mut self) {
        self.frame().unwrap_or_else(|error| fail(&error));
    }

    fn key_down_event(&mut self, key: KeyCode, _: KeyMods, _: bool) {
        match key {
            KeyCode::Left => self.engine.rewind(),
            KeyCode::Right => self.engine.play(),
            KeyCode::Escape | KeyCode::Q => mq::window::order_quit(),
            _ => {}
        }
    }
}

/// The program's own drawing, which knows nothing of Kinora: boxes of one colour.
struct Blocks {
    pipeline: mq::Pipeline,
    bindings: mq::Bindings,
}

impl Blocks {
    const VERTEX: &str = "#version 100
        attribute vec4 corner;
        uniform mat4 to_clip;
        uniform vec4 color;
        varying lowp vec3 shaded;
        void main() {
            gl_Position = to_clip * vec4(corner.xyz, 1.0);
            shaded = color.rgb * corner.w;
        }";
    const FRAGMENT: &str = "#version 100
        varying lowp vec3 shaded;
        void main() { gl_FragColor = vec4(shaded, 1.0); }";

    fn new(context: &mut dyn RenderingBackend) -> Self {
        // The four faces that the camera can see, each with its brightness.
        let corners = Aabb::new([-0.5; 3], [0.5; 3]).corners();
        let faces =
            [([4, 5, 7, 6], 1.0), ([2, 6, 7, 3], 1.08), ([0, 4, 6, 2], 0.8), ([1, 3, 7, 5], 0.8)];
        let vertices = faces.map(|(face, shade)| face.map(|at: usize| corners[at].extend(shade)));
        let indices = [0u16, 4, 8, 12].map(|first| [0, 1, 2, 0, 2, 3].map(|at| first + at));
        let mut buffer = |kind, data| context.new_buffer(kind, mq::BufferUsage::Immutable, data);
        let bindings = mq::Bindings {
            vertex_buffers: vec![buffer(
                mq::BufferType::VertexBuffer,
                mq::BufferSource::slice(&vertices),
            )],
            index_buffer: buffer(
                mq::BufferType::IndexBuffer,
                mq::BufferSource::slice(indices.as_flattened()),
            ),
            images: Vec::new(),
        };

        let uniforms = vec![
            mq::UniformDesc::new("to_clip", mq::UniformType::Mat4),
            mq::UniformDesc::new("color", mq::UniformType::Float4),
        ];
        let meta =
            mq::ShaderMeta { uniforms: mq::UniformBlockLayout { uniforms }, images: Vec::new() };
        let source = mq::ShaderSource::Glsl { vertex: Self::VERTEX, fragment: Self::FRAGMENT };
        let shader = context.new_shader(source, meta).expect("the shader is valid");
        let pipeline = context.new_pipeline(
            &[mq::BufferLayout::default()],
            &[mq::VertexAttribute::new("corner", mq::VertexFormat::Float4)],
            shader,
            mq::PipelineParams {
                depth_test: mq::Comparison::Less,
                depth_write: true,
                ..Default::default()
            },
        );
        Self { pipeline, bindings }
    }

    fn draw(
        context: &mut dyn RenderingBackend,
        to_clip: Mat4,
        center: [f32; 3],
        size: [f32; 3],
        color: u32,
    ) {
        #[repr(C)]
        struct Uniforms(Mat4, [f32; 4]);

        let place = Mat4::from_translation(center.into()) * Mat4::from_scale(size.into());
        let uniforms = Uniforms(to_clip * place, Color::hex(color).to_array());
        context.apply_uniforms(mq::UniformsSource::table(&uniforms));
        context.draw(0, 24, 1);
    }
}

fn fail(error: &kinora::Error) -> ! {
    eprintln!("{error}");
    std::process::exit(1)
}

fn main() -> kinora::Result<()> {
    let engine = walker()?;
    let conf = mq::conf::Conf {
        window_title: "kinora in miniquad".into(),
        window_width: 960,
        window_height: 540,
        sample_count: 4,
        ..Default::default()
    };
    mq::start(conf, || Box::new(Game::new(engine).unwrap_or_else(|error| fail(&error))));
    Ok(())
}
