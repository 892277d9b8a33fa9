//! Meshes, images and environments on the GPU, kept for as long as their objects live.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};

use glam::Vec3;

use super::gl::{Buffer, Gl, Sampler, Texture};
use super::pages::{Pages, cell_for};
use super::table::{Table, Texels};
use crate::draw::{
    CheckedMesh, EnvironmentMap, Image, ImageData, Mesh, MeshData, Prefiltered, Topology,
};
use crate::error::Result;
use crate::math::hash::FastMap;

struct StoredMesh {
    /// Also keeps the address, which is the key, from being given to another mesh.
    owner: Weak<CheckedMesh>,
    vertices: Table,
    indices: Buffer,
}

#[derive(Clone, Copy)]
pub(super) struct StoredImage {
    pub texture: Texture,
    /// Where it lies in that texture, with its padding.
    pub corner: [u32; 2],
    pub size: [u32; 2],
    /// How many of the image's pixels a texel spans: more than 1 if it is over the driver's limit.
    pub step: u32,
}

#[derive(Default)]
pub(super) struct Store {
    meshes: FastMap<usize, StoredMesh>,
    /// By the image's address, how it is read, and whether it is flat.
    images: FastMap<(usize, Sampler, bool), (Weak<ImageData>, StoredImage)>,
    environments: FastMap<usize, (Weak<Prefiltered>, Table)>,
    pages: Pages,
    /// How many meshes and images have gone up so far.
    pub uploads: usize,
}

impl Store {
    /// The mesh's table of vertices, and its indices if it is made of triangles.
    pub fn mesh(&mut self, gl: Gl, mesh: &Mesh) -> Result<(Texture, Buffer)> {
        let stored = match self.meshes.entry(Arc::as_ptr(&mesh.0) as usize) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let mut vertices = Table::default();
                vertices.write(gl, &pack(mesh.data()), 0, 0)?;
                let indices = match mesh.data().topology {
                    Topology::Triangles => gl.indices(&mesh.data().indices),
                    _ => Buffer::default(),
                };
                self.uploads += 1;
                entry.insert(StoredMesh { owner: Arc::downgrade(&mesh.0), vertices, indices })
            }
        };
        Ok((stored.vertices.texture, stored.indices))
    }

    /// The image as a mesh's texture, or else as a `flat` picture: premultiplied, and padded so that
    /// each texel of its larger mipmaps is a whole number of pixels wide.
    pub fn image(&mut self, gl: Gl, image: &Image, sampler: Sampler, flat: bool) -> StoredImage {
        let key = (Arc::as_ptr(&image.0) as usize, sampler, flat);
        let (_, stored) = self.images.entry(key).or_insert_with(|| {
            let step = image.width().max(image.height()).div_ceil(gl.max_texture_size);
            let mut size = [image.width(), image.height()].map(|side| side.div_ceil(step));
            let cell = cell_for(size).filter(|_| flat);
            if flat {
                size = cell.map_or(size.map(|side| side.next_multiple_of(64)), |cell| [cell; 2]);
            }
            let mut pixels = resampled(image, step, size);
            if flat {
                for [r, g, b, a] in pixels.to_mut().as_chunks_mut().0 {
                    [*r, *g, *b] =
                        [*r, *g, *b].map(|c| ((u32::from(c) * u32::from(*a) + 127) / 255) as u8);
                }
            }
            self.uploads += 1;
            let (texture, corner) = match cell {
                Some(cell) => self.pages.insert(gl, cell, pixels.into_owned()),
                None => (gl.picture(size, &pixels, sampler), [0, 0]),
            };
            (Arc::downgrade(&image.0), StoredImage { texture, corner, size, step })
        });
        *stored
    }

    /// The table of an environment's levels.
    pub fn environment(&mut self, gl: Gl, map: &EnvironmentMap) -> Result<Texture> {
        let (_, table) = match self.environments.entry(Arc::as_ptr(&map.0) as usize) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let mut table = Table::default();
                table.write(gl, &pack_environment(map), 0, 0)?;
                self.uploads += 1;
                entry.insert((Arc::downgrade(&map.0), table))
            }
        };
        Ok(table.texture)
    }

    /// Frees what belonged to objects that are gone, or with `all`, everything.
    pub fn sweep(&mut self, gl: Gl, all: bool) {
        for (_, mut mesh) in self.meshes.extract_if(|_, mesh| all || mesh.owner.strong_count() == 0)
        {
            mesh.vertices.delete(gl);
            gl.delete_buffer(mesh.indices);
        }
        for (_, (_, image)) in
            self.images.extract_if(|_, (owner, _)| all || owner.strong_count() == 0)
        {
            self.pages.remove(gl, image.texture, image.corner);
        }
        let gone = self.environments.extract_if(|_, (owner, _)| all || owner.strong_count() == 0);
        gone.for_each(|(_, (_, mut table))| table.delete(gl));
    }

    /// How many meshes and how many images are held.
    pub fn counts(&self) -> (usize, usize) {
        (self.meshes.len(), self.images.len() + self.environments.len())
    }
}

