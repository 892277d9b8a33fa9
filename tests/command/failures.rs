//! Nothing crashes and nothing is lost.

use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::build;
use crate::desk::{Desk, assert_failed, errors};
use crate::files::slide;

/// A run that would take hours.
const LONG: &str = "render slide.gltf --frames 0..900000 --size 320x180 --threads 1";

fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let mut tries =
        (0..6000).map(|_| is_so() || (std::thread::sleep(Duration::from_millis(10)), false).1);
    assert!(tries.any(|is_so| is_so), "gave up waiting until {what}");
}

fn signal(desk: &Desk, name: &str, child: &Child) {
    assert!(desk.shell(&format!("kill -{name} {}", child.id())).status.success());
}

/// Puts a script on the PATH in ffmpeg's place, and gives the start of a shell line that uses it.
fn stand_in_for_ffmpeg(desk: &Desk, body: &str) -> String {
    let probe = "case \"$*\" in *-version*|*-encoders*) echo libx264 libvpx-vp9; exit;; esac";
    desk.write("bin/ffmpeg", format!("#!/bin/sh\n{probe}\necho $$ > bin/pid\n{body}\n"));
    std::fs::set_permissions(desk.path("bin/ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
    "PATH=\"$PWD/bin:$PATH\" exec \"$0\"".into()
}

fn assert_ffmpeg_is_gone(desk: &Desk) {
    assert!(
        !desk.read("bin/pid").is_empty() && !desk.shell("kill -0 $(cat bin/pid)").status.success()
    );
}

#[test]
fn a_signal_exits_130_and_leaves_the_old_output() {
    for (name, out) in [("INT", "old.gif"), ("TERM", "old.apng")] {
        let desk = Desk::new();
        desk.write(out, "old");
        let before = desk.list("");
        let child =
            desk.command(&format!("{LONG} -o {out}")).stderr(Stdio::piped()).spawn().unwrap();
        wait_until("it writes", || desk.list("") != before);
        signal(&desk, name, &child);
        assert_eq!(child.wait_with_output().unwrap().status.code(), Some(130));
        assert_eq!((desk.list(""), desk.read(out)), (before, b"old".to_vec()));
    }
}

#[test]
fn ctrl_c_ends_a_run_that_waits_on_a_full_pipe() {
    let desk = Desk::new();
    let mut child = desk.command(&format!("{LONG} -o -")).stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    signal(&desk, "INT", &child);
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let desk = Desk::new();
    for line in [&format!("{LONG} -o -"), "info slide.gltf", "pose slide.gltf", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = desk.command(line).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), errors(&output)), (Some(0), String::new()), "{line}");
    }
}

/// A limit on the size of files makes writes fail half-way, as a full disk does.
#[test]
fn a_full_disk_leaves_the_old_output() {
    let desk = Desk::new();
    let outputs = ["old.gif", "old.apng", "old.png", "old.json", "old%d.png"];
    outputs.iter().for_each(|out| desk.write(&out.replace("%d", "0"), "old"));
    let before = desk.list("");
    for out in outputs {
        let output =
            desk.shell(&format!("ulimit -f 1; exec \"$0\" render slide.gltf --fps 4 -o {out}"));
        assert_failed(&output, 1, "old");
        assert_eq!(desk.list(""), before);
        assert!(outputs.iter().all(|out| desk.read(&out.replace("%d", "0")) == b"old"));
    }
    assert_failed(&desk.shell("ulimit -f 1; exec \"$0\" render slide.gltf -o - > raw"), 1, "write");
}

#[test]
fn ffmpeg_missing_dying_or_stopping_early_leaves_the_old_output() {
    let desk = Desk::new();
    desk.write("old.mp4", "old");
    assert_failed(&desk.shell(&format!("PATH=$PWD exec \"$0\" {LONG} -o old.mp4")), 1, "install");
    for body in ["head -c 300000 >/dev/null; kill -9 $$", "head -c 300000 >/dev/null; exit 0"] {
        let start = stand_in_for_ffmpeg(&desk, body);
        let before = desk.list("");
        assert_failed(&desk.shell(&format!("{start} {LONG} -o old.mp4")), 1, "ffmpeg");
        assert_eq!((desk.list(""), desk.read("old.mp4")), (before, b"old".to_vec()));
        assert_ffmpeg_is_gone(&desk);
    }
}

#[test]
fn ctrl_c_stops_ffmpeg_too() {
    let desk = Desk::new();
    let start = stand_in_for_ffmpeg(&desk, "exec cat >/dev/null");
    let before = desk.list("");
    let script = format!("{start} {LONG} -o new.mp4");
    let mut child = desk.program("sh").args(["-c", &script, crate::desk::KINORA]).spawn().unwrap();
    wait_until("ffmpeg runs", || desk.path("bin/pid").metadata().is_ok_and(|file| file.len() > 0));
    signal(&desk, "INT", &child);
    assert_eq!((child.wait().unwrap().code(), desk.list("")), (Some(130), before));
    assert_ffmpeg_is_gone(&desk);
}

#[test]
fn a_named_pipe_in_place_of_a_file_is_refused_without_waiting() {
    let desk = Desk::new();
    assert!(desk.shell("rm slide.bin && mkfifo slide.bin").status.success());
    desk.fails("info slide.gltf", 1, "not a regular file");
}

