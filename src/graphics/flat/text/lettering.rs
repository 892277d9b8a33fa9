//! Draws glyphs, with all that can be animated about them.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{Affine2, Affine3A, Vec2};

use super::glyphs::{Glyph, Glyphs, Selection};
use super::{Reveal, Span, Transition};
use crate::draw::{FillRule, Gradient, Paint};
use crate::error::{Result, Warning, ensure_finite};
use crate::graphics::{Style, staggered};
use crate::math::color::TRANSPARENT;
use crate::math::{Color, IndirectSort, Interpolate, Rect};
use crate::scene::Canvas;

/// A paint laid over a part's own, wholly or partly. A colour or a gradient stands for one that
/// covers it wholly.
#[derive(Clone, Debug, PartialEq)]
pub struct Tint {
    paint: Paint,
    amount: f32,
}

impl Tint {
    /// The part has its own paint.
    pub const NONE: Self = Self { paint: Paint::Solid(TRANSPARENT), amount: 0.0 };
}

impl From<Color> for Tint {
    fn from(color: Color) -> Self {
        Self { paint: color.into(), amount: 1.0 }
    }
}

impl From<Gradient> for Tint {
    fn from(gradient: Gradient) -> Self {
        Self { paint: gradient.into(), amount: 1.0 }
    }
}

impl Interpolate for Tint {
    fn interpolate(&self, other: &Self, t: f32) -> Self {
        let paint = match (self.amount, other.amount) {
            (0.0, _) => other.paint.clone(),
            (_, 0.0) => self.paint.clone(),
            _ => self.paint.interpolate(&other.paint, t),
        };
        match self.amount.interpolate(&other.amount, t).clamp(0.0, 1.0) {
            0.0 => Self::NONE,
            amount => Self { paint, amount },
        }
    }

    fn is_valid(&self) -> bool {
        self.paint.is_valid()
    }
}

/// Which spans are in focus, and how far. The rest is dimmed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Focus(pub(super) Vec<(Span, f32)>);

impl From<Span> for Focus {
    fn from(span: Span) -> Self {
        Self(vec![(span, 1.0)])
    }
}

impl Interpolate for Focus {
    fn interpolate(&self, other: &Self, t: f32) -> Self {
        let t = t.clamp(0.0, 1.0);
        let old = self.0.iter().map(|(span, weight)| (span.clone(), weight * (1.0 - t)));
        let new = other.0.iter().map(|(span, weight)| (span.clone(), weight * t));
        Self(old.chain(new).filter(|(_, weight)| *weight > 0.0).collect())
    }
}

/// How an animated part differs from the rest.
#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    pub tint: Tint,
    pub opacity: f32,
    pub offset: Vec2,
    pub scale: f32,
    /// How far a passing emphasis has swollen and tinted it, in 0..=1.
    pub emphasis: f32,
}

impl Look {
    const PLAIN: Self =
        Self { tint: Tint::NONE, opacity: 1.0, offset: Vec2::ZERO, scale: 1.0, emphasis: 0.0 };
}

/// How far text rises as it is revealed, in ems.
const RISE: f32 = 0.45;
/// The opacity of what is out of focus.
const DIMMED: f32 = 0.35;

#[derive(Clone, Debug)]
pub struct Lettering {
    pub style: Style,
    pub reveal: Reveal,
    pub revealed: f32,
    pub focus: Focus,
    /// The last transition, which may have ended.
    pub transition: Option<Transition>,
    /// Sorted, and none is plain, so that the order in which they were written leaves no trace.
    looks: Vec<(Span, Look)>,
}

impl Default for Lettering {
    fn default() -> Self {
        let (reveal, focus, transition, looks) = Default::default();
        Self { style: Style::filled(), reveal, revealed: 1.0, focus, transition, looks }
    }
}

impl Lettering {
    pub fn look(&self, span: &Span) -> Look {
        self.looks.iter().find(|(own, _)| own == span).map_or(Look::PLAIN, |found| found.1.clone())
    }

