//! `kinora watch`: builds a piece on each save, and has its player take over from the last one.

pub(super) mod cargo;
mod players;
pub(super) mod sources;

use std::ffi::OsString;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use clap::{Arg, ArgAction, Command, value_parser};

use super::flags::{self, Flags};
use super::{console, interrupt};
use crate::error::{Error, Result};
use crate::player::Player;
use cargo::{Build, Built};
use players::Players;
use sources::Sources;

/// How often the build and the players are looked at.
const TICK: Duration = Duration::from_millis(15);

pub(super) fn command() -> Command {
    let named = |name, help| Arg::new(name).long(name).value_name("NAME").help(help);
    let switch = |name| Arg::new(name).long(name).action(ArgAction::SetTrue);
    let rest = Arg::new("arguments").value_name("ARGUMENTS").help("Passed on to the piece");
    Command::new("watch")
        .about("Play the project in this folder, and again at the same place on each save")
        .arg(named("example", "Play this example"))
        .arg(named("bin", "Play this program, if there are several").conflicts_with("example"))
        .arg(named("features", "Cargo features to turn on").value_name("LIST"))
        .arg(switch("release").help("Build with Cargo's release profile"))
        .arg(flags::start())
        .arg(switch("blank").hide(true))
        .arg(rest.num_args(0..).last(true).value_parser(value_parser!(OsString)))
        .after_help("Examples:\n  kinora watch\n  kinora watch --example slides --start Eases -- --size 960x540")
}

pub(super) fn watch(flags: &Flags) -> Result<()> {
    if flags.is_given("blank") {
        return Player::blank()?.run();
    }
    Player::check_display()?;
    let mut options: Vec<String> = ["example", "bin", "features"]
        .into_iter()
        .filter_map(|name| Some(format!("--{name}={}", flags.get::<String>(name)?)))
        .collect();
    options.extend(flags.is_given("release").then(|| "--release".into()));
    let mut arguments = flags.all::<OsString>("arguments");
    arguments.extend(flags.get::<String>("start").map(|place| format!("--start={place}").into()));
    let sources = Sources::new(cargo::project_folder()?);
    interrupt::while_writing(|cancel| run(&options, sources, Players::new(arguments)?, &cancel))
}

/// Returns when the viewer closes the window.
fn run(
    options: &[String],
    mut sources: Sources,
    mut players: Players,
    cancel: &AtomicBool,
) -> Result<()> {
    let (mut build, mut is_stale, mut saved) = (None::<Build>, true, Instant::now());
    while !cancel.load(Ordering::Relaxed) {
        if sources.have_changed() {
            (is_stale, saved) = (true, Instant::now());
        }
        if let Some(ended) = build.take_if(Build::has_ended) {
            match ended.finish()? {
                // Another save has come since it began.
                _ if is_stale => {}
                Built::Program(program) => {
                    sources.add_those_of(&program);
                    players.start(&program)?;
                }
                Built::Errors(errors) => players.show_error("It does not compile", &errors)?,
            }
        }
        if build.is_none() && std::mem::take(&mut is_stale) {
            players.show_building()?;
            build = Some(Build::start(options)?);
        }
        match players.look()? {
            players::News::None => thread::sleep(TICK),
            players::News::Shown => {
                console::say(format_args!(
                    "Showing it after {:.1} s",
                    saved.elapsed().as_secs_f32()
                ));
            }
            players::News::Closed => return Ok(()),
        }
    }
    Err(Error::Interrupted)
}
