//! `kinora play`.

use super::console::{self, Warner};
use super::flags::Flags;
use super::subject;
use crate::error::{Error, Result};
use crate::import::Limit;
use crate::player::{Piece, Player};

pub(super) fn play(flags: &Flags) -> Result<()> {
    window(flags).map_err(|error| match error {
        Error::NoDisplay(reason) => {
            let file = console::shown(&subject::file(flags));
            Error::NoDisplay(format!(
                "{reason}; `kinora render {file} -o out.gif` needs no display"
            ))
        }
        other => other,
    })
}

/// Plays the file, which is read again whenever the player asks for a clip or sees it change.
pub(super) fn window(flags: &Flags) -> Result<()> {
    let (path, preview, flags) = (subject::file(flags), subject::preview(flags)?, flags.clone());
    let title = console::shown(path.file_name().unwrap_or_default().as_ref());
    let (options, mut is_first) = (flags.import_options(), true);
    let mut warner = Warner::new(Some(&path), flags.is_given("strict"));
    let (loops, start) = (!flags.is_given("once"), flags.get::<String>("start"));
    let load = move |clip: Option<usize>| {
        let asset = super::borrowed_clips::open(&path, &flags)?;
        if std::mem::take(&mut is_first) {
            let hint = subject::hint(&asset, &flags, &preview.clips_of(&asset)?);
            hint.inspect(|hint| {
                console::say(format_args!("hint: {}: {hint}", console::shown(&path)))
            });
        }
        let clips = asset.clips();
        // The file may have lost a clip since it was last read.
        let clip = clip.filter(|&clip| clip < clips.len());
        let shot = clip
            .into_iter()
            .fold(preview.clone(), |preview, clip| preview.clip(clip))
            .shot(&asset)?;
        let [width, height] = shot.stage.size();
        options.check(Limit::ImageSide, "the side of the picture", width.max(height).into())?;
        let warnings = [asset.warnings(), &shot.warnings].concat();
        warner.warn(&warnings)?;
        Ok(Piece::of_asset(&asset, shot.stage, shot.clip)?.warnings(warnings))
    };
    start.into_iter().fold(Player::load(load)?, Player::start_at).title(title).looping(loops).run()
}
