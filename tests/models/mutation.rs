//! Seeded damage to good files: each either fails to open, or poses without a panic.

use kinora::import::{ImportOptions, Limit};
use kinora::prelude::*;
use serde_json::{Value, json};

use crate::support::corpus;
use crate::writer::Gltf;

/// Whether the file opened.
fn exercise(bytes: &[u8]) -> bool {
    let options = ImportOptions::new().limit(Limit::DecodedBytes, 16 << 20);
    let Ok(mut model) = Model::from_bytes_with(bytes, &options) else { return false };
    for clip in 0..model.clips().len() {
        for time in [0.0, 0.3, 1e6] {
            model.set_clip(clip, time).unwrap();
            std::hint::black_box((model.bounds(), model.posed_bounds(), model.frustum(0).ok()));
        }
    }
    Scene::new().add(model.fit(1.0));
    true
}

fn seeds() -> Vec<Gltf> {
    vec![
        Gltf::kitchen_sink(),
        #[cfg(feature = "meshopt")]
        crate::geometry::meshopt_file(1),
    ]
}

fn pointers(value: &Value, here: String, found: &mut Vec<String>) {
    let items =
        value.as_array().into_iter().flatten().enumerate().map(|(at, item)| (at.to_string(), item));
    let members = value.as_object().into_iter().flatten().map(|(key, item)| (key.clone(), item));
    for (step, child) in items.chain(members) {
        found.push(format!("{here}/{step}"));
        pointers(child, format!("{here}/{step}"), found);
    }
}

fn damage_bytes(bytes: &mut [u8], random: &mut Random) {
    for _ in 0..=random.below(4) {
        let byte = [0, 1, 0x7f, 0x80, 0xff, random.bits() as u8][random.below(6)];
        bytes[random.below(bytes.len())] = byte;
    }
}

#[test]
fn any_value_may_stand_in_any_place() {
    let odd = json!([
        null,
        true,
        -1,
        0,
        1,
        2,
        3,
        5,
        0.5,
        65536,
        4294967295u32,
        9e18,
        3e38,
        -3e38,
        "",
        "VEC4",
        [],
        [0],
        {}
    ]);
    let odd = odd.as_array().unwrap();
    let mut random = Random::new(5);
    let mut opened = [0, 0];
    for seed in seeds() {
        let mut places = Vec::new();
        pointers(&seed.json, String::new(), &mut places);
        for (place, value) in
            places.iter().flat_map(|place| odd.iter().map(move |value| (place, value)))
        {
            let mut gltf = seed.clone();
            *gltf.json.pointer_mut(place).unwrap() = value.clone();
            if let Some(second) = gltf.json.pointer_mut(&places[random.below(places.len())])
                && random.below(3) == 0
            {
                *second = odd[random.below(odd.len())].clone();
            }
            opened[usize::from(exercise(&gltf.glb()))] += 1;
        }
    }
    assert!(opened.iter().all(|&count| count > 500), "the damage is lopsided: {opened:?}");
}

#[test]
fn any_byte_may_change() {
    let mut random = Random::new(6);
    let mut opened = [0, 0];
    for seed in seeds() {
        for round in 0..2000 {
            let mut gltf = seed.clone();
            damage_bytes(&mut gltf.buffer, &mut random);
            let mut bytes = gltf.glb();
            if round % 4 == 0 {
                damage_bytes(&mut bytes, &mut random);
            }
            opened[usize::from(exercise(&bytes))] += 1;
        }
    }
    assert!(opened.iter().all(|&count| count > 200), "the damage is lopsided: {opened:?}");
}

#[test]
#[cfg(feature = "draco")]
#[ignore = "needs the corpus"]
fn any_byte_of_a_draco_stream_may_change() {
    let path = corpus("gltf/RiggedSimpleDraco/RiggedSimpleDraco.gltf");
    let mut json: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    let buffer =
        std::fs::read(path.with_file_name(json["buffers"][0]["uri"].as_str().unwrap())).unwrap();
    json["buffers"] = Value::Null;
    let view = &json["meshes"][0]["primitives"][0]["extensions"]["KHR_draco_mesh_compression"]["bufferView"];
    let view = &json["bufferViews"][view.as_u64().unwrap() as usize];
    let [start, length] =
        ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap_or(0) as usize);
    let seed = Gltf { json, buffer };
    assert!(exercise(&seed.glb()));
    let mut random = Random::new(7);
    let refused = (0..2000).filter(|_| {
        let mut gltf = seed.clone();
        damage_bytes(&mut gltf.buffer[start..][..length], &mut random);
        !exercise(&gltf.glb())
    });
    assert!(refused.count() > 100);
}
