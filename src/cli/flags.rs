//! Every flag and its help.

use std::path::PathBuf;

use clap::parser::{ValueSource, ValuesRef};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::values;
use crate::import::{ImportOptions, Limit};

const EXAMPLES: &str = "\
Examples:
  kinora play Fox.glb --clip Survey
  kinora render Fox.glb --clip Run -o fox.gif
  kinora new intro && cd intro && kinora watch
  kinora info Fox.glb
  kinora pose Fox.glb --clip Walk --frame 12

FILE is a glTF or GLB model, an Aseprite file, a sprite sheet's JSON, an image or an SVG.
Exit status: 0 done, 1 failed, 2 wrong usage, 130 interrupted.";

const OUTPUTS: &str = "\
Outputs:
  f_%04d.png      one RGBA file a frame, numbered by frame; also .jpg and .webp
  x.png, x.jpg    one still: --frame, else frame 0
  x.gif, x.apng   an animation
  x.webp          an animation, or a still if there is one frame
  x.mp4, x.webm   a video, through ffmpeg on the PATH
  x.mov           ProRes 4444 with alpha, for editors, through ffmpeg
  x.wav           the sound alone
  x.srt, x.vtt    the subtitles
  x.html          one page that plays it and stops at each wait for a key, through ffmpeg
  x.pdf           a page for each wait for a key
  x.json          a sprite sheet: x.png, and JSON for Phaser, PixiJS and Aseprite's importers
  -, x.rgba       raw RGBA8 frames, on standard output or in a file";

const RENDER_EXAMPLES: &str = "\
With several files, a folder or --all-clips, OUT is a template: {name} is a file's name and {ext}
its ending, {path} its path within the folder without the ending, and {clip} the clip.

Examples:
  kinora render Fox.glb --clip Run -o fox.gif
  kinora render Fox.glb --turntable --size 1920x1080 -o fox.mp4
  kinora render Fox.glb --clip Walk --count 8 --directions 8 --ortho --size 96x96 \\
      --background transparent -o fox.json
  kinora render hero.aseprite --clip walk --size 256x256 -o walk.apng
  kinora render assets --all-clips --size 320x180 -o 'previews/{path}-{clip}.gif'
  kinora render assets --clip auto --max-duration 4 --turntable-stills --fit frame --size 320x320 \\
      -o 'out/{path}.jpg' -o 'out/{path}.webp' --deadline 60 --skip-existing --report out.json";

const PLAY_EXAMPLES: &str = "\
Space plays and pauses, J and L rewind and fast-forward, and ? lists every key.

Examples:
  kinora play Fox.glb --clip Survey
  kinora play hero.aseprite --background gray";

/// The `kinora` command.
pub(super) fn command() -> Command {
    let render = Command::new("render")
        .about("Write frames to a file, with no GPU or display")
        .arg(file().num_args(1..).help("The files or folders to render"))
        .args([output().required(true), clip(), max_duration()])
        .arg(switch("all-clips", "Render every clip").conflicts_with("clip"))
        .arg(
            switch("rest", "Show a model with no clip playing")
                .conflicts_with_all(["clip", "all-clips"]),
        )
        .args(picture())
        .args(frames())
        .args(camera())
        .arg(
            valued("directions", "N", "N views around the model, a tag each in a sheet")
                .value_parser(value_parser!(u32).range(1..=360))
                .conflicts_with("turntable")
                .help_heading("Camera"),
        )
        .args(framing())
        .args(encoding())
        .args(batch())
        .arg(super::borrowed_clips::flag())
        .args(input_limits())
        .args(output_limits())
        .after_help(format!("{OUTPUTS}\n\n{RENDER_EXAMPLES}"));
    let play = Command::new("play")
        .about("Open the player")
        .args([file(), clip(), once(), start()])
        .args(picture())
        .args(camera())
        .arg(super::borrowed_clips::flag())
        .args(input_limits())
        .after_help(PLAY_EXAMPLES);
    let info = Command::new("info")
        .about("List clips, triangles, bounds, materials, textures, extensions and nodes")
        .arg(file().num_args(1..).help("The files or folders to describe"))
        .args([switch("json", "Print JSON"), strict()])
        .arg(super::borrowed_clips::flag())
        .args(input_limits())
        .after_help("Example:\n  kinora info Fox.glb --json");
    let pose = Command::new("pose")
        .about("Print one frame's pose as JSON")
        .args([file(), clip(), frame(), fps(), once(), strict()])
        .arg(switch("rest", "The pose with no clip playing").conflicts_with_all(["clip", "frame"]))
        .arg(super::borrowed_clips::flag())
        .args(input_limits())
        .after_help("Example:\n  kinora pose Fox.glb --clip Walk --frame 12");
    Command::new("kinora")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Play animated models, sprites and drawings, or render them with no GPU")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands([play, render, info, pose].map(|command| command.args_override_self(true)))
        .subcommands([super::new::command(), super::watch::command(), super::web::command()])
        .after_help(EXAMPLES)
}

