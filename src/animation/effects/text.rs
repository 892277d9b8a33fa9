//! Text that appears, changes and counts.

use crate::animation::{IntoValue, Tween};
use crate::graphics::{Reveal, Text};
use crate::math::Ease;
use crate::scene::{Handle, Property};

impl IntoValue<String> for &str {
    fn into_value(self) -> String {
        self.to_owned()
    }
}

impl Handle<Text> {
    /// What it says, to be [set](Property::set).
    pub fn content(self) -> Property<String> {
        Property::of(self, "content", |text| text.content().to_owned(), Text::set_content)
    }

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
        Property::of(self, "reveal", Text::revealed, move |text, to| text.set_revealed(reveal, to))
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
