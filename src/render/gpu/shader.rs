//! Shader variants, each compiled when it is first needed.

use std::collections::hash_map::Entry;
use std::fmt::Write;
use std::ops::{BitOr, BitOrAssign};

use glam::Vec3;

use super::filter::KINDS;
use super::gl::{Gl, Program};
use super::plan::MATERIAL_MAPS;
use super::table::row_length;
use crate::draw::EnvironmentMap;
use crate::error::Result;
use crate::math::hash::FastMap;
use crate::render::shading;

/// What a draw call needs of its shaders. Each feature is a preprocessor definition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Features(u64);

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
    TANGENTS = 7, LIT = 8, MASKED = 9, BLENDED = 10, THINNED = 11, GROUND = 12, SKY = 13,
    FINISH = 14, COAT = 15, SHEEN = 16, GLASS = 17, BACKDROP = 18, STUDIO = 19, ENVIRONMENT = 20,
    SHADOWS = 21, NEUTRAL = 22, PATHS = 23, GRADIENTS = 24, IMAGES = 25, MANY_IMAGES = 26,
    GROUP = 27, GROUP_DEPTH = 28, CUT_OUT = 29, PICTURE = 30, PICTURE_DEPTH = 31, GLARE = 32,
    DEFOCUS = 33, FILTER = 34, ERASER = 35,
}

impl Features {
    /// The material has the map of this slot.
    pub fn map(slot: usize) -> Self {
        Self(1 << (Self::NAMED.len() + slot))
    }

    /// These features if `wanted`, and none otherwise.
    pub fn when(self, wanted: bool) -> Self {
        if wanted { self } else { Self::default() }
    }

