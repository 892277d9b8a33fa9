//! The pictures that the steps of a plan make.
//!
//! They hold floats as the bits of integers, since every driver can draw to those, and shaders
//! filter them by hand. A drawing may read many, so they are first copied side by side to an atlas.

use glam::{UVec2, Vec2, Vec4};

use super::filter::{INPUTS, Uniforms};
use super::gl::{Framebuffer, Gl, Program, Raster, Texture};
use super::plan::FIRST_MAP;
use super::surface::PATIENCE;
use super::table::Texels;
use crate::error::Result;
use crate::render::passes::{Input, Passes};

/// The sides of a picture's texture are multiples of this, so that a growing picture can keep it.
const ROUNDING: u32 = 128;

/// A texture of floats that can be drawn on.
struct FloatTarget {
    framebuffer: Framebuffer,
    texture: Texture,
    size: UVec2,
    /// How many lists ago it was used.
    age: u32,
}

#[derive(Default)]
pub(super) struct Pictures {
    /// For each step, until nothing will read it: its picture, and that picture's corner in the atlas.
    made: Vec<Option<(FloatTarget, UVec2)>>,
    spare: Vec<FloatTarget>,
    atlas: Option<FloatTarget>,
}

impl Pictures {
    /// Makes ready for a plan, and frees what has long been idle, or with `all`, everything.
    pub fn sweep(&mut self, gl: Gl, all: bool) {
        self.spare.extend(
            self.made.drain(..).flatten().map(|(target, _)| target).chain(self.atlas.take()),
        );
        let idle = self.spare.extract_if(.., |target| {
            target.age += 1;
            all || target.age > PATIENCE
        });
        for target in idle {
            gl.delete_framebuffer(target.framebuffer);
            gl.delete_texture(target.texture);
        }
    }

    /// The smallest spare target that has room and is not far too large, or else a new one.
    fn take(&mut self, gl: Gl, size: UVec2) -> Result<FloatTarget> {
        let size =
            size.map(|side| side.next_multiple_of(ROUNDING).min(gl.max_texture_size.max(side)));
        let fits = |&index: &usize| {
            self.spare[index].size.cmpge(size).all() && self.spare[index].size.cmple(size * 2).all()
        };
        let best = (0..self.spare.len())
            .filter(fits)
            .min_by_key(|&index| self.spare[index].size.element_sum());
        if let Some(index) = best {
            return Ok(FloatTarget { age: 0, ..self.spare.swap_remove(index) });
        }
        let (framebuffer, texture) = (gl.framebuffer(), gl.table(size.into()));
        if let Err(error) = gl.attach_textures(framebuffer, texture, None) {
            gl.delete_framebuffer(framebuffer);
            gl.delete_texture(texture);
            return Err(error);
        }
        Ok(FloatTarget { framebuffer, texture, size, age: 0 })
    }

    /// Makes a step's picture with the program for filters, from other pictures or from a drawing.
    pub fn make(
        &mut self,
        gl: Gl,
        (passes, step): (&Passes, usize),
        (program, mut uniforms): (Program, Uniforms),
        inputs: [Option<Input>; 3],
        drawing: Texture,
    ) -> Result<()> {
        let size = passes.steps[step].size;
        let target = self.take(gl, size)?;
        self.made.resize_with(passes.steps.len(), || None);
        let mut textures = [Texture::default(), Texture::default(), Texture::default(), drawing];
        for (number, input) in inputs.into_iter().enumerate() {
            let Some(Input { picture, scale, offset }) = input else { continue };
            textures[number] =
                self.made[picture].as_ref().map(|made| made.0.texture).unwrap_or_default();
            uniforms[INPUTS + 2 * number] = (scale, offset).into();
            uniforms[INPUTS + 2 * number + 1] =
                (Vec2::ZERO, passes.steps[picture].size.as_vec2()).into();
        }
        gl.aim(target.framebuffer, [0, 0, size.x as i32, size.y as i32], None);
        gl.use_program(program, &uniforms, &[Vec4::ZERO; 2]);
        gl.set_raster(Raster { write_color: true, ..Raster::default() });
        (FIRST_MAP..).zip(textures).for_each(|(unit, texture)| gl.bind_texture(unit, texture));
        gl.draw_once(0..6);
        // A texture must not stay bound while it is drawn on.
        (FIRST_MAP..FIRST_MAP + 4).for_each(|unit| gl.bind_texture(unit, Texture::default()));
        self.made[step] = Some((target, UVec2::ZERO));
        Ok(())
    }

    /// Takes back the pictures that a step was the last to read.
    pub fn release(&mut self, passes: &Passes, step: usize) {
        let spent = passes.spent_by(step).filter_map(|picture| self.made[picture].take());
        self.spare.extend(spent.map(|(target, _)| target).chain(self.atlas.take()));
    }

    /// Copies the pictures that a drawing reads to the atlas, in rows.
    pub fn gather(&mut self, gl: Gl, passes: &Passes, step: usize) -> Result<()> {
        let sizes =
            || passes.reads(step).iter().map(|&picture| (picture, passes.steps[picture].size));
        let Some(widest) = sizes().map(|(_, size)| size.x).max() else { return Ok(()) };
        let texels: u64 = sizes().map(|(_, size)| size.as_u64vec2().element_product()).sum();
        let width = widest.max((texels.isqrt() as u32).min(gl.max_texture_size));
        let (mut next, mut bottom) = (UVec2::ZERO, 0);
        for (picture, size) in sizes() {
            if next.x + size.x > width {
                next = UVec2::new(0, bottom);
            }
            self.made[picture].iter_mut().for_each(|(_, corner)| *corner = next);
            (next.x, bottom) = (next.x + size.x, bottom.max(next.y + size.y));
        }
        let atlas = self.take(gl, UVec2::new(width, bottom))?;
        for (picture, size) in sizes() {
            if let Some((target, corner)) = &self.made[picture] {
                gl.copy(target.framebuffer, size.into(), atlas.framebuffer, (*corner).into());
            }
        }
        self.atlas = Some(atlas);
        Ok(())
    }

    pub fn atlas(&self) -> Texture {
        self.atlas.as_ref().map(|atlas| atlas.texture).unwrap_or_default()
    }

    /// Where a picture lies in the atlas.
    pub fn corner(&self, picture: usize) -> UVec2 {
        self.made[picture].as_ref().map_or(UVec2::ZERO, |(_, corner)| *corner)
    }

    /// Writes how to read some pictures, as `picture` in `scenery.glsl` expects, and says where.
    pub fn describe(&self, passes: &Passes, inputs: &[Input], frame: &mut Texels) -> u32 {
        let address = frame.end();
        for &Input { picture, scale, offset } in inputs {
            let (corner, size) = (self.corner(picture), passes.steps[picture].size);
            frame.floats((scale, offset));
            frame.words([corner.x, corner.y, size.x, size.y]);
        }
        address
    }
}
