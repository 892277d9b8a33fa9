//! Arrows, braces, boxes, flashes and trails.

use kinora::explain::*;
use kinora::prelude::*;

use crate::{assert_every_way_agrees, at, bare_stage, error_of, record, rect_of};

#[test]
fn an_arrow_stops_at_a_round_edge_and_a_straight_one_and_carries_its_label() {
    let mut stage = bare_stage(160, 90);
    let node =
        stage.add(Composite.with(Circle::new(0.5)).with(Text::new("a").size(0.3)).scaled(2.0));
    let square = stage.add(Rectangle::new(2.0, 2.0).at(1.0, 0.0, 0.0));
    let label = Rectangle::new(0.2, 0.2).named("label");
    let arrow = stage.add(Connector::arrow(node, square).gap(0.0).label(label));
    stage.play(square.position().to([4.0, 3.0, 0.0]));

    let overlapping = at(stage.clone(), 0.0);
    assert_eq!(rect_of(&overlapping, arrow).size(), Vec2::ZERO);
    let engine = at(stage.clone(), 1.0);
    let own = engine.scene().require(arrow).unwrap();
    assert!(
        own.start().abs_diff_eq(vec2(0.8, 0.6), 1e-4)
            && own.end().abs_diff_eq(vec2(3.0, 2.25), 1e-4)
    );
    let label = rect_of(&engine, engine.scene().find(arrow, "label").unwrap()).center();
    let aside = label - own.start().midpoint(own.end());
    assert!(aside.normalize().abs_diff_eq(vec2(-0.6, 0.8), 1e-3) && aside.length() < 0.4);
    assert_every_way_agrees(stage);
}

#[test]
fn a_line_to_something_that_is_gone_shows_nothing() {
    let mut stage = bare_stage(160, 90);
    let far = stage.add(Circle::new(1.0).at(20.0, 0.0, 0.0));
    stage.add(Connector::line([0.0, 0.0], far).stroke(WHITE, 0.5));
    stage.play(wait(0.5).then(far.remove()).then(wait(0.5)));
    let is_blank =
        |time| crate::picture(stage.clone(), time).pixels().iter().all(|&byte| byte == 0);
    assert_eq!([0.0, 1.0].map(is_blank), [false, true]);
}

#[test]
fn a_box_goes_with_its_word_through_a_transform_and_with_a_follower() {
    let mut stage = bare_stage(160, 90);
    let leader = stage.add(Composite);
    let text = stage.add(Text::new("to be").font(&Font::mono()).size(1.0).align(Align::Left));
    let frame = stage.add(box_around(text.part("be"), 0.1));
    let line = stage.add(underline(text.part("be"), 0.0));
    stage.play(
        text.follow(leader, Vec3::ZERO)
            .with(leader.y().to(2.0))
            .with(text.transform_to("not to be")),
    );
    for (time, left, height) in [(0.0, 1.8, 0.0), (0.5, 3.0, 1.0), (1.0, 4.2, 2.0)] {
        let engine = at(stage.clone(), time);
        let (frame, line) = (rect_of(&engine, frame), rect_of(&engine, line));
        assert!(Side::LEFT.of(frame).abs_diff_eq(vec2(left - 0.1, height), 1e-4), "{frame:?}");
        assert!(
            (line.size().x - 1.2).abs() < 1e-4 && (line.min.y - frame.min.y - 0.1).abs() < 1e-4
        );
    }
    assert_every_way_agrees(stage);
}

#[test]
fn pointing_at_a_part_that_is_not_there_warns_only_while_it_would_show() {
    let mut stage = Stage::new();
    let text = stage.add(Text::new("before"));
    let [later, never] =
        ["after", "neither"].map(|part| stage.add(box_around(text.part(part), 0.1)));
    stage.play(text.transform_to("after").then(later.draw_on()).then(never.draw_on()));
    let warnings = |time| record(stage.clone(), time).unwrap().warnings().to_vec();
    assert_eq!([warnings(0.0), warnings(2.0)], [[], []]);
    assert_eq!(
        warnings(3.0)[0].to_string(),
        "the span \"neither\" is not part of what is pointed at"
    );
}

#[test]
fn a_trail_runs_from_where_its_node_was_to_where_it_is_even_if_that_is_derived() {
    let mut stage = bare_stage(160, 90);
    let (x, dot) = (stage.value(0.0_f32), stage.add(Circle::new(0.1)));
    stage.derive(dot.position(), move |scene| Vec3::X * x.get(scene));
    let trails =
        [Trail::behind(dot), Trail::behind(dot).fading_after(0.2)].map(|trail| stage.add(trail));
    stage.play(x.to(6.0).with(parallel(trails.map(|trail| trail.record(1.0)))));
    let engine = at(stage.clone(), 0.5);
    for (trail, start) in trails.into_iter().zip([0.0, 1.8]) {
        let Rect { min, max } = rect_of(&engine, trail);
        assert!(vec2(min.x, max.x).abs_diff_eq(vec2(start, 3.0), 1e-4), "{min} {max}");
    }
    assert_every_way_agrees(stage);
}

#[test]
fn indicating_and_flashing_leave_nothing_behind() {
    let mut stage = bare_stage(160, 90);
    let dot = stage.add(Circle::new(1.0).scaled(2.0));
    let flash = stage.add(Flash::around(dot, GOLD));
    stage.play(dot.indicate().with(flash.burst()));
    assert_eq!(dot.scale().read(at(stage.clone(), 0.4).scene()), Some(Vec3::splat(2.4)));
    assert!(crate::picture(stage.clone(), 0.0) == crate::picture(stage.clone(), 0.8));
    assert_every_way_agrees(stage);
}

#[test]
fn a_move_goes_to_where_a_derived_thing_is_when_it_starts() {
    let mut stage = bare_stage(160, 90);
    let axes = stage.add(Axes::new(0.0..10.0, 0.0..6.0));
    let (x, pointer) = (stage.value(0.0), stage.add(Rectangle::new(1.0, 1.0)));
    let dot = stage.add(axes.dot(x, 3.0));
    stage.play(x.to(8.0).over(0.5).then(pointer.move_next_to(dot, Side::TOP, 0.39)));
    let end = at(stage.clone(), 9.0).scene().position(pointer).unwrap();
    assert!(end.abs_diff_eq(vec3(3.0, 1.0, 0.0), 1e-4), "{end}");
    assert_every_way_agrees(stage);
}

#[test]
fn mistakes_are_named() {
    assert!(error_of(|s| _ = s.add(Brace::new([0.0, 0.0], Side::CENTER))).contains("needs a side"));
    assert!(
        error_of(|s| _ = s.add(Connector::line([0.0, 0.0], [f32::NAN, 0.0])))
            .contains("not finite")
    );
    let removed = error_of(|s| {
        let dot = s.add(Circle::new(1.0));
        s.remove(dot);
        s.add(box_around(dot, 0.1));
    });
    assert!(removed.contains("no longer exists"));
}
