//! The structure of a drawing: the pass and the group to which each command belongs.
//!
//! With this, a tile need only hear of the commands that touch it.

use glam::{Affine3A, Mat4};

use super::view::{Grid, View};
use crate::draw::{Command, Pass};
use crate::render::passes::Drawing;

#[derive(Clone, Copy)]
pub(super) struct Scope {
    pub view: u32,
    /// The innermost group. A `BeginGroup` belongs to the group that it begins.
    pub group: Option<u32>,
}

pub(super) struct GroupPlan {
    /// The scope around it.
    pub outer: Scope,
    /// The index of the first command after it.
    pub end: usize,
    pub opacity: f32,
    pub clipped: bool,
    pub writes_depth: bool,
}

#[derive(Default)]
pub(super) struct Plan {
    pub grid: Grid,
    pub views: Vec<View>,
    pub groups: Vec<GroupPlan>,
    /// One for each command.
    pub scopes: Vec<Scope>,
    /// The most groups that are open at once.
    pub depth: usize,
}

impl Plan {
    pub fn make(&mut self, drawing: &Drawing<'_>) {
        self.grid = Grid::new(drawing.size);
        self.views.clear();
        self.groups.clear();
        self.scopes.clear();
        self.views.push(View::new(&Pass::new(Affine3A::IDENTITY, Mat4::IDENTITY), &self.grid));
        self.depth = 0;
        let (mut scope, mut open) = (Scope { view: 0, group: None }, 0);
        for (index, command) in drawing.commands.iter().enumerate() {
            match (command, scope.group) {
                (Command::Pass(pass), _) => {
                    scope.view = self.views.len() as u32;
                    self.views.push(View::new(pass, &self.grid));
                }
                (Command::BeginGroup(group), _) => {
                    self.groups.push(GroupPlan {
                        outer: scope,
                        end: usize::MAX,
                        opacity: proportion(group.opacity),
                        clipped: group.clip.is_some(),
                        writes_depth: false,
                    });
                    scope.group = Some(self.groups.len() as u32 - 1);
                    open += 1;
                    self.depth = self.depth.max(open);
                }
                (Command::EndGroup, Some(group)) => {
                    self.groups[group as usize].end = index;
                    open -= 1;
                    scope = self.groups[group as usize].outer;
                }
                (Command::Mesh(draw), Some(group)) => {
                    self.groups[group as usize].writes_depth |= !draw.is_blended();
                }
                _ => {}
            }
            self.scopes.push(scope);
        }
    }

    pub fn view(&self, command: usize) -> &View {
        &self.views[self.scopes[command].view as usize]
    }
}

/// Clamps to 0..=1, and takes NaN for 0.
pub(super) fn proportion(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}
