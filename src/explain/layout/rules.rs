//! Where boxes of given sizes go, by the rules of CSS flexbox.

use glam::Vec2;
use taffy::style_helpers::{auto, length};
use taffy::{AlignContent, AlignItems, FlexDirection, FlexWrap, Size, TaffyTree};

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
    /// The share of the spare room that lies before an item.
    fn share(self) -> f32 {
        match self {
            Self::Start => 0.0,
            Self::Center => 0.5,
            Self::End => 1.0,
        }
    }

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
        taffy::Style {
            flex_direction: match self.flow {
                Flow::Column => FlexDirection::Column,
                _ => FlexDirection::Row,
            },
            size: Size { width, height },
            gap: Size { width: length(self.gap.x), height: length(self.gap.y) },
            padding: taffy::Rect { left: across, right: across, top: down, bottom: down },
            align_items: self.alignment.in_css(),
            align_content: if self.wraps { AlignContent::CENTER } else { AlignContent::STRETCH },
            justify_content: match self.justify {
                Justify::Start => AlignContent::START,
                Justify::Center => AlignContent::CENTER,
                Justify::End => AlignContent::END,
                Justify::SpaceBetween => AlignContent::SPACE_BETWEEN,
                Justify::SpaceEvenly => AlignContent::SPACE_EVENLY,
            },
            flex_wrap: if self.wraps { FlexWrap::Wrap } else { FlexWrap::NoWrap },
            ..Default::default()
        }
    }

    /// The size of the whole, and where each box goes in a whole whose middle is the origin.
    pub fn place(&self, sizes: &[Vec2]) -> Option<(Vec2, Vec<Rect>)> {
        self.check().ok()?;
        match &self.flow {
            Flow::Grid(columns) => self.place_in_grid(columns, sizes),
            _ => self.place_in_line(sizes),
        }
    }

    /// A grid's columns lie as the items of a row do, and its rows as those of a column.
    fn place_in_grid(
        &self,
        columns: &[Option<Alignment>],
        sizes: &[Vec2],
    ) -> Option<(Vec2, Vec<Rect>)> {
        let cell = |index: usize| (index % columns.len(), index / columns.len());
        let mut widths = vec![Vec2::ZERO; columns.len()];
        let mut heights = vec![Vec2::ZERO; sizes.len().div_ceil(columns.len())];
        for (index, size) in sizes.iter().enumerate() {
            let (column, row) = cell(index);
            widths[column].x = widths[column].x.max(size.x);
            heights[row].y = heights[row].y.max(size.y);
        }
        let line = |flow, justify| Self { flow, justify, wraps: false, ..*self };
        let (across, lefts) = line(Flow::Row, self.justify).place_in_line(&widths)?;
        let (down, tops) = line(Flow::Column, Justify::Center).place_in_line(&heights)?;
        let placed = sizes.iter().enumerate().map(|(index, &size)| {
            let (column, row) = cell(index);
            let share = Vec2::new(columns[column].unwrap_or(self.alignment).share(), 0.5);
            let spare = widths[column] + heights[row] - size;
            let corner = Vec2::new(lefts[column].min.x, tops[row].min.y) + spare * share;
            Rect::new(corner, corner + size)
        });
        Some((Vec2::new(across.x, down.y), placed.collect()))
    }

    fn place_in_line(&self, sizes: &[Vec2]) -> Option<(Vec2, Vec<Rect>)> {
        let mut tree = TaffyTree::<()>::with_capacity(sizes.len() + 1);
        tree.disable_rounding();
        let leaves = sizes.iter().map(|size| {
            let size = Size { width: length(size.x), height: length(size.y) };
            tree.new_leaf(taffy::Style { size, flex_shrink: 0.0, ..Default::default() }).ok()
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
