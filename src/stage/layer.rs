use glam::{Affine2, Affine3A, Vec2};

use crate::math::portable::PortableInverse;
use crate::math::{Angle, Rect};
use crate::scene::{Canvas, GraphicObject, Handle, NodeId, NodeProperties, Property, Scene};
use crate::time::Time;

/// A sheet of the picture, drawn over those behind it with a fresh depth buffer and its own
/// lights. It holds root nodes, as its children, and [animations](super::Stage::playing_on), which
/// are paused, slowed and removed with it.
///
/// Make one with [`Stage::add_layer`](super::Stage::add_layer). It is a node, so it is named,
/// hidden, faded, reordered and removed like any other; [`LayerId`] has its other properties.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let caption = stage.add_layer("caption");
/// stage.add_to(caption, Rectangle::new(8.0, 1.0).at(0.0, -3.5, 0.0));
/// stage.set_span(caption, 2.0, 5.0);
/// stage.play_on(caption, caption.offset().from(Vec2::NEG_Y * 0.2).over(0.4));
/// ```
#[derive(Clone, Debug)]
pub struct Layer(pub(super) Settings);

/// Layers and folders that are hidden, faded, clipped, timed and paused together.
#[derive(Clone, Debug)]
pub struct LayerFolder(pub(super) Settings);

#[derive(Clone, Debug)]
pub(super) struct Settings {
    /// Within its folder's span. An end of `Time::MAX` is none.
    pub span: [Time; 2],
    pub clip: Rect,
    pub offset: Vec2,
    pub angle: Angle,
    pub zoom: f32,
    pub parallax: Vec2,
    /// Its own camera and frustum.
    pub lens: Option<[NodeId; 2]>,
    pub paused: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            span: [Time::ZERO, Time::MAX],
            clip: Rect::UNIT,
            offset: Vec2::ZERO,
            angle: Angle::ZERO,
            zoom: 1.0,
            parallax: Vec2::ONE,
            lens: None,
            paused: false,
        }
    }
}

impl Settings {
    /// `view`, as if its camera had gone only a part of its way across and up from the origin.
    pub fn with_parallax(&self, view: Affine3A) -> Affine3A {
        if self.parallax == Vec2::ONE {
            return view;
        }
        let eye = view.portable_inverse().translation.truncate();
        view * Affine3A::from_translation((eye * (1.0 - self.parallax)).extend(0.0))
    }

    /// How it moves its picture, in device coordinates.
    pub fn screen(&self, aspect: f32) -> Affine2 {
        if (self.offset, self.angle, self.zoom) == (Vec2::ZERO, Angle::ZERO, 1.0) {
            return Affine2::IDENTITY;
        }
        let square = Vec2::new(aspect, 1.0);
        Affine2::from_scale_angle_translation(square.recip(), 0.0, self.offset * 2.0)
            * Affine2::from_scale_angle_translation(
                square * self.zoom,
                self.angle.as_radians(),
                Vec2::ZERO,
            )
    }
}

/// A layer or a folder. Handles to either convert to it, and have its methods.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LayerId(pub(super) NodeId);

impl From<LayerId> for NodeId {
    fn from(layer: LayerId) -> Self {
        layer.0
    }
}

impl NodeProperties for LayerId {}

impl LayerId {
    pub(super) fn of(scene: &Scene, node: NodeId) -> Option<Self> {
        Self(node).settings(scene).map(|_| Self(node))
    }

    /// Every layer and folder with how many folders are around it, back to front, a folder before
    /// what it holds.
    pub(super) fn all(scene: &Scene) -> Vec<(Self, usize)> {
        let of = |node| Self::of(scene, node);
        let mut ahead: Vec<_> = scene.roots().filter_map(of).map(|layer| (layer, 0)).collect();
        ahead.reverse();
        let mut layers = Vec::new();
        while let Some((layer, depth)) = ahead.pop() {
            layers.push((layer, depth));
            if scene.downcast::<LayerFolder>(layer).is_some() {
                let first = ahead.len();
                ahead.extend(scene.children(layer).filter_map(of).map(|child| (child, depth + 1)));
                ahead[first..].reverse();
            }
        }
        layers
    }

