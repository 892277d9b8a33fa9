//! Drawing on, drawing off and morphing.

use crate::animation::{Motion, Tween};
use crate::draw::Path;
use crate::error::{Error, Result};
use crate::graphics::{
    Arrow, Circle, CircleArc, Composite, Ellipse, Line, Points, Polygon, Rectangle, Shape, Styled,
    staggered,
};
use crate::math::Ease;
use crate::scene::{Handle, NodeId, Property, Scene};
use crate::time::Time;

const SECONDS: f64 = 1.2;

impl<T: Styled> Handle<T> {
    /// An entrance: a pen traces its outline, and then its fill fades in. Text is drawn letter by
    /// letter. It takes 1.2 s until it is given another duration.
    pub fn draw_on(self) -> Tween<f32> {
        self.drawn().enter(|_| [0.0, 1.0]).over(SECONDS).ease(Ease::SineInOut)
    }

    /// The reverse of [`draw_on`](Self::draw_on).
    pub fn draw_off(self) -> Tween<f32> {
        self.drawn().to(0.0).over(SECONDS).ease(Ease::SineInOut)
    }
}

impl Handle<Shape> {
    /// Changes its outline into another: a path, or that of a shape or a text.
    pub fn morph_to(self, outline: impl Into<Path>) -> Tween<Path> {
        let outline = outline.into();
        let check = outline.check();
        self.path().to(outline).over(0.8).ease(Ease::CubicInOut).provided(check)
    }
}

impl Handle<Composite> {
    /// An entrance: draws on each shape and text within it, such as the paths of an SVG, from back
    /// to front.
    ///
    /// It always hides them until it starts. To bring back what showed before and was drawn off,
    /// reverse `draw_off`.
    pub fn draw_on(self) -> DrawOn {
        let (duration, ease) = (Time::seconds(1.5 * SECONDS), Ease::SineInOut);
        DrawOn { whole: self, parts: Vec::new(), is_entrance: true, duration, ease }
    }

    /// The reverse of `draw_on`.
    pub fn draw_off(self) -> DrawOn {
        DrawOn { is_entrance: false, ..self.draw_on() }
    }
}

/// Draws the parts of a [`Composite`] on or off, each overlapping the one before.
#[derive(Clone, Debug)]
#[must_use = "an animation does nothing until it is played"]
pub struct DrawOn {
    whole: Handle<Composite>,
    parts: Vec<Property<f32>>,
    is_entrance: bool,
    duration: Time,
    ease: Ease,
}

impl DrawOn {
    /// Sets how long it all lasts. By default, 1.8 s.
    pub fn over(self, duration: impl Into<Time>) -> Self {
        Self { duration: duration.into(), ..self }
    }

    /// Sets how each part's progress follows its time.
    pub fn ease(self, ease: impl Into<Ease>) -> Self {
        Self { ease: ease.into(), ..self }
    }
}

fn drawn(scene: &Scene, node: NodeId) -> Option<Property<f32>> {
    macro_rules! first_of {
        ($($type:ty),*) => { None$(.or_else(|| Some(scene.downcast::<$type>(node)?.drawn())))* };
    }
    let shape =
        first_of!(Shape, Circle, Ellipse, CircleArc, Rectangle, Polygon, Line, Arrow, Points);
    #[cfg(feature = "text")]
    let shape = shape.or(first_of!(crate::graphics::Text));
    #[cfg(feature = "formulas")]
    let shape = shape.or(first_of!(crate::graphics::text::Math));
    #[cfg(feature = "code")]
    let shape = shape.or(first_of!(crate::graphics::text::Code));
    shape
}

impl Motion for DrawOn {
    fn duration(&self) -> Time {
        self.duration
    }

    fn apply(&self, time: Time, scene: &mut Scene) {
        let progress = time.fraction_of(self.duration);
        self.show(if self.is_entrance { progress } else { 1.0 - progress }, scene);
    }

    fn apply_before(&self, scene: &mut Scene) {
        self.show(if self.is_entrance { 0.0 } else { 1.0 }, scene);
    }

    fn bind(&mut self, scene: &Scene) -> Result<()> {
        scene.require(self.whole)?;
        self.ease.check()?;
        self.duration.checked("the duration of drawing on")?;
        self.parts.clear();
        let mut pending = vec![self.whole.id()];
        while let Some(node) = pending.pop() {
            self.parts.extend(drawn(scene, node));
            let siblings = pending.len();
            pending.extend(scene.children(node));
            pending[siblings..].reverse();
        }
        match self.parts.is_empty() {
            true => Err(Error::invalid("the composite to draw on", "has no shapes and no text")),
            false => Ok(()),
        }
    }

    fn is_entrance(&self) -> bool {
        self.is_entrance
    }
}

impl DrawOn {
    fn show(&self, progress: f32, scene: &mut Scene) {
        for (index, part) in self.parts.iter().enumerate() {
            part.write(scene, self.ease.apply(staggered(progress, index, self.parts.len(), 0.6)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::show;
    use super::*;
    use crate::math::Rect;

    #[test]
    fn a_shape_is_drawn_on_from_nothing_and_off_from_where_it_is() {
        let mut scene = Scene::new();
        let dot = scene.add(Circle::new(1.0));
        assert!(dot.draw_on().is_entrance());
        show(dot.draw_on().over(4.0).ease(Ease::Linear), 2.0, &mut scene);
        assert_eq!(dot.drawn().get(&scene), 0.5);
        show(dot.draw_off().over(4.0).ease(Ease::Linear), 2.0, &mut scene);
        assert_eq!(dot.drawn().get(&scene), 0.25);
    }

    #[test]
    fn a_composite_is_drawn_on_from_back_to_front_and_off_from_front_to_back() {
        let mut scene = Scene::new();
        let whole = scene.add(Composite);
        assert!(Motion::bind(&mut whole.draw_on(), &scene).is_err());
        let inner = scene.add_to(whole, Composite);
        let parts = [inner, whole].map(|parent| scene.add_to(parent, Circle::new(1.0)));
        // Each of two parts takes two thirds of the time.
        for (motion, expected) in [(whole.draw_on(), [0.5, 0.0]), (whole.draw_off(), [1.0, 0.5])] {
            show(motion.over(3.0).ease(Ease::Linear), 1.0, &mut scene);
            let drawn = parts.map(|part| (part.drawn().get(&scene) * 1e4).round() / 1e4);
            assert_eq!(drawn, expected);
        }
    }

    #[test]
    fn a_morph_between_squares_is_half_way_between_their_sizes() {
        let square = |side: f32| Path::rectangle(Rect::centered([side, side]));
        let mut scene = Scene::new();
        let shape = scene.add(Shape::new(square(2.0)));
        show(shape.morph_to(square(6.0)), 0.4, &mut scene);
        let size = scene.own_bounds(shape).unwrap().size();
        assert!(size.truncate().abs_diff_eq([4.0, 4.0].into(), 1e-3), "{size}");
    }
}
