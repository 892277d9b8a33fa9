//! The few OpenGL calls that the renderer makes, behind safe functions.
//!
//! miniquad's own pipeline has no integer textures, cannot test depth without writing it, and never
//! reuses a texture's slot, so the renderer calls GL through miniquad's loader, and puts back every
//! piece of state that miniquad has cached.
#![allow(unsafe_code)]

mod floats;
mod host;
mod program;
mod target;

use std::ffi::{CStr, c_void};
use std::marker::PhantomData;
use std::ops::Range;

pub(super) use host::Host;
use miniquad::gl::*;
use miniquad::{Backend, RenderingBackend};
pub(super) use program::Program;
pub(super) use target::{Framebuffer, Renderbuffer};

use crate::draw::{Filter, Wrap};
use crate::error::{Error, Result};

const GL_MAX_SAMPLES: u32 = 0x8D57;
const GL_OUT_OF_MEMORY: u32 = 0x0505;
const GL_SRGB8_ALPHA8: u32 = 0x8C43;
const RGBA8: [u32; 3] = [GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE];

/// The parts of OpenGL 3.3 that the renderer uses, as 3.1 and 3.2 offer them. On Windows, miniquad
/// asks for 3.1, and NVIDIA's driver gives exactly that.
const EARLY_EXTENSIONS: [&str; 3] =
    ["GL_ARB_explicit_attrib_location", "GL_ARB_instanced_arrays", "GL_ARB_shader_bit_encoding"];
const EARLY_PREAMBLE: &str = "#version 140
#extension GL_ARB_explicit_attrib_location : require
#extension GL_ARB_shader_bit_encoding : require
";

/// miniquad's own script compares this with the version of the plugin in `cli/web/gl.js`.
#[cfg(target_arch = "wasm32")]
#[unsafe(no_mangle)]
extern "C" fn kinora_crate_version() -> u32 {
    1
}

/// How many texture units the renderer uses.
pub(super) const UNITS: usize = 19;

/// Proof that this thread has a current GL 3.1 or GLES 3 context whose functions are loaded.
///
/// That is what every call in this module relies on, besides what its own comment says.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gl {
    /// Whether this is OpenGL ES or WebGL.
    pub embedded: bool,
    /// What every shader starts with.
    pub preamble: &'static str,
    pub max_texture_size: u32,
    pub samples: i32,
    thread: PhantomData<*const ()>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Texture(u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Buffer(u32);

#[derive(Clone, Copy, Debug)]
pub(super) struct VertexArray(u32);

/// How a texture is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Sampler {
    pub magnify: Filter,
    pub minify: Filter,
    /// The filter between mipmaps, if it has any.
    pub mipmaps: Option<Filter>,
    pub wrap: [Wrap; 2],
    /// Whether its texels are sRGB, to be read and filtered as linear light.
    pub decodes: bool,
}

impl Sampler {
    pub const EXACT: Self = Self::clamped(Filter::Nearest);

    pub const fn clamped(filter: Filter) -> Self {
        let mipmaps = if matches!(filter, Filter::Smooth) { Some(filter) } else { None };
        Self { magnify: filter, minify: filter, mipmaps, wrap: [Wrap::Clamp; 2], decodes: false }
    }
}

/// A rectangle of pixels, from the bottom left: x, y, width and height.
pub(super) type Area = [i32; 4];

/// How one draw call meets the depth and colour buffers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Raster {
    pub test_depth: bool,
    pub write_depth: bool,
    pub write_color: bool,
    pub blend: bool,
    /// Whether it wins over a mesh in the same plane.
    pub decal: bool,
    pub cull: bool,
    pub clockwise: bool,
}

impl Gl {
    pub fn new(context: &dyn RenderingBackend) -> Result<Self> {
        let info = context.info();
        let (glsl, found) = (info.glsl_support, info.gl_version_string);
        let is_early = found.starts_with("3.1") || found.starts_with("3.2");
        if info.backend != Backend::OpenGl || !(glsl.v330 || glsl.v300es || is_early) {
            return Err(Error::Gpu(format!("OpenGL 3.1 or ES 3 is needed, and this is {found:?}")));
        }
        let preamble = match (glsl.v300es, is_early) {
            (true, _) => "#version 300 es\n",
            (_, true) => EARLY_PREAMBLE,
            _ => "#version 330 core\n",
        };
        let embedded = glsl.v300es;
        let mut gl =
            Self { embedded, preamble, max_texture_size: 0, samples: 0, thread: PhantomData };
        if let Some(lacked) =
            EARLY_EXTENSIONS.iter().find(|name| is_early && !gl.has_extension(name))
        {
            return Err(Error::Gpu(format!(
                "OpenGL 3.3 or {lacked} is needed, and this is {found:?}"
            )));
        }
        gl.max_texture_size = gl.integer(GL_MAX_TEXTURE_SIZE) as u32;
        gl.samples = gl.integer(GL_MAX_SAMPLES).min(4);
        Ok(gl)
    }