    pub(super) fn settings(self, scene: &Scene) -> Option<&Settings> {
        let layer = scene.downcast::<Layer>(self.0).and_then(|layer| scene.get(layer));
        let folder = || scene.get(scene.downcast::<LayerFolder>(self.0)?);
        layer.map(|layer| &layer.0).or_else(|| folder().map(|folder| &folder.0))
    }

    pub(super) fn settings_mut(self, scene: &mut Scene) -> Option<&mut Settings> {
        match scene.downcast::<Layer>(self.0) {
            Some(layer) => scene.get_mut(layer).map(|layer| &mut layer.0),
            None => {
                scene.get_mut(scene.downcast::<LayerFolder>(self.0)?).map(|folder| &mut folder.0)
            }
        }
    }

    /// Its own settings and those of the folders around it, innermost first.
    pub(super) fn chain(self, scene: &Scene) -> impl Iterator<Item = &Settings> {
        let nodes = std::iter::successors(Some(self.0), |&node| scene.parent(node));
        nodes.filter_map(|node| Self(node).settings(scene))
    }

    /// When it starts and ends on the stage.
    pub(super) fn span(self, scene: &Scene) -> [Time; 2] {
        self.chain(scene).fold([Time::ZERO, Time::MAX], |[start, end], outer| {
            let [from, until] = outer.span;
            [from + start, until.min(from + end)]
        })
    }

    fn property<T: 'static>(
        self,
        name: &'static str,
        get: fn(&Settings) -> T,
        set: fn(&mut Settings, T),
    ) -> Property<T> {
        let write = move |scene: &mut Scene, value| {
            if let Some(settings) = self.settings_mut(scene) {
                set(settings, value);
            }
        };
        Property::new(self, name, move |scene| self.settings(scene).map(get), write)
    }
}

/// Defines each property on [`LayerId`] and on both kinds of handle.
macro_rules! properties {
    ($($(#[$doc:meta])* $name:ident: $type:ty;)*) => {
        impl LayerId {$(
            $(#[$doc])*
            pub fn $name(self) -> Property<$type> {
                self.property(stringify!($name), |own| own.$name, |own, value| own.$name = value)
            }
        )*}
        properties!(Layer $($(#[$doc])* $name: $type;)*);
        properties!(LayerFolder $($(#[$doc])* $name: $type;)*);
    };
    ($kind:ident $($(#[$doc:meta])* $name:ident: $type:ty;)*) => {
        impl Handle<$kind> {$(
            $(#[$doc])*
            pub fn $name(self) -> Property<$type> {
                LayerId::from(self).$name()
            }
        )*}

        impl From<Handle<$kind>> for LayerId {
            fn from(handle: Handle<$kind>) -> Self {
                Self(handle.id())
            }
        }

        impl GraphicObject for $kind {
            fn draw(&self, _: &mut Canvas) {}

            fn needs_refresh(&self) -> bool {
                false
            }
        }
    };
}

properties! {
    /// The part of its picture that shows, from (0, 0) at the bottom left to (1, 1).
    clip: Rect;
    /// How far its picture is slid to the right and up, in picture widths and heights.
    offset: Vec2;
    /// How far its picture is turned, anticlockwise about the middle.
    angle: Angle;
    /// How much its picture is enlarged, about the middle.
    zoom: f32;
    /// How much of its camera's x and y it follows: 1 for all, 0.5 for distant hills, and 0 for what
    /// stays in place, such as a score.
    parallax: Vec2;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::degrees;
    use crate::stage::Stage;

    #[test]
    fn a_span_lies_within_its_folders() {
        let mut stage = Stage::new();
        let (folder, layer) = (stage.add_folder("act"), stage.add_layer("shot"));
        stage.reparent(layer, folder);
        stage.set_span(folder, 10.0, 15.0);
        stage.set_span(layer, 2.0, 9.0);
        assert_eq!(LayerId::from(layer).span(&stage), [12.0, 15.0].map(Time::seconds));
    }

    #[test]
    fn a_turn_keeps_a_wide_picture_undistorted() {
        let turned = Settings { angle: degrees(90.0), ..Settings::default() }.screen(2.0);
        assert!(turned.transform_point2(Vec2::X).abs_diff_eq(Vec2::Y * 2.0, 1e-6));
    }
}
