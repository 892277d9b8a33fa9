//! Whatever goes wrong, the old output stays and nothing else is left.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::*;

/// An output of each built-in format, and one of the files that it writes.
const OUTPUTS: [(&str, &str); 5] = [
    ("x.gif", "x.gif"),
    ("x.apng", "x.apng"),
    ("x.json", "x.png"),
    ("x%d.png", "x1.png"),
    ("x.rgba", "x.rgba"),
];

fn with_old(file: &str) -> Folder {
    let folder = Folder::new();
    fs::write(folder.path(file), "old").unwrap();
    folder
}

#[track_caller]
fn assert_untouched(folder: &Folder, file: &str) {
    assert_eq!(folder.names(), [file]);
    assert_eq!(fs::read(folder.path(file)).unwrap(), b"old");
}

#[test]
fn cancelling_leaves_nothing() {
    for ((name, file), when) in OUTPUTS.into_iter().flat_map(|output| [(output, 9), (output, 31)]) {
        let (folder, flag) = (with_old(file), Arc::new(AtomicBool::new(false)));
        let export = folder.export(name).cancel(Arc::clone(&flag));
        let result = export
            .on_progress(|done, _| flag.store(done >= when, Ordering::Relaxed))
            .run(&mut once());
        assert!(matches!(result, Err(Error::Interrupted)), "{name}");
        assert_untouched(&folder, file);
    }
}

/// Draws as told once it has been moved half way along.
#[derive(Clone)]
struct Trap(fn(&mut Canvas));

impl GraphicObject for Trap {
    fn draw(&self, canvas: &mut Canvas) {
        if canvas.world().translation.x > 0.5 {
            (self.0)(canvas);
        }
    }
}

fn trapped(spring: fn(&mut Canvas)) -> Engine {
    let mut stage = stage(8, 8);
    let trap = stage.add(Trap(spring));
    stage.play(trap.x().to(1.0).over(1.0));
    Engine::new(stage).unwrap()
}

#[test]
fn an_object_that_panics_is_an_error_with_its_message() {
    for (name, file) in OUTPUTS {
        let folder = with_old(file);
        let result = folder
            .export(name)
            .threads(3)
            .run(&mut trapped(|canvas| panic!("bad size {:?}", canvas.size())));
        assert!(matches!(result, Err(Error::Panicked(message)) if message == "bad size [8, 8]"));
        assert_untouched(&folder, file);
    }
}

#[test]
fn a_warning_is_reported_once_or_fails_a_strict_run() {
    let engine = || trapped(|canvas| canvas.warn(kinora::Warning::new("odd")));
    let folder = with_old("x.gif");
    assert!(matches!(
        folder.export("x.gif").strict(true).run(&mut engine()),
        Err(Error::Strict(_))
    ));
    assert_untouched(&folder, "x.gif");
    assert_eq!(
        folder.export("x.gif").run(&mut engine()).unwrap().warnings(),
        [kinora::Warning::new("odd")]
    );
}

#[test]
fn an_input_is_never_overwritten() {
    for (name, file) in OUTPUTS {
        let folder = with_old(file);
        let export = folder.export(name).protect([folder.path(".").join(file)]);
        let error =
            export.on_progress(|_, _| panic!("it began")).run(&mut once()).unwrap_err().to_string();
        assert!(error.contains(file) && error.contains("one of the inputs"), "{error}");
        assert_untouched(&folder, file);
    }
}