    pub fn change_look(&mut self, span: &Span, change: impl FnOnce(&mut Look)) {
        let mut look = self.look(span);
        change(&mut look);
        self.looks.retain(|(own, _)| own != span);
        if look != Look::PLAIN {
            self.looks
                .insert(self.looks.partition_point(|(own, _)| own < span), (span.clone(), look));
        }
    }

    pub fn under_way(&self) -> Option<&Transition> {
        self.transition.as_ref().filter(|transition| transition.progress < 1.0)
    }

    fn spans(&self) -> impl Iterator<Item = &Span> {
        self.looks.iter().map(|look| &look.0).chain(self.focus.0.iter().map(|focus| &focus.0))
    }

    /// The parts that are away from their places.
    pub fn moved_spans(&self) -> impl Iterator<Item = &Span> {
        self.looks.iter().filter(|(_, look)| look.offset != Vec2::ZERO).map(|(span, _)| span)
    }

    /// Where animated parts start or end within a glyph.
    pub fn cuts(&self, glyphs: &Glyphs) -> Vec<usize> {
        self.spans().flat_map(|span| glyphs.select(span).cuts.clone()).collect()
    }

    pub fn check(&self) -> Result<()> {
        ensure_finite("how far the text is revealed", &[self.revealed])?;
        for (_, Look { tint, opacity, offset, scale, emphasis }) in &self.looks {
            ensure_finite(
                "a part of the text",
                &[*opacity, offset.x, offset.y, *scale, *emphasis],
            )?;
            tint.paint.check()?;
        }
        self.style.check()
    }

    /// Draws `glyphs`, or the transition to them. Those outside `window` may be left out.
    pub fn draw(&self, canvas: &mut Canvas, glyphs: &Glyphs, window: Option<Rect>) {
        glyphs.warnings.iter().for_each(|warning| canvas.warn(warning.clone()));
        let earlier = self.transition.iter().flat_map(|transition| &transition.plan.history);
        for span in self.spans() {
            let has_it = |glyphs: &Glyphs| glyphs.select(span).is_found;
            if !has_it(glyphs) && !earlier.clone().any(|glyphs| has_it(glyphs)) {
                canvas.warn(Warning::new(span.missing("what it is animated in").to_string()));
            }
        }
        match self.under_way() {
            Some(transition) => transition.draw(canvas, self),
            None => Painter::new(self, glyphs).draw(canvas, window),
        }
    }
}

/// How one glyph shows.
#[derive(Clone, PartialEq)]
pub(super) struct Appearance<'a> {
    pub paint: Cow<'a, Paint>,
    pub opacity: f32,
    /// From where it is laid out to where it shows.
    pub shift: Affine2,
    pub drawn: f32,
}

/// A lettering with its spans found among some glyphs.
pub(super) struct Painter<'a> {
    lettering: &'a Lettering,
    pub glyphs: &'a Glyphs,
    /// The narrowest is last, and wins.
    looks: Vec<(Arc<Selection>, &'a Look)>,
    focus: Vec<(Arc<Selection>, f32)>,
}

impl<'a> Painter<'a> {
    pub fn new(lettering: &'a Lettering, glyphs: &'a Glyphs) -> Self {
        let mut looks: Vec<_> =
            lettering.looks.iter().map(|(span, look)| (glyphs.select(span), look)).collect();
        looks.indirect_sort_by_key(|(selection, _)| std::cmp::Reverse(selection.count));
        let focus = lettering.focus.0.iter().map(|(span, weight)| (glyphs.select(span), *weight));
        Self { lettering, glyphs, looks, focus: focus.filter(|focus| focus.0.is_found).collect() }
    }

    pub fn has_stroke(&self) -> bool {
        self.lettering.style.has_stroke()
    }

    /// A glyph's opacity, and how far below its place it is in ems.
    fn revealing(&self, glyph: &Glyph) -> (f32, f32) {
        let (Lettering { reveal, revealed, .. }, counts) = (self.lettering, self.glyphs.counts);
        let (unit, share) = match reveal {
            _ if *revealed >= 1.0 => return (1.0, 0.0),
            Reveal::Letters => (0, 0.4),
            Reveal::Words => (1, 0.45),
            Reveal::Lines => (2, 0.6),
            Reveal::Typed => {
                return (f32::from(revealed * counts[0] as f32 > glyph.ranks[0] as f32), 0.0);
            }
        };
        let left = 1.0 - staggered(*revealed, glyph.ranks[unit], counts[unit], share);
        (1.0 - left * left, RISE * left * left * left)
    }

