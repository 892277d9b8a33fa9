//! Puts the commands of a pass in painting order.

use super::{AlphaMode, Command, DrawList};

impl DrawList {
    /// Orders the pass whose [`Command::Pass`] is at `start`, and which runs to the list's end.
    pub(crate) fn order_pass(&mut self, start: usize) {
        let commands = &mut self.commands[start + 1..];
        for run in commands.split_mut(|c| matches!(c, Command::BeginGroup(_) | Command::EndGroup)) {
            run.sort_by_key(|command| match command {
                Command::Fill(_) => 0,
                Command::Mesh(draw) if draw.material.alpha_mode != AlphaMode::Blend => 1,
                _ => 2,
            });
        }
    }
}
