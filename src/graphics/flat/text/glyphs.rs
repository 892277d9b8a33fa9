//! Glyphs in their places: what a text, a formula and a piece of code are all laid out as.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::{Affine2, Vec2};

use super::Span;
use super::font::Ink;
use crate::draw::{Paint, Path, Stroke};
use crate::error::Warning;
use crate::graphics::flat::figure::Figure;
use crate::graphics::{Memo, Style};
use crate::math::{IndirectSort, Rect};

/// How far a line's box reaches above its capitals and below its baseline, in ems.
pub(super) const MARGIN: f32 = 0.22;

#[derive(Clone, Debug)]
pub struct Glyph {
    pub ink: Ink,
    pub position: Vec2,
    /// Units to the em.
    pub size: f32,
    /// The room that it takes in its line.
    pub cell: Rect,
    /// The bytes of the source that it shows.
    pub source: Range<usize>,
    /// Which letter, word and line it belongs to, in reading order.
    pub ranks: [usize; 3],
    /// Its own fill, in place of the style's.
    pub paint: Option<Paint>,
    /// In a formula, which symbol it is.
    pub symbol: Option<char>,
}

impl Glyph {
    pub fn place(&self) -> Affine2 {
        Affine2::from_scale_angle_translation(Vec2::splat(self.size), 0.0, self.position)
    }

    pub fn bounds(&self) -> Rect {
        let Rect { min, max } = self.ink.path.bounds();
        Rect::new(min * self.size + self.position, max * self.size + self.position)
    }

    /// A copy that is scaled about the origin, and then moved.
    pub fn moved(&self, scale: f32, offset: Vec2) -> Self {
        let cell = Rect::new(self.cell.min * scale + offset, self.cell.max * scale + offset);
        let (position, size) = (self.position * scale + offset, self.size * scale);
        Self { position, size, cell, ..self.clone() }
    }
}

/// The least rectangle around two.
pub(super) fn union(a: Rect, b: Rect) -> Rect {
    Rect { min: a.min.min(b.min), max: a.max.max(b.max) }
}

#[derive(Debug)]
pub struct Glyphs {
    /// What spans are looked for in.
    pub source: Arc<str>,
    /// For a formula, what turns a span's LaTeX into the notation of `source`.
    pub notation: Option<fn(&str) -> Option<String>>,
    /// Units to the em.
    pub size: f32,
    /// Those with any ink.
    pub list: Vec<Glyph>,
    /// How many letters, words and lines have any.
    pub counts: [usize; 3],
    /// The box that they are set in.
    pub frame: Rect,
    /// The frame, and all the ink.
    pub bounds: Rect,
    pub warnings: Vec<Warning>,
    groups: OnceLock<Vec<Group>>,
    figures: OnceLock<Vec<OnceLock<Figure>>>,
    edges: OnceLock<Vec<Figure>>,
    stroke: Memo<(Stroke, [f32; 3], Path)>,
    selections: Mutex<Vec<(Span, Arc<Selection>)>>,
}

/// Glyphs of one paint that may touch. Filled as one path, they show no seam and no overlap.
#[derive(Debug)]
pub struct Group {
    pub members: Vec<usize>,
    area: OnceLock<Path>,
}

/// The glyphs that a span means.
#[derive(Debug)]
pub struct Selection {
    /// For each glyph, whether it is one of them.
    pub has: Vec<bool>,
    pub count: usize,
    /// The box around each occurrence, line by line. With none, the span is not there.
    pub boxes: Vec<Rect>,
    /// Where it starts or ends within a glyph.
    pub cuts: Vec<usize>,
    /// Whether the source has it, even if only as white space.
    pub is_found: bool,
}

impl Selection {
    pub fn rect(&self) -> Option<Rect> {
        self.boxes.iter().copied().reduce(union)
    }
}

