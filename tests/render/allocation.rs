#[path = "../support/allocations.rs"]
mod allocations;

use super::*;

#[test]
fn recording_ordering_and_rendering_a_loop_again_allocates_nothing() {
    let mut stage = Stage::new();
    stage.set_size(320, 180);
    let ball = stage.add(Solid::sphere(2.0).material(GOLD));
    stage.add(Solid::torus(3.0, 0.5).faded(0.5).clipped(Path::circle(3.0)));
    for step in 0..20 {
        stage.add(Circle::new(1.0).fill(TEAL).turned(Vec3::Y, degrees(step as f32 * 9.0)).at(
            step as f32 - 10.0,
            0.0,
            0.0,
        ));
    }
    stage.play(ball.move_to([5.0, 0.0, 0.0]).over(1.0));
    let mut engine = Engine::new(stage).unwrap();
    let (mut list, mut renderer) = (DrawList::default(), CpuRenderer::new().threads(1));
    let mut pass = || {
        let mut count = 0;
        for frame in 0..30 {
            engine.seek_frame(frame).unwrap();
            let before = allocations::count();
            engine.draw(&mut list);
            renderer.render(&list).unwrap();
            count += allocations::count() - before;
        }
        count
    };
    assert!(pass() > 0);
    pass();
    assert_eq!(pass(), 0);
}
