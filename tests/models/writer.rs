//! A small glTF writer, for files that the tests make.

use kinora::prelude::*;
use serde_json::{Value, json};

/// A document and its one buffer.
#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    /// One node with one triangle: the origin, +X and +Y.
    pub fn triangle() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "name": "triangle", "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": {} }] }],
        });
        let mut gltf = Self { json, buffer: Vec::new() };
        gltf.attribute("POSITION", "VEC3", &[0., 0., 0., 1., 0., 0., 0., 1., 0.]);
        gltf
    }

    /// Appends to a top-level list, and gives the index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let mut items = self.json[list].as_array().cloned().unwrap_or_default();
        items.push(item);
        let index = items.len() - 1;
        self.json[list] = items.into();
        index
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let start = self.buffer.len();
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push(
            "bufferViews",
            json!({ "buffer": 0, "byteOffset": start, "byteLength": bytes.len() }),
        )
    }

    pub fn accessor(&mut self, kind: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        self.push(
            "accessors",
            json!({ "bufferView": view, "type": kind, "componentType": component, "count": count }),
        )
    }

    pub fn floats(&mut self, kind: &str, values: &[f32]) -> usize {
        let width = match kind {
            "SCALAR" => 1,
            "MAT4" => 16,
            vector => vector[3..].parse().unwrap(),
        };
        self.accessor(kind, 5126, values.len() / width, &bytes_of(values))
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn attribute(&mut self, name: &str, kind: &str, values: &[f32]) {
        self.primitive()["attributes"][name] = self.floats(kind, values).into();
    }

    /// Adds a linear channel to the first clip. `target` is a pointer, or a path on node 0.
    pub fn animate(&mut self, target: &str, times: &[f32], kind: &str, values: &[f32]) {
        let target = match target.starts_with('/') {
            true => {
                json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": target } } })
            }
            false => json!({ "node": 0, "path": target }),
        };
        let sampler =
            json!({ "input": self.floats("SCALAR", times), "output": self.floats(kind, values) });
        if self.json["animations"].is_null() {
            self.push("animations", json!({ "name": "clip", "channels": [], "samplers": [] }));
        }
        let clip = &mut self.json["animations"][0];
        let index = clip["samplers"].as_array().unwrap().len();
        clip["samplers"].as_array_mut().unwrap().push(sampler);
        clip["channels"]
            .as_array_mut()
            .unwrap()
            .push(json!({ "sampler": index, "target": target }));
    }

    /// Adds a texture from a row of RGBA pixels, read without smoothing, and gives its index.
    pub fn texture(&mut self, pixels: &[[u8; 4]]) -> usize {
        let view = self.view(&png(pixels));
        let image = self.push("images", json!({ "bufferView": view, "mimeType": "image/png" }));
        let sampler = self.push("samplers", json!({ "magFilter": 9728, "minFilter": 9728 }));
        self.push("textures", json!({ "source": image, "sampler": sampler }))
    }

    /// The JSON alone, with its buffer at `uri`.
    pub fn text(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "uri": uri, "byteLength": self.buffer.len() }]);
        serde_json::to_string_pretty(&json).unwrap()
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        if json["buffers"].is_null() {
            json["buffers"] = json!([{ "byteLength": self.buffer.len() }]);
        }
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [
            *b"glTF",
            word(2),
            word(28 + text.len() + self.buffer.len()),
            word(text.len()),
            *b"JSON",
        ];
        [header.as_flattened(), &text, &word(self.buffer.len()), b"BIN\0", &self.buffer].concat()
    }

    pub fn open(&self) -> Model {
        Model::from_bytes(&self.glb()).unwrap()
    }

    /// A little of everything: indices, a skin, a sparse morph target, a texture, a camera, a light
    /// and a clip.
    pub fn kitchen_sink() -> Self {
        let mut gltf = Self::triangle();
        gltf.primitive()["indices"] = gltf.accessor("SCALAR", 5121, 3, &[0, 1, 2]).into();
        gltf.attribute("NORMAL", "VEC3", &[0., 0., 1.].repeat(3));
        gltf.attribute("TEXCOORD_0", "VEC2", &[0., 0., 1., 0., 0., 1.]);
        gltf.attribute("WEIGHTS_0", "VEC4", &[0.5, 0.5, 0., 0.].repeat(3));
        gltf.primitive()["attributes"]["JOINTS_0"] =
            gltf.accessor("VEC4", 5121, 3, &[0, 1, 0, 0].repeat(3)).into();
        let (places, offsets) = (gltf.view(&[2]), gltf.view(&bytes_of(&[0., 1., 0.])));
        let sparse = json!({
            "count": 1,
            "indices": { "bufferView": places, "componentType": 5121 },
            "values": { "bufferView": offsets },
        });
        let target = gltf.push(
            "accessors",
            json!({ "type": "VEC3", "componentType": 5126, "count": 3, "sparse": sparse }),
        );
        gltf.primitive()["targets"] = json!([{ "POSITION": target }]);
        let map = json!({ "index": gltf.texture(&[[255, 0, 0, 255]]), "texCoord": 0 });
        let material =
            json!({ "pbrMetallicRoughness": { "baseColorTexture": map }, "alphaMode": "MASK" });
        gltf.primitive()["material"] = gltf.push("materials", material).into();

        let binds = gltf.floats("MAT4", &kinora::glam::Mat4::IDENTITY.to_cols_array().repeat(2));
        gltf.push("skins", json!({ "joints": [1, 2], "inverseBindMatrices": binds }));
        gltf.push(
            "cameras",
            json!({ "type": "perspective", "perspective": { "yfov": 1.0, "znear": 0.1 } }),
        );
        gltf.json["extensions"] =
            json!({ "KHR_lights_punctual": { "lights": [{ "type": "spot", "spot": {} }] } });
        gltf.json["nodes"] = json!([
            { "name": "skinned", "mesh": 0, "skin": 0, "weights": [0.25] },
            { "name": "hip", "children": [2], "rotation": [0, 0, 0, 1] },
            { "name": "knée", "translation": [0, 1, 0] },
            { "camera": 0, "translation": [0, 0, 4], "extensions": { "KHR_lights_punctual": { "light": 0 } } },
        ]);
        gltf.json["scenes"][0]["nodes"] = json!([0, 1, 3]);
        gltf.animate("weights", &[0., 1.], "SCALAR", &[0., 1.]);
        gltf.animate(
            "/nodes/2/rotation",
            &[0., 0.5, 1.],
            "VEC4",
            &[0., 0., 0., 1., 0., 0., 0.6, 0.8, 0., 0., 1., 0.],
        );
        gltf.animate("/cameras/0/perspective/yfov", &[0., 1.], "SCALAR", &[1., 0.5]);
        gltf
    }
}

pub fn bytes_of(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// A picture that is one row of pixels.
pub fn png(pixels: &[[u8; 4]]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixels.len() as u32, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(pixels.as_flattened()).unwrap();
    bytes
}

#[track_caller]
pub fn assert_vertices(model: &Model, expected: &[[f32; 3]]) {
    let found: Vec<_> = model.posed_vertices().collect();
    let close = found.iter().zip(expected).all(|(a, &b)| a.abs_diff_eq(b.into(), 1e-4));
    assert!(close && found.len() == expected.len(), "{found:?}, not {expected:?}");
}
