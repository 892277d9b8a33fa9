use glam::Vec2;

use crate::math::Rect;

/// A named rectangle that an artist drew on a sprite, such as a hit box. It can change from cel to
/// cel.
///
/// Everything is in pixels from the canvas's top left.
#[derive(Clone, Debug, PartialEq)]
pub struct Slice {
    pub(crate) name: String,
    /// In order of their cels.
    pub(crate) keys: Vec<SliceKey>,
}

/// A slice's shape from one cel until the next key.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SliceKey {
    pub cel: usize,
    pub bounds: Rect,
    /// From the corner of the bounds, like the pivot.
    pub center: Option<Rect>,
    pub pivot: Option<Vec2>,
}

impl Slice {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The rectangle on `cel`, unless the slice is absent there.
    pub fn bounds(&self, cel: usize) -> Option<Rect> {
        self.key(cel).map(|key| key.bounds)
    }

    /// The middle part on `cel`, if it is a nine-patch slice.
    pub fn center(&self, cel: usize) -> Option<Rect> {
        let key = self.key(cel)?;
        key.center.map(|center| Rect::new(center.min + key.bounds.min, center.max + key.bounds.min))
    }

    /// The pivot on `cel`, if it has one.
    pub fn pivot(&self, cel: usize) -> Option<Vec2> {
        let key = self.key(cel)?;
        key.pivot.map(|pivot| pivot + key.bounds.min)
    }

    fn key(&self, cel: usize) -> Option<&SliceKey> {
        let key = self.keys[..self.keys.partition_point(|key| key.cel <= cel)].last()?;
        (key.bounds.size().min_element() > 0.0).then_some(key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_holds_until_the_next_and_an_empty_one_hides_the_slice() {
        let key = |cel, side: f32| SliceKey {
            cel,
            bounds: Rect::new([1.0; 2], [1.0 + side; 2]),
            center: None,
            pivot: Some(Vec2::X),
        };
        let slice = Slice { name: "hit".into(), keys: vec![key(1, 4.0), key(3, 0.0)] };
        let present = [0, 1, 2, 3, 9].map(|cel| slice.bounds(cel).is_some());
        assert_eq!(present, [false, true, true, false, false]);
        assert_eq!(slice.pivot(2), Some(Vec2::new(2.0, 1.0)));
    }
}
