//! `kinora new` and `kinora watch`.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::screen::{Running, Screen, eventually};

const KINORA: &str = env!("CARGO_BIN_EXE_kinora");

fn new(program: &Path, folder: &Path, arguments: &[&str]) -> (bool, String) {
    let output =
        Command::new(program).arg("new").args(arguments).current_dir(folder).output().unwrap();
    (output.status.success(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_new_project_depends_on_where_the_command_came_from_and_overwrites_nothing() {
    let folder = TempDir::new().unwrap();
    let (root, kinora) = (folder.path(), Path::new(KINORA));
    let manifest = |name: &str| fs::read_to_string(root.join(name).join("Cargo.toml")).unwrap();
    assert_eq!(new(kinora, root, &["my intro"]), (true, String::new()));
    let path = format!("kinora = {{ path = {:?} }}", env!("CARGO_MANIFEST_DIR"));
    assert!(
        manifest("my intro").contains("name = \"my-intro\"")
            && manifest("my intro").contains(&path)
    );

    fs::write(root.join("my intro/src/main.rs"), "mine").unwrap();
    fs::write(root.join("file"), "mine").unwrap();
    for (name, kept) in [("my intro", "my intro/src/main.rs"), ("file", "file")] {
        let (is_done, said) = new(kinora, root, &[name]);
        assert!(!is_done && said.contains("exists already"), "{said}");
        assert_eq!(fs::read_to_string(root.join(kept)).unwrap(), "mine");
    }
    assert!(!new(kinora, root, &["lost", "--kinora", "nowhere"]).0 && !root.join("lost").exists());

    // As `cargo install --git` leaves it. A link, as a file that was just written may not run yet.
    let installed = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let command = installed.path().join("bin").join(kinora.file_name().unwrap());
    fs::create_dir(installed.path().join("bin"))
        .and_then(|()| fs::hard_link(kinora, &command))
        .unwrap();
    let record =
        json!({"installs": {"kinora 0.1.0 (git+file:///srv/kinora?branch=main#0123abc)": {}}});
    fs::write(installed.path().join(".crates2.json"), record.to_string()).unwrap();
    assert!(new(&command, root, &["cloned"]).0);
    assert!(
        manifest("cloned").contains("kinora = { git = \"file:///srv/kinora\", rev = \"0123abc\" }")
    );
}

/// Makes a project that links the library that this test does, so that only its own code is built.
fn project_in(folder: &Path) -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["test", "--no-run", "--test", "sound", "--message-format=json"]);
    let messages = String::from_utf8(cargo.output().unwrap().stdout).unwrap();
    let mut messages = messages.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let is_library = |message: &Value| {
        message["target"]["name"] == "kinora" && message["target"]["kind"][0] == "lib"
    };
    let library = messages.rfind(is_library).unwrap()["filenames"][0].as_str().unwrap().to_owned();

    assert!(new(KINORA.as_ref(), folder, &["piece"]).0);
    let (project, test) = (folder.join("piece"), std::env::current_exe().unwrap());
    let manifest = fs::read_to_string(project.join("Cargo.toml")).unwrap();
    fs::write(project.join("Cargo.toml"), manifest.replace("\nkinora =", "\n# kinora =")).unwrap();
    let flags = json!(["--extern", format!("kinora={library}"), "-L", test.parent()]);
    fs::create_dir(project.join(".cargo")).unwrap();
    fs::write(project.join(".cargo/config.toml"), format!("build.rustflags = {flags}")).unwrap();
    project
}

/// A card whose red is its frame and whose green is its `version`. `extra` runs on each frame.
fn source(version: u8, extra: &str) -> String {
    format!(
        "use kinora::prelude::*;
        fn main() -> kinora::Result<()> {{
            let mut stage = Stage::new();
            stage.add(Background::new(BLACK));
            let card = stage.add(Rectangle::new(8.0, 9.0));
            stage.play(motion(8.0, move |time, scene| {{
                let frame = scene.frame_rate().frame_at(time) as u8;
                {extra}
                card.fill().write(scene, Color::from_rgba8([frame, {version}, 200, 255]).into());
            }}));
            kinora::run(stage)
        }}"
    )
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_saved_change_shows_at_the_same_playhead_and_a_broken_one_shows_over_the_last_good_one() {
    let screen = Screen::new(&[]);
    let project = project_in(screen.folder.path());
    let save = |source: String| fs::write(project.join("src/main.rs"), source).unwrap();
    let card_at = |image: &Image, x| {
        image.pixel(x, 600).filter(|pixel| pixel[2] == 200).map(|[r, g, ..]| (r, g))
    };
    let has_error =
        |image: &Image| (0..1280).any(|x| image.pixel(x, 90) == Some([0xff, 0x7a, 0x7a, 255]));
    let expect = |what, x, card, error| {
        screen.expect(what, |image| card_at(image, x) == Some(card) && has_error(image) == error);
    };
    let press = |keys: &str| {
        let one = || {
            Some(screen.xdotool("search --onlyvisible --name kinora"))
                .filter(|ids| ids.lines().count() == 1)
        };
        screen.xdotool(&format!("windowfocus --sync {} key {keys}", eventually("one window", one)));
    };

    let template = fs::read_to_string(project.join("src/main.rs")).unwrap();
    save(template.replace("Stage::new()", "Stage::old()"));
    let mut watch = screen.command(KINORA);
    watch.args(["watch", "--start", "Roll"]).current_dir(&project).env_remove("CARGO_TARGET_DIR");
    // A backtrace would make the error's panel tall enough to cover the card.
    watch.env_remove("RUST_BACKTRACE");
    let mut watch = Running(watch.stderr(std::process::Stdio::null()).spawn().unwrap());
    screen.expect("the first build's error", has_error);
    save(template);
    screen.expect("the new project", |image| image.pixel(20, 400) == Some([0x14, 0x14, 0x2b, 255]));
    save(source(1, ""));
    screen.expect("the card", |image| card_at(image, 640).is_some());

    // Paused on frame 63 at half speed, repeating frames 60 to 63, and zoomed in.
    press(
        "bracketleft k Home Right Right a period period period a mousemove 640 300 click --repeat 4 4",
    );
    expect("frame 63, zoomed", 200, (63, 1), false);
    save(source(2, ""));
    expect("the change", 200, (63, 2), false);

    save(source(3, "mistake"));
    expect("the compiler's error", 200, (63, 2), true);
    save(source(4, "assert!(frame != 63);"));
    expect("a panic at the playhead", 200, (63, 2), true);
    save(source(5, "assert!(frame != 61);"));
    expect("a version that panics later", 200, (63, 5), false);
    press("comma");
    expect("the frame before", 200, (62, 5), false);
    press("comma");
    screen.expect("the version before", |image| {
        card_at(image, 200).is_some_and(|card| card.1 == 2) && has_error(image)
    });

    save(source(6, ""));
    screen.expect("the mended piece", |image| card_at(image, 200).is_some_and(|card| card.1 == 6));
    press("End");
    expect("the end", 200, (239, 6), false);
    press("period");
    expect("the repeat's start", 200, (60, 6), false);
    press("q");
    assert!(watch.exit_status().success());
}