const CHECK: &str = "Play, rewind and seek the piece, and fail at the first frame that differs";

/// A program that ends in [`run`](super::run).
pub(super) fn program() -> Command {
    Command::new("kinora")
        .about("Plays in a window, or with -o writes frames to a file")
        .args_override_self(true)
        .args([output(), start().conflicts_with("output")])
        .arg(switch("check", CHECK).conflicts_with_all(["output", "start"]))
        .args(picture())
        .args(frames().map(|flag| flag.requires("output")))
        .args(encoding().map(|flag| flag.requires("output")))
        .arg(limit(Limit::ImageSide))
        .args(output_limits())
        .after_help(format!("{OUTPUTS}\n\nExample:\n  -o piece.mp4 --size 1920x1080 --fps 60"))
}

/// A program that ends in [`run_or_play`](super::run_or_play).
pub(super) fn player() -> Command {
    let others = input_limits().filter(|flag| *flag != limit(Limit::ImageSide));
    let for_file = [clip()].into_iter().chain(camera()).chain(others);
    program()
        .arg(file().required(false).conflicts_with("check"))
        .args(for_file.map(|flag| flag.requires("file")))
}

pub(super) fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).help(help).action(ArgAction::SetTrue)
}

pub(super) fn valued(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value).help(help).allow_negative_numbers(true)
}

fn file() -> Arg {
    Arg::new("file")
        .value_name("FILE")
        .help("A model, a sprite, an animated image or an SVG")
        .required(true)
        .value_parser(value_parser!(PathBuf))
}

fn output() -> Arg {
    valued("output", "OUT", "Where to write; its ending chooses the format. Give it again for more")
        .short('o')
        .action(ArgAction::Append)
        .value_parser(value_parser!(PathBuf))
}

fn clip() -> Arg {
    let help = "A glTF animation or a sprite's tag; auto for a calm one; A+B or all together; \
                A,B for the first that exists [default: the first clip; all of a sprite]";
    valued("clip", "NAME|INDEX", help)
}

fn max_duration() -> Arg {
    valued("max-duration", "SECONDS", "Use no more than the start of a long clip")
        .value_parser(values::seconds)
}

fn fps() -> Arg {
    valued("fps", "N", "Frames a second: 30, 29.97 or 30000/1001; the speed is kept")
        .value_parser(values::rate)
}

fn frame() -> Arg {
    valued("frame", "N", "One frame, counting from 0").value_parser(values::frame)
}

pub(super) fn start() -> Arg {
    valued("start", "PLACE", "Open the player at a time (90, 1:30), a frame (45f) or a chapter")
}

fn once() -> Arg {
    switch("once", "Play once, end pose included, instead of looping")
}

fn strict() -> Arg {
    switch("strict", "Fail on any warning")
}

fn picture() -> [Arg; 4] {
    [
        valued("size", "WxH", "The picture's size in pixels").value_parser(values::size),
        fps(),
        valued("background", "COLOUR", "#rrggbb, a CSS name or transparent")
            .value_parser(values::color),
        strict(),
    ]
}

fn frames() -> impl Iterator<Item = Arg> {
    let flags = [
        frame(),
        valued("frames", "A..B", "Frames A up to but not B [default: one pass]")
            .value_parser(values::frames)
            .conflicts_with("frame"),
        once(),
        valued("count", "N", "N evenly spaced frames, for a seamless loop")
            .value_parser(value_parser!(u64).range(1..))
            .conflicts_with_all(["frame", "frames", "once"]),
        switch("reverse", "The frames last first, reached by rewinding"),
    ];
    flags.into_iter().map(|flag| flag.help_heading("Frames"))
}

fn camera() -> impl Iterator<Item = Arg> {
    let flags = [
        valued("camera", "auto|NAME|INDEX", "[default: the file's first camera, else auto]"),
        valued("azimuth", "DEGREES", "How far round from the front auto stands [default: 35]")
            .value_parser(values::finite),
        valued("elevation", "DEGREES", "How far above the level auto stands [default: 17]")
            .value_parser(values::finite),
        valued("zoom", "FACTOR", "How much larger auto shows the model").value_parser(values::zoom),
        switch("ortho", "Give auto a parallel projection"),
        switch("turntable", "Circle the model once (in 4 s if it is still)"),
        valued("hide", "NODE,…", "Leave out these nodes and their children")
            .action(ArgAction::Append)
            .value_delimiter(','),
    ];
    flags.into_iter().map(|flag| flag.help_heading("Camera")).chain(super::look::flags())
}

