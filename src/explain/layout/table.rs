use super::rules::{Alignment, Flow};
use super::{Container, Layout};
use crate::error::{Error, Result};
use crate::explain::Region;
use crate::graphics::{Font, Styled, Text};
use crate::math::Color;
use crate::math::color::WHITE;
use crate::scene::{Handle, NodeId, Scene, Spawn};

/// Rows of text under a header, ready to be added to a scene, where they are a grid of [`Text`]s in
/// a [`Container`]. A column of numbers lines up on the right, and any other on the left.
///
/// ```
/// use kinora::explain::{Table, box_around};
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let table = stage.add(Table::new([["Sort", "Steps"], ["Bubble", "4950"], ["Merge", "664"]]));
/// let steps = table.cell(&stage, 2, 1)?;
/// let mark = stage.add(box_around(table.row(2), 0.1).stroke(GOLD, 0.04));
/// stage.play(mark.draw_on().with(steps.fill().to(GOLD)));
/// # Engine::new(stage)?;
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is drawn until it is added to a scene"]
pub struct Table {
    rows: Vec<Vec<String>>,
    size: f32,
    color: Color,
    /// Of the header, and of the rest.
    fonts: [Font; 2],
    make: fn(&str) -> Text,
}

impl Table {
    /// A white table in Inter, 0.45 units to the em. The first row is its header.
    pub fn new(rows: impl IntoIterator<Item = impl IntoIterator<Item = impl ToString>>) -> Self {
        let rows =
            rows.into_iter().map(|row| row.into_iter().map(|cell| cell.to_string()).collect());
        let fonts = [Font::sans().variation("wght", 650.0), Font::sans().feature("tnum")];
        let (rows, fonts) = (rows.collect(), fonts.map(Result::unwrap_or_default));
        Self { rows, size: 0.45, color: WHITE, fonts, make: |cell| Text::new(cell) }
    }

    /// Sets the size of the em, in units.
    pub fn size(self, size: f32) -> Self {
        Self { size, ..self }
    }

    /// Sets the colour of its text and its lines.
    pub fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// Sets the font of its header, and that of the rest.
    pub fn fonts(self, header: &Font, body: &Font) -> Self {
        Self { fonts: [header.clone(), body.clone()], ..self }
    }

    /// Sets what lies between dollar signs as a formula: see [`Text::with_math`].
    #[cfg(feature = "formulas")]
    pub fn with_math(self) -> Self {
        Self { make: |cell| Text::new(cell).with_math(), ..self }
    }

    fn alignment(&self, column: usize) -> Alignment {
        let is_number = |cell: &String| {
            cell.is_empty()
                || (cell.contains(char::is_numeric) && !cell.contains(char::is_alphabetic))
        };
        let mut cells = self.rows.iter().skip(1).filter_map(|row| row.get(column));
        if cells.all(is_number) { Alignment::End } else { Alignment::Start }
    }
}

impl Spawn for Table {
    type Object = Container;

    fn spawn(self, scene: &mut Scene, parent: Option<NodeId>) -> Handle<Container> {
        let columns = self.rows.first().map_or(0, Vec::len);
        if let Some(row) = self.rows.iter().position(|row| row.len() != columns) {
            let problem =
                format!("has {} cells, and the header has {columns}", self.rows[row].len());
            scene.fail(Error::invalid(format!("row {row} of the table"), problem));
        }
        let flow = Flow::Grid((0..columns).map(|column| Some(self.alignment(column))).collect());
        let em = self.size;
        let mut layout =
            Layout::new(flow).gap_xy(1.4 * em, 0.7 * em).padding_xy(0.4 * em, 0.35 * em);
        layout.container.ruling = Some(self.color);
        for (index, row) in self.rows.iter().enumerate() {
            let text = |cell: &String| {
                (self.make)(cell).font(&self.fonts[index.min(1)]).size(em).fill(self.color)
            };
            layout = layout.with_all(row.iter().map(text));
        }
        layout.spawn(scene, parent)
    }
}

impl Container {
    fn columns(&self) -> usize {
        if let Flow::Grid(columns) = &self.rules.flow { columns.len() } else { 1 }
    }
}

impl Handle<Container> {
    /// The text in a cell of a table. The header is row 0.
    ///
    /// # Errors
    ///
    /// If the table is gone, or has no such cell, or the cell holds no text.
    pub fn cell(self, scene: &Scene, row: usize, column: usize) -> Result<Handle<Text>> {
        let (columns, items) = (scene.require(self)?.columns(), self.items(scene));
        let rows = items.len().div_ceil(columns.max(1));
        for (what, index, count) in [("the row", row, rows), ("the column", column, columns)] {
            if index >= count {
                return Err(Error::out_of_range(what, index as u64, count as u64));
            }
        }
        let text = items.get(row * columns + column).and_then(|&item| scene.downcast(item));
        text.ok_or_else(|| Error::invalid(format!("row {row}, column {column}"), "holds no text"))
    }

    /// The box around one row of a table or a grid.
    pub fn row(self, row: usize) -> Region {
        Region::within(self, move |scene| {
            let own = scene.get(self)?;
            let (first, reach) =
                (row.checked_mul(own.columns())?, own.size().x * 0.5 - own.rules.padding.x);
            let last = (first + own.columns()).min(self.items(scene).len());
            let mut rect = self.items_region(first..last).rect(scene, Some(self.id()))?;
            (rect.min.x, rect.max.x) = (-reach, reach);
            Some(rect)
        })
    }
}
