//! Rendering and export, beside the first release, three.js, oxframe, Cairo, ffmpeg and F3D.
//!
//! Name any of the rows in `main` to run only those.

#[path = "../../src/lib.rs"]
#[expect(dead_code, reason = "the other benchmarks use the rest")]
mod timing;

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use timing::{corpus, folder, report};

const FRAMES: u64 = 120;
const FRAME_BYTES: usize = 1280 * 720 * 4;

fn main() {
    let chosen: Vec<_> = std::env::args().skip(1).collect();
    let folder = std::env::temp_dir().join(format!("kinora-bench-{}", std::process::id()));
    fs::create_dir(&folder).unwrap();
    build_programs();
    let bench = Bench { folder };
    type Row = fn(&Bench);
    let rows: [(&str, Row); 11] = [
        ("fox", fox),
        ("lit", lit),
        ("studio", studio),
        ("blur", blur),
        ("crowd", crowd),
        ("shapes", shapes),
        ("explainer", explainer),
        ("gpu", gpu),
        ("gif", gif),
        ("cores", cores),
        ("start", start),
    ];
    for (name, row) in rows {
        if chosen.is_empty() || chosen.iter().any(|one| one == name) {
            row(&bench);
        }
    }
    fs::remove_dir_all(&bench.folder).unwrap();
}

struct Bench {
    folder: PathBuf,
}

/// Builds one release at a time, so that neither gets the other's features of a dependency.
fn build_programs() {
    for release in ["first", "today"] {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--release", "--package", release]);
        assert!(cargo.current_dir(env!("CARGO_MANIFEST_DIR")).status().unwrap().success());
    }
}

/// One of the programs, which are built beside this one, with arguments that spaces separate.
fn program(name: &str, arguments: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap().with_file_name(name));
    command.args(arguments.split(' '));
    command
}

