//! The renderer that draws through miniquad.
//!
//! Vertices, poses and the edges of paths live in textures that the shaders read by address, so a
//! draw call needs only a list of addresses, one for each instance. For each drawing in the plan of
//! passes, `plan` gathers such calls, and `paint` makes them.

mod camera;
mod filter;
mod flat;
mod gl;
mod mesh;
mod outline;
mod pages;
mod paint;
mod pictures;
mod plan;
mod shader;
mod store;
mod surface;
mod table;

use std::fmt;

use miniquad::RenderingBackend;

use self::gl::{Buffer, Gl, Host, Texture, VertexArray};
use self::outline::Outlines;
use self::paint::{Painter, Target};
use self::pictures::Pictures;
use self::plan::{Plan, Planner};
#[cfg(all(feature = "cli", not(target_arch = "wasm32")))]
pub(crate) use self::shader::SOURCES as SHADER_SOURCES;
use self::shader::{Features, Shaders};
use self::store::Store;
use self::surface::{Surface, Surfaces};
use self::table::Table;
use crate::draw::{DrawList, Image};
use crate::error::{Error, Result};
use crate::render::passes::{Output, Passes, Step, Work};

/// Draws a [`DrawList`] with OpenGL 3.1 or OpenGL ES 3, in a miniquad or macroquad program.
///
/// A mesh, image or path goes to the GPU when it is first drawn, and is freed by the first call
/// after its last clone has gone. Each call leaves the context's state as it found it. Give every
/// call the context that made the renderer.
///
/// ```no_run
/// use kinora::draw::DrawList;
/// use kinora::miniquad::{PassAction, window};
/// use kinora::render::GpuRenderer;
///
/// let mut context = window::new_rendering_backend();
/// let mut renderer = GpuRenderer::new(&mut *context)?;
/// let list = DrawList::new(800, 600);
///
/// context.begin_default_pass(PassAction::default());
/// renderer.draw(&mut *context, &list)?;
/// context.end_render_pass();
/// # Ok::<(), kinora::Error>(())
/// ```
pub struct GpuRenderer {
    gl: Gl,
    vertex_array: VertexArray,
    instances: Buffer,
    frame: Table,
    joints: Table,
    shaders: Shaders,
    store: Store,
    outlines: Outlines,
    surfaces: Surfaces,
    /// What offscreen drawings go on, before they become pictures.
    canvases: Surfaces,
    pictures: Pictures,
    passes: Passes,
    plan: Plan,
    draw_calls: usize,
}

/// What a [`GpuRenderer`] has done and what it holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GpuStats {
    /// The draw calls that the last list took.
    pub draw_calls: usize,
    /// The meshes on the GPU.
    pub meshes: usize,
    /// The images and environments on the GPU. One that is read in two ways counts twice.
    pub images: usize,
    /// The paths on the GPU. One that is drawn at very different sizes counts once for each.
    pub paths: usize,
    /// How many meshes and images have been uploaded since the renderer was made.
    pub uploads: usize,
}

impl GpuRenderer {
    /// A renderer for this context.
    ///
    /// # Errors
    ///
    /// An [`Error::Gpu`] for Metal, or for too old an OpenGL.
    pub fn new(context: &mut dyn RenderingBackend) -> Result<Self> {
        let gl = Gl::new(context)?;
        Ok(Self {
            gl,
            vertex_array: gl.vertex_array(),
            instances: gl.buffer(),
            frame: Table::default(),
            joints: Table::default(),
            shaders: Shaders::default(),
            store: Store::default(),
            outlines: Outlines::default(),
            surfaces: Surfaces::default(),
            canvases: Surfaces::default(),
            pictures: Pictures::default(),
            passes: Passes::default(),
            plan: Plan::new(gl),
            draw_calls: 0,
        })
    }