/// Each file goes just over a default limit, and is refused within 1 GiB and 20 s of CPU time.
#[test]
#[cfg(target_os = "linux")]
fn each_limit_is_checked_before_allocating() {
    let desk = Desk::new();
    let refused = |line: &str, flag: &str| {
        let script = format!(
            "ulimit -v 1048576; ulimit -t 20; exec \"$0\" render {line} --threads 1 -o a.gif"
        );
        assert_failed(&desk.shell(&script), 1, flag);
        assert!(!desk.path("a.gif").exists());
    };
    let file = |bytes: &[u8], flag: &str| {
        desk.write("big", bytes);
        refused("big", flag);
    };
    let model = |change: &dyn Fn(&mut Value), flag: &str| {
        let mut model = slide();
        change(&mut model);
        file(model.to_string().as_bytes(), flag);
    };
    let zeros =
        |count: u32, kind: &str| json!({"componentType": 5126, "count": count, "type": kind});

    std::fs::File::create(desk.path("big")).unwrap().set_len((2 << 30) + 1).unwrap();
    refused("big", "--max-file-bytes");
    refused("slide.gltf --size 16385x1", "--max-image-side");
    refused("slide.gltf --size 99999x99999", "--max-image-side");
    refused("slide.gltf --frames 0..1000001", "--max-output-frames");
    refused("dots.aseprite --frames 0..99999999999", "--max-output-frames");
    refused("slide.gltf --count 99999999999", "--max-output-frames");
    file(&build::aseprite([16385, 1], 32, 1, &[&[]]), "--max-image-side");
    file(
        &build::aseprite([1, 1], 32, 1, &[&[build::tileset(2000, 1024, &[])]]),
        "--max-decoded-bytes",
    );
    file(&build::gif(&vec![(0, 0, 1); 65_536]), "--max-input-frames");
    file(crate::files::FLAG.replacen("\"8\"", "\"1e6\"", 1).as_bytes(), "--max-image-side");
    let many_nodes =
        format!(r#"{{"asset":{{"version":"2.0"}},"nodes":[{}{{}}]}}"#, "{},".repeat(1_000_000));
    file(many_nodes.as_bytes(), "--max-nodes");
    let chain =
        |depth| (1..depth).map(|child| json!({"children": [child]})).chain([json!({"mesh": 0})]);
    model(&|model| model["nodes"] = chain(4097).collect(), "--max-depth");
    model(&|model| model["accessors"][0] = zeros(100_000_001, "VEC3"), "--max-vertices");
    model(&|model| model["accessors"][1] = zeros(100_000_001, "SCALAR"), "--max-keys");
    model(&|model| model["animations"] = vec![json!({}); 65_537].into(), "--max-clips");
    let targets = |model: &mut Value| {
        model["meshes"][0]["primitives"][0]["targets"] = vec![json!({}); 4097].into()
    };
    model(&targets, "--max-morph-targets");
    let joints = |model: &mut Value| {
        model["nodes"].as_array_mut().unwrap().resize(65_537, json!({}));
        model["skins"] = json!([{"joints": (0..65_537).collect::<Value>()}]);
        model["nodes"][0]["skin"] = 0.into();
    };
    model(&joints, "--max-joints");

    let mut deep = slide();
    deep["nodes"] = chain(100_000).collect();
    desk.write("deep", deep.to_string());
    desk.ok("render deep --max-depth 100k --size 8x8 -o a.png");
    desk.ok("info deep --max-depth 100k");
}

#[test]
fn a_run_under_nohup_outlives_a_hang_up() {
    let desk = Desk::new();
    let script = "trap '' HUP; exec \"$0\" render slide.gltf --size 320x180 --frames 0..9 -o -";
    let mut command = desk.program("sh");
    command.args(["-c", script, crate::desk::KINORA]).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    signal(&desk, "HUP", &child);
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stdout.len() + 1), (Some(0), 9 * 320 * 180 * 4));
}

/// Each file is small, and within the limits on reading.
#[test]
#[cfg(target_os = "linux")]
fn what_takes_too_much_memory_to_draw_is_refused_and_leaves_nothing() {
    let desk = Desk::new();
    let square = r#"<rect width="64" height="64" opacity=".5"/>"#;
    let bodies = [
        square.repeat(20_000),
        format!(
            "{}{square}{}",
            format!(r#"<g opacity=".9">{square}"#).repeat(2000),
            "</g>".repeat(2000)
        ),
    ];
    for (index, body) in bodies.iter().enumerate() {
        let svg =
            format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 64 64">{body}</svg>"#);
        desk.write("big.svg", svg);
        let size = if index == 1 { "64x64" } else { "1024x1024" };
        let line = format!("render big.svg --size {size} --threads 1 -o a.gif");
        desk.fails(&format!("{line} --max-draw-bytes 64M"), 1, "to draw a frame");
        if index != 1 {
            let before = desk.list("");
            assert_failed(&desk.shell(&format!("ulimit -v 500000; exec \"$0\" {line}")), 1, "room");
            assert_eq!(desk.list(""), before);
        }
    }
}

#[test]
fn a_path_that_crosses_the_picture_countless_times_is_drawn_in_little_memory() {
    let (desk, path) = (Desk::new(), "L64 64L0 1".repeat(50_000));
    let start = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 64 64">"#;
    desk.write("big.svg", format!(r#"{start}<path d="M0 0{path}"/></svg>"#));
    let line = "render big.svg --size 1024x1024 --threads 1 --max-draw-bytes 64M -o a.gif";
    let output = desk.shell(&format!("ulimit -v 500000; exec \"$0\" {line}"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
