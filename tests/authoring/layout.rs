//! Placing things by each other, by the frame, and in rows, columns, grids and tables.
#![cfg(feature = "layout")]

use kinora::explain::*;
use kinora::prelude::*;

use crate::{assert_every_way_agrees, at, bare_stage, error_of, rect_of};

/// A user's object, which has only bounds, and those far from its origin.
#[derive(Clone)]
struct Block(Vec2);

impl GraphicObject for Block {
    fn draw(&self, _: &mut Canvas) {}

    fn bounds(&self) -> Option<Aabb> {
        Some(Rect::new([5.0, 7.0], vec2(5.0, 7.0) + self.0).into())
    }
}

/// The values are from Chromium 156, for boxes with `flex: none` in the CSS that each case names,
/// with `box-sizing: border-box`: the container's size, then each box's top left corner, in pixels.
#[test]
fn boxes_lie_where_chromium_puts_them() {
    let sizes = [[200.0, 100.0], [100.0, 300.0], [300.0, 200.0], [150.0, 50.0], [50.0, 150.0]];
    #[rustfmt::skip]
    let cases = [
        ("flex; gap: 25px; padding: 50px; align-items: center",
         Layout::row().padding(0.5),
         [[1000.0, 400.0], [50.0, 150.0], [275.0, 50.0], [400.0, 100.0], [725.0, 175.0], [900.0, 125.0]]),
        ("flex column; gap: 50px; align-items: flex-end",
         Layout::column().gap(0.5).align(Alignment::End),
         [[300.0, 1000.0], [100.0, 0.0], [200.0, 150.0], [0.0, 500.0], [150.0, 750.0], [250.0, 850.0]]),
        ("flex wrap; width: 550px; gap: 25px; padding: 25px; align-items: flex-start; place-content: center",
         Layout::row().wrap(5.5).padding(0.25).align(Alignment::Start),
         [[550.0, 750.0], [112.5, 25.0], [337.5, 25.0], [37.5, 350.0], [362.5, 350.0], [250.0, 575.0]]),
        ("flex; 1200px by 400px; gap: 25px; align-items: flex-end; justify-content: space-between",
         Layout::row().width(12.0).height(4.0).align(Alignment::End).justify(Justify::SpaceBetween),
         [[1200.0, 400.0], [0.0, 300.0], [300.0, 100.0], [500.0, 200.0], [900.0, 350.0], [1150.0, 250.0]]),
        ("flex column wrap; height: 500px; gap: 25px; align-items: center; justify-content: space-evenly",
         Layout::column().wrap(5.0).justify(Justify::SpaceEvenly),
         [[525.0, 500.0], [0.0, 25.0], [50.0, 175.0], [225.0, 12.5], [300.0, 250.0], [350.0, 337.5]]),
        ("grid; repeat(3, auto); gap: 50px; padding: 25px; place-items: center",
         Layout::grid(3).gap(0.5).padding(0.25),
         [[750.0, 550.0], [25.0, 125.0], [275.0, 25.0], [425.0, 75.0], [50.0, 425.0], [300.0, 375.0]]),
    ];
    for (css, layout, expected) in cases {
        let mut stage = Stage::new();
        let whole = stage.add(layout.with_all(sizes.map(|size| Block(Vec2::from(size) / 100.0))));
        let engine = at(stage, 0.0);
        let corner = |node: NodeId| Side::TOP_LEFT.of(rect_of(&engine, node));
        let items = whole.items(engine.scene()).into_iter();
        let corners = items.map(|item| (corner(item) - corner(whole.id())).abs());
        let found = [rect_of(&engine, whole).size()].into_iter().chain(corners);
        let found: Vec<_> =
            found.map(|point| ((point * 1000.0).round() / 10.0).to_array()).collect();
        assert_eq!(found, expected, "{css}");
    }
}

fn row_of_three(stage: &mut Stage) -> (Handle<Container>, [Handle<Rectangle>; 3]) {
    let row = stage.add(Layout::row().gap(1.0));
    (row, [RED, LIME, CYAN].map(|color| stage.add(row.item(Rectangle::new(1.0, 1.0).fill(color)))))
}

#[test]
fn inserting_removing_and_swapping_move_the_others() {
    let mut stage = bare_stage(160, 90);
    let (row, [a, b, c]) = row_of_three(&mut stage);
    let d = stage.add(row.spare(Rectangle::new(3.0, 1.0)));
    let changes = [row.swap(0, 2), row.insert(1, d), row.remove_item(b), row.insert(0, a)];
    stage.play(sequence(changes.map(|change| change.over(1.0).ease(Ease::Linear))));
    let xs = |time| {
        let engine = at(stage.clone(), time);
        [a, b, c].map(|node| (rect_of(&engine, node).center().x * 100.0).round() / 100.0)
    };
    assert_eq!(xs(0.0), [-2.0, 0.0, 2.0]);
    assert_eq!(xs(1.0), [2.0, 0.0, -2.0]);
    assert_eq!(xs(1.5), [3.0, 1.0, -3.0]);
    assert_eq!([xs(3.0)[0], xs(3.0)[2], xs(4.0)[0], xs(4.0)[2]], [3.0, -3.0, -3.0, -1.0]);
    assert_eq!(row.items(at(stage.clone(), 4.0).scene()), [a, c, d].map(Handle::id));
    assert_every_way_agrees(stage);
}

