//! Transforming one text, formula or piece of code into another.

use std::sync::Arc;

use crate::animation::Motion;
use crate::error::Result;
use crate::graphics::text::{Plan, Span, Transition, Typeset};
use crate::math::{Ease, Interpolate};
use crate::scene::{Handle, Scene, Target};
use crate::time::Time;

/// What a text, a formula or a piece of code is to become: a new source in the settings that it
/// has, or another object, with that one's settings and any paint that it was given.
#[derive(Clone, Debug)]
pub struct Wording<T>(Kind<T>);

#[derive(Clone, Debug)]
enum Kind<T> {
    Source(Arc<str>),
    Object(T),
}

impl<T: Typeset> From<T> for Wording<T> {
    fn from(object: T) -> Self {
        Self(Kind::Object(object))
    }
}

impl<T: Typeset> From<&str> for Wording<T> {
    fn from(source: &str) -> Self {
        Self(Kind::Source(source.into()))
    }
}

impl<T: Typeset> From<String> for Wording<T> {
    fn from(source: String) -> Self {
        source.as_str().into()
    }
}

impl<T: Typeset> Handle<T> {
    /// Moves the words, symbols or tokens that it shares with `other` to their new places, and
    /// fades the rest out and in. It takes a second until it is given another duration.
    pub fn transform_to(self, other: impl Into<Wording<T>>) -> Rewrite<T> {
        let (duration, ease) = (Time::seconds(1.0), Ease::CubicInOut);
        Rewrite {
            object: self,
            wording: other.into().0,
            pairs: Vec::new(),
            duration,
            ease,
            ends: None,
        }
    }
}

/// Transforms a text, a formula or a piece of code into another: see [`Handle::transform_to`].
#[derive(Clone, Debug)]
#[must_use = "an animation does nothing until it is played"]
pub struct Rewrite<T> {
    object: Handle<T>,
    wording: Kind<T>,
    pairs: Vec<[Span; 2]>,
    duration: Time,
    ease: Ease,
    /// Known once it has begun.
    ends: Option<Arc<Ends<T>>>,
}

#[derive(Debug)]
struct Ends<T> {
    from: T,
    to: T,
    plan: Result<Arc<Plan>>,
}

impl<T: Typeset> Rewrite<T> {
    /// Says that one part becomes another, whatever else they might match. What they share moves,
    /// and the rest of the first fades into the second on its way there. Earlier pairs win. A part
    /// that is not there is an error.
    pub fn pair(mut self, from: impl Into<Span>, to: impl Into<Span>) -> Self {
        self.pairs.push([from.into(), to.into()]);
        self
    }

    /// Sets how long it lasts.
    pub fn over(self, duration: impl Into<Time>) -> Self {
        Self { duration: duration.into(), ..self }
    }

    /// Sets how the moving parts' progress follows its time.
    pub fn ease(self, ease: impl Into<Ease>) -> Self {
        Self { ease: ease.into(), ..self }
    }

    fn result(&self, from: &T) -> T {
        match &self.wording {
            Kind::Source(source) => from.with_source(source),
            Kind::Object(object) => object.clone(),
        }
    }

    fn show(&self, progress: f32, scene: &mut Scene) {
        let Some(Ends { from, to, plan }) = self.ends.as_deref() else { return };
        let plan = match plan {
            Ok(plan) => plan.clone(),
            Err(error) => return scene.fail(error.clone()),
        };
        let Some(object) = scene.get_mut(self.object) else { return };
        let moved = self.ease.apply(progress);
        object.take_content(if progress > 0.0 { to } else { from });
        object.lettering_mut().transition = match progress > 0.0 {
            true => Some(Transition { plan, progress, moved }),
            false => from.lettering().transition.clone(),
        };
        if matches!(self.wording, Kind::Object(_)) && to.style().is_painted() {
            let (style, [old, new], t) =
                (object.style_mut(), [from.style(), to.style()], moved.clamp(0.0, 1.0));
            style.fill = old.fill.interpolate(&new.fill, t);
            style.stroke_paint = old.stroke_paint.interpolate(&new.stroke_paint, t);
            style.stroke.clone_from(if new.has_stroke() && progress > 0.0 {
                &new.stroke
            } else {
                &old.stroke
            });
        }
    }
}

impl<T: Typeset> Motion for Rewrite<T> {
    fn duration(&self) -> Time {
        self.duration
    }

    fn apply(&self, time: Time, scene: &mut Scene) {
        self.show(time.fraction_of(self.duration), scene);
    }

    fn apply_before(&self, scene: &mut Scene) {
        self.show(0.0, scene);
    }

    fn bind(&mut self, scene: &Scene) -> Result<()> {
        self.ease.check()?;
        self.duration.checked("the duration of a transform")?;
        if let Kind::Object(object) = &self.wording {
            object.check()?;
        }
        let result = self.result(scene.require(self.object)?);
        let glyphs = result.glyphs()?;
        match self.pairs.iter().find(|[_, to]| glyphs.select(to).count == 0) {
            Some([_, to]) => Err(to.missing("what it becomes")),
            None => Ok(()),
        }
    }

    fn begin(&mut self, scene: &Scene) {
        let Some(from) = scene.get(self.object).cloned() else { return };
        let to = self.result(&from);
        let previous = from.lettering().transition.as_ref();
        let plan = || {
            Plan::new([from.glyphs()?, to.glyphs()?], &self.pairs, from.least_crossing(), previous)
        };
        let plan = plan().map(Arc::new);
        self.ends = Some(Arc::new(Ends { from, to, plan }));
    }

    fn target(&self) -> Option<Target> {
        Some(Target::new(self.object, "content"))
    }
}

#[cfg(test)]
mod tests {
    use super::super::lettering;
    use super::*;
    use crate::graphics::Text;

    #[test]
    fn it_says_the_old_words_at_its_start_and_the_new_from_then_on_in_any_order() {
        let mut scene = Scene::new();
        let text = scene.add(Text::new("one two"));
        let mut rewrite = text.transform_to("two three");
        Motion::bind(&mut rewrite, &scene).unwrap();
        Motion::begin(&mut rewrite, &scene);
        let shown = [1.0, 0.0, 0.5].map(|time| {
            rewrite.apply(time.into(), &mut scene);
            let text = scene.require(text).unwrap();
            (text.content().to_owned(), lettering(text).under_way().is_some())
        });
        let expected = [("two three", false), ("one two", false), ("two three", true)];
        assert_eq!(shown, expected.map(|(words, is_moving)| (words.to_owned(), is_moving)));
    }

    #[test]
    fn a_pair_that_names_a_missing_part_is_an_error() {
        let mut scene = Scene::new();
        let text = scene.add(Text::new("one two"));
        let mut rewrite = text.transform_to("two three").pair("one", "four");
        assert!(Motion::bind(&mut rewrite, &scene).is_err());
    }
}
