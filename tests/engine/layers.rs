//! Layers and folders, as they come out in pictures.
#![cfg(feature = "cpu")]

use kinora::draw::DrawList;
use kinora::render::CpuRenderer;

use crate::*;

pub fn picture(engine: &mut Engine) -> Image {
    let mut list = DrawList::new(64, 36);
    engine.draw(&mut list);
    CpuRenderer::new().image(&list).unwrap()
}

/// The colours left of, at and right of the middle.
pub fn across(engine: &mut Engine) -> [[u8; 4]; 3] {
    let image = picture(engine);
    [4, 30, 60].map(|x| image.pixel(x, 18).unwrap())
}

fn middle(stage: Stage) -> [u8; 4] {
    across(&mut Engine::new(stage).unwrap())[1]
}

fn block(color: Color) -> Solid {
    Solid::cuboid(3.0, 3.0, 0.1).material(Material::unlit(color))
}

#[test]
fn a_layer_in_front_wins_whatever_its_depth_until_it_is_reordered_or_hidden() {
    let mut stage = Stage::new();
    stage.add(block(RED).at(0.0, 0.0, 5.0));
    let (front, main) = (stage.add_layer("front"), stage.default_layer());
    stage.add_to(front, block(BLUE).at(0.0, 0.0, -5.0));
    assert_eq!(middle(stage.clone()), BLUE.to_rgba8());
    stage.move_behind(front, main);
    assert_eq!(middle(stage.clone()), RED.to_rgba8());
    stage.set_visible(main, false);
    assert_eq!(middle(stage), BLUE.to_rgba8());
}

#[test]
fn a_folder_fades_and_clips_its_layers_as_one_picture() {
    let mut stage = Stage::new();
    stage.add(Background::new(BLACK));
    let folder = stage.add_folder("both");
    for color in [RED, LIME] {
        let layer = stage.add_layer("");
        stage.reparent(layer, folder);
        stage.add_to(layer, Background::new(color));
    }
    stage.set_opacity(folder, 0.2);
    folder.clip().write(&mut stage, Rect::new([0.25, 0.0], [0.75, 1.0]));
    assert_eq!(
        across(&mut Engine::new(stage).unwrap()),
        [[0, 0, 0, 255], [0, 51, 0, 255], [0, 0, 0, 255]]
    );
}

#[test]
fn a_layer_with_its_own_camera_ignores_the_stages() {
    let mut stage = Stage::new();
    stage.add(block(RED));
    let (caption, camera) = (stage.add_layer("caption"), stage.camera());
    stage.add_camera(caption);
    stage.add_to(caption, block(BLUE).at(-7.0, 0.0, 0.0));
    stage.displace(camera, Vec3::NEG_X * 7.0);
    assert_eq!(
        across(&mut Engine::new(stage).unwrap()),
        [BLUE, TRANSPARENT, RED].map(Color::to_rgba8)
    );
}

#[test]
fn a_span_shows_a_layer_and_places_its_animations() {
    let mut stage = Stage::new();
    let (node, layer) = (stage.add(Composite), stage.add_layer("late"));
    stage.add_to(layer, Background::new(RED));
    stage.set_span(layer, 1.0, 2.0);
    stage.play_on(layer, node.x().to(10.0).over(10.0));
    stage.play(wait(3.0));
    let mut engine = Engine::new(stage).unwrap();
    let seen = [2.5, 0.9, 1.0, 1.5, 2.0].map(|time| {
        engine.seek(time).unwrap();
        (across(&mut engine)[0][3], x(&engine, node))
    });
    assert_eq!(seen, [(0, 1.0), (0, 0.0), (255, 0.0), (255, 0.5), (0, 1.0)]);
}

#[test]
fn pausing_a_folder_pauses_the_animations_within_it_and_no_others() {
    let mut stage = Stage::new();
    let [inside, outside] = [(); 2].map(|()| stage.add(Composite));
    let (folder, layer) = (stage.add_folder("world"), stage.add_layer("actors"));
    stage.reparent(layer, folder);
    stage.play_on(layer, creep(inside));
    stage.play(creep(outside));
    let mut engine = Engine::new(stage).unwrap();
    for paused in [true, false] {
        engine.edit(move |stage| stage.set_paused(folder, paused)).unwrap();
        engine.advance(frames(5)).unwrap();
    }
    assert_eq!([x(&engine, inside), x(&engine, outside)], [6.0, 11.0]);
}

#[test]
fn the_default_camera_shows_16_by_9() {
    let mut stage = Stage::new();
    stage.add(Solid::cuboid(15.5, 8.5, 0.0).material(Material::unlit(RED)));
    let image = picture(&mut Engine::new(stage).unwrap());
    let alphas = [(0, 18), (1, 18), (32, 0), (32, 1)].map(|(x, y)| image.pixel(x, y).unwrap()[3]);
    assert_eq!(alphas, [0, 255, 0, 255]);
}
