//! What a document holds besides the model: its inventory, and whatever is left unread.

use std::collections::BTreeSet;

use glam::{DMat3, DMat4, DVec4};
use serde_json::Value;

use super::document::{Document, name_of};
use crate::import::source::{Inventory, Json, Reference, Source};

/// The name of every extension that some object has, whether or not the file declares it.
pub(super) fn extensions_in(root: &Value) -> BTreeSet<&str> {
    let (mut names, mut pending) = (BTreeSet::new(), vec![root]);
    while let Some(value) = pending.pop() {
        let is_nested = |value: &&Value| value.is_object() || value.is_array();
        pending.extend(value.as_array().into_iter().flatten().filter(is_nested));
        for (key, member) in
            value.as_object().into_iter().flatten().filter(|(key, _)| *key != "extras")
        {
            let own = member.as_object().filter(|_| key == "extensions");
            names.extend(own.into_iter().flat_map(|all| all.keys().map(String::as_str)));
            pending.extend(Some(member).filter(is_nested));
        }
    }
    names
}

/// A later version may use what we would not even notice.
pub(super) fn warn_of_version(asset: &Json<'_>, source: &mut Source) {
    let least = asset.value["minVersion"].as_str().map(str::trim);
    if let Some(version) = least.filter(|version| !["2", "2.0"].contains(version)) {
        source.warn(format!("the file needs glTF {version}, and is read as 2.0"));
    }
}

impl Document<'_> {
    /// Warns of members that change the picture in some viewer, and that no reader has used.
    pub fn warn_of_unread(&mut self) {
        for node in &self.nodes.items {
            let matrix = node.get("matrix");
            let Ok(numbers) = matrix.numbers::<16>() else { continue };
            let whole = DMat4::from_cols_array(&numbers.map(f64::from));
            let [x, y, z] =
                [0, 1, 2].map(|axis| DMat3::from_mat4(whole).col(axis).normalize_or_zero());
            let shear = x.dot(y).abs().max(y.dot(z).abs()).max(z.dot(x).abs());
            if shear > 2e-3 || !whole.row(3).abs_diff_eq(DVec4::W, 1e-4) {
                let remedy = "apply the transform before exporting";
                let place = matrix.place();
                self.source
                    .warn(format!("{place} has shear or perspective, which is lost; {remedy}"));
            }
        }
    }

    pub fn take_inventory(&mut self) {
        let texture = |(index, json): (usize, &Json<'_>)| {
            let file = json.value["uri"]
                .as_str()
                .filter(|uri| !matches!(Reference::parse(uri), Reference::Data(_)));
            let image = self.images.made.get(&index).and_then(Option::as_ref);
            (
                file.unwrap_or(name_of(json)).to_owned(),
                image.map(|image| [image.width(), image.height()]),
            )
        };
        let mut extensions = extensions_in(self.root.value);
        for list in ["extensionsUsed", "extensionsRequired"] {
            extensions.extend(
                self.root.value[list].as_array().into_iter().flatten().filter_map(Value::as_str),
            );
        }
        self.source.inventory = Inventory {
            materials: self.materials.items.iter().map(|json| name_of(json).to_owned()).collect(),
            textures: self.images.items.iter().enumerate().map(texture).collect(),
            extensions: extensions.into_iter().map(String::from).collect(),
        };
    }
}
