//! Rendering and export at 1280×720, beside three.js, Cairo, ffmpeg and F3D.
//!
//! Give any of `fox`, `lit`, `blur`, `shapes`, `gif`, `cores` and `first` to run only those.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use kinora::draw::DrawList;
use kinora::prelude::*;
use kinora::render::CpuRenderer;
use kinora_bench::{corpus, cpu_seconds, report};

const FRAMES: u64 = 120;
const FRAME_BYTES: usize = 1280 * 720 * 4;

fn main() {
    let chosen: Vec<_> = std::env::args().skip(1).collect();
    let folder = std::env::temp_dir().join(format!("kinora-bench-{}", std::process::id()));
    fs::create_dir(&folder).unwrap();
    let bench = Bench { kinora: build_command(), folder };
    type Row = fn(&Bench);
    let rows: [(&str, Row); 7] = [
        ("fox", fox),
        ("lit", lit),
        ("blur", blur),
        ("shapes", shapes),
        ("gif", gif),
        ("cores", cores),
        ("first", first),
    ];
    for (name, row) in rows {
        if chosen.is_empty() || chosen.iter().any(|one| one == name) {
            row(&bench);
        }
    }
    fs::remove_dir_all(&bench.folder).unwrap();
}

struct Bench {
    kinora: PathBuf,
    folder: PathBuf,
}

/// Builds the command as a user would, and says where it is.
fn build_command() -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([
        "build",
        "--release",
        "--bin",
        "kinora",
        "--message-format",
        "json-render-diagnostics",
    ]);
    let built = text_of(cargo.current_dir(env!("CARGO_MANIFEST_DIR")), "");
    let mut messages =
        built.lines().filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
    messages.find_map(|message| message["executable"].as_str().map(PathBuf::from)).unwrap()
}

fn peer(name: &str) -> Command {
    Command::new(PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("peers").join(name).join("run"))
}

fn text_of(command: &mut Command, input: &str) -> String {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{command:?} failed");
    String::from_utf8(output.stdout).unwrap()
}

fn first_number(text: &str) -> f64 {
    text.split_whitespace().next().unwrap().parse().unwrap()
}

fn per_frame(seconds: f64) -> f64 {
    seconds * 1000.0 / FRAMES as f64
}

/// What a whole process used.
struct Cost {
    cpu: f64,
    wall: f64,
    mebibytes: f64,
}

/// Runs a command, and reads to the end of its output if that is a pipe.
#[allow(clippy::zombie_processes, reason = "`wait4` waits for it")]
fn cost(command: &mut Command) -> Cost {
    let start = Instant::now();
    let mut child = command.spawn().unwrap();
    if let Some(output) = child.stdout.take() {
        let bytes = io::copy(&mut io::BufReader::with_capacity(1 << 20, output), &mut io::sink());
        assert_eq!(bytes.unwrap(), FRAMES * FRAME_BYTES as u64);
    }
    let mut status = 0;
    // SAFETY: `rusage` is plain integers, and `wait4` only writes to it and to `status`.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id() as i32, &mut status, 0, &mut usage);
        usage
    };
    assert_eq!(status, 0, "{command:?} failed");
    let cpu = [usage.ru_utime, usage.ru_stime].map(|t| t.tv_sec as f64 + t.tv_usec as f64 * 1e-6);
    Cost {
        cpu: cpu[0] + cpu[1],
        wall: start.elapsed().as_secs_f64(),
        mebibytes: usage.ru_maxrss as f64 / 1024.0,
    }
}

impl Bench {
    /// The command that renders the running fox, with nothing under it.
    fn fox(&self, output: &str, threads: usize) -> Command {
        let mut command = self.grounded_fox(output, threads);
        command.arg("--no-ground");
        command
    }

    fn grounded_fox(&self, output: &str, threads: usize) -> Command {
        let mut command = Command::new(&self.kinora);
        command
            .arg("render")
            .arg(corpus("gltf/Fox.glb"))
            .current_dir(&self.folder)
            .stdout(Stdio::null());
        command.args(
            format!("--clip Run --frames 0..{FRAMES} --threads {threads} -o {output}").split(' '),
        );
        command
    }

    fn ffmpeg(&self, arguments: &str) -> Command {
        let mut command = Command::new("ffmpeg");
        command
            .args(["-v", "error", "-nostdin", "-y"])
            .args(arguments.split(' '))
            .current_dir(&self.folder);
        command
    }

