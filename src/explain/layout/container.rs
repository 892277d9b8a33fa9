//! A layout in a scene: its items, and where they are on this frame.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::order::Order;
use super::rules::{Flow, Rules};
use crate::draw::{FillRule, Path};
use crate::error::{Result, Warning};
use crate::explain::Region;
use crate::explain::region::Held;
use crate::graphics::{Composite, Rectangle, Style, Styled};
use crate::math::color::TRANSPARENT;
use crate::math::{Aabb, Color, Rect};
use crate::scene::{Canvas, GraphicObject, Handle, NodeId, NodeProperties, Property, Scene, Spawn};

/// What a [`Layout`](super::Layout) or a [`Table`](super::Table) is once it is in a scene. It draws
/// its background, and places its items.
///
/// A child that is added with `add_to` is no item: it moves with the container, and takes no room.
#[derive(Clone, Debug)]
pub struct Container {
    pub(super) rules: Rules,
    pub(super) background: Rectangle,
    /// The colour of the lines between a table's rows.
    pub(super) ruling: Option<Color>,
    /// Every item that it has been given, and whether that waits to be inserted.
    pub(super) members: Arc<Vec<(Held, bool)>>,
    pub(super) order: Order,
    arrangement: Arrangement,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Arrangement {
    size: Vec2,
    /// One for each member.
    places: Arc<[Place]>,
    /// How far below the top each row of a grid ends, but the last.
    row_ends: Arc<[f32]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Place {
    /// Of its holder.
    position: Vec2,
    /// How far it has been inserted, in 0..=1.
    presence: f32,
}

/// How large an item is as it comes or goes.
fn scale_at(presence: f32) -> f32 {
    0.4 + 0.6 * presence.min(1.0)
}

impl Container {
    pub(super) fn new(rules: Rules) -> Self {
        let (ruling, members, order, arrangement) = Default::default();
        let background = Rectangle::new(0.0, 0.0).fill(TRANSPARENT);
        Self { rules, background, ruling, members, order, arrangement }
    }

    /// Its width and height on this frame.
    pub fn size(&self) -> Vec2 {
        self.arrangement.size
    }

    /// Lays out each order that is being blended, and blends the results.
    fn arrange(&self, scene: &Scene) -> Arrangement {
        let rects: Vec<_> = self.members.iter().map(|(held, _)| held.rect(scene)).collect();
        let (mut places, mut size) = (vec![Place::default(); rects.len()], Vec2::ZERO);
        let (mut row_ends, mut heaviest) = (Vec::new(), 0.0);
        for (list, weight) in &self.order.blend {
            let (members, sizes): (Vec<usize>, Vec<Vec2>) = list
                .members(self)
                .filter_map(|member| Some((member, rects[member]?.size())))
                .unzip();
            let Some((whole, cells)) = self.rules.place(&sizes) else { continue };
            size += whole * *weight;
            for (&member, cell) in members.iter().zip(&cells) {
                places[member].position += cell.center() * *weight;
                places[member].presence += weight;
            }
            if let Flow::Grid(columns) = &self.rules.flow
                && *weight > heaviest
            {
                let end = |row: &[Rect]| {
                    row.iter().map(|cell| whole.y * 0.5 - cell.min.y).fold(0.0, f32::max)
                };
                row_ends = cells
                    .chunks(columns.len())
                    .map(|row| end(row) + self.rules.gap.y * 0.5)
                    .collect();
                row_ends.pop();
                heaviest = *weight;
            }
        }
        let centers: Vec<_> =
            places.iter().map(|place| place.position / place.presence.max(1e-9)).collect();
        for ((place, center), rect) in places.iter_mut().zip(&centers).zip(&rects) {
            place.position =
                center - rect.map_or(Vec2::ZERO, |rect| rect.center()) * scale_at(place.presence);
        }
        // Two that swap pass on either side of the line between them.
        for &(pair, height) in &self.order.arcs {
            let way = centers[pair[1]] - centers[pair[0]];
            let aside = match self.rules.flow {
                Flow::Column => Vec2::X,
                _ if way.x.abs() < 1e-4 && way.y.abs() > 1e-4 => Vec2::X,
                _ => Vec2::Y,
            };
            let thickness =
                pair.map(|member| rects[member].map_or(0.0, |rect| rect.size().dot(aside)));
            let length = pair.map(|member| {
                rects[member].map_or(0.0, |rect| rect.size().dot(aside.perp().abs()))
            });
            let lift = aside
                * height
                * (0.27 * (thickness[0] + thickness[1])).min(0.75 * (length[0] + length[1]));
            places[pair[0]].position += lift;
            places[pair[1]].position -= lift;
        }
        Arrangement { size, places: places.into(), row_ends: row_ends.into() }
    }
}

pub(super) fn keep_arranged(scene: &mut Scene, container: Handle<Container>) {
    let set = |own: &mut Container, arrangement: Arrangement| {
        own.background.set_width(arrangement.size.x.max(0.0));
        own.background.set_height(arrangement.size.y.max(0.0));
        own.arrangement = arrangement;
    };
    let arrangement = Property::of(container, "arrangement", |own| own.arrangement.clone(), set);
    scene.derive(arrangement, move |scene| {
        scene.get(container).map(|own| own.arrange(scene)).unwrap_or_default()
    });
}

/// Adds a member, which `spawn` puts in its holder.
pub(super) fn add_item(
    scene: &mut Scene,
    container: Handle<Container>,
    is_spare: bool,
    spawn: impl FnOnce(&mut Scene, NodeId) -> NodeId,
) {
    let holder = scene.add_to(container, Composite);
    let node = spawn(scene, holder.id());
    let held = Held::new(scene, node);
    let Some(own) = scene.get_mut(container) else { return };
    let index = own.members.len();
    Arc::make_mut(&mut own.members).push((held, is_spare));
    let place = move |scene: &Scene| {
        scene
            .get(container)
            .and_then(|own| own.arrangement.places.get(index).copied())
            .unwrap_or_default()
    };
    scene.derive(holder.position(), move |scene| place(scene).position.extend(0.0));
    scene.derive(holder.scale(), move |scene| Vec3::splat(scale_at(place(scene).presence)));
    // It is nearly gone before its neighbours have closed in.
    scene.derive(holder.opacity(), move |scene| {
        (place(scene).presence * 1.6 - 0.59).clamp(0.0, 1.0)
    });
}

/// Something to add to a [`Container`]: see [`Handle::item`].
#[derive(Clone, Debug)]
#[must_use = "nothing is drawn until it is added to a scene"]
pub struct Item<S> {
    container: Handle<Container>,
    inner: S,
    is_spare: bool,
}

impl<S: Spawn> Spawn for Item<S> {
    type Object = S::Object;

    fn spawn(self, scene: &mut Scene, _: Option<NodeId>) -> Handle<S::Object> {
        let mut handle = None;
        add_item(scene, self.container, self.is_spare, |scene, holder| {
            handle.insert(self.inner.spawn(scene, Some(holder))).id()
        });
        handle.expect("the item has been spawned")
    }
}

impl Handle<Container> {
    /// An item that goes after the others, wherever it is added.
    pub fn item<S: Spawn>(self, item: S) -> Item<S> {
        Item { container: self, inner: item, is_spare: false }
    }

    /// An item that is hidden and takes no room, until it is [inserted](Self::insert).
    pub fn spare<S: Spawn>(self, item: S) -> Item<S> {
        Item { container: self, inner: item, is_spare: true }
    }

    /// Its items, in the order that they are in or are moving to.
    pub fn items(self, scene: &Scene) -> Vec<NodeId> {
        let Some(own) = scene.get(self) else { return Vec::new() };
        own.present(scene).into_iter().map(|member| own.members[member].0.node).collect()
    }

    /// The box around the items at these places in its order, such as one row of a table.
    pub fn items_region(self, places: std::ops::Range<usize>) -> Region {
        Region::within(self, move |scene| {
            let items = self.items(scene);
            let rects = items
                .get(places.clone())?
                .iter()
                .filter_map(|&item| Region::from(item).rect(scene, Some(self.id())));
            rects.reduce(|a, b| Rect::new(a.min.min(b.min), a.max.max(b.max)))
        })
    }

    /// The room between its columns, and between its rows. Below zero it is zero.
    pub fn gap(self) -> Property<Vec2> {
        Property::of(
            self,
            "gap",
            |own| own.rules.gap,
            |own, gap| own.rules.gap = gap.max(Vec2::ZERO),
        )
    }
}

impl GraphicObject for Container {
    fn draw(&self, canvas: &mut Canvas) {
        if let Err(error) = self.rules.check() {
            return canvas.warn(Warning::new(error.to_string()));
        }
        self.background.draw(canvas);
        let Some(color) = self.ruling else { return };
        let half = self.size() * 0.5;
        for (row, end) in self.arrangement.row_ends.iter().enumerate() {
            // The line under the header is the strongest.
            let (thickness, alpha) = if row == 0 { (0.15, 0.8) } else { (0.06, 0.25) };
            let reach = Vec2::new(half.x, thickness * self.rules.gap.y * 0.5);
            let middle = Vec2::Y * (half.y - end);
            let line = Path::rectangle(Rect::new(middle - reach, middle + reach));
            canvas.fill(&line, &color.with_alpha(color.a * alpha).into(), FillRule::NonZero);
        }
    }

    fn bounds(&self) -> Option<Aabb> {
        self.background.bounds()
    }

    fn outline(&self) -> Option<Path> {
        self.background.outline()
    }

    fn needs_refresh(&self) -> bool {
        false
    }

    fn check(&self) -> Result<()> {
        self.rules.check().and_then(|()| self.background.check())
    }
}

/// The style of its background.
impl Styled for Container {
    fn style(&self) -> &Style {
        self.background.style()
    }

    fn style_mut(&mut self) -> &mut Style {
        self.background.style_mut()
    }
}