impl Glyphs {
    pub fn new(source: Arc<str>, size: f32) -> Self {
        let (list, counts, warnings, groups, figures, edges, stroke, selections) =
            Default::default();
        let (notation, frame, bounds) =
            (None, Rect::centered(Vec2::ZERO), Rect::centered(Vec2::ZERO));
        Self {
            source,
            notation,
            size,
            list,
            counts,
            frame,
            bounds,
            warnings,
            groups,
            figures,
            edges,
            stroke,
            selections,
        }
    }

    /// Measures the list, and makes its ranks count from 0 with no gaps.
    pub fn finished(mut self, frame: Rect) -> Self {
        self.counts = std::array::from_fn(|unit| {
            let mut keys: Vec<usize> = self.list.iter().map(|glyph| glyph.ranks[unit]).collect();
            keys.indirect_sort();
            keys.dedup();
            for glyph in &mut self.list {
                glyph.ranks[unit] = keys.partition_point(|&key| key < glyph.ranks[unit]);
            }
            keys.len()
        });
        let bounds = self.list.iter().map(Glyph::bounds).fold(frame, union);
        Self { frame, bounds, ..self }
    }

    /// Scales all of it about the origin, and then moves it.
    pub fn moved(self, scale: f32, offset: Vec2) -> Self {
        let list = self.list.iter().map(|glyph| glyph.moved(scale, offset)).collect();
        let frame = Rect::new(self.frame.min * scale + offset, self.frame.max * scale + offset);
        Self { list, size: self.size * scale, ..self }.finished(frame)
    }

    /// The box that layout goes by. A text's does not depend on which letters it has.
    pub fn line_box(&self) -> Rect {
        let margin = Vec2::Y * MARGIN * self.size;
        match self.notation {
            Some(_) => self.bounds,
            None => Rect::new(self.frame.min - margin, self.frame.max + margin),
        }
    }