    /// Whether a fragment shader would need more than the 16 samplers that every driver has: one
    /// for the frame's table, the pictures, the environment, and each map. It then reads the
    /// environment from the frame's table.
    pub fn lacks_sampler(self) -> bool {
        self.has(Self::ENVIRONMENT) && (0..MATERIAL_MAPS).all(|slot| self.has(Self::map(slot)))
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
pub(super) struct Shaders(FastMap<Features, Program>);

impl Shaders {
    pub fn get(&mut self, gl: Gl, features: Features) -> Result<Program> {
        match self.0.entry(features) {
            Entry::Occupied(entry) => Ok(*entry.get()),
            Entry::Vacant(entry) => {
                let shift = row_length(gl).ilog2();
                let [vertex, fragment] = sources(features, gl.preamble, shift);
                Ok(*entry.insert(gl.program(&vertex, &fragment)?))
            }
        }
    }

    pub fn delete(&mut self, gl: Gl) {
        self.0.drain().for_each(|(_, program)| gl.delete_program(program));
    }
}

macro_rules! files {
    ($($name:literal),*) => { concat!($(include_str!(concat!("shaders/", $name))),*) };
}

/// What every stage starts with, and then the two stages for meshes, for filters and for flat things.
pub(crate) const SOURCES: [&str; 7] = [
    files!("common.glsl"),
    files!("shape.glsl", "mesh.glsl", "mesh.vert"),
    files!("mesh.glsl", "color.glsl", "scenery.glsl", "lighting.glsl", "mesh.frag"),
    files!("filter.vert"),
    files!("color.glsl", "filter.frag"),
    files!("flat.glsl", "flat.vert"),
    files!("shape.glsl", "flat.glsl", "color.glsl", "flat.frag"),
];

/// The vertex shader and the fragment shader.
fn sources(features: Features, preamble: &str, table_shift: u32) -> [String; 2] {
    let mut head = String::from(preamble);
    let _ = writeln!(head, "#define TABLE_SHIFT {table_shift}");
    for (_, name) in Features::NAMED.iter().filter(|(feature, _)| features.has(*feature)) {
        let _ = writeln!(head, "#define {name}");
    }
    head += &constants();
    let [common, mesh_vertex, mesh, filter_vertex, filter, flat_vertex, flat] = SOURCES;
    let stages = if features.has(Features::MESH) {
        [mesh_vertex, mesh]
    } else if features.has(Features::FILTER) {
        head.extend(
            KINDS.iter().enumerate().map(|(number, kind)| format!("#define {kind} {number}\n")),
        );
        [filter_vertex, filter]
    } else {
        [flat_vertex, flat]
    };
    let samplers =
        if features.has(Features::MESH) { mesh_samplers(features) } else { String::new() };
    [("out", "", stages[0]), ("in", &samplers, stages[1])].map(|(varying, samplers, stage)| {
        format!("{head}#define VARYING {varying}\n{common}{samplers}{stage}")
    })
}

/// Declares the maps and the environment that a mesh's fragment shader reads, and no others.
fn mesh_samplers(features: Features) -> String {
    let mut text = String::from(match features.lacks_sampler() {
        true => "#define ENVIRONMENT_TABLE u_frame\n",
        false if features.has(Features::ENVIRONMENT) => {
            "uniform usampler2D u_environment;\n#define ENVIRONMENT_TABLE u_environment\n"
        }
        false => "",
    });
    for slot in 0..MATERIAL_MAPS {
        let _ = match features.has(Features::map(slot)) {
            true => writeln!(
                text,
                "uniform sampler2D u_map{slot};\n#define HAS_MAP{slot}\n\
                 #define MAP{slot} read(u_map{slot}, {slot})"
            ),
            false => writeln!(text, "#define MAP{slot} vec4(1.0)"),
        };
    }
    text
}

/// The constants of [`shading`], as definitions.
fn constants() -> String {
    let list = |kind: &str, values: &[f32]| {
        let values: Vec<_> = values.iter().map(|value| format!("{value:e}")).collect();
        format!("{kind}({})", values.join(", "))
    };
    let mut text = String::new();
    let mut define = |name: &str, value: String| _ = writeln!(text, "#define {name} {value}");
    macro_rules! each {
        ($show:expr; $($name:ident)*) => { $(define(stringify!($name), $show(shading::$name));)* };
    }
    each!(|value| list("float", &[value]);
        MIN_ROUGHNESS DIELECTRIC SKY_GAIN HORIZON KNEE WHITENING MIN_COSINE MIN_DISTANCE_SQUARED
        NEUTRAL_KNEE BRIGHTEST_BACKDROP MIN_SHEEN_ROUGHNESS GLARE_RANGE LEVEL_VARIANCE MOMENT_BIAS
        SLOPE_BIAS STEEPEST BEHIND_CASTERS NEAR_FIELD STUDIO_ROUGHNESS STUDIO_METAL);
    each!(|color: Vec3| list("vec3", &color.to_array()); STUDIO_CEILING STUDIO_FLOOR STUDIO_WALL);
    each!(|fit: shading::Fit| list("mat4", fit.as_flattened()); GGX_ALBEDO GGX_GRAZING SHEEN_ALBEDO);
    define("SHADOW_READS", shading::SHADOW_READS.to_string());
    define("ENVIRONMENT_LEVELS", list("float", &[EnvironmentMap::LEVELS as f32]));
    let boxes = shading::SOFT_BOXES.iter().flat_map(|lamp| {
        [lamp.middle.extend(0.0), lamp.sides[0], lamp.sides[1], lamp.radiance.extend(0.0)]
    });
    let boxes: Vec<_> = boxes.map(|vector| list("vec4", &vector.to_array())).collect();
    define("SOFT_BOX_VECTORS", boxes.len().to_string());
    define("SOFT_BOX_LIST", boxes.join(", "));
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sources_are_ascii_as_strict_drivers_demand() {
        for features in [Features::MESH, Features::PATHS, Features::FILTER] {
            assert!(sources(features, "", 11).iter().all(|source| source.is_ascii()));
        }
    }

    #[test]
    fn no_mesh_needs_more_than_sixteen_samplers() {
        for around in [Features::STUDIO, Features::ENVIRONMENT] {
            for first in [0, 1] {
                let maps = (first..MATERIAL_MAPS).map(Features::map);
                let [_, fragment] =
                    sources(maps.fold(Features::MESH | around, BitOr::bitor), "", 11);
                let uniforms = fragment.lines().filter(|line| line.starts_with("uniform"));
                let samplers = uniforms.filter(|line| line.contains("sampler"));
                let count: usize = samplers.map(|line| line.split(',').count()).sum();
                assert!((15..=16).contains(&count), "{count}");
            }
        }
    }
}
