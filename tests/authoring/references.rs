//! The gallery against its reference images. To replace them, and then look at what changed:
//!
//! ```sh
//! KINORA_UPDATE=1 cargo test --test authoring reference
//! ```

use std::path::Path;

use kinora::prelude::{Image, Stage};

use crate::{gallery, picture};

/// Processors of another architecture may round a channel differently.
const TOLERANCE: u8 = 2;

fn save(image: &Image, file: &Path) {
    let file = std::fs::File::create(file).unwrap();
    let mut encoder = png::Encoder::new(file, image.width(), image.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::High);
    encoder.write_header().unwrap().write_image_data(image.pixels()).unwrap();
}

#[test]
fn every_drawable_matches_its_reference() {
    compare(gallery::stages());
}

pub fn compare(stages: impl Iterator<Item = (&'static str, Stage)>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/authoring/references");
    let mut wrong = Vec::new();
    for (name, stage) in stages {
        let (image, name) = (picture(stage, gallery::MOMENT), format!("{name}.png"));
        if std::env::var_os("KINORA_UPDATE").is_some() {
            save(&image, &folder.join(&name));
        }
        let reference = Image::open(folder.join(&name)).unwrap();
        let (ours, theirs) = (image.pixels(), reference.pixels());
        if ours.len() != theirs.len()
            || ours.iter().zip(theirs).any(|(a, b)| a.abs_diff(*b) > TOLERANCE)
        {
            let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
            save(&image, &file);
            wrong.push(file);
        }
    }
    assert!(wrong.is_empty(), "these differ from their references: {wrong:#?}");
}
