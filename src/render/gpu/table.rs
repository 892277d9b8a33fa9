//! Arrays that shaders read by address. They are textures, since uniforms are too few.

use glam::{Affine3A, Mat4, Vec4};

use super::gl::{Gl, Texture};
use crate::error::{Error, Result};

pub(super) type Texel = [u32; 4];

/// How many texels make a row of a table: a power of two.
pub(super) fn row_length(gl: Gl) -> usize {
    1 << gl.max_texture_size.min(8192).ilog2()
}

/// Texels that are being gathered for a [`Table`].
#[derive(Debug, Default)]
pub(super) struct Texels(pub Vec<Texel>);

impl Texels {
    /// The address of the next texel.
    pub fn end(&self) -> u32 {
        self.0.len() as u32
    }

    pub fn words(&mut self, words: Texel) {
        self.0.push(words);
    }

    pub fn floats(&mut self, floats: impl Into<Vec4>) {
        self.0.push(floats.into().to_array().map(f32::to_bits));
    }

    /// The three rows of an affine map.
    pub fn affine(&mut self, affine: &Affine3A) {
        let rows = Mat4::from(*affine).transpose();
        [rows.x_axis, rows.y_axis, rows.z_axis].into_iter().for_each(|row| self.floats(row));
    }
}

/// Texels on the GPU.
#[derive(Debug, Default)]
pub(super) struct Table {
    pub texture: Texture,
    capacity: usize,
}

impl Table {
    /// Uploads `texels`, of which the first `unchanged` went up before. When the table has to
    /// grow, it makes room for `spare` more.
    pub fn write(&mut self, gl: Gl, texels: &Texels, unchanged: usize, spare: usize) -> Result<()> {
        let (texels, width) = (&texels.0, row_length(gl));
        let most = width * gl.max_texture_size as usize;
        let mut row = unchanged / width;
        if texels.len() > most {
            let [needed, most] =
                [texels.len(), most].map(|count| (count * size_of::<Texel>()) >> 20);
            return Err(Error::Gpu(format!(
                "{needed} MiB of geometry is more than its {most} MiB"
            )));
        }
        if texels.len() > self.capacity || self.capacity == 0 {
            self.delete(gl);
            self.capacity = (texels.len() + spare).clamp(1, most);
            let size = [self.capacity.min(width), self.capacity.div_ceil(width)];
            self.texture = gl.table(size.map(|side| side as u32));
            row = 0;
        }
        if unchanged < texels.len() || row == 0 {
            let whole = texels.len() / width;
            gl.write_table(self.texture, row, width, &texels[row * width..whole * width]);
            gl.write_table(self.texture, whole, texels.len() % width, &texels[whole * width..]);
        }
        Ok(())
    }

    pub fn delete(&mut self, gl: Gl) {
        gl.delete_texture(std::mem::take(self).texture);
    }
}