    fn has_extension(self, name: &str) -> bool {
        const GL_EXTENSIONS: u32 = 0x1F03;
        const GL_NUM_EXTENSIONS: u32 = 0x821D;
        (0..self.integer(GL_NUM_EXTENSIONS) as u32).any(|index| {
            // SAFETY: the index is in range, and what the driver gives ends in a null.
            unsafe {
                let listed = glGetStringi(GL_EXTENSIONS, index);
                !listed.is_null() && CStr::from_ptr(listed.cast()).to_bytes() == name.as_bytes()
            }
        })
    }

    /// A piece of state that has up to four values.
    fn integers(self, name: u32) -> [i32; 4] {
        let mut values = [0; 4];
        // SAFETY: no state that this module asks for has more than four values.
        unsafe { glGetIntegerv(name, values.as_mut_ptr()) };
        values
    }

    fn integer(self, name: u32) -> i32 {
        self.integers(name)[0]
    }

    fn switch(self, capability: u32, on: bool) {
        // SAFETY: takes no pointers.
        unsafe { if on { glEnable(capability) } else { glDisable(capability) } }
    }

    /// Fails if the driver has recorded an error since the last call.
    pub fn check(self) -> Result<()> {
        // SAFETY: takes no pointers.
        let errors = std::iter::repeat_with(|| unsafe { glGetError() });
        match errors.take(8).take_while(|&code| code != GL_NO_ERROR).max() {
            None => Ok(()),
            Some(GL_OUT_OF_MEMORY) => Err(Error::Gpu("it ran out of memory".into())),
            Some(code) => Err(Error::Gpu(format!("it reported GL error {code:#06x}"))),
        }
    }

    pub fn bind_texture(self, unit: usize, texture: Texture) {
        debug_assert!(unit < UNITS);
        // SAFETY: takes no pointers.
        unsafe {
            glActiveTexture(GL_TEXTURE0 + unit as u32);
            glBindTexture(GL_TEXTURE_2D, texture.0);
        }
    }

    /// A texture with undefined contents, left bound to unit 0. `format` is the internal format,
    /// the transfer format and the transfer type.
    fn texture(self, size: [u32; 2], format: [u32; 3], sampler: Sampler) -> Texture {
        let mut texture = Texture(0);
        // SAFETY: writes one name.
        unsafe { glGenTextures(1, &mut texture.0) };
        self.bind_texture(0, texture);
        let wrap = sampler.wrap.map(|wrap| match wrap {
            Wrap::Repeat => GL_REPEAT,
            Wrap::Mirror => GL_MIRRORED_REPEAT,
            Wrap::Clamp => GL_CLAMP_TO_EDGE,
        });
        let pick = |filter, mipmaps| match (filter, mipmaps) {
            (Filter::Nearest, None) => GL_NEAREST,
            (Filter::Smooth, None) => GL_LINEAR,
            (Filter::Nearest, Some(Filter::Nearest)) => GL_NEAREST_MIPMAP_NEAREST,
            (Filter::Smooth, Some(Filter::Nearest)) => GL_LINEAR_MIPMAP_NEAREST,
            (Filter::Nearest, Some(Filter::Smooth)) => GL_NEAREST_MIPMAP_LINEAR,
            (Filter::Smooth, Some(Filter::Smooth)) => GL_LINEAR_MIPMAP_LINEAR,
        };
        let parameters = [
            (GL_TEXTURE_WRAP_S, wrap[0]),
            (GL_TEXTURE_WRAP_T, wrap[1]),
            (GL_TEXTURE_MAG_FILTER, pick(sampler.magnify, None)),
            (GL_TEXTURE_MIN_FILTER, pick(sampler.minify, sampler.mipmaps)),
        ];
        for (name, value) in parameters {
            // SAFETY: takes no pointers.
            unsafe { glTexParameteri(GL_TEXTURE_2D, name, value as i32) };
        }
        self.allocate(0, size, format);
        texture
    }

