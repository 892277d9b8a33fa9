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
    #[inline]
    pub fn end(&self) -> u32 {
        self.0.len() as u32
    }

    #[inline]
    pub fn words(&mut self, words: Texel) {
        self.0.push(words);
    }

    #[inline]
    pub fn floats(&mut self, floats: impl Into<Vec4>) {
        self.0.push(floats.into().to_array().map(f32::to_bits));
    }

    /// The three rows of an affine map.
    #[inline]
    pub fn affine(&mut self, affine: &Affine3A) {
        let rows = Mat4::from(*affine).transpose();
        let rows = [rows.x_axis, rows.y_axis, rows.z_axis].map(|row| row.to_array());
        self.0.extend_from_slice(&bytemuck::cast::<_, [Texel; 3]>(rows));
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
        let row = if self.make_room(gl, texels.len(), spare)? { 0 } else { unchanged / width };
        if unchanged < texels.len() || row == 0 {
            self.write_rows(gl, row, &texels[row * width..]);
        }
        Ok(())
    }

    /// Uploads the rows of affine maps. They pass through `staging` a few at a time, which keeps
    /// them in the cache.
    pub fn write_affines(&mut self, gl: Gl, maps: &[Affine3A], staging: &mut Texels) -> Result<()> {
        self.make_room(gl, 3 * maps.len(), maps.len())?;
        for (row, maps) in (0..).step_by(3).zip(maps.chunks(row_length(gl))) {
            staging.0.clear();
            maps.iter().for_each(|map| staging.affine(map));
            self.write_rows(gl, row, &staging.0);
        }
        Ok(())
    }

    /// Says whether the table had to be made anew.
    fn make_room(&mut self, gl: Gl, length: usize, spare: usize) -> Result<bool> {
        let width = row_length(gl);
        let most = width * gl.max_texture_size as usize;
        if length > most {
            let [needed, most] = [length, most].map(|count| (count * size_of::<Texel>()) >> 20);
            return Err(Error::Gpu(format!(
                "{needed} MiB of geometry is more than its {most} MiB"
            )));
        }
        let is_too_small = length > self.capacity || self.capacity == 0;
        if is_too_small {
            self.delete(gl);
            self.capacity = (length + spare).clamp(1, most);
            let size = [self.capacity.min(width), self.capacity.div_ceil(width)];
            self.texture = gl.table(size.map(|side| side as u32));
        }
        Ok(is_too_small)
    }

    fn write_rows(&self, gl: Gl, row: usize, texels: &[Texel]) {
        let width = row_length(gl);
        let (whole, rest) = texels.split_at(texels.len() / width * width);
        gl.write_table(self.texture, row, width, whole);
        gl.write_table(self.texture, row + whole.len() / width, rest.len(), rest);
    }

    pub fn delete(&mut self, gl: Gl) {
        gl.delete_texture(std::mem::take(self).texture);
    }
}