fn framing() -> impl Iterator<Item = Arg> {
    let flags = [
        switch("turntable-stills", "Circle only the models that do not move")
            .conflicts_with("directions"),
        valued(
            "fit",
            "frame|clip|all",
            "What auto takes in: a still's own frame, the clip or all clips [default: clip]",
        )
        .value_parser(["frame", "clip", "all"])
        .hide_possible_values(true),
        valued(
            "scale",
            "PIXELS",
            "Pixels to a unit, in parallel projection, for sheets that must match",
        )
        .value_parser(values::positive)
        .conflicts_with("zoom"),
        valued(
            "pivot",
            "X,Y",
            "Where the model's origin goes, as shares of the picture from its top left",
        )
        .value_parser(values::point)
        .requires("scale"),
    ];
    flags.into_iter().map(|flag| flag.help_heading("Camera"))
}

fn batch() -> impl Iterator<Item = Arg> {
    let flags = [
        valued("report", "FILE", "Write JSON on what became of each input")
            .value_parser(value_parser!(PathBuf)),
        valued("deadline", "SECONDS", "Give up on a file after this long, and go on")
            .value_parser(values::seconds),
        switch("skip-existing", "Leave outputs that exist, to resume a run"),
        switch("worker", "Take files from another process of this command").hide(true),
    ];
    flags.into_iter().map(|flag| flag.help_heading("Many files"))
}

fn encoding() -> impl Iterator<Item = Arg> {
    let flags = [
        valued("audio", "FILE", "A sound to mix in; give it again for another")
            .value_parser(value_parser!(PathBuf))
            .action(ArgAction::Append),
        valued("quality", "1..100", "A JPEG's quality [default: 90]")
            .value_parser(value_parser!(u8).range(1..=100)),
        valued("hold", "SECONDS", "How long a video shows a still [default: 2]")
            .value_parser(values::seconds),
        valued("motion-blur", "SAMPLES", "Blend this many moments into each frame")
            .value_parser(value_parser!(u32).range(1..=256)),
        valued("threads", "N", "How many threads draw [default: all cores]")
            .value_parser(value_parser!(u32).range(1..=1024)),
    ];
    flags.into_iter().map(|flag| flag.help_heading("Encoding"))
}

fn limit(limit: Limit) -> Arg {
    let (_, flag, default, help) = Limit::TABLE[limit as usize];
    let default = match default.is_multiple_of(1 << 30) {
        true => format!("{}GiB", default >> 30),
        false => default.to_string(),
    };
    valued(&flag[2..], "N", "")
        .help(format!("{help} [default: {default}]"))
        .value_parser(values::amount)
        .help_heading("Limits")
}

fn input_limits() -> impl Iterator<Item = Arg> {
    let root = valued("asset-root", "DIR", "Refuse references to files outside this folder")
        .value_parser(value_parser!(PathBuf))
        .help_heading("Limits");
    [root].into_iter().chain(Limit::TABLE.map(|row| limit(row.0)))
}

fn output_limits() -> impl Iterator<Item = Arg> {
    let flags = [
        valued("max-output-frames", "N", "Frames in an output [default: 1000000]"),
        valued(
            "max-draw-bytes",
            "N",
            "Bytes for drawing and encoding [default: those decoded, at least 256MiB]",
        ),
    ];
    flags.into_iter().map(|flag| flag.value_parser(values::amount).help_heading("Limits"))
}

/// The flags that were given. One that the command does not have reads as not given.
#[derive(Clone)]
pub(super) struct Flags(pub ArgMatches);

impl Flags {
    pub fn get<T: Clone + Send + Sync + 'static>(&self, name: &str) -> Option<T> {
        self.values(name)?.next_back().cloned()
    }

    pub fn all<T: Clone + Send + Sync + 'static>(&self, name: &str) -> Vec<T> {
        self.values(name).map_or_else(Vec::new, |values| values.cloned().collect())
    }

    fn values<T: Clone + Send + Sync + 'static>(&self, name: &str) -> Option<ValuesRef<'_, T>> {
        if self.is_given(name) { self.0.get_many(name) } else { None }
    }

    pub fn is_given(&self, name: &str) -> bool {
        self.0.ids().any(|id| id == name)
            && self.0.value_source(name) == Some(ValueSource::CommandLine)
    }

    pub fn import_options(&self) -> ImportOptions {
        let mut options = ImportOptions::new();
        options.asset_root = self.get("asset-root");
        for (limit, flag, default, _) in Limit::TABLE {
            options = options.limit(limit, self.get(&flag[2..]).unwrap_or(default));
        }
        options
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_fit_together() {
        [command(), program(), player()].into_iter().for_each(Command::debug_assert);
    }

    #[test]
    fn limits_reach_the_import_options() {
        let flags = Flags(player().get_matches_from(["", "a.glb", "--max-nodes", "2k"]));
        assert_eq!(flags.import_options(), ImportOptions::new().limit(Limit::Nodes, 2000));
    }
}