    /// The peak signal-to-noise ratio of a GIF against `fox.rgba`, over red, green and blue.
    fn decibels(&self, name: &str) -> f64 {
        let mut decoder =
            self.ffmpeg(&format!("-i {name} -vsync passthrough -f rawvideo -pix_fmt rgba -"));
        let mut decoder = decoder.stdout(Stdio::piped()).spawn().unwrap();
        let mut truth = File::open(self.folder.join("fox.rgba")).unwrap();
        let (mut wanted, mut shown, mut squared) = (vec![0; FRAME_BYTES], vec![0; FRAME_BYTES], 0);
        for _ in 0..FRAMES {
            truth.read_exact(&mut wanted).unwrap();
            decoder.stdout.as_mut().unwrap().read_exact(&mut shown).unwrap();
            squared += wanted
                .iter()
                .zip(&shown)
                .map(|(a, b)| u64::from(a.abs_diff(*b)).pow(2))
                .sum::<u64>();
        }
        assert!(decoder.wait().unwrap().success());
        10.0 * (255.0 * 255.0 * 0.75 * FRAME_BYTES as f64 * FRAMES as f64 / squared as f64).log10()
    }
}

fn fox(bench: &Bench) {
    let ours = |threads| cost(bench.fox("-", threads).stdout(Stdio::piped()));
    let mut three = peer("three-render");
    three.arg(corpus("gltf/Fox.glb")).args(["Run", &FRAMES.to_string()]);
    report(
        "The fox, anti-aliased: processor time",
        "ms a frame",
        7,
        &mut [
            ("Kinora, the whole process, into a pipe", &mut || per_frame(ours(1).cpu)),
            ("Kinora, the whole process, into /dev/null", &mut || {
                per_frame(cost(&mut bench.fox("-", 1)).cpu)
            }),
            ("three.js in Chromium, the frames alone", &mut || {
                per_frame(first_number(&text_of(&mut three, "")))
            }),
        ],
    );
    println!(
        "  peak memory: {:.0} MiB on one thread, {:.0} MiB on 64",
        ours(1).mebibytes,
        ours(64).mebibytes
    );
}

fn lit(bench: &Bench) {
    let environment = corpus("../samples/looks/studio.hdr");
    let ours = || cost(bench.grounded_fox("-", 1).arg("--environment").arg(&environment));
    let mut three = peer("three-render");
    three.arg(corpus("gltf/Fox.glb")).args(["Run", &FRAMES.to_string()]).arg(&environment);
    report(
        "The fox in an environment, on a soft shadow: processor time",
        "ms a frame",
        5,
        &mut [
            ("Kinora, the whole process, into /dev/null", &mut || per_frame(ours().cpu)),
            ("three.js in Chromium, the frames alone", &mut || {
                per_frame(first_number(&text_of(&mut three, "")))
            }),
        ],
    );
    println!("  peak memory: {:.0} MiB", ours().mebibytes);
}

fn blur(_: &Bench) {
    let blurred = |size: f32, side: f32| {
        let (mut stage, mut list) = (Stage::new(), DrawList::new(1280, 720));
        stage.add(Rectangle::new(side, side).fill(TEAL).with_effects(Effects::new().blur(size)));
        stage.draw(&mut list, &View::default());
        let mut renderer = CpuRenderer::new().threads(1);
        move || {
            per_frame(cpu_seconds(&mut || {
                (0..FRAMES).for_each(|_| _ = renderer.render(&list).unwrap())
            }))
        }
    };
    report(
        "A blur: processor time",
        "ms a frame",
        3,
        &mut [
            ("the whole picture, by 2 pixels", &mut blurred(0.025, 30.0)),
            ("by 20 pixels", &mut blurred(0.25, 30.0)),
            ("by 200 pixels", &mut blurred(2.5, 30.0)),
            ("a square of 160 pixels, by 8", &mut blurred(0.1, 2.0)),
        ],
    );
}

fn shapes(_: &Bench) {
    [200, 2000].into_iter().for_each(some_shapes);
}

