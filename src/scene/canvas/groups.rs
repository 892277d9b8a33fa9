//! Recording things that count as one picture: faded, clipped, masked or with effects.

use super::Canvas;
use crate::draw::{Clip, Command, Effects, FillRule, Group, GroupKind, MaskMode, Path};
use crate::error::Warning;

impl Canvas<'_> {
    /// Fades all that `draw` draws as one picture, so that its parts do not show through each other.
    pub fn faded(&mut self, opacity: f32, draw: impl FnOnce(&mut Self)) {
        if opacity > 0.0 {
            let start = (opacity < 1.0).then(|| self.begin_group(opacity, None));
            draw(self);
            if let Some(start) = start {
                self.end_fade(start, opacity);
            }
        }
    }

    /// Shows only the part of what `draw` draws that is seen through `path`.
    pub fn clipped(&mut self, path: &Path, rule: FillRule, draw: impl FnOnce(&mut Self)) {
        let clip = Clip::Path { path: path.clone(), rule, transform: self.transform };
        self.begin_group(1.0, Some(clip));
        draw(self);
        self.end_group();
    }

    /// Applies effects to all that `draw` draws, as one picture. Effects whose numbers make no
    /// sense are left out, with a warning.
    pub fn with_effects(&mut self, effects: &Effects, draw: impl FnOnce(&mut Self)) {
        if let Err(error) = effects.check() {
            self.warn(Warning::new(error.to_string()));
            return draw(self);
        }
        if effects.is_idle() {
            return draw(self);
        }
        self.begin_effects(effects, Some(self.unit()));
        draw(self);
        self.end_group();
    }

    /// Shows what `draw` draws only where the picture that `mask` draws allows.
    pub fn masked(
        &mut self,
        mode: MaskMode,
        mask: impl FnOnce(&mut Self),
        draw: impl FnOnce(&mut Self),
    ) {
        self.begin_effects(&Effects::new(), Some(self.unit()));
        self.begin_mask(mode);
        mask(self);
        self.end_group();
        draw(self);
        self.end_group();
    }

    /// The length in the world of a unit of the coordinates being drawn in.
    pub(crate) fn unit(&self) -> f32 {
        let axes = self.transform.matrix3;
        (axes.x_axis.length() * axes.y_axis.length()).sqrt()
    }

    /// Opens a group, and returns where it starts in the list.
    pub(crate) fn begin_group(&mut self, opacity: f32, clip: Option<Clip>) -> usize {
        self.list.commands.push(Command::BeginGroup(Group::plain(opacity, clip)));
        self.list.commands.len() - 1
    }

    /// Opens a group with effects. `unit` is as for [`GroupKind::Effects`].
    pub(crate) fn begin_effects(&mut self, effects: &Effects, unit: Option<f32>) {
        self.begin_kind(GroupKind::Effects { effects: *effects, unit });
    }

    /// Opens the mask of the innermost group, which has effects.
    pub(crate) fn begin_mask(&mut self, mode: MaskMode) {
        self.begin_kind(GroupKind::Mask(mode));
    }

    fn begin_kind(&mut self, kind: GroupKind) {
        self.list.commands.push(Command::BeginGroup(Group { kind, ..Group::plain(1.0, None) }));
    }

    pub(crate) fn end_group(&mut self) {
        self.list.commands.push(Command::EndGroup);
    }

    /// Closes the group at `start`. One flat thing alone needs no group: it takes the opacity.
    fn end_fade(&mut self, start: usize, opacity: f32) {
        match &mut self.list.commands[start + 1..] {
            [] => {}
            [Command::Path(draw)] => draw.opacity *= opacity,
            [Command::Image(draw)] => draw.tint.a *= opacity,
            [Command::Fill(color)] => color.a *= opacity,
            _ => return self.end_group(),
        }
        self.list.commands.remove(start);
    }
}