#[test]
fn changes_that_overlap_all_happen_and_nothing_jumps() {
    let mut stage = bare_stage(160, 90);
    let (row, [a, b, c]) = row_of_three(&mut stage);
    stage.play(stagger(0.3, [row.swap(0, 1), row.swap(1, 2)]));
    stage.play(row.swap(0, 1).with(row.remove_item(a)).delay(1.0));
    let mut engine = Engine::new(stage.clone()).unwrap();
    for _ in 0..50 {
        let before = rect_of(&engine, b).center();
        engine.step_forward().unwrap();
        assert!(before.distance(rect_of(&engine, b).center()) < 0.6);
    }
    assert_eq!(row.items(engine.scene()), [c.id(), b.id()]);
    assert_every_way_agrees(stage);
}

#[test]
fn a_card_fits_its_content_and_an_items_own_motion_disturbs_nothing() {
    let mut stage = bare_stage(160, 90);
    let row = stage.add(Layout::row().gap(0.0));
    let card = stage.add(row.item(Layout::column().padding(0.5).fill(TEAL)));
    let content = stage.add(card.item(Rectangle::new(1.0, 1.0).scaled(2.0)));
    let next = stage.add(row.item(Circle::new(1.0)));
    let wobble = next.grow_in().with(next.move_by(Vec3::Y * 3.0)).with(card.indicate());
    stage.play(content.width().to(3.0).with(wobble));
    let engine = at(stage.clone(), 0.5);
    assert_eq!(engine.scene().require(card).unwrap().size(), vec2(5.0, 3.0));
    assert_eq!(engine.scene().require(row).unwrap().size(), vec2(7.0, 3.0));
    assert_every_way_agrees(stage);
}

#[test]
fn an_item_that_an_edit_adds_or_removes_takes_and_gives_up_its_room() {
    let mut stage = bare_stage(160, 90);
    let (row, [a, ..]) = row_of_three(&mut stage);
    let add = edit(move |scene| _ = scene.add(row.item(Rectangle::new(2.0, 1.0))));
    stage.play(row.swap(0, 1).then(add).then(row.swap(0, 3)).then(a.remove()).then(wait(0.1)));
    let width = |time| at(stage.clone(), time).scene().require(row).unwrap().size().x;
    assert_eq!([0.0, 0.9, 1.3].map(width), [5.0, 8.0, 6.0]);
    assert_every_way_agrees(stage);
}

#[test]
fn things_stay_next_to_each_other_in_a_chain_and_within_a_layout() {
    let mut stage = bare_stage(160, 90);
    let row = stage.add(Layout::row());
    let group = stage.add(row.item(Composite));
    let a = stage.add_to(group, Rectangle::new(2.0, 2.0));
    let b = Rectangle::new(1.0, 1.0).next_to(a, Side::RIGHT, 0.5).align_to(a, Side::TOP);
    let b = stage.add_to(group, b);
    let c = stage.add(Circle::new(1.0).anchored(Anchor::TOP).next_to(b, Side::BOTTOM, 0.0));
    stage.play(a.width().to(4.5));
    let engine = at(stage.clone(), 1.0);
    assert_eq!(rect_of(&engine, b), Rect::new([2.0, 0.0], [3.0, 1.0]));
    assert!(rect_of(&engine, c).center().abs_diff_eq(vec2(2.5, -1.0), 1e-5));
    assert_every_way_agrees(stage);
}

#[test]
fn what_is_pinned_keeps_its_corner_in_any_picture_and_as_the_camera_moves() {
    for (width, height, corner) in [(160, 90, [-7.5, 4.0]), (90, 160, [-2.03125, 4.0])] {
        let mut stage = Stage::new();
        let square = stage.add(Rectangle::new(1.0, 1.0).pinned(Side::TOP_LEFT, 0.5));
        stage.set_size(width, height);
        stage.play(stage.camera().x().to(3.0));
        for (time, shift) in [(0.0, 0.0), (1.0, 3.0)] {
            let found = Side::TOP_LEFT.of(rect_of(&at(stage.clone(), time), square));
            assert!(found.abs_diff_eq(Vec2::from(corner) + Vec2::X * shift, 1e-3), "{found}");
        }
    }
}

#[test]
fn a_table_lines_words_up_on_the_left_and_numbers_on_the_right() {
    let mut stage = Stage::new();
    let table = stage.add(Table::new([["Sort", "Steps"], ["Bubble", "4,950"], ["gap", "7"]]));
    let engine = at(stage, 0.0);
    let cell = |row, column| rect_of(&engine, table.cell(engine.scene(), row, column).unwrap());
    assert!((cell(1, 0).min.x - cell(2, 0).min.x).abs() < 1e-5);
    assert!((cell(1, 1).max.x - cell(2, 1).max.x).abs() < 1e-5);
    assert!((cell(2, 0).min.y - cell(2, 1).min.y).abs() < 1e-5, "a descender moves no baseline");
    assert!(table.cell(engine.scene(), 3, 0).is_err() && table.cell(engine.scene(), 0, 2).is_err());
}

#[test]
fn mistakes_are_named() {
    assert!(error_of(|s| _ = s.add(Layout::grid(0))).contains("from 1 to 1000 columns"));
    assert!(error_of(|s| _ = s.add(Layout::row().gap(f32::NAN))).contains("gap is not finite"));
    let ragged = error_of(|s| _ = s.add(Table::new([&["a", "b"][..], &["c"]])));
    assert_eq!(ragged, "row 1 of the table has 1 cells, and the header has 2");
    let beyond = error_of(|s| {
        let (row, _) = row_of_three(s);
        s.play(row.swap(0, 3));
    });
    assert_eq!(beyond, "a place in the layout is 3, which is out of range: there are 3");
    let stranger = error_of(|s| {
        let (row, dot) = (row_of_three(s).0, s.add(Circle::new(1.0)));
        s.play(row.insert(0, dot));
    });
    assert!(stranger.contains("is no item of this layout"));
}
