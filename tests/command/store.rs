//! Previewing a whole store: the report, the deadline and resuming.

use serde_json::{Value, json};

use crate::build;
use crate::desk::{Desk, assert_failed, errors};
use crate::files::{FLAG, dots, slide, slide_buffer};

fn store() -> Desk {
    let desk = Desk::new();
    desk.write("in/bad.glb", "not a model");
    desk.write("in/dots.ase", dots());
    desk.write("in/flag.svg", FLAG.replace("<title>", "<set/><title>"));
    desk.write("in/m/slide.gltf", slide().to_string());
    desk.write("in/m/slide.bin", slide_buffer());
    desk.write("in/m/slide.FBX", "Kaydara FBX Binary");
    desk.write("in/m/cube.obj", "v 0 0 0");
    desk.write("in/unused.png", build::sheet_picture());
    desk
}

/// Each input's entry, by the name of its file.
fn entries(desk: &Desk) -> Value {
    let report: Value = serde_json::from_slice(&desk.read("r.json")).unwrap();
    let name = |entry: &Value| {
        entry["file"].as_str().unwrap().rsplit(['/', '\\']).next().unwrap().to_owned()
    };
    report["inputs"].as_array().unwrap().iter().map(|entry| (name(entry), entry.clone())).collect()
}

const RUN: &str =
    "render in --clip auto --size 16x8 -o o/{path}.jpg -o o/{path}.webp --report r.json";

#[test]
fn the_report_tells_of_every_input() {
    let desk = store();
    let output = desk.run(RUN);
    assert_failed(&output, 1, "1 of 4 files");
    assert!(
        errors(&output)
            .contains("cube.obj: the file is an OBJ file, which is not read; export it as glTF")
    );
    let all = entries(&desk);
    let statuses = ["bad.glb", "dots.ase", "slide.gltf", "slide.FBX", "cube.obj"]
        .map(|name| &all[name]["status"]);
    assert_eq!(statuses, ["failed", "done", "done", "unsupported", "unsupported"]);
    assert!(all["bad.glb"]["error"].as_str().unwrap().contains("not a glTF"));
    assert!(all["flag.svg"]["warnings"][0].as_str().unwrap().contains("animations"));
    let model = &all["slide.gltf"];
    assert!(model["clip"].is_string() && model["seconds"].is_f64() && model["error"].is_null());
    for (output, name) in
        model["outputs"].as_array().unwrap().iter().zip(["o/m/slide.jpg", "o/m/slide.webp"])
    {
        assert_eq!(
            (&output["file"], &output["bytes"]),
            (&json!(name), &json!(desk.read(name).len()))
        );
    }
    let report: Value = serde_json::from_slice(&desk.read("r.json")).unwrap();
    assert_eq!(report["passed_over"].as_array().unwrap().len(), 1, "only the unused picture");
}

#[test]
fn a_resumed_run_writes_only_what_is_missing_and_keeps_what_was_said() {
    let desk = store();
    desk.run(RUN);
    desk.write("o/dots.jpg", "kept");
    desk.write("in/flag.svg", "not even opened");
    std::fs::remove_file(desk.path("o/dots.webp")).unwrap();
    assert_failed(&desk.run(&format!("{RUN} --skip-existing")), 1, "1 of 4 files");
    assert_eq!((desk.read("o/dots.jpg"), desk.image("o/dots.webp").width()), (b"kept".into(), 16));
    let all = entries(&desk);
    assert_eq!([&all["dots.ase"]["status"], &all["flag.svg"]["status"]], ["done", "skipped"]);
    assert!(all["flag.svg"]["warnings"][0].as_str().unwrap().contains("animations"));
}

#[test]
fn the_bytes_are_the_same_for_any_number_of_workers() {
    let desk = store();
    for threads in [1, 3] {
        desk.run(&format!("render in --size 16x8 --threads {threads} -o {threads}/{{name}}.gif"));
    }
    assert_eq!(desk.list("1"), ["dots.gif", "flag.gif", "slide.gif"]);
    assert!(
        desk.list("1")
            .iter()
            .all(|name| desk.read(&format!("1/{name}")) == desk.read(&format!("3/{name}")))
    );
}

/// A file of which a run that takes hours can be made, before one that takes no time.
const SLOW: &str =
    "render slow.gltf dots.aseprite --size 320x180 --threads 1 --report r.json -o o/{name}.gif";

fn slow_desk() -> Desk {
    let (desk, mut buffer) = (Desk::new(), slide_buffer());
    buffer[52..56].copy_from_slice(&30_000_f32.to_le_bytes());
    desk.write("slide.bin", buffer);
    desk.write("slow.gltf", slide().to_string());
    desk
}

