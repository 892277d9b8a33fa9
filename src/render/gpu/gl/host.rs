//! The GL state of the program that called us.

use miniquad::gl::*;

use super::{Area, Framebuffer, Gl, UNITS};

const GL_CULL_FACE_MODE: u32 = 0x0B45;
const GL_FRONT_FACE: u32 = 0x0B46;
const GL_DEPTH_WRITEMASK: u32 = 0x0B72;
const GL_DEPTH_FUNC: u32 = 0x0B74;
const GL_VIEWPORT: u32 = 0x0BA2;
const GL_SCISSOR_BOX: u32 = 0x0C10;
const GL_COLOR_WRITEMASK: u32 = 0x0C23;
const GL_TEXTURE_BINDING_2D: u32 = 0x8069;
const GL_ACTIVE_TEXTURE: u32 = 0x84E0;
const GL_VERTEX_ARRAY_BINDING: u32 = 0x85B5;
const GL_ARRAY_BUFFER_BINDING: u32 = 0x8894;
const GL_CURRENT_PROGRAM: u32 = 0x8B8D;
const GL_RENDERBUFFER_BINDING: u32 = 0x8CA7;
const GL_READ_FRAMEBUFFER_BINDING: u32 = 0x8CAA;
/// The source and destination factors for colour and for alpha, then the two equations.
const BLENDING: [u32; 6] = [0x80C9, 0x80C8, 0x80CB, 0x80CA, 0x8009, 0x883D];
/// The factor and the units.
const POLYGON_OFFSET: [u32; 2] = [0x8038, 0x2A00];
/// Alignment, row length, skipped rows and skipped pixels, in and then out, with their defaults.
const TRANSFER: [(u32, i32); 8] = [
    (GL_UNPACK_ALIGNMENT, 4),
    (0x0CF2, 0),
    (0x0CF3, 0),
    (0x0CF4, 0),
    (0x0D05, 4),
    (0x0D02, 0),
    (0x0D03, 0),
    (0x0D04, 0),
];
const SWITCHES: [u32; 7] = [
    GL_BLEND,
    GL_CULL_FACE,
    GL_DEPTH_TEST,
    GL_DITHER,
    GL_POLYGON_OFFSET_FILL,
    GL_SCISSOR_TEST,
    GL_STENCIL_TEST,
];

/// What the renderer changes, as it was before. Dropping this puts it back.
pub(in super::super) struct Host {
    gl: Gl,
    pub framebuffer: Framebuffer,
    pub viewport: Area,
    scissor: Area,
    switches: [bool; SWITCHES.len()],
    blending: [u32; BLENDING.len()],
    transfer: [i32; TRANSFER.len()],
    polygon_offset: [f32; 2],
    color_mask: [i32; 4],
    textures: [u32; UNITS],
    active_texture: u32,
    read_framebuffer: u32,
    renderbuffer: u32,
    program: u32,
    vertex_array: u32,
    array_buffer: u32,
    depth_func: u32,
    depth_mask: u32,
    cull_face: u32,
    front_face: u32,
}

impl Host {
    /// Notes the state, and has pixels transferred in tightly packed rows from here on.
    pub fn save(gl: Gl) -> Self {
        let get = |name| gl.integer(name) as u32;
        let active_texture = get(GL_ACTIVE_TEXTURE);
        Self {
            gl,
            framebuffer: Framebuffer(get(GL_DRAW_FRAMEBUFFER_BINDING)),
            viewport: gl.integers(GL_VIEWPORT),
            scissor: gl.integers(GL_SCISSOR_BOX),
            switches: SWITCHES.map(|name| get(name) != 0),
            blending: BLENDING.map(get),
            transfer: TRANSFER.map(|(name, packed)| {
                let before = gl.integer(name);
                // SAFETY: takes no pointers.
                unsafe { glPixelStorei(name, packed) };
                before
            }),
            polygon_offset: POLYGON_OFFSET.map(|name| gl.float(name)),
            color_mask: gl.integers(GL_COLOR_WRITEMASK),
            textures: std::array::from_fn(|unit| {
                // SAFETY: takes no pointers.
                unsafe { glActiveTexture(GL_TEXTURE0 + unit as u32) };
                get(GL_TEXTURE_BINDING_2D)
            }),
            active_texture,
            read_framebuffer: get(GL_READ_FRAMEBUFFER_BINDING),
            renderbuffer: get(GL_RENDERBUFFER_BINDING),
            program: get(GL_CURRENT_PROGRAM),
            vertex_array: get(GL_VERTEX_ARRAY_BINDING),
            array_buffer: get(GL_ARRAY_BUFFER_BINDING),
            depth_func: get(GL_DEPTH_FUNC),
            depth_mask: get(GL_DEPTH_WRITEMASK),
            cull_face: get(GL_CULL_FACE_MODE),
            front_face: get(GL_FRONT_FACE),
        }
    }

    /// The area to which the host confines drawing, if it does.
    pub fn scissor(&self) -> Option<Area> {
        let mut switches = SWITCHES.iter().zip(self.switches);
        switches.any(|(&name, on)| name == GL_SCISSOR_TEST && on).then_some(self.scissor)
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        for (name, on) in SWITCHES.into_iter().zip(self.switches) {
            self.gl.switch(name, on);
        }
        for (unit, &texture) in self.textures.iter().enumerate() {
            self.gl.bind_texture(unit, super::Texture(texture));
        }
        let [source, destination, source_alpha, destination_alpha, color, alpha] = self.blending;
        let [r, g, b, a] = self.color_mask.map(|on| u8::from(on != 0));
        let (view, clip) = (self.viewport, self.scissor);
        // SAFETY: none of these takes a pointer, and every value came from the driver.
        unsafe {
            for ((name, _), value) in TRANSFER.into_iter().zip(self.transfer) {
                glPixelStorei(name, value);
            }
            glActiveTexture(self.active_texture);
            glBindFramebuffer(GL_DRAW_FRAMEBUFFER, self.framebuffer.0);
            glBindFramebuffer(GL_READ_FRAMEBUFFER, self.read_framebuffer);
            glBindRenderbuffer(GL_RENDERBUFFER, self.renderbuffer);
            glUseProgram(self.program);
            glBindVertexArray(self.vertex_array);
            glBindBuffer(GL_ARRAY_BUFFER, self.array_buffer);
            glViewport(view[0], view[1], view[2], view[3]);
            glScissor(clip[0], clip[1], clip[2], clip[3]);
            glBlendFuncSeparate(source, destination, source_alpha, destination_alpha);
            glBlendEquationSeparate(color, alpha);
            glPolygonOffset(self.polygon_offset[0], self.polygon_offset[1]);
            glColorMask(r, g, b, a);
            glDepthFunc(self.depth_func);
            glDepthMask(u8::from(self.depth_mask != 0));
            glCullFace(self.cull_face);
            glFrontFace(self.front_face);
        }
    }
}
