use super::Style;
use super::figure::{Figure, painted};
use crate::draw::Path;

/// Any [`Path`], filled and stroked: Bézier curves, a polyline, or the outline of another shape.
/// It is the shape that morphs.
///
/// Until it is given a paint, a path with a closed contour is filled and any other is stroked.
///
/// ```
/// use kinora::prelude::*;
///
/// let wave = Shape::new(Path::spline([[0.0, 0.0], [1.0, 1.0], [2.0, 0.0]])).stroke(CORAL, 0.1);
/// let star = Shape::new(Polygon::star(5, 1.0, 0.4)).fill(GOLD);
/// assert_eq!(star.path().bounds().max.y, 1.0);
/// ```
#[derive(Clone, Debug)]
pub struct Shape {
    figure: Figure,
    style: Style,
}

impl Shape {
    /// A shape with this outline.
    pub fn new(path: impl Into<Path>) -> Self {
        let path = path.into();
        let style = if path.is_closed() { Style::filled() } else { Style::stroked() };
        Self { figure: Figure::new(path), style }
    }

    /// The outline.
    pub fn path(&self) -> &Path {
        &self.figure.path
    }

    /// Sets the outline.
    pub fn set_path(&mut self, path: impl Into<Path>) {
        let path = path.into();
        if path != self.figure.path {
            self.figure = Figure::new(path);
        }
    }
}

painted!(Shape);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graphics::Styled;
    use crate::math::color::{RED, WHITE};

    #[test]
    fn the_first_paint_replaces_the_white_one() {
        let paints = |shape: Shape| (shape.style.has_fill(), shape.style.has_stroke());
        let (open, closed) = (Path::polyline([[0.0; 2], [1.0; 2]]), Path::circle(1.0));
        assert_eq!(paints(Shape::new(open)), (false, true));
        assert_eq!(paints(Shape::new(closed.clone())), (true, false));
        assert_eq!(paints(Shape::new(closed.clone()).stroke(RED, 0.1)), (false, true));
        assert_eq!(paints(Shape::new(closed).fill(WHITE).stroke(RED, 0.1)), (true, true));
    }
}
