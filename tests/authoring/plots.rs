//! Plots, as their ranges and parameters change.

use kinora::explain::*;
use kinora::prelude::*;

use crate::{assert_every_way_agrees, at, bare_stage, error_of, rect_of};

#[test]
fn a_graph_and_all_that_is_on_it_follow_the_ranges_and_the_parameters() {
    let mut stage = bare_stage(160, 90);
    let axes = stage.add(Axes::new(0.0..4.0, 0.0..4.0).size(8.0, 8.0).grid().at(1.0, 0.0, 0.0));
    let (a, x) = (stage.value(0.25_f32), stage.value(1.0));
    let graph = axes.graph_with(move |scene, x| a.get(scene) * x * x);
    let (curve, area) = (stage.add(graph.clone()), stage.add(graph.area(0.0, x)));
    let (dot, tangent) = (stage.add(graph.dot(x)), stage.add(graph.tangent(x, 2.0)));
    stage.play(a.to(0.75).with(x.to(3.0)).with(axes.y_range().to(0.0..12.0)));

    // Half way, y = x²/2 and x = 2, with 2 units to each of x and 1 to each of y.
    let engine = at(stage.clone(), 0.5);
    let (scene, place) = (engine.scene(), vec3(1.0, -2.0, 0.0));
    let path = |shape: Handle<Shape>| scene.require(shape).unwrap().path();
    assert!(scene.world_position(dot).unwrap().abs_diff_eq(place, 1e-5));
    assert!(axes.point(scene, 2.0, 2.0).abs_diff_eq(place, 1e-5));
    assert!(axes.data_at(scene, place).abs_diff_eq(vec2(2.0, 2.0), 1e-5));
    assert!(path(tangent).tangent_at(0.5).abs_diff_eq(Vec2::ONE.normalize(), 1e-3));
    assert!((path(tangent).length() - 2.0).abs() < 1e-4);
    assert!(path(area).bounds().max.abs_diff_eq(vec2(0.0, -2.0), 1e-5));
    assert!(path(area).contains([-2.0, -3.52], FillRule::NonZero));
    assert!(!path(area).contains([-2.0, -3.48], FillRule::NonZero));
    // The length of y = u²/8 from 0 to 8 is 4√5 + 2 asinh 2.
    assert!((path(curve).length() - 11.831_543).abs() < 1e-3);
    assert_every_way_agrees(stage);
}

#[test]
fn a_power_law_is_straight_on_logarithmic_axes() {
    let mut stage = Stage::new();
    let axes =
        stage.add(Axes::new(AxisRange::log(1.0..1e3), AxisRange::log(1.0..1e6)).size(8.0, 6.0));
    let (curve, bars) =
        (stage.add(axes.graph(|x| x * x)), stage.add(axes.bars([[10.0, 1e3]], 2.0)));
    let engine = at(stage, 0.0);
    assert!((engine.scene().require(curve).unwrap().path().length() - 10.0).abs() < 1e-3);
    assert!((rect_of(&engine, bars).size().y - 3.0).abs() < 1e-5);
}

#[test]
fn data_is_cut_to_the_axes_and_can_be_tweened() {
    let mut stage = bare_stage(160, 90);
    let axes = stage.add(Axes::new(-4.0..4.0, -2.0..2.0).size(8.0, 4.0));
    let data = stage.value(vec![vec2(-1.0, 1.0), vec2(1.0, 1.0), vec2(2.0, f32::NAN)]);
    let (bars, points) = (stage.add(axes.bars(data, 1.0)), stage.add(axes.points(data, 0.1)));
    let line = stage.add(axes.polyline(data));
    let circle = stage.add(axes.parametric(0.0, std::f32::consts::TAU, Vec2::from_angle));
    let gone = stage.add(axes.dot(9.0, 0.0));
    let [from, to] = [1.0, 5.0].map(|top| vec![vec2(-1.0, 2.0 - top), vec2(1.0, top)]);
    stage.play(data.property().between(from, to).delay(0.1));

    let engine = at(stage.clone(), 0.0);
    assert_eq!(rect_of(&engine, line), Rect::new([-1.0, 1.0], [1.0, 1.0]));
    assert!(
        (engine.scene().require(circle).unwrap().path().length() - std::f32::consts::TAU).abs()
            < 1e-3
    );
    assert!(!engine.scene().is_visible(gone));
    let engine = at(stage.clone(), 0.6);
    assert_eq!(rect_of(&engine, bars), Rect::new([-1.5, -1.0], [1.5, 2.0]));
    assert_eq!(engine.scene().require(points).unwrap().positions(), [vec3(-1.0, -1.0, 0.0)]);
    assert_every_way_agrees(stage);
}

#[test]
fn a_surface_spans_its_axes_with_z_up_and_follows_its_parameter() {
    let mut stage = bare_stage(160, 90);
    let axes = stage.add(Axes3::new(0.0..1.0, 0.0..2.0, 0.0..4.0).size(2.0, 6.0, 4.0));
    let tilt = stage.value(0.5_f32);
    let surface = stage.add(axes.surface_with(move |scene, _, y| tilt.get(scene) * y));
    stage.play(tilt.to(1.5).over(0.4));
    let engine = at(stage.clone(), 0.2);
    let own = engine.scene().require(axes).unwrap();
    assert_eq!(
        engine.scene().bounds(surface),
        Some(Aabb::new([-1.0, -2.0, -3.0], [1.0, 0.0, 3.0]))
    );
    assert_eq!(own.to_local([1.0, 2.0, 2.0]), vec3(1.0, 0.0, -3.0));
    assert_eq!(own.to_data([1.0, 0.0, -3.0]), vec3(1.0, 2.0, 2.0));
    assert_every_way_agrees(stage);
}

#[test]
fn a_number_line_keeps_its_dot_and_its_brace_as_it_zooms() {
    let mut stage = bare_stage(160, 90);
    let line = stage.add(NumberLine::new(0.0..10.0));
    let (dot, brace) =
        (stage.add(line.dot(3.0)), stage.add(Brace::new(line.region(2.0, 3.0), Side::TOP)));
    stage.play(line.range().to(2.0..4.0));
    let engine = at(stage.clone(), 1.0);
    assert_eq!(engine.scene().world_position(dot), Some(Vec3::ZERO));
    assert_eq!([rect_of(&engine, brace).min.x, rect_of(&engine, brace).max.x], [-5.0, 0.0]);
    assert_every_way_agrees(stage);
}

#[test]
fn mistakes_are_named() {
    assert!(error_of(|s| _ = s.add(Axes::new(1.0..1.0, 0.0..1.0))).contains("has no length"));
    assert!(error_of(|s| _ = s.add(NumberLine::new(0.0..f32::INFINITY))).contains("not finite"));
    assert!(
        error_of(|s| _ = s.add(Axes::new(0.0..1.0, 0.0..1.0).size(-1.0, 1.0))).contains("negative")
    );
    let mut stage = Stage::new();
    let line = stage.add(NumberLine::new(AxisRange::log(1.0..10.0)));
    stage.play(line.range().to(-1.0..10.0));
    let warning = crate::record(stage, 1.0).unwrap().warnings()[0].to_string();
    assert_eq!(warning, "the axis from -1 to 10 must stay above zero to be logarithmic");
}
