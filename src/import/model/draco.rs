//! `KHR_draco_mesh_compression`.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder};

use super::accessor::Numbers;
use super::document::{Document, extension};
use super::primitive::Unpacked;
use crate::error::{Error, Escaped, Result};
use crate::import::source::{Json, Limit, guarded};

/// How far a stream may exceed the counts in its accessors. Encoding splits and merges vertices,
/// and some writers leave the counts as they were.
const LEEWAY: u64 = 4;

impl Document<'_> {
    /// The indices and attributes of `primitive`, if it is compressed.
    pub fn decode_draco(&mut self, primitive: &Json<'_>) -> Result<Option<Unpacked>> {
        let json = extension(primitive, "KHR_draco_mesh_compression");
        if !json.exists() {
            return Ok(None);
        }
        let attributes = primitive.get("attributes");
        let vertices = self.layout(&attributes.get("POSITION"), &[3])?.count;
        let corners = primitive.get("indices").optional(|indices| self.layout(indices, &[1]))?;
        let corners = corners.map_or(vertices, |layout| layout.count);
        self.source.check(Limit::Vertices, "the number of vertices", vertices)?;
        // The decoder's own tables take about this much for each corner.
        self.source.spend(json.place(), corners.max(vertices), 16)?;
        let allowed = |count: usize| (count as u64).saturating_mul(LEEWAY).saturating_add(1024);
        let limits = DecodeLimits::default()
            .with_max_points(
                allowed(vertices.max(corners)).min(self.source.options.most(Limit::Vertices)),
            )
            .with_max_faces(allowed(corners))
            .with_max_decoded_bytes(self.source.options.most(Limit::DecodedBytes));

        let (packed, _) = self.view(&json.get("bufferView"))?;
        let mesh = guarded(json.place(), || {
            let mut mesh = draco_core::Mesh::new();
            let mut buffer = DecoderBuffer::new(&packed).with_limits(limits);
            MeshDecoder::new().decode(&mut buffer, &mut mesh).map(|_| mesh).map_err(|error| {
                json.damaged(format!("cannot be decoded: {}", Escaped(&error.to_string())))
            })
        })?;

        let mut unpacked: Vec<(String, Numbers)> = Vec::new();
        for (name, id) in json.get("attributes").members()? {
            let reference = attributes.get(name);
            if !reference.exists() || name.starts_with('_') {
                continue;
            }
            let layout = self.layout(&reference, &[1, 2, 3, 4])?;
            let id_number = id.integer()?;
            let attribute = mesh.attribute_by_unique_id(id_number).ok_or_else(|| {
                Error::out_of_range(id.place(), id_number.into(), mesh.num_attributes() as u64)
            })?;
            self.source.spend(id.place(), mesh.num_points(), layout.width * size_of::<f32>())?;
            let values =
                guarded(id.place(), || Ok(attribute.read_f32s(mesh.num_points(), layout.width)))?;
            let is_float = attribute.data_type() == DataType::Float32;
            let layout = if is_float { layout.into_floats() } else { layout };
            unpacked.push((name.to_owned(), layout.finish(values, self.source)));
        }
        let indices = mesh.faces().iter().flatten().map(|point| point.0).collect();
        Ok(Some(Unpacked { indices, attributes: unpacked }))
    }
}
