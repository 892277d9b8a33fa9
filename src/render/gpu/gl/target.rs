//! Framebuffers, and copies between them.

use miniquad::gl::*;

use super::{Area, Gl, RGBA8, Raster, Sampler, Texture};
use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in super::super) struct Framebuffer(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in super::super) struct Renderbuffer(u32);

impl Gl {
    pub fn color_texture(self, size: [u32; 2]) -> Texture {
        self.texture(size, RGBA8, Sampler::EXACT)
    }

    pub fn depth_texture(self, size: [u32; 2]) -> Texture {
        let format = [GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT];
        self.texture(size, format, Sampler::EXACT)
    }

    /// A colour buffer and a depth buffer with several samples a pixel.
    pub fn sample_buffers(self, size: [u32; 2]) -> [Renderbuffer; 2] {
        let [width, height] = size.map(|side| side as i32);
        [GL_RGBA8, GL_DEPTH_COMPONENT24].map(|format| {
            let mut buffer = Renderbuffer(0);
            // SAFETY: writes one name.
            unsafe {
                glGenRenderbuffers(1, &mut buffer.0);
                glBindRenderbuffer(GL_RENDERBUFFER, buffer.0);
                glRenderbufferStorageMultisample(
                    GL_RENDERBUFFER,
                    self.samples,
                    format,
                    width,
                    height,
                );
            }
            buffer
        })
    }

    pub fn delete_renderbuffer(self, buffer: Renderbuffer) {
        // SAFETY: reads one name.
        unsafe { glDeleteRenderbuffers(1, &buffer.0) }
    }

    pub fn framebuffer(self) -> Framebuffer {
        let mut framebuffer = Framebuffer(0);
        // SAFETY: writes one name.
        unsafe { glGenFramebuffers(1, &mut framebuffer.0) };
        framebuffer
    }

    pub fn delete_framebuffer(self, framebuffer: Framebuffer) {
        // SAFETY: reads one name.
        unsafe { glDeleteFramebuffers(1, &framebuffer.0) }
    }

    /// Gives a framebuffer a texture for colour and, perhaps, one for depth.
    pub fn attach_textures(
        self,
        to: Framebuffer,
        color: Texture,
        depth: Option<Texture>,
    ) -> Result<()> {
        let depth = depth.unwrap_or_default();
        // SAFETY: takes no pointers.
        unsafe {
            glBindFramebuffer(GL_FRAMEBUFFER, to.0);
            for (point, texture) in [(GL_COLOR_ATTACHMENT0, color), (GL_DEPTH_ATTACHMENT, depth)] {
                glFramebufferTexture2D(GL_FRAMEBUFFER, point, GL_TEXTURE_2D, texture.0, 0);
            }
        }
        self.check_framebuffer()
    }

    /// Gives a framebuffer its colour buffer and its depth buffer.
    pub fn attach_buffers(self, to: Framebuffer, buffers: [Renderbuffer; 2]) -> Result<()> {
        // SAFETY: takes no pointers.
        unsafe {
            glBindFramebuffer(GL_FRAMEBUFFER, to.0);
            for (point, buffer) in
                [GL_COLOR_ATTACHMENT0, GL_DEPTH_ATTACHMENT].into_iter().zip(buffers)
            {
                glFramebufferRenderbuffer(GL_FRAMEBUFFER, point, GL_RENDERBUFFER, buffer.0);
            }
        }
        self.check_framebuffer()
    }

    fn check_framebuffer(self) -> Result<()> {
        // SAFETY: takes no pointers.
        match unsafe { glCheckFramebufferStatus(GL_FRAMEBUFFER) } {
            GL_FRAMEBUFFER_COMPLETE => Ok(()),
            status => Err(Error::Gpu(format!("it refused a framebuffer ({status:#06x})"))),
        }
    }

    /// Draws to `framebuffer` from now on, within `scissor` if there is one.
    pub fn aim(self, framebuffer: Framebuffer, viewport: Area, scissor: Option<Area>) {
        self.switch(GL_SCISSOR_TEST, scissor.is_some());
        // SAFETY: takes no pointers.
        unsafe {
            glBindFramebuffer(GL_FRAMEBUFFER, framebuffer.0);
            glViewport(viewport[0], viewport[1], viewport[2], viewport[3]);
            if let Some([x, y, width, height]) = scissor {
                glScissor(x, y, width, height);
            }
        }
    }

    pub fn clear_color(self, color: [f32; 4]) {
        self.set_raster(Raster { write_color: true, ..Raster::default() });
        // SAFETY: reads four floats.
        unsafe { glClearBufferfv(GL_COLOR, 0, color.as_ptr()) }
    }

    pub fn clear_depth(self) {
        self.set_raster(Raster { write_depth: true, ..Raster::default() });
        // SAFETY: reads one float.
        unsafe { glClearBufferfv(GL_DEPTH, 0, &1.0) }
    }

    /// Copies colour, depth or both within `area`, which the scissor must hold.
    pub fn blit(self, from: Framebuffer, to: Framebuffer, area: Area, color: bool, depth: bool) {
        self.set_raster(Raster { write_color: true, write_depth: true, ..Raster::default() });
        let bits =
            (u32::from(color) * GL_COLOR_BUFFER_BIT) | (u32::from(depth) * GL_DEPTH_BUFFER_BIT);
        let [x0, y0, x1, y1] = [area[0], area[1], area[0] + area[2], area[1] + area[3]];
        // SAFETY: takes no pointers.
        unsafe {
            glBindFramebuffer(GL_READ_FRAMEBUFFER, from.0);
            glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to.0);
            glBlitFramebuffer(x0, y0, x1, y1, x0, y0, x1, y1, bits, GL_NEAREST);
        }
    }

    /// Copies the colours in the first `size` pixels of one framebuffer to `corner` of another.
    pub fn copy(self, from: Framebuffer, size: [u32; 2], to: Framebuffer, corner: [u32; 2]) {
        self.set_raster(Raster { write_color: true, ..Raster::default() });
        self.switch(GL_SCISSOR_TEST, false);
        let [[width, height], [x, y]] = [size, corner].map(|pair| pair.map(|value| value as i32));
        let (right, top) = (x + width, y + height);
        // SAFETY: takes no pointers.
        unsafe {
            glBindFramebuffer(GL_READ_FRAMEBUFFER, from.0);
            glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to.0);
            glBlitFramebuffer(
                0,
                0,
                width,
                height,
                x,
                y,
                right,
                top,
                GL_COLOR_BUFFER_BIT,
                GL_NEAREST,
            );
        }
    }

    /// The pixels of a framebuffer with one sample a pixel, bottom row first.
    pub fn read(self, from: Framebuffer, size: [u32; 2]) -> Vec<u8> {
        let mut pixels = vec![0; size[0] as usize * size[1] as usize * 4];
        let [width, height] = size.map(|side| side as i32);
        // SAFETY: the vector holds exactly the rows that are written, which `Host::save` has packed.
        unsafe {
            glBindFramebuffer(GL_READ_FRAMEBUFFER, from.0);
            glReadPixels(
                0,
                0,
                width,
                height,
                GL_RGBA,
                GL_UNSIGNED_BYTE,
                pixels.as_mut_ptr().cast(),
            );
        }
        pixels
    }
}
