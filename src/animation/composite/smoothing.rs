//! Drawing a stepper's nodes between frames.

use crate::animation::{AnimationObject, Frame, FrameState};
use crate::error::Result;
use crate::math::Interpolate;
use crate::scene::{NodeId, NodeProperties, Scene};
use crate::time::{Length, Time};

/// A stepper, and the nodes that go evenly from each of its frames to the next.
#[derive(Clone)]
pub(super) struct Smoothing<T> {
    pub stepper: T,
    pub nodes: std::sync::Arc<[NodeId]>,
}

impl<T: AnimationObject> AnimationObject for Smoothing<T> {
    /// A copy of the stepper makes its next frame in a copy of the scene. So nothing lags, and
    /// nothing overshoots a wall.
    fn between_frames(&self, frame: &mut Frame<'_>, since: Time) {
        self.stepper.between_frames(frame, since);
        let (fraction, mut ahead) = (since.fraction_of(frame.step()), frame.scene().snapshot());
        let mut muted = Frame { scene: &mut ahead, signals: None, host: None, ..*frame };
        self.stepper.clone().next_frame(&mut muted.child(frame.number() + 1, frame.length()));
        for &node in &*self.nodes {
            if let Some((from, to)) = frame.scene().transform(node).zip(ahead.transform(node)) {
                frame.scene().set_transform(node, from.interpolate(&to, fraction));
            }
        }
    }

    fn bind(&mut self, scene: &Scene) -> Result<()> {
        self.nodes.iter().try_for_each(|node| node.position().require(scene).map(drop))?;
        self.stepper.bind(scene)
    }

    fn next_frame(&mut self, frame: &mut Frame<'_>) -> FrameState {
        self.stepper.next_frame(frame)
    }

    fn previous_frame(&mut self, frame: &mut Frame<'_>) -> FrameState {
        self.stepper.previous_frame(frame)
    }

    fn length(&self) -> Length {
        self.stepper.length()
    }

    fn frame_count(&self) -> Option<u64> {
        self.stepper.frame_count()
    }

    fn is_seekable(&self) -> bool {
        self.stepper.is_seekable()
    }

    fn is_reversible(&self) -> bool {
        self.stepper.is_reversible()
    }

    fn begin(&mut self, scene: &Scene) {
        self.stepper.begin(scene);
    }

    fn rewind(&mut self, scene: &mut Scene) {
        self.stepper.rewind(scene);
    }

    fn pause(&mut self, scene: &mut Scene) {
        self.stepper.pause(scene);
    }

    fn resume(&mut self, scene: &mut Scene) {
        self.stepper.resume(scene);
    }

    fn heap_bytes(&self) -> usize {
        self.stepper.heap_bytes()
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::animation::{Position, step};
    use crate::graphics::Composite;

    #[test]
    fn only_its_own_nodes_go_part_of_the_way_to_their_next_frame() {
        let mut scene = Scene::new();
        let nodes = [(); 2].map(|()| scene.add(Composite).id());
        let stepper = step(move |frame| {
            nodes.iter().for_each(|&node| frame.scene().displace(node, Vec3::X * 8.0));
            FrameState::Next
        });
        let since = scene.frame_rate().time_of(1).scaled(0.25);
        let mut frame = Frame {
            scene: &mut scene,
            time: since,
            length: Length::Unknown,
            position: Position::Step { number: 0, last: false },
            signals: None,
            host: None,
        };
        Smoothing { stepper, nodes: [nodes[0]].into() }.between_frames(&mut frame, since);
        assert_eq!(nodes.map(|node| node.x().get(&scene)), [2.0, 0.0]);
    }
}