fn some_shapes(count: usize) {
    const TITLE: &str = "Two hundred shapes";
    // The default camera shows 16 units by 9.
    const PIXELS: f32 = 80.0;
    let place = |at: Vec2| vec3(at.x / PIXELS - 8.0, 4.5 - at.y / PIXELS, 0.0);
    let (mut stage, mut listing, mut random) = (Stage::new(), String::new(), Random::new(1));
    stage.add(Background::new(NAVY));
    for number in 0..count {
        let [from, to] =
            [(); 2].map(|()| vec2(random.between(35.0..1245.0), random.between(35.0..685.0)));
        let [r, g, b] = [(); 3].map(|()| random.between(0.0..1.0));
        let (round, size) = (number % 2, random.between(30.0..70.0));
        writeln!(listing, "{round} {} {} {} {} {size} {r} {g} {b} 0.6", from.x, from.y, to.x, to.y)
            .unwrap();
        let side = size / PIXELS;
        let path = match round {
            1 => Path::circle(side / 2.0),
            _ => Path::rounded_rectangle(Rect::centered([side, side]), side / 5.0),
        };
        let shape = stage
            .add(Shape::new(path).fill(Color::rgb(r, g, b).with_alpha(0.6)).at_point(place(from)));
        stage.play(shape.move_to(place(to)).over(FRAMES as f64 / 30.0).ease(Ease::Linear));
    }
    stage.add(Text::new(TITLE).size(64.0 / PIXELS).fill(WHITE).at_point(place(vec2(640.0, 80.0))));
    let mut engine = Engine::new(stage).unwrap();
    let (mut list, mut renderer) = (DrawList::default(), CpuRenderer::new().threads(1));
    let mut ours = || {
        for frame in 0..FRAMES {
            engine.seek_frame(frame).unwrap();
            engine.draw(&mut list);
            std::hint::black_box(renderer.render(&list).unwrap());
        }
    };
    let mut cairo = peer("cairo");
    cairo.args([&FRAMES.to_string(), TITLE]);
    report(
        &format!("{count} translucent shapes and a title: processor time"),
        "ms a frame",
        7,
        &mut [
            ("Kinora: seek, record and render", &mut || per_frame(cpu_seconds(&mut ours))),
            ("Cairo", &mut || per_frame(first_number(&text_of(&mut cairo, &listing)))),
        ],
    );
}

fn gif(bench: &Bench) {
    cost(&mut bench.fox("fox.rgba", 2));
    let ffmpeg = |dither: &str| {
        let input = "-f rawvideo -pix_fmt rgba -s 1280x720 -r 30 -i fox.rgba";
        let filters = format!("split[a][b];[a]palettegen[p];[b][p]paletteuse=dither={dither}");
        per_frame(
            cost(&mut bench.ffmpeg(&format!("{input} -filter_complex {filters} {dither}.gif"))).cpu,
        )
    };
    report(
        "The fox as a GIF: processor time",
        "ms a frame",
        3,
        &mut [
            ("Kinora, rendering included", &mut || {
                per_frame(cost(&mut bench.fox("kinora.gif", 1)).cpu)
            }),
            ("ffmpeg on rendered frames, by default", &mut || ffmpeg("sierra2_4a")),
            ("ffmpeg on rendered frames, no dithering", &mut || ffmpeg("none")),
        ],
    );
    for (who, name) in [
        ("Kinora", "kinora.gif"),
        ("ffmpeg, by default", "sierra2_4a.gif"),
        ("ffmpeg, no dithering", "none.gif"),
    ] {
        let bytes = fs::metadata(bench.folder.join(name)).unwrap().len();
        println!("  {who:<44} {:>10.2} dB  {bytes:>10} bytes", bench.decibels(name));
    }
}

fn cores(bench: &Bench) {
    for output in ["-", "x.gif", "x_%03d.png"] {
        let wall = |threads| per_frame(cost(&mut bench.fox(output, threads)).wall);
        let title = format!("The fox to {output}: time on the clock");
        report(
            &title,
            "ms a frame",
            7,
            &mut [("two threads", &mut || wall(2)), ("one thread", &mut || wall(1))],
        );
    }
}

fn first(bench: &Bench) {
    let (mut ours, mut f3d) = (Command::new(&bench.kinora), peer("f3d"));
    ours.arg("render").arg(corpus("gltf/Fox.glb")).arg("-o").arg(bench.folder.join("first.png"));
    f3d.arg(corpus("gltf/Fox.glb")).arg(bench.folder.join("f3d.png")).stderr(Stdio::null());
    report(
        "From start to the fox's first PNG: time on the clock",
        "ms",
        5,
        &mut [
            ("Kinora", &mut || cost(ours.stdout(Stdio::null())).wall * 1000.0),
            ("F3D", &mut || cost(f3d.stdout(Stdio::null())).wall * 1000.0),
        ],
    );
}