    pub fn appearance(&self, index: usize) -> Appearance<'a> {
        let (style, glyph) = (&self.lettering.style, &self.glyphs.list[index]);
        let (mut opacity, drop) = self.revealing(glyph);
        let mut shift = Affine2::from_translation(Vec2::NEG_Y * drop * self.glyphs.size);
        let mut paint = Cow::Borrowed(glyph.paint.as_ref().unwrap_or(&style.fill));
        for (selection, look) in self.looks.iter().filter(|(selection, _)| selection.has[index]) {
            let emphasis = Tint { paint: EMPHASIS.into(), amount: look.emphasis.clamp(0.0, 1.0) };
            for tint in [&look.tint, &emphasis].into_iter().filter(|tint| tint.amount > 0.0) {
                paint = Cow::Owned(paint.interpolate(&tint.paint, tint.amount));
            }
            opacity *= look.opacity.clamp(0.0, 1.0);
            let own = selection.boxes.iter().find(|rect| rect.contains(glyph.cell.center()));
            let (center, scale) =
                (own.unwrap_or(&glyph.cell).center(), look.scale * (1.0 + SWELL * look.emphasis));
            let offset = center * (1.0 - scale) + look.offset;
            shift *= Affine2::from_scale_angle_translation(Vec2::splat(scale), 0.0, offset);
        }
        let elsewhere = self.focus.iter().filter(|(selection, _)| !selection.has[index]);
        opacity *= 1.0 - (1.0 - DIMMED) * elsewhere.map(|(_, weight)| weight).sum::<f32>();
        let drawn = staggered(style.drawn, glyph.ranks[0], self.glyphs.counts[0], 0.5);
        Appearance { paint, opacity, shift, drawn }
    }

    fn draw(&self, canvas: &mut Canvas, window: Option<Rect>) {
        let (glyphs, style) = (self.glyphs, &self.lettering.style);
        let is_at_rest = |index| {
            let Appearance { opacity, shift, drawn, .. } = self.appearance(index);
            opacity >= 1.0 && drawn >= 1.0 && shift == Affine2::IDENTITY
        };
        // One stroke goes round all the ink, unless the glyphs move or fade apart.
        let is_stroked_whole = style.has_stroke() && (0..glyphs.list.len()).all(is_at_rest);
        let is_seen = |&index: &usize| {
            let Rect { min, max } = glyphs.list[index].cell;
            window.is_none_or(|window| min.y <= window.max.y && max.y >= window.min.y)
        };
        for group in glyphs.groups().iter().filter(|group| group.members.iter().any(is_seen)) {
            let (first, others) = (group.members[0], &group.members[1..]);
            let shown = self.appearance(first);
            let is_filled = shown.drawn >= 1.0 && (is_stroked_whole || !style.has_stroke());
            if is_filled && others.is_empty() {
                shown.apply(canvas, |canvas| self.fill(canvas, first, &shown.paint));
            } else if is_filled && others.iter().all(|&other| self.appearance(other) == shown) {
                if !shown.paint.is_invisible() {
                    shown.apply(canvas, |c| {
                        c.fill(glyphs.area(group), &shown.paint, FillRule::NonZero)
                    });
                }
            } else {
                for &index in &group.members {
                    let shown = self.appearance(index);
                    match is_stroked_whole {
                        true => self.fill(canvas, index, &shown.paint),
                        false => self.draw_glyph(canvas, index, &shown),
                    }
                }
            }
        }
        if is_stroked_whole {
            canvas.fill(&glyphs.stroked(style), &style.stroke_paint, FillRule::NonZero);
        }
    }

    /// Draws one glyph by itself, with its own stroke.
    pub fn draw_glyph(&self, canvas: &mut Canvas, index: usize, shown: &Appearance) {
        let mut style = Cow::Borrowed(&self.lettering.style);
        shown.apply(canvas, |canvas| {
            if self.glyphs.list[index].ink.picture.is_some()
                || (shown.drawn >= 1.0 && !style.has_stroke())
            {
                return canvas.faded(shown.drawn, |canvas| self.fill(canvas, index, &shown.paint));
            }
            if *shown.paint != style.fill {
                style.to_mut().fill = shown.paint.clone().into_owned();
            }
            if shown.drawn > 0.0 {
                self.glyphs.figure(index).draw_partly(
                    canvas,
                    &style,
                    shown.drawn,
                    self.glyphs.size * 0.02,
                );
            }
        });
    }

    fn fill(&self, canvas: &mut Canvas, index: usize, paint: &Paint) {
        let glyph = &self.glyphs.list[index];
        match (&glyph.ink.picture, paint) {
            (Some(picture), _) => {
                canvas.transformed(widen(glyph.place()), |c| picture.draw(c, paint))
            }
            (None, _) if paint.is_invisible() => {}
            (None, Paint::Solid(_)) => canvas.transformed(widen(glyph.place()), |canvas| {
                canvas.fill(&glyph.ink.path, paint, FillRule::NonZero);
            }),
            (None, _) => canvas.fill(&self.glyphs.figure(index).path, paint, FillRule::NonZero),
        }
    }
}