#[test]
fn limits_and_nonsense_are_refused_before_rendering() {
    type Options = fn(Export) -> Export;
    let cases: [(&str, Options, &str); 9] = [
        ("x.gif", |export| export.frames(0..1_000_001), "--max-output-frames"),
        ("x.gif", |export| export.max_side(47), "--max-image-side"),
        ("x.json", |export| export.max_side(100), "--max-image-side"),
        ("x.gif", |export| export.frames(4..4), "no frames"),
        ("x.gif", |export| export.frames(u64::MAX - 1..u64::MAX), "too late"),
        ("x.gif", |export| export.motion_blur(0), "motion blur"),
        ("x.gif", |export| export.audio("x.wav"), "MP4"),
        (
            "x.mp4",
            |export| export.frames(Frames::Cels(vec![(Time::ZERO, Time::millis(9))])),
            "video",
        ),
        ("none/x.gif", |export| export, "cannot write"),
    ];
    let folder = Folder::new();
    for (name, options, expected) in cases {
        let error = options(folder.export(name))
            .on_progress(|_, _| panic!("it began"))
            .run(&mut once())
            .unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
    assert!(folder.names().is_empty());
}

/// Tests that need a process of their own, for its limits, its `PATH` or its output.
#[cfg(unix)]
mod unix {
    use std::io::Read;
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::process::Stdio;

    use super::*;

    /// Runs `test` again in a shell after `setup`. There, [`serve`] exports to `output`.
    fn child(test: &str, setup: &str, output: &Path) -> Command {
        let mut command = Command::new("/bin/sh");
        command
            .arg("-c")
            .arg(format!("{setup}; exec \"$0\" --exact failures::unix::{test} --nocapture"));
        command.arg(std::env::current_exe().unwrap()).env("KINORA_TEST_OUTPUT", output);
        command
    }

    /// In a child, exports, prints any error and exits.
    fn serve() {
        let Some(output) = std::env::var_os("KINORA_TEST_OUTPUT") else { return };
        let export = Export::new(output).unwrap();
        if let Err(error) = export.run(&mut Engine::new(slider(stage(320, 240))).unwrap()) {
            eprint!("{error}");
        }
        std::process::exit(0);
    }

    fn error_of(mut command: Command) -> String {
        String::from_utf8(command.output().unwrap().stderr).unwrap()
    }

    #[test]
    fn a_write_that_fails_at_any_point_leaves_nothing() {
        serve();
        for (name, file) in OUTPUTS {
            let run = |setup: &str, folder: &Folder| {
                error_of(child(
                    "a_write_that_fails_at_any_point_leaves_nothing",
                    setup,
                    &folder.path(name),
                ))
            };
            let whole = Folder::new();
            assert_eq!(run(":", &whole), "");
            // A limit on the size of files stands in for a full disk. It counts blocks of 512 bytes.
            let blocks = (fs::metadata(whole.path(file)).unwrap().len() - 1) / 512;
            for limit in [0, blocks / 2, blocks] {
                let folder = with_old(file);
                let error = run(&format!("trap '' XFSZ; ulimit -f {limit}"), &folder);
                assert!(error.starts_with("cannot write"), "{name} in {limit} blocks: {error}");
                assert_untouched(&folder, file);
            }
        }
    }

    #[test]
    fn ffmpeg_missing_dying_or_stopping_short_leaves_nothing() {
        serve();
        let cases = [
            (None, "not on the PATH"),
            (Some("head -c 700000 >/dev/null; kill -9 $$"), "ffmpeg failed (signal: 9"),
            (Some("echo Unknown encoder >&2; exit 1"), "Unknown encoder"),
            (Some("cat >/dev/null; echo frame=30"), "after 30 of 31 frames"),
        ];
        for (script, expected) in cases {
            let (folder, programs) = (with_old("x.mp4"), Folder::new());
            // The shell writes the stand-in, so that no thread of ours has it open when it runs.
            let install = "printf '#!/bin/sh\\nPATH=%s\\n%s\\n' \"$PATH\" \"$SCRIPT\" >ffmpeg; chmod +x ffmpeg";
            let setup = format!("{}; PATH=$PWD", script.map_or(":", |_| install));
            let mut command = child(
                "ffmpeg_missing_dying_or_stopping_short_leaves_nothing",
                &setup,
                &folder.path("x.mp4"),
            );
            command.current_dir(programs.0.path()).env("SCRIPT", script.unwrap_or_default());
            let error = error_of(command);
            assert!(error.contains(expected), "{error}");
            assert_untouched(&folder, "x.mp4");
        }
    }

    #[test]
    fn a_closed_pipe_ends_the_run() {
        serve();
        let mut command = child("a_closed_pipe_ends_the_run", ":", Path::new("-"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10_000]).unwrap();
        let error = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
        assert!(error.starts_with("cannot write to standard output: Broken pipe"), "{error}");
    }

    #[test]
    fn links_are_followed_and_permissions_kept() {
        let folder = with_old("real.gif");
        let mode = |name| fs::metadata(folder.path(name)).unwrap().permissions().mode();
        let usual = mode("real.gif");
        fs::set_permissions(folder.path("real.gif"), fs::Permissions::from_mode(0o640)).unwrap();
        symlink("real.gif", folder.path("link.gif")).unwrap();
        assert!(
            folder.export("link.gif").protect([folder.path("real.gif")]).run(&mut once()).is_err()
        );
        for name in ["link.gif", "new.gif"] {
            folder.export(name).run(&mut once()).unwrap();
        }
        assert!(fs::read(folder.path("real.gif")).unwrap().starts_with(b"GIF89a"));
        assert_eq!((mode("real.gif") & 0o777, mode("new.gif")), (0o640, usual));
        fs::create_dir(folder.path("folder.gif")).unwrap();
        assert!(
            folder
                .export("folder.gif")
                .run(&mut once())
                .unwrap_err()
                .to_string()
                .contains("not a regular file")
        );
    }
}
