//! Draw calls and what is kept on the GPU.

use kinora::draw::DrawList;
use kinora::prelude::*;
use kinora::render::GpuStats;

use crate::gallery::{frames, picture, posed, rigged};
use crate::headless::{Api, Headless};

fn stats(gpu: &mut Headless, stage: &mut Stage) -> GpuStats {
    let mut list = DrawList::new(160, 90);
    stage.draw(&mut list, &View::default());
    gpu.image(&list);
    gpu.renderer.stats()
}

/// Where item `index` of a crowd stands. All of them are in view.
fn place(index: usize) -> Vec3 {
    vec3((index % 100) as f32 * 0.15 - 7.5, (index / 100 % 100) as f32 * 0.08 - 4.0, 0.0)
}

/// Checks that a crowd of `many` takes the draw calls of a crowd of 100, and gives their number.
fn calls_for_any_crowd(many: usize, add: impl Fn(&mut Stage, usize) -> NodeId) -> usize {
    let mut gpu = Headless::new(Api::Core33);
    let [few, many] = [100, many].map(|count| {
        let mut stage = Stage::new();
        for index in 0..count {
            let node = add(&mut stage, index);
            stage.reposition(node, place(index));
            stage.scale(node, 0.1);
        }
        stats(&mut gpu, &mut stage)
    });
    assert_eq!((few.draw_calls, few.uploads), (many.draw_calls, many.uploads));
    many.draw_calls
}

fn tile(shade: f32) -> Image {
    picture(16, |u, v| [u, v, shade, 1.0])
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn ten_thousand_labelled_sprites_of_a_hundred_kinds_take_one_draw_call() {
    let sheet = |kind| Sprite::grid(tile(kind as f32 / 100.0), 8, 8, FrameRate::default()).unwrap();
    let sheets: [_; 100] = std::array::from_fn(sheet);
    let label = Text::new("hp");
    let calls = calls_for_any_crowd(10_000, |stage, index| {
        let mut sprite =
            sheets[index % 100].clone().fit(1.0).tint(GOLD.mix(TEAL, index as f32 / 1e4));
        sprite.show_cel(index % 4, None);
        stage.add(Composite.with(sprite.faded(0.9)).with(label.clone())).id()
    });
    // The second puts the anti-aliased picture on the target.
    assert_eq!(calls, 2);
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn meshes_in_different_poses_and_colours_share_their_draw_calls() {
    let (mesh, cube) = (rigged(), Solid::cuboid(1.0, 1.0, 1.0));
    let calls = calls_for_any_crowd(300, |stage, index| {
        let hat = cube.clone().material(GOLD.mix(TEAL, index as f32 / 300.0));
        stage.add(Composite.with(posed(&mesh, index as f32 / 300.0)).with(hat)).id()
    });
    assert_eq!(calls, 3);
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn mesh_frames_go_up_once_and_are_chosen_by_offset() {
    let mut gpu = Headless::new(Api::Core33);
    for (kind, frames) in frames().into_iter().enumerate() {
        let mut stage = Stage::new();
        let node = stage.add(frames);
        let pictures = [0, 1, 2].map(|cel| {
            let mut list = DrawList::new(160, 90);
            stage.get_mut(node).unwrap().show_cel(cel, None);
            stage.draw(&mut list, &View::default());
            gpu.image(&list)
        });
        assert!(pictures[0] != pictures[1] && pictures[1] != pictures[2]);
        assert_eq!(gpu.renderer.stats().uploads, kind + 1);
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn what_an_object_took_is_freed_when_it_goes() {
    let mut gpu = Headless::new(Api::Core33);
    let mut stage = Stage::new();
    stage.add(Solid::new(rigged()));
    stats(&mut gpu, &mut stage);
    let before = gpu.driver_objects();
    for round in 0..3 {
        let parts = Composite.with(Solid::new(rigged())).with(Sprite::new(tile(0.0)));
        let node = stage.add(parts.with(Shape::new(Path::circle(1.0 + round as f32))));
        let held = stats(&mut gpu, &mut stage);
        assert_eq!((held.meshes, held.images, held.paths), (2, 1, 1));
        assert_eq!(gpu.driver_objects(), before + 3);

        stage.set_visible(node, false);
        assert_eq!(stats(&mut gpu, &mut stage).meshes, 2, "what is only hidden stays");
        stage.remove(node);
        let held = stats(&mut gpu, &mut stage);
        assert_eq!((held.meshes, held.images, held.paths), (1, 0, 0));
        assert_eq!(gpu.driver_objects(), before);
    }
    let fresh = kinora::render::GpuRenderer::new(&mut gpu.context).unwrap();
    std::mem::replace(&mut gpu.renderer, fresh).delete(&mut gpu.context);
    assert_eq!(gpu.driver_objects(), 0);
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_path_that_changes_on_every_frame_does_not_disturb_one_that_stays() {
    let mut gpu = Headless::new(Api::Core33);
    let mut stage = Stage::new();
    stage.add(Text::new("Still").size(3.0));
    let wave = stage.add(Shape::new(Path::default()).at(0.0, -4.0, 0.0));
    let mut list = DrawList::new(160, 90);
    let mut upper_part = None;
    // Enough edges in all for the table of outlines to grow and to be started afresh.
    for frame in 0..40 {
        let points = (0..3000).map(|i| vec2(i as f32 / 3000.0, ((i + frame) as f32).sin() * 0.2));
        list.clear();
        stage.get_mut(wave).unwrap().set_path(Path::polygon(points));
        stage.draw(&mut list, &View::default());
        let upper = gpu.image(&list).pixels()[..160 * 70 * 4].to_vec();
        assert!(upper.contains(&255) && *upper_part.get_or_insert(upper.clone()) == upper);
        assert!(gpu.renderer.stats().paths <= 6);
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_picture_that_the_driver_cannot_make_is_an_error() {
    let mut gpu = Headless::new(Api::Core33);
    for (width, height) in [(1 << 20, 1), (0, 10)] {
        let error =
            gpu.renderer.image(&mut gpu.context, &DrawList::new(width, height)).unwrap_err();
        assert!(error.to_string().contains(&format!("{width}x{height}")), "{error}");
    }
}

#[test]
#[ignore = "needs the corpus, EGL and Mesa"]
fn a_thousand_running_foxes_take_one_draw_call() {
    let fox = Model::open(crate::support::corpus("gltf/Fox.glb")).unwrap().fit(1.0);
    let (mut gpu, mut stage) = (Headless::new(Api::Core33), Stage::new());
    for index in 0..1000 {
        let fox = stage.add(fox.clone().scaled(0.5).at_point(place(index * 7)));
        stage.play(fox.clip("Run").starting_at(index as f64 / 1000.0).forever());
    }
    let (mut engine, mut list) = (Engine::new(stage).unwrap(), DrawList::new(160, 90));
    let pictures = [(); 2].map(|()| {
        engine.advance(0.3).unwrap();
        engine.draw(&mut list);
        gpu.image(&list)
    });
    let stats = gpu.renderer.stats();
    assert!(pictures[0] != pictures[1]);
    // One mesh and one texture; the second call puts the anti-aliased picture on the target.
    assert_eq!((stats.draw_calls, stats.uploads), (2, 2));
}
