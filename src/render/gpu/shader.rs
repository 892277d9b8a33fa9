//! Shader variants, each compiled when it is first needed.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fmt::Write;
use std::ops::{BitOr, BitOrAssign};

use super::gl::{Gl, Program};
use super::table::row_length;
use crate::error::Result;
use crate::render::shading;

/// What a draw call needs of its shaders. Each feature is a preprocessor definition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Features(u32);

macro_rules! features {
    ($($name:ident = $bit:literal),* $(,)?) => {
        impl Features {
            $(pub const $name: Self = Self(1 << $bit);)*
            const NAMED: &[(Self, &str)] = &[$((Self::$name, stringify!($name))),*];
        }
    };
}

features! {
    MESH = 0, LINES = 1, POINTS = 2, SKINNED = 3, MORPHED = 4, TWEENED = 5, NORMALS = 6,
    TANGENTS = 7, LIT = 8, MASKED = 9, BLENDED = 10, COLOR_MAP = 11, METAL_MAP = 12,
    NORMAL_MAP = 13, OCCLUSION_MAP = 14, EMISSIVE_MAP = 15, PATHS = 16, GRADIENTS = 17,
    IMAGES = 18, MANY_IMAGES = 19, GROUP = 20, GROUP_DEPTH = 21, CUT_OUT = 22,
}

impl Features {
    /// These features if `wanted`, and none otherwise.
    pub fn when(self, wanted: bool) -> Self {
        if wanted { self } else { Self::default() }
    }

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Features {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Features {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

#[derive(Default)]
pub(super) struct Shaders(HashMap<Features, Program>);

impl Shaders {
    pub fn get(&mut self, gl: Gl, features: Features) -> Result<Program> {
        match self.0.entry(features) {
            Entry::Occupied(entry) => Ok(*entry.get()),
            Entry::Vacant(entry) => {
                let shift = row_length(gl).ilog2();
                let [vertex, fragment] = sources(features, gl.embedded, shift);
                Ok(*entry.insert(gl.program(&vertex, &fragment)?))
            }
        }
    }

    pub fn delete(&mut self, gl: Gl) {
        self.0.drain().for_each(|(_, program)| gl.delete_program(program));
    }
}

/// The vertex shader and the fragment shader.
fn sources(features: Features, embedded: bool, table_shift: u32) -> [String; 2] {
    let mut head = String::from(if embedded { "#version 300 es\n" } else { "#version 330 core\n" });
    let _ = writeln!(head, "#define TABLE_SHIFT {table_shift}");
    for (_, name) in Features::NAMED.iter().filter(|(feature, _)| features.has(*feature)) {
        let _ = writeln!(head, "#define {name}");
    }
    for (name, value) in [
        ("MIN_ROUGHNESS", shading::MIN_ROUGHNESS),
        ("DIELECTRIC", shading::DIELECTRIC),
        ("SKY_GAIN", shading::SKY_GAIN),
        ("HORIZON", shading::HORIZON),
        ("KNEE", shading::KNEE),
        ("WHITENING", shading::WHITENING),
        ("MIN_COSINE", shading::MIN_COSINE),
        ("MIN_DISTANCE_SQUARED", shading::MIN_DISTANCE_SQUARED),
    ] {
        let _ = writeln!(head, "#define {name} {value:e}");
    }
    let common = include_str!("shaders/common.glsl");
    let [shared, vertex, fragment] = match features.has(Features::MESH) {
        true => [
            include_str!("shaders/mesh.glsl"),
            include_str!("shaders/mesh.vert"),
            include_str!("shaders/mesh.frag"),
        ],
        false => [
            include_str!("shaders/flat.glsl"),
            include_str!("shaders/flat.vert"),
            include_str!("shaders/flat.frag"),
        ],
    };
    [("out", vertex), ("in", fragment)]
        .map(|(varying, stage)| format!("{head}#define VARYING {varying}\n{common}{shared}{stage}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sources_are_ascii_as_strict_drivers_demand() {
        for features in [Features::MESH, Features::PATHS] {
            assert!(sources(features, true, 11).iter().all(|source| source.is_ascii()));
        }
    }
}