/// Every `step`th pixel of every `step`th row, with the last ones repeated to fill `size`.
fn resampled(image: &Image, step: u32, size: [u32; 2]) -> Cow<'_, [u8]> {
    let (width, height) = (image.width(), image.height());
    if size == [width, height] && step == 1 {
        return Cow::Borrowed(image.pixels());
    }
    let pixel = |x: u32, y: u32| image.pixel((x * step).min(width - 1), (y * step).min(height - 1));
    (0..size[1]).flat_map(|y| (0..size[0]).filter_map(move |x| pixel(x, y))).flatten().collect()
}

/// An environment in the layout that `scenery.glsl` reads.
pub(super) fn pack_environment(map: &EnvironmentMap) -> Texels {
    let mut texels = Texels(vec![[0; 4]; EnvironmentMap::LEVELS]);
    for (number, level) in map.0.levels.iter().enumerate() {
        texels.0[number] = [texels.end(), level.size.x, 0, 0];
        level.texels.iter().for_each(|&texel| texels.floats(texel));
    }
    texels
}

/// A mesh in the layout that `mesh.vert` reads.
fn pack(data: &MeshData) -> Texels {
    fn plane<T>(texels: &mut Texels, items: &[T], write: impl Fn(&mut Texels, &T)) -> u32 {
        let start = if items.is_empty() { 0 } else { texels.end() };
        items.iter().for_each(|item| write(texels, item));
        start
    }
    let offsets = |texels: &mut Texels, offsets: &[Vec3]| {
        plane(texels, offsets, |texels, offset| texels.floats(offset.extend(0.0)))
    };

    let mut texels = Texels(vec![[0; 4]; 2]);
    for (index, position) in data.positions.iter().enumerate() {
        let uv = data.uvs[0].get(index).copied().unwrap_or_default();
        texels.floats(position.extend(uv.x));
        texels.floats(data.normals.get(index).copied().unwrap_or_default().extend(uv.y));
    }
    texels.0[0] = [
        plane(&mut texels, &data.uvs[1], |texels, uv| texels.floats([uv.x, uv.y, 0.0, 0.0])),
        plane(&mut texels, &data.tangents, |texels, tangent| texels.floats(*tangent)),
        plane(&mut texels, &data.colors, |texels, color| texels.floats(*color)),
        plane(&mut texels, &data.influences, |texels, set| {
            for influences in set {
                texels.words(influences.joints.map(u32::from));
                texels.floats(influences.weights);
            }
        }),
    ];
    let targets = texels.end();
    texels.0.resize(texels.0.len() + data.morph_targets.len(), [0; 4]);
    for (index, target) in data.morph_targets.iter().enumerate() {
        let starts = [&target.positions, &target.normals].map(|list| offsets(&mut texels, list));
        texels.0[targets as usize + index] = [starts[0], starts[1], 0, 0];
    }
    texels.0[1] =
        [data.positions.len() as u32, data.influences.len() as u32, targets, texels.end()];
    // A line or a point becomes a quad, whose corners look up their indices themselves.
    if data.topology != Topology::Triangles {
        for four in data.indices.chunks(4) {
            texels.words(std::array::from_fn(|i| four.get(i).copied().unwrap_or(0)));
        }
    }
    texels
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_is_thinned_and_padded_with_its_edge() {
        let image = Image::new(3, 2, (0..24).collect()).unwrap();
        assert_eq!(*resampled(&image, 2, [3, 1]), [0, 1, 2, 3, 8, 9, 10, 11, 8, 9, 10, 11]);
    }
}