#[test]
fn a_deadline_gives_up_on_one_file_and_leaves_nothing_of_it() {
    let desk = slow_desk();
    assert_failed(&desk.run(&format!("{SLOW} --deadline 3")), 1, "slow.gltf: given up after 3s");
    assert_eq!(desk.list("o"), ["dots.gif"]);
    assert_eq!(entries(&desk)["slow.gltf"]["status"], "timed_out");
}

#[test]
#[cfg(unix)]
fn an_interrupted_batch_leaves_its_report_and_a_crash_costs_one_file() {
    for (victim, status, left) in [("-INT $batch", 130, "pending"), ("-KILL $worker", 1, "failed")]
    {
        let desk = slow_desk();
        // The hidden file that is being written has the worker's number in its name.
        let script = format!(
            "batch=$$; (until worker=$(ls -A o 2>/dev/null | cut -d- -f2) && [ -n \"$worker\" ]; \
             do sleep 0.02; done; kill {victim}) & exec \"$0\" {SLOW}"
        );
        assert_eq!(desk.shell(&script).status.code(), Some(status));
        assert_eq!(entries(&desk)["slow.gltf"]["status"], left);
        assert_eq!(desk.list("o"), ["dots.gif"][..usize::from(status == 1)]);
    }
}

#[test]
fn no_output_or_report_replaces_an_input_or_another_output() {
    let desk = store();
    desk.fails("render slide.gltf -o a.gif --report slide.bin", 1, "inputs");
    desk.fails("render slide.gltf -o a.json --report a.json", 2, "both write");
    desk.fails("render slide.gltf -o a.json -o a.png", 2, "both write");
    desk.fails("render slide.gltf -o a.png --quality 50", 2, "JPEG");
    desk.write("sheet.json", build::SHEET.replace("art/picture", "dots1"));
    desk.write("dots1.png", build::sheet_picture());
    assert_failed(&desk.run("render dots.aseprite sheet.json -o {name}%d.png"), 1, "inputs");
    assert_eq!(desk.read("dots1.png"), build::sheet_picture());
}

#[test]
fn info_describes_many_files() {
    let desk = store();
    let output = desk.run("info in --json");
    assert_failed(&output, 1, "bad.glb");
    let all: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    let model = all.iter().find(|one| one["kind"] == "model").unwrap();
    assert_eq!((all.len(), &model["triangles"]), (6, &json!(4)));
    assert_eq!(model["bounds"], json!({"min": [-0.5, -0.5, 0.0], "max": [0.5, 1.25, 0.0]}));
    assert_eq!(model["materials"], json!([{"index": 0, "name": null}]));
    assert_eq!(model["extensions"], json!(["KHR_materials_unlit"]));
    let text = String::from_utf8(desk.ok("info slide.gltf dots.aseprite")).unwrap();
    assert!(text.contains("Triangles: 4") && text.contains("==> dots.aseprite <=="), "{text}");
}

#[test]
fn text_in_another_encoding_opens_or_says_that_this_is_why_not() {
    let desk = Desk::new();
    let latin = |text: &str| text.chars().map(|letter| letter as u8).collect::<Vec<_>>();
    desk.write("flag.svg", latin(FLAG));
    let output = desk.run("render flag.svg -o a.png");
    assert!(output.status.success() && errors(&output).contains("encoding"));
    desk.write("é.bin", slide_buffer());
    desk.write("m.gltf", latin(&slide().to_string().replace("slide.bin", "é.bin")));
    desk.fails("info m.gltf", 1, "encoding");
    desk.write(
        "m.gltf",
        slide().to_string().encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>(),
    );
    desk.fails("info m.gltf", 1, "encoding");
}

#[test]
#[ignore = "needs the corpus"]
fn one_command_previews_the_corpus_and_the_samples() {
    let desk = Desk::new();
    let flags = "--clip auto --max-duration 1 --turntable-stills --fit frame --fps 2 --size 32x32";
    let outputs = "-o o/{path}.{ext}.jpg -o o/{path}.{ext}.webp --report -";
    let report = desk.json(&format!("render @. @../samples {flags} {outputs}"));
    let inputs = report["inputs"].as_array().unwrap();
    let (done, others): (Vec<_>, Vec<_>) =
        inputs.iter().partition(|input| input["status"] == "done");
    assert!(done.len() > 130 && others.iter().all(|input| input["status"] == "unsupported"));
    for output in done.iter().flat_map(|input| [0, 1].map(|at| &input["outputs"][at]["file"])) {
        assert_eq!(desk.sprite(output.as_str().unwrap()).size(), [32, 32]);
    }
}
