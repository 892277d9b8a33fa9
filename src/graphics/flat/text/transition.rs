//! One set of glyphs on its way to another.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{Affine2, Vec2};

use super::Span;
use super::glyphs::{Glyph, Glyphs};
use super::lettering::{Appearance, Lettering, Painter, widen};
use super::matching::common;
use super::span::is_word_character;
use crate::draw::{FillRule, Paint};
use crate::error::Result;
use crate::math::portable::PortableFloat;
use crate::math::{IndirectSort, Interpolate};
use crate::scene::Canvas;

/// A [`Plan`], and how far it has got.
#[derive(Clone, Debug)]
pub struct Transition {
    pub plan: Arc<Plan>,
    /// The share of its time that has passed.
    pub progress: f32,
    /// The share of their way that the moving glyphs have come.
    pub moved: f32,
}

/// Which glyph goes where.
#[derive(Debug)]
pub struct Plan {
    pub from: Arc<Glyphs>,
    to: Arc<Glyphs>,
    /// All that the object has shown before `to`.
    pub history: Vec<Arc<Glyphs>>,
    moves: Vec<Move>,
    /// The other glyphs of each side, which fade. Those of a chosen pair also travel this far.
    fades: [Vec<(usize, Option<Vec2>)>; 2],
}

#[derive(Debug)]
struct Move {
    /// A glyph of the old ones, and the new one that it becomes.
    glyphs: [usize; 2],
    /// How far it rises on its way, to pass those that come the other way.
    lift: f32,
}

/// What moves as one: a word, or any other character or symbol.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Text(&'a str, usize),
    Symbol(char),
    /// It matches nothing on the other side, so that no run of tokens spans two lines.
    LineEnd {
        side: usize,
    },
}

/// The tokens that `chosen` glyphs make, and the glyphs of each.
fn tokens<'a>(
    glyphs: &'a Glyphs,
    chosen: &[usize],
    by_word: bool,
    side: usize,
) -> (Vec<Key<'a>>, Vec<Vec<usize>>) {
    let mut chosen = chosen.to_vec();
    if glyphs.notation.is_none() {
        chosen.indirect_sort_by_key(|&index| glyphs.list[index].source.start);
    }
    let is_word =
        |glyph: &Glyph| glyphs.source[glyph.source.clone()].starts_with(is_word_character);
    let joins = |&a: &usize, &b: &usize| {
        let (a, b) = (&glyphs.list[a], &glyphs.list[b]);
        let is_next_letter = by_word && a.source.end == b.source.start && is_word(a) && is_word(b);
        a.symbol.or(b.symbol).is_none() && (a.source == b.source || is_next_letter)
    };
    let token = |members: &[usize]| {
        let [first, last] = [members[0], members[members.len() - 1]].map(|at| &glyphs.list[at]);
        let text = || Key::Text(&glyphs.source[first.source.start..last.source.end], members.len());
        (first.symbol.map_or_else(text, Key::Symbol), members.to_vec())
    };
    let lines = chosen.chunk_by(|&a, &b| glyphs.list[a].ranks[2] == glyphs.list[b].ranks[2]);
    let end = || (Key::LineEnd { side }, Vec::new());
    lines.flat_map(|line| line.chunk_by(joins).map(token).chain([end()])).unzip()
}

impl Plan {
    /// Pairs what the two share: within each of the chosen `pairs` first, and then among the rest.
    pub fn new(
        [from, to]: [&Arc<Glyphs>; 2],
        pairs: &[[Span; 2]],
        least_crossing: usize,
        previous: Option<&Transition>,
    ) -> Result<Self> {
        let mut history = previous.map_or(Vec::new(), |previous| previous.plan.history.clone());
        history.push(from.clone());
        let (moves, fades) = Default::default();
        let mut plan = Self { from: from.clone(), to: to.clone(), history, moves, fades };
        let mut left = [from, to].map(|glyphs| (0..glyphs.list.len()).collect::<Vec<_>>());
        for [source, target] in pairs {
            let selections = [from.select(source), to.select(target)];
            let start =
                selections[0].rect().ok_or_else(|| source.missing("what is transformed"))?;
            let end = selections[1].rect().ok_or_else(|| target.missing("what it becomes"))?;
            let chosen = [0, 1].map(|side| {
                left[side].extract_if(.., |&mut at| selections[side].has[at]).collect()
            });
            plan.add(chosen, true, 1, Some(end.center() - start.center()));
        }
        // A lone word or number is transformed letter by letter.
        let by_word = [from, to].iter().any(|glyphs| glyphs.counts[1] > 1);
        plan.add(left, by_word, least_crossing, None);
        Ok(plan)
    }

    fn add(
        &mut self,
        chosen: [Vec<usize>; 2],
        by_word: bool,
        least_crossing: usize,
        travel: Option<Vec2>,
    ) {
        let (old_keys, mut old) = tokens(&self.from, &chosen[0], by_word, 0);
        let (new_keys, mut new) = tokens(&self.to, &chosen[1], by_word, 1);
        let pairs = common(&old_keys, &new_keys, least_crossing);
        for run in pairs.chunk_by(|a, b| (a.0 + 1, a.1 + 1) == *b) {
            let (a, b) = run[0];
            let way = self.to.list[new[b][0]].position - self.from.list[old[a][0]].position;
            let crosses = pairs.iter().any(|&(c, d)| (c < a) != (d < b));
            let is_level = way.y.abs() < self.to.size;
            let lift = (way.x * 0.4).clamp(-0.6 * self.to.size, 0.6 * self.to.size);
            let lift = if crosses && is_level { lift } else { 0.0 };
            for &(a, b) in run {
                let glyphs = old[a].drain(..).zip(new[b].drain(..));
                self.moves.extend(glyphs.map(|(a, b)| Move { glyphs: [a, b], lift }));
            }
        }
        for (fades, tokens) in self.fades.iter_mut().zip([old, new]) {
            fades.extend(tokens.into_iter().flatten().map(|index| (index, travel)));
        }
    }
}

