//! Text that appears, changes and counts.

use crate::animation::{IntoValue, Tween};
use crate::graphics::text::{Focus, Span, Typeset};
use crate::graphics::{Reveal, Text};
use crate::math::Ease;
use crate::scene::{Handle, Property};

impl IntoValue<String> for &str {
    fn into_value(self) -> String {
        self.to_owned()
    }
}

impl<T: Typeset> Handle<T> {
    /// An entrance: it appears by letter, word or line, in a second until it is given another
    /// duration. Each piece eases by itself, so the whole is linear.
    pub fn reveal(self, reveal: Reveal) -> Tween<f32> {
        self.revealed(reveal).enter(|_| [0.0, 1.0])
    }

    /// The reverse of [`reveal`](Self::reveal): its end goes first.
    pub fn conceal(self, reveal: Reveal) -> Tween<f32> {
        self.revealed(reveal).to(0.0)
    }

    fn revealed(self, reveal: Reveal) -> Property<f32> {
        let set = move |object: &mut T, revealed| {
            let lettering = object.lettering_mut();
            (lettering.reveal, lettering.revealed) = (reveal, revealed);
        };
        Property::of(self, "reveal", |object| object.lettering().revealed, set)
    }

    /// Dims all of it but `span`, in 0.4 s. In code, a band slides behind the span.
    pub fn focus(self, span: impl Into<Span>) -> Tween<Focus> {
        self.focus_to(span.into().into())
    }

    /// Ends a [`focus`](Self::focus).
    pub fn unfocus(self) -> Tween<Focus> {
        self.focus_to(Focus::default())
    }

    fn focus_to(self, focus: Focus) -> Tween<Focus> {
        let set = |object: &mut T, focus| object.lettering_mut().focus = focus;
        let property = Property::of(self, "focus", |object| object.lettering().focus.clone(), set);
        property.to(focus).over(0.4).ease(Ease::CubicInOut)
    }
}

#[cfg(feature = "formulas")]
impl Handle<crate::graphics::text::Math> {
    /// Its source, to be [set](Property::set) or derived.
    pub fn latex(self) -> Property<String> {
        Property::of(self, "content", |math| math.latex().to_owned(), |math, to| math.set_latex(to))
    }
}

#[cfg(feature = "code")]
impl Handle<crate::graphics::text::Code> {
    /// The line at the top of its panel, counted from 1.
    pub fn top_line(self) -> Property<f32> {
        Property::of(self, "top line", |code| code.top_line(), |code, to| code.set_top_line(to))
    }

    /// Scrolls until `line`, counted from 1, is at the top.
    pub fn scroll_to(self, line: usize) -> Tween<f32> {
        self.top_line().to(line as f32).over(0.8).ease(Ease::CubicInOut)
    }
}

impl Handle<Text> {
    /// What it says, to be [set](Property::set) or derived.
    pub fn content(self) -> Property<String> {
        Property::of(self, "content", |text| text.content().to_owned(), Text::set_content)
    }

    /// Shows a number that runs from `from` to `to`, as `format` writes it. As an entrance, it
    /// shows `from` until it starts.
    ///
    /// ```
    /// use kinora::prelude::*;
    ///
    /// let mut stage = Stage::new();
    /// let share = stage.add(Text::new(""));
    /// stage.play(share.count(0.0, 80.0, |n| format!("{n:.0}%")).over(2.0).ease(Ease::Linear));
    /// let mut engine = Engine::new(stage)?;
    /// engine.seek(0.5)?;
    /// assert_eq!(engine.scene().require(share)?.content(), "20%");
    /// # Ok::<(), kinora::Error>(())
    /// ```
    pub fn count(
        self,
        from: f64,
        to: f64,
        format: impl Fn(f64) -> String + Send + Sync + 'static,
    ) -> Tween<f64> {
        let show = move |text: &mut Text, number| text.set_content(format(number));
        let number = Property::of(self, "content", move |_| from, show);
        number.enter(move |_| [from, to]).ease(Ease::CubicOut)
    }
}

#[cfg(test)]
mod tests {
    use super::super::{lettering, show};
    use super::*;
    use crate::scene::Scene;

    #[test]
    fn a_reveal_rises_evenly_and_a_conceal_falls_from_there() {
        let mut scene = Scene::new();
        let text = scene.add(Text::new("one two"));
        show(text.reveal(Reveal::Words), 0.5, &mut scene);
        assert_eq!(lettering(scene.require(text).unwrap()).revealed, 0.5);
        show(text.conceal(Reveal::Letters), 0.5, &mut scene);
        let own = lettering(scene.require(text).unwrap());
        assert!(matches!((own.reveal, own.revealed), (Reveal::Letters, 0.25)));
    }

    #[test]
    fn a_count_shows_its_number_as_it_is_formatted() {
        let mut scene = Scene::new();
        let text = scene.add(Text::new(""));
        // Half way, a cubic ease out has come seven eighths.
        show(text.count(0.0, 80.0, |number| format!("{number:.1} kg")), 0.5, &mut scene);
        assert_eq!(text.content().get(&scene), "70.0 kg");
    }

    #[test]
    fn a_focus_is_ended_by_an_unfocus() {
        let mut scene = Scene::new();
        let text = scene.add(Text::new("one two"));
        let is_focused =
            |scene: &Scene| lettering(scene.require(text).unwrap()).focus != Focus::default();
        show(text.focus("two"), 0.4, &mut scene);
        assert!(is_focused(&scene));
        show(text.unfocus(), 0.4, &mut scene);
        assert!(!is_focused(&scene));
    }
}
