//! A document being read: its lists, what has been decoded from them, and the model so far.

use std::collections::HashMap;
use std::sync::Arc;

use super::accessor::Numbers;
use super::buffer::Bytes;
use super::mesh::Shape;
use super::survey;
use crate::draw::Image;
use crate::error::{Error, Escaped, Result};
use crate::graphics::{Model, ModelBuilder};
use crate::import::source::{Json, Limit, Source};
use crate::time::Time;

/// The extensions that are read, each with the Cargo feature that it lacks in this build, if any.
const EXTENSIONS: &[(&str, Option<&str>)] = &[
    ("EXT_mesh_gpu_instancing", None),
    ("EXT_meshopt_compression", lacking("meshopt", cfg!(feature = "meshopt"))),
    ("EXT_texture_webp", lacking("webp", cfg!(feature = "webp"))),
    ("KHR_animation_pointer", None),
    ("KHR_draco_mesh_compression", lacking("draco", cfg!(feature = "draco"))),
    ("KHR_lights_punctual", None),
    ("KHR_materials_clearcoat", None),
    ("KHR_materials_emissive_strength", None),
    ("KHR_materials_ior", None),
    ("KHR_materials_pbrSpecularGlossiness", None),
    ("KHR_materials_sheen", None),
    ("KHR_materials_specular", None),
    ("KHR_materials_transmission", None),
    ("KHR_materials_unlit", None),
    ("KHR_materials_variants", None),
    ("KHR_materials_volume", None),
    ("KHR_mesh_quantization", None),
    ("KHR_meshopt_compression", lacking("meshopt", cfg!(feature = "meshopt"))),
    ("KHR_node_visibility", None),
    ("KHR_texture_transform", None),
    // These hold only metadata.
    ("KHR_xmp", None),
    ("KHR_xmp_json_ld", None),
];

const fn lacking(feature: &str, enabled: bool) -> Option<&str> {
    if enabled { None } else { Some(feature) }
}

/// One of a document's top-level lists, with what has been made of each item so far.
pub(super) struct List<'a, T = ()> {
    pub items: Vec<Json<'a>>,
    pub made: HashMap<usize, T>,
}

impl<'a, T> List<'a, T> {
    fn new(json: &Json<'a>, source: &mut Source) -> Result<Self> {
        source.spend(json.place(), json.items()?.len(), size_of::<Json>() + json.place().len())?;
        let object = |item: Json<'a>| match item.value.is_object() {
            true => Ok(item),
            false => Err(item.damaged("is not an object")),
        };
        Ok(Self { items: json.items()?.map(object).collect::<Result<_>>()?, made: HashMap::new() })
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// The index at `reference`, and the item that it stands for.
    pub fn at(&self, reference: &Json<'_>) -> Result<(usize, Json<'a>)> {
        let index = reference.index(self.len())?;
        Ok((index, self.items[index].clone()))
    }
}

pub(super) struct Document<'a> {
    pub root: Json<'a>,
    pub source: &'a mut Source,
    pub binary: Option<&'a [u8]>,
    pub builder: ModelBuilder,

    pub buffers: List<'a, Bytes<'a>>,
    pub views: List<'a, Bytes<'a>>,
    /// None after one use: only accessors that are shared are worth keeping.
    pub accessors: List<'a, Option<Numbers>>,
    /// None for one that cannot be read.
    pub images: List<'a, Option<Image>>,
    pub samplers: List<'a>,
    pub textures: List<'a>,
    /// With the sets of texture coordinates that each reads.
    pub materials: List<'a, [u32; 2]>,
    pub meshes: List<'a, Shape>,
    pub nodes: List<'a>,
    pub skins: List<'a>,
    pub cameras: List<'a>,
    pub lights: List<'a>,
    /// By accessor.
    pub key_times: HashMap<usize, Arc<[Time]>>,
    totals: HashMap<Limit, u64>,
}

