use serde_json::{Value, json};

use super::*;

/// A sheet's JSON, and each cel cut from the picture that it names.
fn read_sheet(folder: &Folder, name: &str) -> (Value, Vec<Pixels>) {
    let sheet: Value = serde_json::from_slice(&fs::read(folder.path(name)).unwrap()).unwrap();
    let (width, pixels) = read_png(&folder.path(sheet["meta"]["image"].as_str().unwrap()));
    assert_eq!(sheet["meta"]["size"], json!({"w": width, "h": pixels.len() / width}));
    let cut = |cel: &Value| {
        let [x, y, w, h] =
            ["x", "y", "w", "h"].map(|key| cel["frame"][key].as_u64().unwrap() as usize);
        (y..y + h).flat_map(|row| pixels[row * width + x..][..w].to_vec()).collect()
    };
    let cels = sheet["frames"].as_array().unwrap().iter().map(cut).collect();
    (sheet, cels)
}

#[test]
fn a_sheet_holds_every_frame_and_keeps_the_duration() {
    let folder = Folder::new();
    folder.export("walk.json").tag("start", 0..4).run(&mut once()).unwrap();
    assert_eq!(folder.names(), ["walk.json", "walk.png"]);
    let (sheet, cels) = read_sheet(&folder, "walk.json");
    assert!(cels == raw(&mut once(), |export| export).unwrap());
    let durations =
        sheet["frames"].as_array().unwrap().iter().map(|cel| cel["duration"].as_u64().unwrap());
    assert_eq!(durations.sum::<u64>(), 1033);
    assert_eq!(
        sheet["meta"]["frameTags"],
        json!([{"name": "start", "from": 0, "to": 3, "direction": "forward"}])
    );
}

#[test]
fn each_view_has_a_tag_and_a_row() {
    let (folder, names) = (Folder::new(), ["red", "blue"].map(String::from));
    let view = |index: usize| {
        let mut stage = stage(WIDTH as u32, HEIGHT as u32);
        stage.add(Background::new([MAROON, BLUE][index]));
        Engine::new(slider(stage))
    };
    const MAROON: Color = Color::hex(0x800000);
    folder.export("x.json").frames(Frames::Count(3)).run_views(&names, view).unwrap();
    let (sheet, cels) = read_sheet(&folder, "x.json");
    let seen: Vec<_> = cels.iter().map(|cel| (cel[0][2], left_edge(cel))).collect();
    assert_eq!(seen, [(0, 0), (0, 10), (0, 20), (255, 0), (255, 10), (255, 20)]);
    assert_eq!(
        sheet["meta"]["frameTags"][1],
        json!({"name": "blue", "from": 3, "to": 5, "direction": "forward"})
    );
    assert_eq!(sheet["frames"][3]["frame"], json!({"x": 0, "y": HEIGHT, "w": WIDTH, "h": HEIGHT}));
}

#[test]
fn views_that_disagree_and_tags_out_of_range_are_errors() {
    let (folder, names) = (Folder::new(), ["a", "b"].map(String::from));
    let error =
        folder.export("x.json").run_views(&names, |index| Engine::new(stage(8 + index as u32, 8)));
    assert!(error.unwrap_err().to_string().contains("view \"b\""));
    let error = folder.export("x.json").tag("late", 30..32).run(&mut once());
    assert!(error.unwrap_err().to_string().contains("tag \"late\""));
    assert!(folder.names().is_empty());
}
