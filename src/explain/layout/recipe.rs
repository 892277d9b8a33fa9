use glam::Vec2;

use super::container::{Container, add_item, keep_arranged};
use super::rules::{Alignment, Flow, Justify, Rules};
use crate::draw::{Paint, Stroke};
use crate::explain::attached::AnySpawn;
use crate::graphics::Styled;
use crate::math::Color;
use crate::scene::{Handle, NodeId, Scene, Spawn};

/// A row, a column, a grid or a card, ready to be added to a scene, where it is a [`Container`].
///
/// Its origin is its middle, and it is as large as its items need. They are laid out again whenever
/// one changes its shape, as a text does when it says something else. As in CSS, moving, turning or
/// scaling an item's node disturbs no other.
///
/// ```
/// use kinora::explain::Layout;
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let row = stage.add(Layout::row().gap(0.5));
/// let cards = ["B", "A"].map(|name| stage.add(row.item(Layout::card(Text::new(name)).fill(TEAL))));
/// stage.play(row.swap(0, 1));
///
/// let mut engine = Engine::new(stage)?;
/// engine.seek(9.0)?;
/// assert_eq!(row.items(engine.scene()), [cards[1].id(), cards[0].id()]);
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is drawn until it is added to a scene"]
pub struct Layout {
    pub(super) container: Container,
    items: Vec<AnySpawn>,
}

impl Layout {
    pub(super) fn new(flow: Flow) -> Self {
        let (alignment, justify, padding, size, wraps) = Default::default();
        let rules =
            Rules { flow, gap: Vec2::splat(0.25), padding, alignment, justify, size, wraps };
        Self { container: Container::new(rules), items: Vec::new() }
    }

    /// Items from left to right.
    pub fn row() -> Self {
        Self::new(Flow::Row)
    }

    /// Items from top to bottom.
    pub fn column() -> Self {
        Self::new(Flow::Column)
    }

    /// Items in reading order, in this many columns. Each column and row fits its largest.
    pub fn grid(columns: usize) -> Self {
        Self::new(Flow::Grid(vec![None; columns.min(usize::from(u16::MAX))]))
    }

    /// A column with `content` in it, padded, on a dark, rounded background.
    pub fn card(content: impl Spawn + Clone + Send + Sync + 'static) -> Self {
        Self::column().with(content).padding_xy(0.45, 0.3).rounded(0.2).fill(Color::hex(0x2b2e4a))
    }

    /// Adds an item after the others. To keep its handle, use [`Handle::item`] instead.
    pub fn with(mut self, item: impl Spawn + Clone + Send + Sync + 'static) -> Self {
        self.items.push(AnySpawn::new(item));
        self
    }

    /// Adds several items.
    pub fn with_all(
        self,
        items: impl IntoIterator<Item = impl Spawn + Clone + Send + Sync + 'static>,
    ) -> Self {
        items.into_iter().fold(self, Self::with)
    }

    fn changed(mut self, change: impl FnOnce(&mut Rules)) -> Self {
        change(&mut self.container.rules);
        self
    }

    /// Sets the room between items. By default it is 0.25.
    pub fn gap(self, gap: f32) -> Self {
        self.gap_xy(gap, gap)
    }

    /// Sets the room between columns, and between rows.
    pub fn gap_xy(self, across: f32, down: f32) -> Self {
        self.changed(|rules| rules.gap = Vec2::new(across, down))
    }

    /// Sets the room round the items. By default there is none.
    pub fn padding(self, padding: f32) -> Self {
        self.padding_xy(padding, padding)
    }

    /// Sets the room to the left and right of the items, and above and below them.
    pub fn padding_xy(self, across: f32, down: f32) -> Self {
        self.changed(|rules| rules.padding = Vec2::new(across, down))
    }

    /// Sets where the items lie across it. By default they are centred.
    pub fn align(self, alignment: Alignment) -> Self {
        self.changed(|rules| rules.alignment = alignment)
    }

    /// Sets how the items share the room that a fixed size leaves. By default they are centred.
    pub fn justify(self, justify: Justify) -> Self {
        self.changed(|rules| rules.justify = justify)
    }

    /// Fixes its width, padding included.
    pub fn width(self, width: f32) -> Self {
        self.changed(|rules| rules.size[0] = Some(width))
    }

    /// Fixes its height, padding included.
    pub fn height(self, height: f32) -> Self {
        self.changed(|rules| rules.size[1] = Some(height))
    }

    /// Fixes the width of a row or the height of a column. Items that do not fit start another.
    pub fn wrap(self, length: f32) -> Self {
        self.changed(|rules| {
            rules.size[usize::from(rules.flow == Flow::Column)] = Some(length);
            rules.wraps = true;
        })
    }

    /// Gives it a background.
    pub fn fill(self, paint: impl Into<Paint>) -> Self {
        Self { container: self.container.fill(paint), ..self }
    }

    /// Gives it a border.
    pub fn stroke(self, paint: impl Into<Paint>, stroke: impl Into<Stroke>) -> Self {
        Self { container: self.container.stroke(paint, stroke), ..self }
    }

    /// Rounds the corners of its background and border.
    pub fn rounded(mut self, radius: f32) -> Self {
        self.container.background.set_corner_radius(radius);
        self
    }
}

impl Spawn for Layout {
    type Object = Container;

    fn spawn(self, scene: &mut Scene, parent: Option<NodeId>) -> Handle<Container> {
        let container = self.container.spawn(scene, parent);
        keep_arranged(scene, container);
        for item in self.items {
            add_item(scene, container, false, |scene, holder| item.add_to(scene, holder));
        }
        container
    }
}