/// The colour and the growth of a part at the height of an emphasis.
const EMPHASIS: Color = crate::math::color::GOLD;
const SWELL: f32 = 0.2;

impl Appearance<'_> {
    /// Runs `draw` shifted and faded.
    pub fn apply(&self, canvas: &mut Canvas, draw: impl FnOnce(&mut Canvas)) {
        match self.shift == Affine2::IDENTITY {
            true => canvas.faded(self.opacity, draw),
            false => {
                canvas.transformed(widen(self.shift), |canvas| canvas.faded(self.opacity, draw))
            }
        }
    }
}

/// A transform of the plane that only scales and moves, as one of space.
pub(super) fn widen(place: Affine2) -> Affine3A {
    let scale = glam::Mat3A::from_diagonal(glam::Vec3::splat(place.matrix2.x_axis.x));
    Affine3A { matrix3: scale, translation: place.translation.extend(0.0).into() }
}

#[cfg(test)]
mod tests {
    use super::super::{Lettered, Text};
    use super::*;
    use crate::math::color::{BLUE, RED, WHITE};

    fn appearances<T>(text: &Text, of: impl Fn(Appearance) -> T) -> Vec<T> {
        let painter = Painter::new(&text.lettering, text.glyphs().unwrap());
        (0..painter.glyphs.list.len()).map(|index| of(painter.appearance(index))).collect()
    }

    #[test]
    fn words_appear_in_turn_and_whole() {
        let mut text = Text::new("ab cd ef");
        text.set_revealed(Reveal::Words, 0.5);
        assert_eq!(appearances(&text, |shown| shown.opacity), [1.0, 1.0, 0.75, 0.75, 0.0, 0.0]);
    }

    #[test]
    fn the_narrower_part_wins_whichever_was_painted_first() {
        for order in [[("abc", RED), ("b", BLUE)], [("b", BLUE), ("abc", RED)]] {
            let mut text = Text::new("abcd");
            for (part, color) in order {
                text.lettering.change_look(&part.into(), |look| look.tint = color.into());
            }
            let paints = appearances(&text, |shown| shown.paint.into_owned());
            assert_eq!(paints, [RED, BLUE, RED, WHITE].map(Paint::from));
        }
    }

    #[test]
    fn focus_passes_from_one_span_to_another_and_the_rest_stays_dim() {
        let mut text = Text::new("abc");
        let on = |part: &str| Focus::from(Span::from(part));
        text.lettering.focus = on("a").interpolate(&on("b"), 0.5);
        let percent = appearances(&text, |shown| (shown.opacity * 1000.0).round());
        assert_eq!(percent, [675.0, 675.0, 350.0]);
    }
}
