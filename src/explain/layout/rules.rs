//! Where boxes of given sizes go, by the rules of CSS flexbox and grid.

use glam::Vec2;
use taffy::style_helpers::{auto, length};
use taffy::{AlignContent, AlignItems, Display, FlexDirection, FlexWrap, Size, TaffyTree};

use crate::error::{Error, Result, ensure_size};
use crate::math::Rect;

/// Where an item lies across its row or column, or within its cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Alignment {
    /// At the top of a row, or at the left of a column or a cell.
    Start,
    /// In the middle.
    #[default]
    Center,
    /// At the bottom of a row, or at the right of a column or a cell.
    End,
}

/// How the items of a row or a column share the room that is left along it, as in CSS.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Justify {
    /// They keep to its start.
    Start,
    /// They keep to its middle.
    #[default]
    Center,
    /// They keep to its end.
    End,
    /// The room goes between them.
    SpaceBetween,
    /// The room goes between them, and as much again before the first and after the last.
    SpaceEvenly,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Flow {
    Row,
    Column,
    /// How each column aligns its cells, where that differs from the whole.
    Grid(Vec<Option<Alignment>>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Rules {
    pub flow: Flow,
    pub gap: Vec2,
    pub padding: Vec2,
    pub alignment: Alignment,
    pub justify: Justify,
    pub size: [Option<f32>; 2],
    pub wraps: bool,
}

impl Alignment {
    fn in_css(self) -> AlignItems {
        match self {
            Self::Start => AlignItems::START,
            Self::Center => AlignItems::CENTER,
            Self::End => AlignItems::END,
        }
    }
}

impl Rules {
    pub fn check(&self) -> Result<()> {
        if matches!(&self.flow, Flow::Grid(columns) if !(1..=1000).contains(&columns.len())) {
            return Err(Error::invalid("a grid", "must have from 1 to 1000 columns"));
        }
        self.gap.to_array().into_iter().try_for_each(|gap| ensure_size("a layout's gap", gap))?;
        self.padding
            .to_array()
            .into_iter()
            .try_for_each(|room| ensure_size("a layout's padding", room))?;
        self.size.into_iter().flatten().try_for_each(|side| ensure_size("a layout's size", side))
    }

    fn container_style(&self) -> taffy::Style {
        let [width, height] = self.size.map(|side| side.map_or(auto(), length));
        let [across, down] = self.padding.to_array().map(length);
        let mut style = taffy::Style {
            size: Size { width, height },
            gap: Size { width: length(self.gap.x), height: length(self.gap.y) },
            padding: taffy::Rect { left: across, right: across, top: down, bottom: down },
            align_items: self.alignment.in_css(),
            align_content: AlignContent::CENTER,
            justify_content: match self.justify {
                Justify::Start => AlignContent::START,
                Justify::Center => AlignContent::CENTER,
                Justify::End => AlignContent::END,
                Justify::SpaceBetween => AlignContent::SPACE_BETWEEN,
                Justify::SpaceEvenly => AlignContent::SPACE_EVENLY,
            },
            flex_wrap: if self.wraps { FlexWrap::Wrap } else { FlexWrap::NoWrap },
            ..Default::default()
        };
        match &self.flow {
            Flow::Row => style.flex_direction = FlexDirection::Row,
            Flow::Column => style.flex_direction = FlexDirection::Column,
            Flow::Grid(columns) => {
                (style.display, style.grid_template_columns) =
                    (Display::Grid, vec![auto(); columns.len()]);
                (style.justify_items, style.align_items) = (style.align_items, AlignItems::CENTER);
            }
        }
        if !self.wraps && !matches!(self.flow, Flow::Grid(_)) {
            style.align_content = AlignContent::STRETCH;
        }
        style
    }

    /// The size of the whole, and where each box goes in a whole whose middle is the origin.
    pub fn place(&self, sizes: &[Vec2]) -> Option<(Vec2, Vec<Rect>)> {
        self.check().ok()?;
        let mut tree = TaffyTree::<()>::with_capacity(sizes.len() + 1);
        tree.disable_rounding();
        let leaves = sizes.iter().enumerate().map(|(index, size)| {
            let own = match &self.flow {
                Flow::Grid(columns) => columns[index % columns.len()].map(Alignment::in_css),
                _ => None,
            };
            let size = Size { width: length(size.x), height: length(size.y) };
            tree.new_leaf(taffy::Style {
                size,
                flex_shrink: 0.0,
                justify_self: own,
                ..Default::default()
            })
            .ok()
        });
        let leaves: Vec<_> = leaves.collect::<Option<_>>()?;
        let root = tree.new_with_children(self.container_style(), &leaves).ok()?;
        tree.compute_layout(root, <Size<_> as taffy::style_helpers::TaffyMaxContent>::MAX_CONTENT)
            .ok()?;
        let whole = tree.layout(root).ok()?.size;
        let whole = Vec2::new(whole.width, whole.height);
        let placed = leaves.iter().zip(sizes).map(|(&leaf, size)| {
            let at = tree.layout(leaf).ok()?.location;
            let corner = Vec2::new(at.x - whole.x * 0.5, whole.y * 0.5 - at.y);
            Some(Rect::new(corner, corner + Vec2::new(size.x, -size.y)))
        });
        Some((whole, placed.collect::<Option<_>>()?))
    }
}