    /// Draws the list over the viewport of the pass that is under way, which should be as large as
    /// the list.
    ///
    /// Layers that were recorded through the host's camera test and write the pass's own depth
    /// buffer, have its anti-aliasing, and draw no background. Other layers go over the top,
    /// anti-aliased, and leave that depth buffer alone.
    ///
    /// # Errors
    ///
    /// If the driver refuses a shader, a texture or a target.
    #[expect(unused_variables, reason = "the borrow shows that the context is current")]
    pub fn draw(&mut self, context: &mut dyn RenderingBackend, list: &DrawList) -> Result<()> {
        let host = self.enter(list)?;
        let (framebuffer, viewport) = (host.framebuffer, host.viewport);
        self.paint(list, Target { framebuffer, viewport, scissor: host.scissor() }, true)
    }

    /// Draws the list offscreen and reads the picture back, with straight alpha.
    ///
    /// # Errors
    ///
    /// If the picture has no pixels, or as for [`draw`](Self::draw).
    #[expect(unused_variables, reason = "the borrow shows that the context is current")]
    pub fn image(&mut self, context: &mut dyn RenderingBackend, list: &DrawList) -> Result<Image> {
        let (_host, gl, [width, height]) = (self.enter(list)?, self.gl, list.size);
        if width == 0 || height == 0 {
            return Image::new(width, height, Vec::new());
        }
        let surface = Surface::new(gl, list.size)?;
        let (framebuffer, viewport) = (surface.finished, [0, 0, width as i32, height as i32]);
        gl.aim(framebuffer, viewport, None);
        gl.clear_color([0.0; 4]);
        let painted = self.paint(list, Target { framebuffer, viewport, scissor: None }, false);
        let pixels = painted.map(|()| gl.read(framebuffer, list.size));
        surface.delete(gl);
        let pixels = pixels?;
        let rows = pixels.as_chunks().0.chunks(width as usize).rev();
        Image::new(width, height, rows.flatten().flat_map(|&pixel| straight(pixel)).collect())
    }

    /// What the last call drew, and what is held on the GPU.
    pub fn stats(&self) -> GpuStats {
        let (meshes, images) = self.store.counts();
        let (draw_calls, uploads) = (self.draw_calls, self.store.uploads);
        GpuStats { draw_calls, meshes, images, paths: self.outlines.len(), uploads }
    }

    /// Frees all that the renderer holds on the GPU. A renderer that is just dropped cannot know
    /// that the context still exists, and leaves that to the context's own end.
    #[expect(unused_variables, reason = "the borrow shows that the context is current")]
    pub fn delete(mut self, context: &mut dyn RenderingBackend) {
        let gl = self.gl;
        self.store.sweep(gl, true);
        self.outlines.delete(gl);
        self.frame.delete(gl);
        self.joints.delete(gl);
        self.shaders.delete(gl);
        self.surfaces.delete(gl);
        self.canvases.delete(gl);
        self.pictures.sweep(gl, true);
        gl.delete_buffer(self.plan.sorted_buffer);
        gl.delete_buffer(self.instances);
        gl.delete_vertex_array(self.vertex_array);
    }

    /// Takes over the context until the result is dropped, and frees what is no longer needed.
    fn enter(&mut self, list: &DrawList) -> Result<Host> {
        let (gl, [width, height]) = (self.gl, list.size);
        if width.max(height) > gl.max_texture_size {
            let most = gl.max_texture_size;
            return Err(Error::Gpu(format!(
                "a picture of {width}x{height} is over its {most} a side"
            )));
        }
        // An error that the host left behind is not ours to report.
        let _ = gl.check();
        let host = Host::save(gl);
        gl.begin(self.vertex_array);
        self.store.sweep(gl, false);
        self.outlines.sweep(gl);
        self.surfaces.sweep(gl);
        self.canvases.sweep(gl);
        self.pictures.sweep(gl, false);
        Ok(host)
    }

