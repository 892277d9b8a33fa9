//! The offscreen buffers on which a group is drawn.

use std::collections::HashMap;

use super::gl::{Framebuffer, Gl, Renderbuffer, Texture};
use crate::error::Result;

/// For how many lists of other sizes the surfaces of one size are kept. A host may draw several
/// lists on each frame, and a window that is being resized leaves a trail of sizes.
pub(super) const PATIENCE: u32 = 6;

/// A stack of surfaces for each size of picture, with how many lists ago it was used.
#[derive(Default)]
pub(super) struct Surfaces(HashMap<[u32; 2], (u32, Vec<Surface>)>);

impl Surfaces {
    /// Makes ready for another list, and frees the surfaces that have long been idle.
    pub fn sweep(&mut self, gl: Gl) {
        let stale = self.0.extract_if(|_, (age, _)| {
            *age += 1;
            *age > PATIENCE
        });
        stale.flat_map(|(_, (_, stack))| stack).for_each(|surface| surface.delete(gl));
    }

    pub fn of_size(&mut self, size: [u32; 2]) -> &mut Vec<Surface> {
        let (age, stack) = self.0.entry(size).or_default();
        *age = 0;
        stack
    }

    pub fn delete(&mut self, gl: Gl) {
        self.0.drain().flat_map(|(_, (_, stack))| stack).for_each(|surface| surface.delete(gl));
    }
}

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
