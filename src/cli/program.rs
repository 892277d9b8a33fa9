//! The command's flags for a program of one's own.

use std::path::PathBuf;

use super::console::{self, Warner};
use super::flags::{self, Flags};
use super::output::Output;
use super::{IntoEngine, interrupt, play, render};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::graphics::Background;
use crate::import::Limit;
use crate::math::Color;
use crate::player::Player;
use crate::scene::Handle;
use crate::stage::Stage;
use crate::time::{FrameRate, Length, Time};

/// Plays a stage or an engine in a window, or writes it to each file that `-o` names.
///
/// It reads the process's arguments, which may be any of the `kinora` command's output flags; the
/// size and rate set in code are their defaults. Like that command, it ends the process for
/// `--help`, with status 2 for wrong usage, and with 130 for Ctrl-C.
///
/// In a program that `kinora web` has built, it starts the player on the page and returns at once.
///
/// ```no_run
/// use kinora::prelude::*;
///
/// fn main() -> kinora::Result<()> {
///     let mut stage = Stage::new();
///     let ball = stage.add(Solid::sphere(1.0));
///     stage.play(ball.x().to(4.0).over(2.0));
///     kinora::run(stage)
/// }
/// ```
///
/// # Errors
///
/// If the stage holds a mistake, an output cannot be written, or there is neither a display nor
/// `-o`.
pub fn run(piece: impl IntoEngine) -> Result<()> {
    let flags = Flags(flags::program().get_matches());
    conclude(obey(piece.into_engine()?, &flags))
}

fn obey(engine: Engine, flags: &Flags) -> Result<()> {
    match flags.is_given("output") {
        _ if flags.is_given("check") => check(engine, flags),
        true => write(engine, flags, &flags.all("output"), flags.get("fps")),
        false => window(engine, flags).map_err(|error| match error {
            Error::NoDisplay(reason) => {
                Error::NoDisplay(format!("{reason}; to write a file instead, pass -o out.gif"))
            }
            other => other,
        }),
    }
}

/// Like [`run`], for a demonstration that must show something on any machine.
///
/// Given a file as an argument, it plays or renders that, as the `kinora` command does, and never
/// calls `piece`. With neither a display nor `-o`, it writes a GIF among the temporary files and
/// prints where. In a browser, it opens any file that is dropped on the player.
///
/// # Errors
///
/// Whatever `piece` returns; if the file cannot be read; or as for [`run`], but for a missing
/// display.
pub fn run_or_play<P: IntoEngine>(piece: impl Fn() -> Result<P>) -> Result<()> {
    demonstrate(&|| piece()?.into_engine())
}

fn demonstrate(engine: &dyn Fn() -> Result<Engine>) -> Result<()> {
    let flags = Flags(flags::player().get_matches());
    let has_file = flags.is_given("file");
    if flags.is_given("check") {
        return conclude(check(engine()?, &flags));
    } else if flags.is_given("output") {
        return conclude(if has_file {
            render::render_to(&flags, flags.all("output"))
        } else {
            write(engine()?, &flags, &flags.all("output"), flags.get("fps"))
        });
    }
    let reason = match if has_file { play::window(&flags) } else { window(engine()?, &flags) } {
        Err(Error::NoDisplay(reason)) => reason,
        other => return conclude(other),
    };
    console::say(format_args!("Writing a GIF in place of a window: {reason}."));
    let path = std::env::temp_dir().join(format!("kinora-{}.gif", std::process::id()));
    let written = if has_file {
        render::render_to(&flags, vec![path.clone()])
    } else {
        let mut engine = engine()?;
        engine.revise(shrink)?;
        write(
            engine,
            &flags,
            std::slice::from_ref(&path),
            Some(flags.get("fps").unwrap_or_default()),
        )
    };
    conclude(
        written
            .and_then(|()| console::print(|out| writeln!(out, "Wrote {}", console::shown(&path)))),
    )
}

/// To a size that suits a GIF.
fn shrink(stage: &mut Stage) {
    let [width, height] = stage.size();
    let divisor = width.max(height).div_ceil(640).max(1);
    stage.set_size(width.div_ceil(divisor), height.div_ceil(divisor));
}

