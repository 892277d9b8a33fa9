//! Puts the commands of a pass in painting order.
//!
//! Fills come first and opaque meshes next, both as they were recorded. Whatever is blended
//! or of glass follows, from far to near. A group moves as one blended thing, and is ordered inside likewise.

mod depth;
mod extent;
#[cfg(test)]
mod tests;

use depth::{DepthOrder, Eye};
use extent::Extent;

use super::{Command, DrawList, Group, GroupKind, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Fill,
    Opaque,
    Blended,
}

/// A command, or a whole group.
#[derive(Clone, Copy, Debug)]
struct Unit {
    /// Its first and last commands, counted from the start of the pass.
    first: usize,
    last: usize,
    class: Class,
    extent: Extent,
    /// Its place among the blended. Those that share one keep the order of recording.
    rank: usize,
}

/// The memory that ordering reuses from frame to frame.
#[derive(Clone, Debug, Default)]
pub(crate) struct Order {
    units: Vec<Unit>,
    /// For each open group, its `BeginGroup` and where its units start.
    groups: Vec<(usize, usize)>,
    /// For each command, the one that is to follow it.
    next: Vec<usize>,
    depth: DepthOrder,
}

impl DrawList {
    /// Orders the pass whose [`Command::Pass`] is at `start`, and which runs to the list's end.
    pub(crate) fn order_pass(&mut self, start: usize) {
        let Self { commands, joints, order, .. } = self;
        let commands = &mut commands[start..];
        let Command::Pass(pass) = &commands[0] else { return };
        let eye = Eye::new(pass);
        order.units.clear();
        order.groups.clear();
        order.next.clear();
        order.next.resize(commands.len(), 0);
        for (index, command) in commands.iter().enumerate().skip(1) {
            let class = match command {
                Command::BeginGroup(_) => {
                    order.groups.push((index, order.units.len()));
                    continue;
                }
                Command::EndGroup => {
                    order.end_group(index, commands, &eye);
                    continue;
                }
                Command::Fill(_) | Command::Pass(_) => Class::Fill,
                Command::Mesh(draw) if draw.role == Role::Sky => Class::Fill,
                Command::Mesh(draw) if !draw.is_blended() => Class::Opaque,
                _ => Class::Blended,
            };
            let placed = class == Class::Blended || !order.groups.is_empty();
            let extent = if placed { Extent::of(command, joints, &eye) } else { Extent::Nowhere };
            order.units.push(Unit { first: index, last: index, class, extent, rank: 0 });
        }
        debug_assert!(order.groups.is_empty(), "a group is still open");
        order.link(0, 0, &eye);
        order.rearrange(commands);
    }
}

impl Order {
    /// Orders the innermost group's units, and puts one unit in their place.
    fn end_group(&mut self, last: usize, commands: &[Command], eye: &Eye) {
        let Some((first, start)) = self.groups.pop() else { return };
        let tail = self.link(first, start, eye);
        self.next[tail] = last;
        let mut whole =
            Unit { first, last, class: Class::Blended, extent: Extent::Nowhere, rank: 0 };
        // A mask is not seen, so it has no say in where its group goes.
        let is_mask =
            matches!(commands[first], Command::BeginGroup(Group { kind: GroupKind::Mask(_), .. }));
        for unit in self.units.drain(start..).filter(|_| !is_mask) {
            whole.extent = whole.extent.union(&unit.extent);
            // Drawn any later, a fill would cover what is in front of it.
            if unit.class == Class::Fill {
                whole.class = Class::Fill;
            }
        }
        self.units.push(whole);
    }

    /// Chains the units from `start` on after the command `head`, and returns the last command.
    fn link(&mut self, head: usize, start: usize, eye: &Eye) -> usize {
        let units = &mut self.units[start..];
        self.depth.rank(units, eye);
        units.sort_unstable_by_key(|unit| (unit.class, unit.rank, unit.first));
        units.iter().fold(head, |tail, unit| {
            self.next[tail] = unit.first;
            unit.last
        })
    }

    fn rearrange(&mut self, commands: &mut [Command]) {
        // Each link gives way to the place where its command belongs.
        let mut command = 0;
        for place in 0..commands.len() {
            command = std::mem::replace(&mut self.next[command], place);
        }
        for index in 0..commands.len() {
            while self.next[index] != index {
                let place = self.next[index];
                commands.swap(index, place);
                self.next.swap(index, place);
            }
        }
    }
}
