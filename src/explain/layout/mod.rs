//! Placing things by each other, by the frame, and in rows, columns, grids and tables.

mod arrange;
#[cfg(feature = "layout")]
mod container;
mod frame;
#[cfg(feature = "layout")]
mod order;
#[cfg(feature = "layout")]
mod recipe;
#[cfg(feature = "layout")]
mod rules;
#[cfg(feature = "layout")]
mod table;

pub use arrange::{Arrange, Arranged, MoveNextTo};
#[cfg(feature = "layout")]
pub use {
    container::{Container, Item},
    order::Reorder,
    recipe::Layout,
    rules::{Alignment, Justify},
    table::Table,
};
