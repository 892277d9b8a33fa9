//! The `kinora` command, and the same flags for a program of your own.

mod batch;
mod borrowed_clips;
mod claims;
mod console;
mod flags;
mod info;
mod inputs;
mod interrupt;
mod into_engine;
mod job;
mod look;
mod new;
mod output;
mod play;
mod pose;
mod program;
mod progress;
mod render;
mod report;
mod shoot;
mod size;
mod subject;
mod template;
mod values;
mod watch;
mod web;
mod worker;

use std::process::ExitCode;

pub use into_engine::IntoEngine;
pub use program::{run, run_or_play};
pub use size::requested_size;

use crate::error::Result;
use flags::Flags;

/// Runs the `kinora` command on this process's arguments, and gives its exit status: 0 for done,
/// 1 for failed, 2 for wrong usage and 130 for interrupted.
#[doc(hidden)]
pub fn main() -> ExitCode {
    let Some((name, flags)) = flags::command().get_matches().remove_subcommand() else {
        return console::USAGE.into();
    };
    interrupt::listen();
    let command: fn(&Flags) -> Result<()> = match name.as_str() {
        "play" => play::play,
        "render" => render::render,
        "info" => info::info,
        "new" => new::new,
        "watch" => watch::watch,
        "web" => web::web,
        _ => pose::pose,
    };
    match command(&Flags(flags)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => console::fail(&error).into(),
    }
}
