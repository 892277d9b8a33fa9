//! What [`Text`](super::Text), formulas and code have in common.

use std::sync::Arc;

use glam::Vec2;

use super::Span;
use super::glyphs::{Glyphs, union};
use super::lettering::Lettering;
use crate::error::Result;
use crate::graphics::Styled;
use crate::math::{Aabb, Interpolate, Rect};

/// What is set in type: a [`Text`](super::Text), a formula or a piece of code. Its handle can
/// reveal it, reach its parts, and transform it into another. Only Kinora implements it.
pub trait Typeset: Lettered {}

/// What differs between the kinds of [`Typeset`] object.
pub trait Typesetter {
    fn lay_out(&self) -> Result<Arc<Glyphs>>;

    /// Another with the same settings.
    fn with_source(&self, source: &str) -> Self;

    /// Where the origin of its glyphs is.
    fn glyph_origin(&self) -> Vec2 {
        Vec2::ZERO
    }

    /// The fewest tokens in a row that a transition may move past others.
    fn least_crossing(&self) -> usize {
        1
    }
}

/// What the effects use of any [`Typeset`] object. `typeset!` implements it.
pub trait Lettered: Typesetter + Styled {
    /// Its glyphs, which are laid out when they are first needed.
    fn glyphs(&self) -> Result<&Arc<Glyphs>>;

    fn lettering(&self) -> &Lettering;

    fn lettering_mut(&mut self) -> &mut Lettering;

    /// Takes another's source and settings, and keeps all that is animated.
    fn take_content(&mut self, other: &Self);

    /// A box of its glyphs. During a transition it moves from the old ones' to the new ones'.
    fn rect(&self, of: impl Fn(&Glyphs) -> Option<Rect>) -> Option<Rect> {
        let now = of(self.glyphs().ok()?);
        let Some(transition) = self.lettering().under_way() else { return now };
        match (of(&transition.plan.from), now) {
            (Some(before), Some(now)) => Some(before.interpolate(&now, transition.moved)),
            (before, now) => before.or(now),
        }
    }

    /// The box around a span as it shows, in the object's own coordinates.
    fn span_rect(&self, span: &Span) -> Option<Rect> {
        let Rect { min, max } = self.rect(|glyphs| glyphs.select(span).rect())?;
        let offset = self.glyph_origin() + self.lettering().look(span).offset;
        Some(Rect::new(min + offset, max + offset))
    }

    fn ink_bounds(&self) -> Option<Aabb> {
        let lettering = self.lettering();
        let moved = lettering.moved_spans();
        let ink = self.rect(|glyphs| Some(glyphs.bounds))?;
        let Rect { min, max } = moved.filter_map(|span| self.span_rect(span)).fold(ink, union);
        Some(Rect::new(min - lettering.style.reach(), max + lettering.style.reach()).into())
    }
}

/// Makes a [`Typesetter`] a [`Typeset`] object. It needs the fields `lettering` and `content.glyphs`.
macro_rules! typeset {
    ($type:ty) => {
        const _: () = {
            use $crate::graphics::text::{Lettered, Lettering, Typeset};
            use $crate::graphics::{Style, Styled};

            impl Typeset for $type {}

            impl Lettered for $type {
                fn glyphs(&self) -> Result<&Arc<Glyphs>> {
                    let glyphs = self.content.glyphs.get_or_init(|| self.lay_out());
                    glyphs.as_ref().map_err(Clone::clone)
                }

                fn lettering(&self) -> &Lettering {
                    &self.lettering
                }

                fn lettering_mut(&mut self) -> &mut Lettering {
                    &mut self.lettering
                }

                fn take_content(&mut self, other: &Self) {
                    self.content.clone_from(&other.content);
                }
            }

            impl Styled for $type {
                fn style(&self) -> &Style {
                    &self.lettering.style
                }

                fn style_mut(&mut self) -> &mut Style {
                    &mut self.lettering.style
                }
            }
        };
    };
}

/// Makes a graphic object of a [`Typeset`] type that draws nothing but its glyphs. It needs the
/// methods `shown`, which gives them, and `check_content`.
macro_rules! drawn_as_glyphs {
    ($type:ty) => {
        const _: () = {
            use $crate::draw::{Paint, Path};
            use $crate::scene::{Canvas, GraphicObject};

            impl GraphicObject for $type {
                fn draw(&self, canvas: &mut Canvas) {
                    match self.lettering.check().and_then(|()| self.shown()) {
                        Ok(glyphs) => self.lettering.draw(canvas, &glyphs, None),
                        Err(error) => canvas.warn($crate::Warning::new(error.to_string())),
                    }
                }

                fn bounds(&self) -> Option<$crate::math::Aabb> {
                    self.ink_bounds()
                }

                fn outline(&self) -> Option<Path> {
                    self.rect(|glyphs| Some(glyphs.line_box())).map(Path::rectangle)
                }

                fn fill_paint(&self) -> Option<&Paint> {
                    Some(&self.lettering.style.fill)
                }

                fn set_fill_paint(&mut self, paint: Paint) {
                    self.lettering.style.fill = paint;
                }

                fn needs_refresh(&self) -> bool {
                    false
                }

                fn check(&self) -> Result<()> {
                    self.check_content().and_then(|()| self.lettering.check())
                }
            }

            /// The outline of all its glyphs.
            impl From<$type> for Path {
                fn from(object: $type) -> Self {
                    let glyphs = || object.lettering.check().and_then(|()| object.shown());
                    Self::checked(|| Ok(glyphs()?.outline()))
                }
            }
        };
    };
}

pub(super) use {drawn_as_glyphs, typeset};
