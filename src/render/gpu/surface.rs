//! The offscreen buffers on which a group is drawn.

use super::gl::{Framebuffer, Gl, Renderbuffer, Texture};
use crate::error::Result;

/// The buffers for one level of groups. All but the finished picture are made when first needed.
pub(super) struct Surface {
    size: [u32; 2],
    /// Holds `color` and `depth`, with one sample a pixel.
    pub finished: Framebuffer,
    pub color: Texture,
    pub depth: Option<Texture>,
    /// The framebuffer with several samples a pixel, and its own colour and depth buffers.
    samples: Option<(Framebuffer, [Renderbuffer; 2])>,
    /// The depth buffer that is attached to that framebuffer now.
    pub depth_in_use: Option<Renderbuffer>,
}

impl Surface {
    pub fn new(gl: Gl, size: [u32; 2]) -> Result<Self> {
        let (finished, color) = (gl.framebuffer(), gl.color_texture(size));
        let surface =
            Self { size, finished, color, depth: None, samples: None, depth_in_use: None };
        match gl.attach_textures(finished, color, None) {
            Ok(()) => Ok(surface),
            Err(error) => {
                surface.delete(gl);
                Err(error)
            }
        }
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The framebuffer with several samples a pixel, over a borrowed depth buffer or its own.
    pub fn sampled(&mut self, gl: Gl, borrowed: Option<Renderbuffer>) -> Result<Framebuffer> {
        let (framebuffer, [color, own]) =
            *self.samples.get_or_insert_with(|| (gl.framebuffer(), gl.sample_buffers(self.size)));
        let depth = borrowed.unwrap_or(own);
        if self.depth_in_use != Some(depth) {
            gl.attach_buffers(framebuffer, [color, depth])?;
            self.depth_in_use = Some(depth);
        }
        Ok(framebuffer)
    }

    /// Lets the finished picture keep its depth too.
    pub fn keep_depth(&mut self, gl: Gl) -> Result<()> {
        if self.depth.is_none() {
            self.depth = Some(gl.depth_texture(self.size));
            gl.attach_textures(self.finished, self.color, self.depth)?;
        }
        Ok(())
    }

    pub fn delete(self, gl: Gl) {
        gl.delete_framebuffer(self.finished);
        self.depth.into_iter().chain([self.color]).for_each(|texture| gl.delete_texture(texture));
        if let Some((framebuffer, buffers)) = self.samples {
            gl.delete_framebuffer(framebuffer);
            buffers.into_iter().for_each(|buffer| gl.delete_renderbuffer(buffer));
        }
    }
}