    fn allocate(self, level: u32, size: [u32; 2], [internal, transfer, kind]: [u32; 3]) {
        let [level, internal, width, height] =
            [level, internal, size[0], size[1]].map(|n| n as i32);
        // SAFETY: a null pointer allocates and reads nothing.
        unsafe {
            glTexImage2D(
                GL_TEXTURE_2D,
                level,
                internal,
                width,
                height,
                0,
                transfer,
                kind,
                std::ptr::null(),
            )
        }
    }

    /// An RGBA8 texture of these pixels, with mipmaps if its sampler reads them.
    pub fn picture(self, size: [u32; 2], pixels: &[u8], sampler: Sampler) -> Texture {
        let format = if sampler.decodes { [GL_SRGB8_ALPHA8, RGBA8[1], RGBA8[2]] } else { RGBA8 };
        let texture = self.texture(size, format, sampler);
        self.write_picture(texture, 0, [0, 0], size, pixels);
        if sampler.mipmaps.is_some() {
            // SAFETY: takes no pointers.
            unsafe { glGenerateMipmap(GL_TEXTURE_2D) };
        }
        texture
    }

    /// A square RGBA8 texture with room for all its mipmaps.
    pub fn blank_picture(self, side: u32) -> Texture {
        let texture = self.texture([side; 2], RGBA8, Sampler::clamped(Filter::Smooth));
        (1..=side.ilog2()).for_each(|level| self.allocate(level, [side >> level; 2], RGBA8));
        texture
    }

    pub fn write_picture(
        self,
        texture: Texture,
        level: u32,
        corner: [u32; 2],
        size: [u32; 2],
        pixels: &[u8],
    ) {
        assert_eq!(pixels.len(), size[0] as usize * size[1] as usize * 4);
        self.bind_texture(0, texture);
        let [[x, y], [width, height]] = [corner, size].map(|pair| pair.map(|value| value as i32));
        let ([_, format, kind], pixels) = (RGBA8, pixels.as_ptr().cast());
        // SAFETY: the slice holds exactly the rows that are read, which `Host::save` has packed.
        unsafe {
            glTexSubImage2D(GL_TEXTURE_2D, level as i32, x, y, width, height, format, kind, pixels)
        }
    }

    /// A texture of four 32-bit words a texel.
    pub fn table(self, size: [u32; 2]) -> Texture {
        self.texture(size, [GL_RGBA32UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT], Sampler::EXACT)
    }

    /// Writes whole rows of `width` texels into a table, starting at `row`.
    pub fn write_table(self, table: Texture, row: usize, width: usize, texels: &[[u32; 4]]) {
        if texels.is_empty() {
            return;
        }
        self.bind_texture(0, table);
        let [row, width, rows] = [row, width, texels.len() / width].map(|count| count as i32);
        let (format, texels) = (GL_RGBA_INTEGER, texels.as_ptr().cast());
        // SAFETY: `width × rows` texels are read, and the slice has at least that many.
        unsafe {
            glTexSubImage2D(GL_TEXTURE_2D, 0, 0, row, width, rows, format, GL_UNSIGNED_INT, texels);
        }
    }

    pub fn delete_texture(self, texture: Texture) {
        // SAFETY: reads one name.
        unsafe { glDeleteTextures(1, &texture.0) }
    }

    pub fn buffer(self) -> Buffer {
        let mut buffer = Buffer(0);
        // SAFETY: writes one name.
        unsafe { glGenBuffers(1, &mut buffer.0) };
        buffer
    }

    fn fill_buffer(self, target: u32, buffer: Buffer, words: &[u32], usage: u32) {
        // SAFETY: reads the slice's bytes and no more.
        unsafe {
            glBindBuffer(target, buffer.0);
            glBufferData(target, size_of_val(words) as _, words.as_ptr().cast(), usage);
        }
    }

    /// An index buffer. The renderer's vertex array must be bound, or the host's would change.
    pub fn indices(self, indices: &[u32]) -> Buffer {
        let buffer = self.buffer();
        self.fill_buffer(GL_ELEMENT_ARRAY_BUFFER, buffer, indices, GL_STATIC_DRAW);
        buffer
    }

