//! From flags to an open file and its preview.

use std::path::{Path, PathBuf};

use super::console::{self, Warner};
use super::flags::Flags;
use crate::error::{Error, Escaped, Result};
use crate::import::{Asset, Content, Preview};
use crate::math::degrees;

/// The one file that was named.
pub(super) fn file(flags: &Flags) -> PathBuf {
    flags.get("file").unwrap_or_default()
}

/// Opens a file, and reports its warnings.
pub(super) fn open(path: &Path, flags: &Flags) -> Result<(Asset, Warner)> {
    let asset = Asset::open_with(path, &flags.import_options())?;
    let mut warner = Warner::new(Some(path), flags.is_given("strict"));
    warner.warn(asset.warnings())?;
    Ok((asset, warner))
}

pub(super) fn preview(flags: &Flags) -> Result<Preview> {
    /// Applies `set` if its flag was given.
    fn with<T>(preview: Preview, value: Option<T>, set: impl Fn(Preview, T) -> Preview) -> Preview {
        value.into_iter().fold(preview, set)
    }
    let switch = |name| flags.is_given(name).then_some(());
    let adjustments = ["azimuth", "elevation", "zoom", "ortho", "turntable", "directions"];
    let adjustment = adjustments.into_iter().find(|name| flags.is_given(name));
    let mut preview = match (flags.get::<String>("camera").as_deref(), adjustment) {
        (Some("auto"), _) | (None, Some(_)) => Preview::new().auto_camera(),
        (None, None) => Preview::new(),
        (Some(camera), None) => Preview::new().camera(camera),
        (Some(_), Some(name)) => {
            return Err(Error::Usage(format!("--{name} works only with --camera auto")));
        }
    };
    preview = with(preview, flags.get::<String>("clip"), Preview::clip);
    preview = with(preview, flags.get("size"), |preview, [w, h]: [u32; 2]| preview.size(w, h));
    preview = with(preview, flags.get("fps"), Preview::frame_rate);
    preview = with(preview, flags.get("background"), Preview::background);
    preview = with(preview, flags.get("azimuth").map(degrees), Preview::azimuth);
    preview = with(preview, flags.get("elevation").map(degrees), Preview::elevation);
    preview = with(preview, flags.get("zoom"), Preview::zoom);
    preview = with(preview, switch("ortho"), |preview, ()| preview.orthographic());
    preview = with(preview, switch("turntable"), |preview, ()| preview.turntable());
    Ok(flags.all::<String>("hide").into_iter().fold(preview, Preview::hide))
}

/// Points to a clip that moves, if the one that plays by default does not.
pub(super) fn hint_if_still(asset: &Asset, flags: &Flags) {
    let Content::Model(model) = &asset.content else { return };
    let moving = model.clips().iter().position(|clip| !clip.is_still());
    if let Some(index) = moving.filter(|&index| index > 0 && !flags.is_given("clip")) {
        let name = model.clips()[index].name().map(|name| format!("\"{}\"", Escaped(name)));
        let file = asset.files().first().map(|file| console::shown(file)).unwrap_or_default();
        console::say(format_args!(
            "hint: {file}: the first clip is still; try --clip {}, or see `kinora info`",
            name.unwrap_or(index.to_string())
        ));
    }
}