/// Gives the outcomes that have an exit status of their own that status.
fn conclude(result: Result<()>) -> Result<()> {
    let Err(error) = result else { return Ok(()) };
    match console::status(&error) {
        0 => Ok(()),
        1 => Err(error),
        _ => std::process::exit(console::fail(&error).into()),
    }
}

/// An endless piece is checked for this long, and one of unknown length for ten times that.
const CHECKED: Time = Time::millis(60_000);

fn check(mut engine: Engine, flags: &Flags) -> Result<()> {
    adapt(&mut engine, flags)?;
    let length = match engine.length() {
        Length::Finite(length) => length * 2,
        Length::Endless => CHECKED,
        Length::Unknown => CHECKED * 10,
    };
    Warner::new(None, false).warn(&engine.check(engine.frame_rate().frames_in(length))?)?;
    console::print(|out| writeln!(out, "Every frame is the same when played, rewound and sought."))
}

fn window(mut engine: Engine, flags: &Flags) -> Result<()> {
    adapt(&mut engine, flags)?;
    let program = std::env::args_os().next().map(PathBuf::from).unwrap_or_default();
    let title = console::shown(program.file_stem().unwrap_or_default().as_ref());
    flags
        .get::<String>("start")
        .into_iter()
        .fold(Player::new(engine), Player::start_at)
        .title(title)
        .run()
}

fn write(
    mut engine: Engine,
    flags: &Flags,
    paths: &[PathBuf],
    rate: Option<FrameRate>,
) -> Result<()> {
    let output = Output::new(flags, Output::check(flags, paths)?);
    interrupt::listen();
    adapt(&mut engine, flags)?;
    if flags.is_given("once") {
        engine.set_looping(false);
    }
    if engine.length() == Length::Endless && Output::range(flags).is_none() && !output.is_still() {
        return Err(Error::Usage(
            "the piece never ends; choose frames, as in --frames 0..300".into(),
        ));
    }
    let background = flags.get::<Color>("background");
    let lower = rate.filter(|rate| rate.fps() < engine.frame_rate().fps());
    let report = output.write(|export| {
        let export = lower.into_iter().fold(export, |export, rate| export.frame_rate(rate));
        background
            .into_iter()
            .fold(export, |export, color| export.background(color))
            .run(&mut engine)
    })?;
    Warner::new(None, flags.is_given("strict")).warn(report.warnings())
}

/// Applies the flags that change the piece itself.
fn adapt(engine: &mut Engine, flags: &Flags) -> Result<()> {
    let (size, rate) = (flags.get::<[u32; 2]>("size"), flags.get::<FrameRate>("fps"));
    // A lower rate picks frames for the output, and leaves the piece stepping as it was written.
    let rate = rate.filter(|rate| rate.fps() > engine.frame_rate().fps());
    let background = flags.get::<Color>("background");
    if let Some([width, height]) = size {
        flags.import_options().check(
            Limit::ImageSide,
            "the side of the picture",
            width.max(height).into(),
        )?;
    }
    // Revising drops the edits that a program has already made, so do it only when asked.
    if size.is_none() && rate.is_none() && background.is_none() {
        return Ok(());
    }
    engine.revise(|stage| {
        size.inspect(|&[width, height]| stage.set_size(width, height));
        rate.inspect(|&rate| stage.set_frame_rate(rate));
        background.inspect(|&color| replace_backgrounds(stage, color, !flags.is_given("output")));
    })
}

/// Export puts the colour under the picture, and a window needs it on the stage. A solid colour
/// also stays on each scene, so that one still covers another during a wipe.
fn replace_backgrounds(stage: &mut Stage, color: Color, is_for_window: bool) {
    let own: Vec<Handle<Background>> =
        stage.nodes().filter_map(|node| stage.downcast(node)).collect();
    for &node in &own {
        node.paint().write(stage, color.into());
        if color.a < 1.0 {
            stage.set_visible(node, false);
        }
    }
    if is_for_window && own.is_empty() {
        stage.add(Background::new(color));
    }
}