    /// Fills an index buffer anew, under the same condition.
    pub fn stream_indices(self, buffer: Buffer, indices: &[u32]) {
        self.fill_buffer(GL_ELEMENT_ARRAY_BUFFER, buffer, indices, GL_STREAM_DRAW);
    }

    /// Fills and binds the buffer from which each instance takes its one attribute.
    pub fn stream_instances(self, buffer: Buffer, instances: &[u32]) {
        self.fill_buffer(GL_ARRAY_BUFFER, buffer, instances, GL_STREAM_DRAW);
    }

    pub fn delete_buffer(self, buffer: Buffer) {
        // SAFETY: reads one name.
        unsafe { glDeleteBuffers(1, &buffer.0) }
    }

    pub fn vertex_array(self) -> VertexArray {
        let mut array = VertexArray(0);
        // SAFETY: writes one name.
        unsafe { glGenVertexArrays(1, &mut array.0) };
        array
    }

    /// Binds the vertex array, and sets the state that stays the same all through a frame.
    pub fn begin(self, array: VertexArray) {
        // SAFETY: takes no pointers.
        unsafe {
            glBindVertexArray(array.0);
            glEnableVertexAttribArray(0);
            glVertexAttribDivisor(0, 1);
            glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
            glBlendEquationSeparate(GL_FUNC_ADD, GL_FUNC_ADD);
            glDepthFunc(GL_LEQUAL);
            glCullFace(GL_BACK);
            glPolygonOffset(-0.05, -16.0);
        }
        self.switch(GL_STENCIL_TEST, false);
        self.switch(GL_DITHER, false);
    }

    pub fn delete_vertex_array(self, array: VertexArray) {
        // SAFETY: reads one name.
        unsafe { glDeleteVertexArrays(1, &array.0) }
    }

    pub fn set_raster(self, raster: Raster) {
        self.switch(GL_DEPTH_TEST, raster.test_depth);
        self.switch(GL_BLEND, raster.blend);
        self.switch(GL_CULL_FACE, raster.cull);
        self.switch(GL_POLYGON_OFFSET_FILL, raster.decal);
        let color = raster.write_color.into();
        // SAFETY: takes no pointers.
        unsafe {
            glDepthMask(raster.write_depth.into());
            glColorMask(color, color, color, color);
            glFrontFace(if raster.clockwise { GL_CW } else { GL_CCW });
        }
    }

    fn point_at(self, instances: &Range<usize>) -> i32 {
        let offset = (instances.start * size_of::<u32>()) as *const c_void;
        // SAFETY: the pointer is an offset into the bound buffer of instances.
        unsafe { glVertexAttribIPointer(0, 1, GL_UNSIGNED_INT, 0, offset) };
        instances.len() as i32
    }

    /// Draws triangles from a run of vertex numbers. `instances` is a run of those streamed.
    pub fn draw(self, vertices: Range<u32>, instances: Range<usize>) {
        let (first, count) = (vertices.start as i32, vertices.len() as i32);
        // SAFETY: the only attribute is read once an instance, within the streamed buffer.
        unsafe { glDrawArraysInstanced(GL_TRIANGLES, first, count, self.point_at(&instances)) }
    }

    /// Draws triangles from a run of vertex numbers, with no instance to read.
    pub fn draw_once(self, vertices: Range<u32>) {
        // SAFETY: with the only attribute switched off, no buffer is read.
        unsafe {
            glDisableVertexAttribArray(0);
            glDrawArrays(GL_TRIANGLES, vertices.start as i32, vertices.len() as i32);
            glEnableVertexAttribArray(0);
        }
    }

    /// Draws triangles from a run that lies within an index buffer.
    pub fn draw_indexed(self, buffer: Buffer, indices: Range<u32>, instances: Range<usize>) {
        let offset = (indices.start as usize * size_of::<u32>()) as *const c_void;
        let (count, instances) = (indices.len() as i32, self.point_at(&instances));
        // SAFETY: the pointer is an offset into the buffer just bound; no attribute is indexed.
        unsafe {
            glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffer.0);
            glDrawElementsInstanced(GL_TRIANGLES, count, GL_UNSIGNED_INT, offset, instances);
        }
    }
}