impl Transition {
    pub(super) fn draw(&self, canvas: &mut Canvas, lettering: &Lettering) {
        let Self { plan, progress, moved } = self;
        let painters = [&plan.from, &plan.to].map(|glyphs| Painter::new(lettering, glyphs));
        // What leaves is gone before what arrives shows, so the two never lie over each other.
        let alone =
            [1.0 - progress * 2.2, progress * 2.2 - 1.2].map(|x| x.clamp(0.0, 1.0).squared());
        for (side, painter) in painters.iter().enumerate() {
            for &(index, travel) in &plan.fades[side] {
                let mut shown = painter.appearance(index);
                let crossed = (moved * 2.5 - 0.75).clamp(0.0, 1.0);
                shown.opacity *= travel.map_or(alone[side], |_| [1.0 - crossed, crossed][side]);
                shown.shift.translation += travel.unwrap_or_default() * (moved - side as f32);
                painter.draw_glyph(canvas, index, &shown);
            }
        }
        plan.moves.iter().for_each(|one| self.draw_move(canvas, &painters, one));
    }

    fn draw_move(&self, canvas: &mut Canvas, painters: &[Painter; 2], one: &Move) {
        let Move { glyphs: indices, lift } = *one;
        let [old, new] = [0, 1].map(|side| &painters[side].glyphs.list[indices[side]]);
        let [before, after] = [0, 1].map(|side| painters[side].appearance(indices[side]));
        let (start, end) = (before.shift * old.place(), after.shift * new.place());
        let (t, fade) = (self.moved, self.moved.clamp(0.0, 1.0));
        let size = start.matrix2.x_axis.x.interpolate(&end.matrix2.x_axis.x, t);
        let position =
            start.translation.lerp(end.translation, t) + Vec2::Y * lift * 4.0 * fade * (1.0 - fade);
        let place = Affine2::from_scale_angle_translation(Vec2::splat(size), 0.0, position);
        let mut shown = Appearance {
            paint: Cow::Owned(before.paint.interpolate(&after.paint, fade)),
            opacity: before.opacity.interpolate(&after.opacity, fade),
            shift: Affine2::IDENTITY,
            drawn: before.drawn.min(after.drawn),
        };
        let is_morphed =
            old.ink.path != new.ink.path && old.ink.picture.is_none() && new.ink.picture.is_none();
        if is_morphed && shown.drawn >= 1.0 && !painters[1].has_stroke() {
            let path = old.ink.path.interpolate(&new.ink.path, fade);
            let paint: Paint = shown.paint.transformed(place.inverse());
            shown.apply(canvas, |canvas| {
                canvas.transformed(widen(place), |canvas| {
                    canvas.fill(&path, &paint, FillRule::NonZero)
                });
            });
        } else if size > 0.0 {
            let side = usize::from(fade >= 0.5);
            shown.shift = place * [old, new][side].place().inverse();
            // A gradient belongs to the whole, and stays behind as the glyph moves through it.
            shown.paint = Cow::Owned(shown.paint.transformed(shown.shift.inverse()));
            if shown.shift.is_finite() {
                painters[side].draw_glyph(canvas, indices[side], &shown);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Lettered, Text};
    use super::*;

    /// The letters that move, as they come to stand, and those that travel while they fade.
    fn plan(from: &str, to: &str, pairs: &[[&str; 2]]) -> Result<(String, usize)> {
        let (from, to) = (Text::new(from), Text::new(to));
        let pairs: Vec<_> = pairs.iter().map(|pair| pair.map(Span::from)).collect();
        let mut plan = Plan::new([from.glyphs()?, to.glyphs()?], &pairs, 1, None)?;
        plan.moves.sort_by_key(|one| one.glyphs[1]);
        let moving = plan
            .moves
            .iter()
            .map(|one| &from.content()[plan.from.list[one.glyphs[0]].source.clone()]);
        Ok((moving.collect(), plan.fades.iter().flatten().filter(|fade| fade.1.is_some()).count()))
    }

    #[test]
    fn sentences_share_words_and_lone_words_share_letters() {
        assert_eq!(plan("dog bites man.", "man bit dog!", &[]).unwrap(), ("mandog".into(), 0));
        assert_eq!(plan("listen", "silent", &[]).unwrap(), ("silent".into(), 0));
    }

    #[test]
    fn a_line_that_is_added_does_not_take_the_end_of_the_one_before() {
        let (from, to) = (Text::new("a;\nb c d"), Text::new("a;\nx;\nb c d"));
        let plan = Plan::new([from.glyphs().unwrap(), to.glyphs().unwrap()], &[], 3, None).unwrap();
        assert_eq!(plan.moves[1].glyphs, [1, 1]);
    }

    #[test]
    fn a_chosen_pair_travels_and_must_exist() {
        assert_eq!(plan("a cat", "dog a", &[["cat", "dog"]]).unwrap(), ("a".into(), 6));
        let error = plan("a cat", "dog a", &[["cow", "dog"]]).unwrap_err();
        assert_eq!(error.to_string(), "the span \"cow\" is not part of what is transformed");
    }
}