impl<'a> Document<'a> {
    pub fn new(root: Json<'a>, binary: Option<&'a [u8]>, source: &'a mut Source) -> Result<Self> {
        check_version(&root.get("asset"))?;
        survey::warn_of_version(&root.get("asset"), source);
        check_extensions(&root, source)?;
        source.check(Limit::Nodes, "the number of nodes", root.get("nodes").items()?.len())?;
        source.check(Limit::Clips, "the number of clips", root.get("animations").items()?.len())?;
        Ok(Self {
            buffers: List::new(&root.get("buffers"), source)?,
            views: List::new(&root.get("bufferViews"), source)?,
            accessors: List::new(&root.get("accessors"), source)?,
            images: List::new(&root.get("images"), source)?,
            samplers: List::new(&root.get("samplers"), source)?,
            textures: List::new(&root.get("textures"), source)?,
            materials: List::new(&root.get("materials"), source)?,
            meshes: List::new(&root.get("meshes"), source)?,
            nodes: List::new(&root.get("nodes"), source)?,
            skins: List::new(&root.get("skins"), source)?,
            cameras: List::new(&root.get("cameras"), source)?,
            lights: List::new(&extension(&root, "KHR_lights_punctual").get("lights"), source)?,
            key_times: HashMap::new(),
            totals: HashMap::new(),
            builder: ModelBuilder::new(),
            root,
            source,
            binary,
        })
    }

    pub fn into_model(mut self) -> Result<Model> {
        self.read_nodes()?;
        self.read_scenes()?;
        self.read_skins()?;
        self.read_meshes()?;
        self.read_cameras()?;
        self.read_lights()?;
        self.read_animations()?;
        self.warn_of_unread();
        self.take_inventory();
        self.builder.data.warnings.clone_from(&self.source.warnings);
        let mut model = self.builder.assemble().map_err(|error| match error {
            Error::Invalid { what, problem } => Error::damaged(what, problem),
            other => other,
        })?;
        super::fixtures::expose(&mut model);
        Ok(model)
    }

    /// Adds `more` to the running total that `limit` bounds.
    pub fn count(&mut self, limit: Limit, what: &str, more: usize) -> Result<()> {
        let total = self.totals.entry(limit).or_default();
        *total = total.saturating_add(more as u64);
        self.source.check(limit, what, *total)
    }
}

pub(super) fn extension<'a>(json: &Json<'a>, name: &str) -> Json<'a> {
    json.get("extensions").get(name)
}

/// An object's name. One that is missing or is no string is empty.
pub(super) fn name_of<'a>(json: &Json<'a>) -> &'a str {
    json.value["name"].as_str().unwrap_or_default()
}

/// The member `key` of `json`, read by `read`, or else `default`.
pub(super) fn member<'a, T>(
    json: &Json<'a>,
    key: &str,
    read: impl FnOnce(&Json<'a>) -> Result<T>,
    default: T,
) -> Result<T> {
    if json.value[key].is_null() { Ok(default) } else { read(&json.get(key)) }
}

fn check_version(asset: &Json<'_>) -> Result<()> {
    if !asset.exists() {
        return Err(Error::damaged("the JSON", "has no \"asset\", so it is not a glTF model"));
    }
    let version = match asset.get("version").value {
        serde_json::Value::Null => return Ok(()),
        serde_json::Value::String(text) => text.trim().to_owned(),
        other => other.to_string(),
    };
    match version.split('.').next() {
        Some("2") => Ok(()),
        _ => {
            let what = format!("glTF version {}", Escaped(&version));
            Err(Error::unsupported(what, "export it as glTF 2.0"))
        }
    }
}

fn check_extensions(root: &Json<'_>, source: &mut Source) -> Result<()> {
    for (list, required) in [("extensionsRequired", true), ("extensionsUsed", false)] {
        for item in root.get(list).items()? {
            let name = item.text()?;
            let remedy = match EXTENSIONS.iter().find(|(known, _)| *known == name) {
                Some((_, None)) => continue,
                Some((_, Some(feature))) => format!("build Kinora with its `{feature}` feature"),
                None => "export the model without it".to_owned(),
            };
            // Without one of these a material still has its base, which is worth drawing.
            let refines = ["KHR_materials_", "EXT_materials_", "ADOBE_materials_"]
                .iter()
                .any(|family| name.starts_with(family) && name != "KHR_materials_common");
            if required && !refines {
                let what = format!("the required extension {}", Escaped(name));
                return Err(Error::unsupported(what, remedy));
            }
            source.warn(format!("the extension {name} is not supported, and is ignored"));
        }
    }
    let is_unread = |name: &&str| !EXTENSIONS.contains(&(name, None));
    for name in survey::extensions_in(root.value).into_iter().filter(is_unread) {
        source.warn(format!("the extension {name} is not supported, and is ignored"));
    }
    Ok(())
}