fn peer(name: &str) -> Command {
    Command::new(folder().join("peers").join(name).join("run"))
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

/// The milliseconds for which a program prints its seconds.
fn printed(command: &mut Command, input: &str) -> f64 {
    first_number(&text_of(command, input)) * 1000.0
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
    /// A program that writes its files in our folder.
    fn export(&self, name: &str, arguments: &str) -> Command {
        let mut command = program(name, arguments);
        command.current_dir(&self.folder).stdout(Stdio::null());
        command
    }

    /// A release's command that renders the running fox.
    fn fox_by(&self, release: &str, output: &str, threads: usize) -> Command {
        let arguments =
            format!("render --clip Run --frames 0..{FRAMES} --threads {threads} -o {output}");
        let mut command = self.export(&format!("{release}-kinora"), &arguments);
        command.arg(corpus("gltf/Fox.glb"));
        command
    }

    /// Today's, with nothing under the fox.
    fn fox(&self, output: &str, threads: usize) -> Command {
        let mut command = self.fox_by("today", output, threads);
        command.arg("--no-ground");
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
        5,
        &mut [
            ("Kinora, the whole process, into /dev/null", &mut || {
                per_frame(cost(&mut bench.fox("-", 1)).cpu)
            }),
            ("into a pipe", &mut || per_frame(ours(1).cpu)),
            ("on its default shadow", &mut || {
                per_frame(cost(&mut bench.fox_by("today", "-", 1)).cpu)
            }),
            ("the first release, into /dev/null", &mut || {
                per_frame(cost(&mut bench.fox_by("first", "-", 1)).cpu)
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
    let ours = || cost(bench.fox_by("today", "-", 1).arg("--environment").arg(&environment));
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

fn studio(_: &Bench) {
    let under = |lights| printed(&mut program("today-effects", lights), "");
    report(
        "A process's first picture of a golden ball: processor time",
        "ms",
        7,
        &mut [
            ("under three plain lights", &mut || under("lamps")),
            ("reflecting the studio", &mut || under("reflections")),
            ("in the studio, with its ground and shadows", &mut || under("studio")),
        ],
    );
}

fn blur(_: &Bench) {
    let blurred =
        |size, side| printed(&mut program("today-effects", &format!("blur 60 {size} {side}")), "");
    report(
        "A blur: processor time",
        "ms a frame",
        5,
        &mut [
            ("the whole picture, by 2 pixels", &mut || blurred(0.025, 30)),
            ("by 20 pixels", &mut || blurred(0.25, 30)),
            ("by 200 pixels", &mut || blurred(2.5, 30)),
            ("a square of 160 pixels, by 8", &mut || blurred(0.1, 2)),
        ],
    );
}

/// Races the two releases' builds of an example, each of which writes so many frames.
fn example(bench: &Bench, name: &str, frames: u32, arguments: &str) {
    let arguments = format!("{arguments} --threads 1");
    let by = |release| {
        cost(&mut bench.export(&format!("{release}-{name}"), &arguments)).cpu * 1000.0
            / f64::from(frames)
    };
    report(
        &format!("{name} {arguments}: processor time"),
        "ms a frame",
        3,
        &mut [("Kinora", &mut || by("today")), ("the first release", &mut || by("first"))],
    );
}

fn crowd(bench: &Bench) {
    example(bench, "crowd", 24, "--count 24 -o -");
}

fn explainer(bench: &Bench) {
    for output in ["-", "x.mp4", "x_%03d.png"] {
        example(bench, "explainer", 510, &format!("--size 1920x1080 --frames 0..510 -o {output}"));
    }
}

fn shapes(_: &Bench) {
    const TITLE: &str = "Two hundred shapes";
    let (mut listing, mut state) = (String::new(), 1_u32);
    let mut between = |low: f32, high: f32| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        low + (high - low) * (state >> 8) as f32 / 16_777_216.0
    };
    for number in 0..200 {
        let [x0, y0, x1, y1] = [1245.0, 685.0, 1245.0, 685.0].map(|most| between(35.0, most));
        let ([r, g, b], size) = ([(); 3].map(|()| between(0.0, 1.0)), between(30.0, 70.0));
        writeln!(listing, "{} {x0} {y0} {x1} {y1} {size} {r} {g} {b} 0.6", number % 2).unwrap();
    }
    let by = |name| printed(program(name, &format!("shapes {FRAMES}")).arg(TITLE), &listing);
    let by_peer = |name| {
        per_frame(first_number(&text_of(peer(name).args([&FRAMES.to_string(), TITLE]), &listing)))
    };
    report(
        "200 translucent shapes and a title: processor time",
        "ms a frame",
        7,
        &mut [
            ("Kinora: seek, record and render", &mut || by("today-frames")),
            ("the first release", &mut || by("first-frames")),
            ("oxframe", &mut || by_peer("oxframe")),
            ("Cairo", &mut || by_peer("cairo")),
        ],
    );
}

fn gpu(_: &Bench) {
    for (title, workload) in [("10,000 foxes", "foxes 20"), ("2,000 rings", "rings 20")] {
        let by = |name, line| {
            let text = text_of(program(name, workload).arg(corpus("gltf/Fox.glb")), "");
            first_number(text.lines().nth(line).unwrap()) * 1000.0
        };
        for (line, part) in ["the processor's share", "GpuRenderer::draw alone"].iter().enumerate()
        {
            report(
                &format!("{title} on the GPU: {part}"),
                "ms a frame",
                3,
                &mut [
                    ("Kinora", &mut || by("today-frames", line)),
                    ("the first release", &mut || by("first-frames", line)),
                ],
            );
        }
    }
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

fn start(bench: &Bench) {
    let (mut ours, mut f3d) = (bench.export("today-kinora", "render -o first.png"), peer("f3d"));
    ours.arg(corpus("gltf/Fox.glb"));
    f3d.arg(corpus("gltf/Fox.glb")).arg(bench.folder.join("f3d.png")).stderr(Stdio::null());
    report(
        "From start to the fox's first PNG: time on the clock",
        "ms",
        5,
        &mut [
            ("Kinora", &mut || cost(&mut ours).wall * 1000.0),
            ("F3D, with starting Python", &mut || cost(f3d.stdout(Stdio::null())).wall * 1000.0),
        ],
    );
}
