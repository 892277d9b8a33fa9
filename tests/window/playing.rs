//! `kinora play` in a real window, worked with real keys and a real mouse.

use std::process::Command;
use std::time::Duration;

use kinora::draw::Image;
use serde_json::json;

use crate::screen::{Running, Screen, eventually};

const KINORA: &str = env!("CARGO_BIN_EXE_kinora");
const CELS: u32 = 60;

/// Writes a sheet of sixty cels of 100 ms. A cel's red is four times its number, and its green is
/// `version`, so the picture tells what the player is showing.
fn write_sheet(folder: &std::path::Path, version: u8) {
    let pixels = (0..8 * 8 * CELS).flat_map(|pixel| [(pixel / 64 * 4) as u8, version, 200, 255]);
    Image::new(8, 8 * CELS, pixels.collect()).unwrap().save_png(folder.join("cels.png")).unwrap();
    let cel = |cel| json!({"frame": {"x": 0, "y": cel * 8, "w": 8, "h": 8}, "duration": 100});
    let sheet =
        json!({"frames": (0..CELS).map(cel).collect::<Vec<_>>(), "meta": {"image": "cels.png"}});
    std::fs::write(folder.join("cels.json"), sheet.to_string()).unwrap();
}

/// The cel that shows in the middle of the picture, and the sheet's version.
fn showing(image: &Image) -> Option<(u8, u8)> {
    image.pixel(480, 300).filter(|pixel| pixel[2] == 200).map(|[r, g, ..]| (r / 4, g))
}

struct Viewer {
    player: Running,
    screen: Screen,
    window: String,
}

impl Viewer {
    /// Opens the sheet at ten frames a second, and waits until it is seen to play.
    fn new() -> Self {
        let screen = Screen::new(&[]);
        write_sheet(screen.folder.path(), 1);
        let player = screen.command(KINORA).args(["play", "cels.json", "--fps", "10"]).spawn();
        let (player, window) = (Running(player.unwrap()), screen.window());
        let first = eventually("a picture", || showing(&screen.picture()));
        screen.expect("play", |image| showing(image).is_some_and(|now| now != first));
        Self { player, screen, window }
    }

    /// Gives xdotool its commands, and waits for this cel.
    fn expect_cel(&self, commands: &str, cel: u8) {
        self.screen.xdotool(commands);
        let what = format!("cel {cel} after {commands}");
        self.screen.expect(&what, |image| showing(image).is_some_and(|now| now.0 == cel));
    }

