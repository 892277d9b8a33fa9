//! Animating one part of a text, a formula or a piece of code.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use glam::Vec2;

use crate::animation::{IntoValue, Tween};
use crate::draw::Gradient;
use crate::graphics::text::{Look, Span, Tint, Typeset};
use crate::math::{Color, Ease, Rect};
use crate::scene::{Handle, Property, Scene};

/// A [`Span`] of a text, a formula or a piece of code in a scene. It can be animated by itself,
/// and pointed at. The rest does not make room for it.
///
/// It is looked for in whatever its object says at the time, so it carries on through a transform.
/// One that is animated and was never there gives a warning. Where parts overlap, their opacities,
/// offsets and scales combine, and the smaller one's fill lies on top.
///
/// ```
/// use kinora::explain::{Span, Tint};
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let text = stage.add(Text::new("print in line"));
/// let word = text.part(Span::word("in"));
/// let lift = word.fill().to(GOLD).with(word.offset().to([0.0, 0.3]));
/// stage.play(lift.then(word.fill().to(Tint::NONE)));
/// ```
#[derive(Clone, Debug)]
pub struct TextPart<T> {
    whole: Handle<T>,
    span: Span,
}

impl<T: Typeset> Handle<T> {
    /// One part of it.
    pub fn part(self, span: impl Into<Span>) -> TextPart<T> {
        TextPart { whole: self, span: span.into() }
    }
}

/// The same string for as long as the program runs. A property's name must be one, and tells the
/// parts of a node apart. Each is kept once.
fn interned(name: String) -> &'static str {
    static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    names.get(name.as_str()).copied().unwrap_or_else(|| {
        let name = &*name.leak();
        names.insert(name);
        name
    })
}

impl<T: Typeset> TextPart<T> {
    fn property<V: Clone + 'static>(
        &self,
        name: &str,
        field: fn(&mut Look) -> &mut V,
    ) -> Property<V> {
        let (read, written) = (self.span.clone(), self.span.clone());
        Property::of(
            self.whole,
            interned(format!("{name} of the span {}", self.span)),
            move |object| field(&mut object.lettering().look(&read)).clone(),
            move |object, value| {
                object.lettering_mut().change_look(&written, |look| *field(look) = value)
            },
        )
    }

    /// What it is a part of.
    pub fn whole(&self) -> Handle<T> {
        self.whole
    }

    /// Which part it is.
    pub fn span(&self) -> &Span {
        &self.span
    }

    /// The box around it, in the coordinates of its object, if it is there now.
    pub fn rect(&self, scene: &Scene) -> Option<Rect> {
        scene.get(self.whole)?.span_rect(&self.span)
    }

    /// The paint that lies over its own. It starts as [`Tint::NONE`].
    pub fn fill(&self) -> Property<Tint> {
        self.property("fill", |look| &mut look.tint)
    }

    /// Its opacity, in 0..=1.
    pub fn opacity(&self) -> Property<f32> {
        self.property("opacity", |look| &mut look.opacity)
    }

    /// How far it is from its place, in the coordinates of its object.
    pub fn offset(&self) -> Property<Vec2> {
        self.property("offset", |look| &mut look.offset)
    }

    /// Its size over its own. Each of its occurrences grows about its own middle.
    pub fn scale(&self) -> Property<f32> {
        self.property("scale", |look| &mut look.scale)
    }

    /// An entrance: fades it in.
    pub fn fade_in(&self) -> Tween<f32> {
        self.opacity().enter(|_| [0.0, 1.0]).over(0.6).ease(Ease::SineInOut)
    }

    /// Fades it out.
    pub fn fade_out(&self) -> Tween<f32> {
        self.opacity().to(0.0).over(0.6).ease(Ease::SineInOut)
    }

    /// Draws the eye to it: it swells and turns gold, and goes back, in 0.8 s.
    pub fn indicate(&self) -> Tween<f32> {
        self.property("emphasis", |look| &mut look.emphasis)
            .along(|_, t| super::there_and_back(t))
            .over(0.8)
    }
}

impl IntoValue<Tint> for Color {
    fn into_value(self) -> Tint {
        self.into()
    }
}

impl IntoValue<Tint> for Gradient {
    fn into_value(self) -> Tint {
        self.into()
    }
}

#[cfg(test)]
mod tests {
    use super::super::{lettering, show};
    use super::*;
    use crate::animation::Motion;
    use crate::graphics::Text;

    #[test]
    fn each_part_has_properties_of_its_own() {
        let mut scene = Scene::new();
        let text = scene.add(Text::new("one two"));
        let [one, two] = ["one", "two"].map(|word| text.part(word));
        assert_ne!(one.fade_out().target(), two.fade_out().target());
        assert_eq!(one.fade_out().target(), text.part("one").fade_in().target());
        show(one.fade_out().ease(Ease::Linear), 0.3, &mut scene);
        assert_eq!([one, two].map(|part| part.opacity().get(&scene)), [0.5, 1.0]);
    }

    #[test]
    fn indicating_peaks_half_way_and_leaves_nothing() {
        let mut scene = Scene::new();
        let word = scene.add(Text::new("one two")).part("two");
        let emphasis = [0.4, 0.8].map(|time| {
            show(word.indicate(), time, &mut scene);
            lettering(scene.require(word.whole()).unwrap()).look(word.span()).emphasis
        });
        assert_eq!(emphasis, [1.0, 0.0]);
    }
}
