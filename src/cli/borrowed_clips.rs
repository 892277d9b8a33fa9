//! `--clips-from`: the clips of another file, on the model that is shown.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, value_parser};

use super::flags::Flags;
use crate::error::Result;
use crate::graphics::{JointMap, Model};
use crate::import::Asset;
use crate::math::portable::PortableQuat;

pub(super) fn flag() -> Arg {
    Arg::new("clips-from")
        .long("clips-from")
        .value_name("FILE")
        .action(ArgAction::Append)
        .value_parser(value_parser!(PathBuf))
        .help("Add the clips of another model, retargeted if its skeleton differs")
}

/// Opens a file, with the clips of any that the flag names.
pub(super) fn open(path: &Path, flags: &Flags) -> Result<Asset> {
    let options = flags.import_options();
    let mut asset = Asset::open_with(path, &options)?;
    for library in flags.all::<PathBuf>("clips-from") {
        asset = asset.with_clips_of(&Asset::open_with(library, &options)?, borrow)?;
    }
    Ok(asset)
}

/// Clips go by name to the same skeleton, and to anything that is not a humanoid.
fn borrow(model: Model, library: &Model) -> Result<Model> {
    let Ok(map) = JointMap::humanoid(library, &model) else { return model.with_clips(library) };
    let rest = |model: &Model, joint| Some(model.nodes()[model.find_node(joint).ok()?].rest());
    let is_same = map.pairs().all(|(source, target)| {
        let rests = rest(library, source.clone()).zip(rest(&model, target.clone()));
        source == target
            && rests.is_some_and(|(theirs, own)| {
                theirs.position.distance(own.position) <= 0.01 * own.position.length() + 1e-5
                    && theirs.rotation.portable_angle_between(own.rotation) < 0.02
            })
    });
    if is_same { model.with_clips(library) } else { model.with_retargeted_clips(library, &map) }
}