    pub fn select(&self, span: &Span) -> Arc<Selection> {
        let mut known = self.selections.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, selection)) = known.iter().find(|(own, _)| own == span) {
            return selection.clone();
        }
        let selection = Arc::new(self.find(span));
        known.push((span.clone(), selection.clone()));
        selection
    }

    fn find(&self, span: &Span) -> Selection {
        let ranges = match self.notation {
            Some(notation) => span.rewritten(notation).map(|span| span.ranges(&self.source)),
            None => Some(span.ranges(&self.source)),
        };
        let ranges = ranges.unwrap_or_default();
        let (mut cells, mut cuts) = (Vec::new(), Vec::new());
        let has = self.list.iter().map(|glyph| {
            let Range { start, end } = glyph.source;
            let first = ranges.partition_point(|range| range.end <= start);
            let mut overlapping = ranges[first..].iter().take_while(|range| range.start < end);
            // A fraction's bar stands for the whole fraction, and is no part of its numerator.
            let found = match self.notation {
                Some(_) => overlapping.position(|range| range.start <= start && end <= range.end),
                None => {
                    let ends = overlapping.clone().flat_map(|range| [range.start, range.end]);
                    cuts.extend(
                        ends.filter(|&at| start < at && at < end && glyph.symbol.is_none()),
                    );
                    overlapping.next().map(|_| 0)
                }
            };
            cells.extend(found.map(|index| ((first + index, glyph.ranks[2]), glyph.cell)));
            found.is_some()
        });
        let has: Vec<bool> = has.collect();
        cells.indirect_sort_by_key(|cell| cell.0);
        let lines = cells.chunk_by(|a, b| a.0 == b.0);
        let boxes = lines.filter_map(|line| line.iter().map(|cell| cell.1).reduce(union)).collect();
        Selection { has, count: cells.len(), boxes, cuts, is_found: !ranges.is_empty() }
    }

    /// Every glyph is in one. They are in the order of their first members.
    pub fn groups(&self) -> &[Group] {
        let same = |a: &Glyph, b: &Glyph| a.paint == b.paint;
        let group = |members| Group { members, area: OnceLock::new() };
        self.groups.get_or_init(|| self.touching(same).into_iter().map(group).collect())
    }

    /// The sets of glyphs that are `alike`, and whose boxes touch or nearly do.
    fn touching(&self, alike: impl Fn(&Glyph, &Glyph) -> bool) -> Vec<Vec<usize>> {
        fn root(parents: &mut [usize], mut index: usize) -> usize {
            while parents[index] != index {
                parents[index] = parents[parents[index]];
                index = parents[index];
            }
            index
        }
        let boxes: Vec<Rect> = self.list.iter().map(Glyph::bounds).collect();
        let mut parents: Vec<usize> = (0..boxes.len()).collect();
        let mut order = parents.clone();
        order.retain(|&index| self.list[index].ink.picture.is_none());
        order.indirect_sort_by(|&a, &b| boxes[a].min.x.total_cmp(&boxes[b].min.x));
        let gap = self.size * 2e-3;
        for (at, &a) in order.iter().enumerate() {
            for &b in
                order[at + 1..].iter().take_while(|&&b| boxes[b].min.x <= boxes[a].max.x + gap)
            {
                let level =
                    boxes[b].min.y.max(boxes[a].min.y) <= boxes[b].max.y.min(boxes[a].max.y) + gap;
                if level && alike(&self.list[a], &self.list[b]) {
                    let (a, b) = (root(&mut parents, a), root(&mut parents, b));
                    parents[a.max(b)] = a.min(b);
                }
            }
        }
        let mut sets = vec![Vec::new(); boxes.len()];
        (0..boxes.len()).for_each(|index| sets[root(&mut parents, index)].push(index));
        sets.retain(|set| !set.is_empty());
        sets
    }

    /// The outlines of a group's members as one path.
    pub fn area<'a>(&self, group: &'a Group) -> &'a Path {
        group.area.get_or_init(|| self.joined(&group.members))
    }

    fn joined(&self, members: &[usize]) -> Path {
        let placed = |glyph: &Glyph| glyph.ink.path.transformed(glyph.place()).clockwise();
        members.iter().map(|&index| placed(&self.list[index])).collect()
    }

    /// The edge of one glyph in its place, for what a shared outline cannot do.
    pub(super) fn figure(&self, index: usize) -> &Figure {
        let figures = self.figures.get_or_init(|| vec![OnceLock::new(); self.list.len()]);
        figures[index].get_or_init(|| {
            let glyph = &self.list[index];
            let path = glyph.ink.path.transformed(glyph.place());
            let edge = glyph.ink.picture.is_none().then(|| path.without_overlaps());
            Figure::new(edge.flatten().unwrap_or(path))
        })
    }

    /// The edges of all the ink but colour glyphs: one for each glyph, or for those that overlap.
    fn edges(&self) -> &[Figure] {
        let edges_of = |members: Vec<usize>| {
            let members = members.into_iter().filter(|&at| self.list[at].ink.picture.is_none());
            let figures: Vec<Figure> = members.map(|index| self.figure(index).clone()).collect();
            let joined = || figures.iter().map(|figure| figure.path.clockwise()).collect::<Path>();
            let merged = (figures.len() > 1).then(|| joined().without_overlaps()).flatten();
            merged.map_or(figures, |edge| vec![Figure::new(edge)])
        };
        self.edges
            .get_or_init(|| self.touching(|_, _| true).into_iter().flat_map(edges_of).collect())
    }

    /// The area that the style's stroke covers, along the edges of all the ink.
    pub fn stroked(&self, style: &Style) -> Path {
        let (stroke, trim) = (&style.stroke, style.trim());
        let make = || {
            let area = self.edges().iter().map(|edge| edge.outline(stroke, trim)).collect();
            (stroke.clone(), trim, area)
        };
        self.stroke.with(|old| old.0 == *stroke && old.1 == trim, make, |kept| kept.2.clone())
    }

    /// The edge of all the ink.
    pub fn outline(&self) -> Path {
        let pictures = self.list.iter().filter(|glyph| glyph.ink.picture.is_some());
        let pictures = pictures.map(|glyph| glyph.ink.path.transformed(glyph.place()));
        self.edges().iter().map(|edge| edge.path.clone()).chain(pictures).collect()
    }
}
