//! Recording a stage's layers, back to front.

use glam::{Affine2, Affine3A, Mat4, Vec2};

use super::{Layer, LayerId, Stage};
use crate::draw::{Clip, DrawList};
use crate::error::Warning;
use crate::math::Rect;
use crate::scene::{Canvas, Lens, NodeId};
use crate::time::Time;

/// How someone chooses to look at a stage. It is no part of the piece or of its history.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct View {
    /// Moves the stage's camera about the world. Layers with their own camera are left alone.
    pub orbit: Affine3A,
    /// Moves the whole picture, in device coordinates: −1 to 1 with y up.
    pub reframe: Affine2,
    /// Keeps the stage's own shape within a picture of another, in place of showing more or less
    /// at the sides.
    pub letterbox: bool,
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
    /// Adds the stage as it is now to `list`, at the list's size.
    pub fn draw(&mut self, list: &mut DrawList, view: &View) {
        self.scene.resolve();
        let mut canvas = Canvas::new(list);
        let mut screen = view.reframe;
        let [width, height] = self.size().map(|side| side as f32);
        let fit = width / height / canvas.aspect();
        let boxed = view.letterbox && (fit - 1.0).abs() > 1e-3;
        if boxed {
            screen *= Affine2::from_scale(Vec2::new(fit, 1.0) / fit.max(1.0));
            canvas.aspect = width / height;
            canvas.begin_group(1.0, Some(clip(Rect::UNIT, screen)));
        }
        let lens = match view.host {
            Some((view, projection)) => Lens { view, projection, hosted: true },
            None => {
                let own = self.scene.focus(&mut canvas, self.setup.lens, Lens::PLAIN);
                Lens { view: own.view * view.orbit.inverse(), ..own }
            }
        };
        let inherited = Inherited { lens, screen, start: Time::ZERO, depth: 0 };
        for root in self.scene.roots() {
            self.draw_layer(&mut canvas, root, inherited, view);
        }
        if boxed {
            canvas.end_group();
        }
    }

    /// The view and OpenGL projection through which a layer is seen in a picture of this size.
    pub fn lens(&mut self, layer: impl Into<LayerId>, size: [u32; 2]) -> (Affine3A, Mat4) {
        self.scene.resolve();
        let pair = layer.into().chain(&self.scene).find_map(|settings| settings.lens);
        let mut list = DrawList::new(size[0], size[1]);
        let lens = self.scene.focus(
            &mut Canvas::new(&mut list),
            pair.unwrap_or(self.setup.lens),
            Lens::PLAIN,
        );
        (lens.view, lens.projection)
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
        let now = self.schedule.clock();
        let in_span = now >= start && (now < end || self.schedule.horizon() == end.into());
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
            settings.lens.map_or(outer.lens, |pair| self.scene.focus(canvas, pair, outer.lens));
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
        if clipped || opacity < 1.0 {
            canvas.end_group();
        }
    }
}

fn clip(part: Rect, screen: Affine2) -> Clip {
    Clip::Screen(part.corners().map(|corner| screen.transform_point2(corner * 2.0 - 1.0)))
}