    /// Carries out the plan of passes for a list, with its last step on `target`.
    fn paint(&mut self, list: &DrawList, target: Target, for_host: bool) -> Result<()> {
        self.draw_calls = 0;
        if list.size.contains(&0) {
            return Ok(());
        }
        self.joints.write_affines(self.gl, &list.joints, &mut self.plan.frame)?;
        let mut passes = std::mem::take(&mut self.passes);
        let painted = passes.plan(list).and_then(|()| {
            passes.offscreen().try_for_each(|step| self.make_picture(&passes, step, list))?;
            self.draw_step(&passes, passes.last(), list, target, for_host)
        });
        passes.clear();
        self.passes = passes;
        painted.and_then(|()| self.gl.check())
    }

    fn make_picture(&mut self, passes: &Passes, step: usize, list: &DrawList) -> Result<()> {
        let (gl, Step { size, work, .. }) = (self.gl, &passes.steps[step]);
        let (uniforms, inputs, drawn) = match *work {
            Work::Filter(filter, inputs) => {
                (filter::for_filter(&filter), inputs, Texture::default())
            }
            Work::Draw { output, .. } => {
                let range = if let Output::Moments(range) = output { Some(range) } else { None };
                // Samples of depth cannot be read one by one, so a shadow map has more pixels instead.
                let pixels = if range.is_some() { *size * 2 } else { *size };
                let stack = self.canvases.of_size(pixels.into());
                if stack.is_empty() {
                    stack.push(Surface::new(gl, pixels.into())?);
                }
                let (surface, viewport) = (&mut stack[0], [0, 0, pixels.x as i32, pixels.y as i32]);
                range.map(|_| surface.keep_depth(gl)).transpose()?;
                let (framebuffer, drawn) =
                    (surface.finished, range.and(surface.depth).unwrap_or(surface.color));
                gl.aim(framebuffer, viewport, None);
                if range.is_some() {
                    gl.clear_depth()
                } else {
                    gl.clear_color([0.0; 4])
                }
                let target = Target { framebuffer, viewport, scissor: None };
                self.draw_step(passes, step, list, target, range.is_some())?;
                (filter::for_drawing(size.y, range), [None; 3], drawn)
            }
        };
        let program = self.shaders.get(gl, Features::FILTER)?;
        self.pictures.make(gl, (passes, step), (program, uniforms), inputs, drawn)?;
        self.pictures.release(passes, step);
        self.draw_calls += 1;
        Ok(())
    }

    /// With `on_own_depth`, hosted passes test and write the target's own depth buffer.
    fn draw_step(
        &mut self,
        passes: &Passes,
        step: usize,
        list: &DrawList,
        target: Target,
        on_own_depth: bool,
    ) -> Result<()> {
        let Self { gl, plan, shaders, surfaces, pictures, .. } = self;
        let (gl, drawing) = (*gl, passes.drawing(step, list));
        pictures.gather(gl, passes, step)?;
        Planner::new(gl, (drawing, pictures), plan, &mut self.store, &mut self.outlines)
            .run(on_own_depth)?;
        self.frame.write(gl, &plan.frame, 0, plan.frame.0.len() / 2)?;
        gl.stream_instances(self.instances, &plan.instances);
        if !plan.sorted.is_empty() {
            gl.stream_indices(plan.sorted_buffer, &plan.sorted);
        }
        let (frame, outlines, size) = (self.frame.texture, self.outlines.upload(gl)?, drawing.size);
        let (surfaces, joints) = (surfaces.of_size(size), self.joints.texture);
        let mut painter =
            Painter { gl, plan, shaders, surfaces, size, frame, joints, outlines, draw_calls: 0 };
        painter.paint(target)?;
        self.draw_calls += painter.draw_calls;
        Ok(())
    }
}

impl fmt::Debug for GpuRenderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("GpuRenderer").field(&self.stats()).finish()
    }
}

/// A premultiplied pixel with straight alpha.
fn straight([r, g, b, a]: [u8; 4]) -> [u8; 4] {
    let alpha = u32::from(a).max(1);
    let [r, g, b] =
        [r, g, b].map(|part| ((u32::from(part) * 255 + alpha / 2) / alpha).min(255) as u8);
    [r, g, b, a]
}
