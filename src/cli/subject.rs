//! From flags to an open file and its preview.

use std::path::{Path, PathBuf};

use super::console::Warner;
use super::flags::Flags;
use crate::error::{Error, Escaped, Result};
use crate::import::{Asset, Preview};
use crate::math::degrees;
use crate::time::Time;

/// The one file that was named.
pub(super) fn file(flags: &Flags) -> PathBuf {
    flags.get("file").unwrap_or_default()
}

/// Opens a file, and reports its warnings.
pub(super) fn open(path: &Path, flags: &Flags) -> Result<(Asset, Warner)> {
    let asset = super::borrowed_clips::open(path, flags)?;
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
    let adjustments =
        ["azimuth", "elevation", "zoom", "ortho", "turntable", "directions", "scale", "eye", "fov"];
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
    preview = with(preview, switch("rest"), |preview, ()| preview.clip("none"));
    preview = super::look::apply(flags, preview)?;
    preview = with(preview, flags.get("size"), |preview, [w, h]: [u32; 2]| preview.size(w, h));
    preview = with(preview, flags.get("fps"), Preview::frame_rate);
    preview = with(preview, flags.get("background"), Preview::background);
    preview = with(preview, flags.get("azimuth").map(degrees), Preview::azimuth);
    preview = with(preview, flags.get("elevation").map(degrees), Preview::elevation);
    preview = with(preview, flags.get("zoom"), Preview::zoom);
    preview = with(preview, switch("ortho"), |preview, ()| preview.orthographic());
    preview = with(preview, switch("turntable"), |preview, ()| preview.turntable());
    preview = with(preview, switch("turntable-stills"), |preview, ()| preview.turntable_stills());
    preview = with(preview, flags.get::<Time>("max-duration"), Preview::max_duration);
    preview = with(preview, flags.get("scale"), Preview::pixels_per_unit);
    preview = with(preview, flags.get("pivot"), |preview, [x, y]: [f32; 2]| preview.pivot(x, y));
    let fits_all = flags.get::<String>("fit").filter(|fit| fit == "all");
    preview = with(preview, fits_all, |preview, _| preview.fit_all_clips());
    Ok(flags.all::<String>("hide").into_iter().fold(preview, Preview::hide))
}

/// What the file calls these clips.
pub(super) fn clip_names(asset: &Asset, clips: &[usize]) -> String {
    let all = asset.clips();
    let name = |&clip: &usize| all[clip].0.map_or(clip.to_string(), String::from);
    clips.iter().map(name).collect::<Vec<_>>().join("+")
}

/// What a person should know about the `chosen` clips: that a name matched only loosely, or that
/// the default is still and another moves.
pub(super) fn hint(asset: &Asset, flags: &Flags, chosen: &[usize]) -> Option<String> {
    if let Some(wanted) = flags.get::<String>("clip") {
        let name = clip_names(asset, chosen);
        let is_exact = |part: &str| {
            ["auto", "all", "none"].contains(&part) || part.parse::<usize>().is_ok() || part == name
        };
        let is_loose = wanted != name && !wanted.split(',').any(is_exact);
        return is_loose.then(|| format!("the clip is \"{}\"", Escaped(&name)));
    }
    let clips = asset.model().filter(|_| !flags.is_given("rest"))?.clips();
    let moving = clips.iter().position(|clip| !clip.is_still()).filter(|&index| index > 0)?;
    let name =
        clips[moving].name().map_or(moving.to_string(), |name| format!("\"{}\"", Escaped(name)));
    Some(format!("the first clip is still; try --clip {name}, or --clip auto"))
}
