//! SVG path data.

use kurbo::BezPath;

use super::Path;
use crate::error::{Error, Result};
use crate::math::portable::PortableFloat;

/// An arc is cut into more curves the larger it is: at this radius, about 1,500 for a full turn.
const MOST_RADIUS: f64 = 1e18;

impl Path {
    /// Reads the `d` attribute of an SVG `<path>`. SVG's y points down, so it is negated: the path
    /// looks as it does there.
    ///
    /// # Errors
    ///
    /// If the data is not a path, or a number in it is absurd.
    pub fn from_svg_data(data: &str) -> Result<Self> {
        arc_curves(data)?;
        let mut curve = BezPath::from_svg(data).map_err(|error| {
            Error::damaged("the SVG path data", format!("cannot be read: {error}"))
        })?;
        curve.apply_affine(kurbo::Affine::FLIP_Y);
        let path = Self::from_curve(curve);
        path.check().map(|()| path)
    }
}

/// About the most curves that the arcs in SVG path data become, or an error if one is absurd.
pub(crate) fn arc_curves(data: &str) -> Result<u64> {
    if !data.contains(['a', 'A']) {
        return Ok(0);
    }
    // No two points of the path are further apart than this.
    let span: f64 = 2.0 * magnitudes(data).sum::<f64>();
    let mut curves = 0.0;
    for command in data.split(['a', 'A']).skip(1) {
        let is_command = |c: char| c.is_ascii_alphabetic() && !matches!(c, 'e' | 'E');
        let mut rest = command.split(is_command).next().unwrap_or_default();
        while let Some((x, y)) = number(&mut rest).zip(number(&mut rest)) {
            // Radii that are too small to reach the end grow in proportion. Tiny ones make a line.
            let radius = if x.min(y) <= 1e-5 { 0.0 } else { span * x.max(y) / x.min(y) };
            if radius > MOST_RADIUS {
                return Err(Error::damaged("an arc of the SVG path data", "is absurdly large"));
            }
            curves += (radius * 12.0).portable_powf(1.0 / 6.0) + 4.0;
            number(&mut rest);
            // The two flags are one digit each, and need nothing after them.
            for _ in 0..2 {
                rest = rest.find(|c: char| c.is_ascii_digit()).map_or("", |at| &rest[at + 1..]);
            }
            let _end = (number(&mut rest), number(&mut rest));
        }
    }
    Ok(curves as u64)
}

/// The size of each number in `text`.
pub(crate) fn magnitudes(mut text: &str) -> impl Iterator<Item = f64> {
    std::iter::from_fn(move || number(&mut text))
}

/// Takes the next number from `text`, without its sign.
fn number(text: &mut &str) -> Option<f64> {
    let rest = &text[text.find(|c: char| c.is_ascii_digit() || c == '.')?..];
    let bytes = rest.as_bytes();
    let digits =
        |from: usize| from + bytes[from..].iter().take_while(|b| b.is_ascii_digit()).count();
    let mut end = digits(0);
    if bytes.get(end) == Some(&b'.') {
        end = digits(end + 1);
    }
    match bytes[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => end = digits(end + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => end = digits(end + 2),
        _ => {}
    }
    *text = &rest[end..];
    Some(rest[..end].parse().unwrap_or(0.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Rect;

    #[test]
    fn svg_data_is_read_with_y_up() {
        let path = Path::from_svg_data("M1 1 h2 v3 z").unwrap();
        assert_eq!(path.bounds(), Rect::new([1.0, -4.0], [3.0, -1.0]));
        assert!(Path::from_svg_data("M1 1 L2").is_err());
        assert!(Path::from_svg_data("L1 1").is_err());
    }

    #[test]
    fn numbers_are_told_apart_as_svg_does() {
        assert_eq!(magnitudes("M-1.5.5e1-2E-1 3em").collect::<Vec<_>>(), [1.5, 5.0, 0.2, 3.0]);
    }

    #[test]
    fn an_arc_of_endless_pieces_is_an_error() {
        assert!(Path::from_svg_data("M0 0a5 5 0 014 4 5 5 0 10.5.5").is_ok());
        for arc in ["3 1e80 1 0 1 4 4", "1 1 0 0 1 1e80 0", "5 5 0 014 4 1e-4 1e9 0 01 1e9 0"] {
            assert!(Path::from_svg_data(&format!("M0 0a{arc}")).is_err(), "{arc}");
        }
    }
}