    /// The processor time that the player has used, in the kernel's ticks.
    fn ticks(&self) -> u64 {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.player.0.id())).unwrap();
        stat.split(' ').skip(13).take(2).map(|field| field.parse::<u64>().unwrap()).sum()
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn keys_and_a_drag_on_the_bar_work_the_transport() {
    let mut viewer = Viewer::new();
    viewer.expect_cel("key s period period period", 3);
    viewer.expect_cel("key comma", 2);
    viewer.expect_cel("key Right", 12);
    viewer.expect_cel("key End", 59);
    viewer.expect_cel("key Prior period", 1);

    // The track runs from x = 20 to 940.
    viewer.expect_cel("mousemove 176 625 mousedown 1", 10);
    viewer.expect_cel("mousemove 644 400", 40);
    viewer.expect_cel("mouseup 1 mousemove 100 400 key period", 41);

    // With the loop off, each direction comes to rest at its end.
    viewer.expect_cel("key r j j j", 0);
    viewer.expect_cel("key l l l l", 59);
    viewer.expect_cel("key k Home", 0);
    viewer.screen.xdotool("key space");
    viewer.screen.expect("play", |image| showing(image).is_some_and(|now| now.0 > 0));

    viewer.screen.xdotool("key question");
    viewer.screen.expect("the help", |image| showing(image).is_none());
    viewer.expect_cel("key Escape s Right", 10);
    viewer.screen.xdotool("key e");
    let saved = viewer.screen.folder.path().join("cels-0010.png");
    assert_eq!(
        eventually("a saved frame", || Image::open(&saved).ok()).pixel(7, 7),
        Some([40, 1, 200, 255])
    );

    viewer.screen.xdotool("key q");
    assert!(viewer.player.exit_status().success());
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn a_paused_player_rests_and_still_follows_its_file_and_its_window() {
    let viewer = Viewer::new();
    let (screen, folder) = (&viewer.screen, viewer.screen.folder.path());
    viewer.expect_cel("key s Right Right", 20);
    eventually("a second in which the player does no work", || {
        let before = viewer.ticks();
        std::thread::sleep(Duration::from_secs(1));
        (viewer.ticks() <= before + 1).then_some(())
    });

    write_sheet(folder, 2);
    screen.expect("the new version", |image| showing(image) == Some((20, 2)));
    std::fs::write(folder.join("cels.json"), "{\"frames\": [").unwrap();
    let has_error =
        |image: &Image| (50..150).any(|y| image.pixel(213, y) == Some([0xff, 0x7a, 0x7a, 255]));
    assert_eq!(showing(&screen.expect("the error", has_error)), Some((20, 2)));
    write_sheet(folder, 3);
    screen
        .expect("the mended version", |image| showing(image) == Some((20, 3)) && !has_error(image));

    screen.xdotool(&format!("windowsize {} 1400 900", viewer.window));
    screen.expect("a larger picture", |image| image.pixel(1050, 750) == Some([80, 3, 200, 255]));
}

/// What `kinora play` says when it cannot open a window on `display`.
fn refusal(display: Option<&str>) -> String {
    let folder = tempfile::tempdir().unwrap();
    write_sheet(folder.path(), 1);
    let mut play = Command::new(KINORA);
    play.args(["play", "cels.json"])
        .current_dir(&folder)
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY");
    let output = play.envs(display.map(|name| ("DISPLAY", name))).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(message.contains("kinora render") && !message.contains("panicked"), "{message}");
    assert_eq!(output.status.code(), Some(1));
    message
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_it_says_so() {
    assert!(refusal(None).contains("there is no display"));
    assert!(refusal(Some("not a display")).contains("cannot reach"));
}

#[test]
#[ignore = "needs Xvfb"]
fn a_display_that_refuses_the_connection_is_no_panic() {
    // A server that admits only those who know a secret, which is in a file that nobody else reads.
    let secret = tempfile::NamedTempFile::new().unwrap();
    let entry = [&[255, 255, 0, 0, 0, 0, 0, 18][..], b"MIT-MAGIC-COOKIE-1", &[0, 16], &[7; 16]];
    std::fs::write(&secret, entry.concat()).unwrap();
    let screen = Screen::new(&["-auth", secret.path().to_str().unwrap()]);
    assert!(refusal(Some(screen.name())).contains("cannot reach"));
}

#[test]
#[ignore = "needs Xvfb, xdotool, EGL and Mesa"]
fn the_window_opens_on_opengl_3_1_and_where_there_is_only_es() {
    for (server, version) in [(&[][..], "3.1"), (&[], "2.1"), (&["-extension", "GLX"], "4.5")] {
        let screen = Screen::new(server);
        write_sheet(screen.folder.path(), 1);
        let mut play = screen.command(KINORA);
        play.args(["play", "cels.json"]).env("MESA_GL_VERSION_OVERRIDE", version);
        let mut player = Running(play.spawn().unwrap());
        screen.expect("a picture", |image| {
            assert!(
                player.0.try_wait().unwrap().is_none(),
                "it ended with {server:?} and {version}"
            );
            (0..image.width())
                .any(|x| image.pixel(x, 300).is_some_and(|pixel| pixel[1..3] == [1, 200]))
        });
        screen.window();
        screen.xdotool("key q");
        assert!(player.exit_status().success());
    }
}
