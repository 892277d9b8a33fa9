//! Recording a stage's layers, back to front.

use glam::{Affine2, Affine3A, Mat4};

use super::{Layer, LayerId, Stage};
use crate::draw::{Clip, DrawList};
use crate::error::Warning;
use crate::math::Rect;
use crate::math::portable::PortableInverse;
use crate::scene::{Canvas, Lens, NodeId};
use crate::time::Time;

/// How someone chooses to look at a stage. It is no part of the piece or of its history.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct View {
    /// Moves one camera about the world. Layers that use another are left alone.
    pub orbit: Affine3A,
    /// The layer whose camera `orbit` moves. With `None` it is the stage's camera.
    pub subject: Option<LayerId>,
    /// Moves the whole picture, in device coordinates: −1 to 1 with y up.
    pub reframe: Affine2,
    /// A host program's view and OpenGL projection, which replace the stage's camera. Layers that
    /// use it are drawn into the host's depth buffer.
    pub host: Option<(Affine3A, Mat4)>,
    /// Layers and folders to leave out.
    pub hidden: Vec<LayerId>,
}

/// What a layer inherits from its folders.
#[derive(Clone, Copy)]
struct Inherited {
    lens: Lens,
    screen: Affine2,
    start: Time,
    depth: u32,
}

const MAX_FOLDER_DEPTH: u32 = 64;

impl Stage {
    /// Adds the stage as it stands to `list`, over what is there and at the list's size. This
    /// suits a still, such as an overlay: animations run only in an engine.
    pub fn draw(&mut self, list: &mut DrawList, view: &View) {
        if !self.playback.has_started() {
            self.show();
        }
        self.scene.settle();
        let mut canvas = Canvas::new(list);
        let lens = self.main_lens(&mut canvas, view);
        let inherited = Inherited { lens, screen: view.reframe, start: Time::ZERO, depth: 0 };
        for root in self.scene.roots() {
            self.draw_layer(&mut canvas, root, inherited, view);
        }
        if !self.playback.has_started() {
            self.scene.withdraw();
        }
    }

    /// The lens of layers that have no camera of their own.
    pub(super) fn main_lens(&self, canvas: &mut Canvas, view: &View) -> Lens {
        match view.host {
            Some((view, projection)) => Lens { view, projection, hosted: true },
            None => self.focus(canvas, self.setup.lens, Lens::PLAIN, view),
        }
    }

    /// The lens of a camera and a frustum, orbited if that is the camera that `view` moves.
    fn focus(&self, canvas: &mut Canvas, pair: [NodeId; 2], fallback: Lens, view: &View) -> Lens {
        let own = self.scene.focus(canvas, pair, fallback);
        let subject = view.subject.and_then(|layer| layer.chain(&self.scene).find_map(|s| s.lens));
        let moves = subject.unwrap_or(self.setup.lens)[0] == pair[0];
        if moves { Lens { view: own.view * view.orbit.portable_inverse(), ..own } } else { own }
    }

    fn draw_layer(&self, canvas: &mut Canvas, node: NodeId, outer: Inherited, view: &View) {
        let Some(settings) = LayerId(node).settings(&self.scene) else {
            if self.scene.bounds(node).is_some() {
                canvas.warn(Warning::new(format!("{node:?} is in no layer, and is not drawn")));
            }
            return;
        };
        if outer.depth > MAX_FOLDER_DEPTH {
            return canvas.warn(Warning::new("folders nested over 64 deep are not drawn"));
        }
        let [start, end] = settings.span.map(|time| outer.start + time);
        // A layer that lasts until the piece ends is still there on its last frame.
        let now = self.playback.now();
        let in_span = now >= start && (now < end || self.playback.horizon() == end.into());
        let opacity = self.scene.opacity(node).unwrap_or(0.0);
        let shows =
            opacity > 0.0 && settings.zoom != 0.0 && settings.clip.size().min_element() > 0.0;
        if !in_span
            || !shows
            || !self.scene.is_visible(node)
            || view.hidden.contains(&LayerId(node))
        {
            return;
        }

        let moved = settings.screen(canvas.aspect());
        let screen = outer.screen * moved;
        let clipped = moved != Affine2::IDENTITY || settings.clip != Rect::UNIT;
        if clipped || opacity < 1.0 {
            canvas.begin_group(opacity, clipped.then(|| clip(settings.clip, screen)));
        }
        let lens =
            settings.lens.map_or(outer.lens, |pair| self.focus(canvas, pair, outer.lens, view));
        let lens = Lens { view: settings.with_parallax(lens.view), ..lens };
        let has_effects = self.scene.begin_layer_effects(canvas, node, lens, screen);
        if self.scene.downcast::<Layer>(node).is_some() {
            self.scene.paint(canvas, node, lens, screen);
        } else {
            for child in self.scene.children(node) {
                self.draw_layer(
                    canvas,
                    child,
                    Inherited { lens, screen, start, depth: outer.depth + 1 },
                    view,
                );
            }
        }
        if has_effects {
            canvas.end_group();
        }
        if clipped || opacity < 1.0 {
            canvas.end_group();
        }
    }
}

fn clip(part: Rect, screen: Affine2) -> Clip {
    Clip::Screen(part.corners().map(|corner| screen.transform_point2(corner * 2.0 - 1.0)))
}
