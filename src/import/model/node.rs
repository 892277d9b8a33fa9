//! Nodes, scenes and skins.

use glam::{Affine3A, DMat3, DMat4, DQuat, DVec3, Mat4, Quat, Vec3};

use super::document::{Document, extension, member, name_of};
use crate::error::Result;
use crate::graphics::rig::{Owner, Skin, SubScene};
use crate::import::source::{Json, Limit};
use crate::math::Transform;

/// What a node costs in a model's data and its poses.
const NODE_BYTES: usize = 512;

impl Document<'_> {
    pub fn read_nodes(&mut self) -> Result<()> {
        let count = self.nodes.len();
        self.source.spend("nodes", count, NODE_BYTES)?;
        let mut parents = vec![None; count];
        for (index, json) in self.nodes.items.iter().enumerate() {
            for child in json.get("children").items()? {
                let node = child.index(count)?;
                if let Some(other) = parents[node].replace(index).filter(|&other| other != index) {
                    let flaw = child
                        .damaged(format!("is node {node}, which is a child of node {other} too"));
                    self.source.warn(format!("{flaw}, so it is shown only here"));
                }
            }
        }
        self.source.check(Limit::Depth, "the depth of the nodes", depth(&parents))?;
        for (index, (json, parent)) in self.nodes.items.iter().zip(parents).enumerate() {
            self.builder.node(name_of(json), parent, placement(json)?);
            if !member(&extension(json, "KHR_node_visibility"), "visible", Json::flag, true)? {
                self.builder.rest_values.push((Owner::Visibility(index), vec![0.0]));
            }
        }
        Ok(())
    }

    pub fn read_scenes(&mut self) -> Result<()> {
        for json in self.root.get("scenes").items()? {
            let roots = json.get("nodes").items()?.map(|node| node.index(self.nodes.len()));
            let name = Some(name_of(&json).to_owned()).filter(|name| !name.is_empty());
            self.builder.data.scenes.push(SubScene { name, roots: roots.collect::<Result<_>>()? });
        }
        let count = self.builder.data.scenes.len();
        let scene = member(&self.root, "scene", |scene| scene.index(count), 0);
        self.builder.scene = self.source.without(scene, "the first is shown")?.unwrap_or(0);
        Ok(())
    }

    pub fn read_skins(&mut self) -> Result<()> {
        for index in 0..self.skins.len() {
            let json = self.skins.items[index].clone();
            let joints = json.get("joints").items()?;
            let count = joints.len();
            self.source.check(Limit::Joints, "the number of joints in a skin", count)?;
            self.source.spend(json.place(), count, 2 * size_of::<Affine3A>())?;
            let joints =
                joints.map(|joint| joint.index(self.nodes.len())).collect::<Result<_>>()?;
            let reference = json.get("inverseBindMatrices");
            let inverse_binds = match reference.optional(|at| self.numbers(at, &[16]))? {
                None => vec![Affine3A::IDENTITY; count],
                Some(matrices) => {
                    if matrices.len() < count {
                        let flaw = reference
                            .damaged(format!("has {} matrices for {count} joints", matrices.len()));
                        self.source.warn(format!("{flaw}, so the rest are the identity"));
                    }
                    let matrix = |joint| match joint < matrices.len() && !matrices.is_flawed(joint)
                    {
                        true => Affine3A::from_mat4(Mat4::from_cols_slice(matrices.get(joint))),
                        false => Affine3A::IDENTITY,
                    };
                    (0..count).map(matrix).collect()
                }
            };
            self.builder.data.skins.push(Skin { joints, inverse_binds, used: Vec::new() });
        }
        Ok(())
    }
}

/// How many nodes the longest line of descent has. Cycles are left for the builder to report.
fn depth(parents: &[Option<usize>]) -> usize {
    let mut depths = vec![0; parents.len()];
    let mut line = Vec::new();
    for start in 0..parents.len() {
        let mut next = Some(start);
        while let Some(node) = next.filter(|&node| depths[node] == 0) {
            depths[node] = 1;
            line.push(node);
            next = parents[node];
        }
        let above = next.map_or(0, |node| depths[node]);
        line.drain(..).rev().zip(above + 1..).for_each(|(node, depth)| depths[node] = depth);
    }
    depths.into_iter().max().unwrap_or(0)
}

fn placement(json: &Json<'_>) -> Result<Transform> {
    // A node with both breaks the rules. Exporters that write both leave the matrix as it starts.
    let identity = Mat4::IDENTITY.to_cols_array();
    let matrix = member(json, "matrix", Json::numbers, identity)?;
    if matrix != identity {
        return Ok(decompose(&Mat4::from_cols_array(&matrix).as_dmat4()));
    }
    Ok(Transform {
        position: member(json, "translation", Json::numbers, [0.0; 3])?.into(),
        rotation: Quat::from_array(member(json, "rotation", Json::numbers, [0.0, 0.0, 0.0, 1.0])?),
        scale: member(json, "scale", Json::numbers, [1.0; 3])?.into(),
    })
}

/// The placement that `matrix` stands for, even where it flattens an axis to nothing.
fn decompose(matrix: &DMat4) -> Transform {
    let basis = DMat3::from_mat4(*matrix);
    let mut scale = DVec3::from_array([0, 1, 2].map(|axis| basis.col(axis).length()));
    if basis.determinant() < 0.0 {
        scale.x = -scale.x;
    }
    let mut axes = [0, 1, 2].map(|axis| (basis.col(axis) / scale[axis]).normalize_or_zero());
    if let Some(first) = axes.iter().position(|axis| *axis != DVec3::ZERO) {
        let (second, third) = ((first + 1) % 3, (first + 2) % 3);
        if axes[second] == DVec3::ZERO {
            axes[second] =
                axes[third].cross(axes[first]).normalize_or(axes[first].any_orthonormal_vector());
        }
        if axes[third] == DVec3::ZERO {
            axes[third] = axes[first].cross(axes[second]);
        }
    } else {
        axes = DVec3::AXES;
    }
    let rotation = DQuat::from_rotation_axes(axes[0], axes[1], axes[2]).as_quat();
    let position: Vec3 = matrix.w_axis.truncate().as_vec3();
    Transform { position, rotation, scale: scale.as_vec3() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mirrored_and_flattened_matrices_come_apart_and_back() {
        let rotation = Quat::from_axis_angle(Vec3::new(1.0, 2.0, 2.0) / 3.0, 2.0);
        for scale in
            [[2., 3., 4.], [2., -3., 4.], [0., 3., 4.], [2., 0., 4.], [0., 0., -4.], [0.; 3]]
        {
            let given = Transform { position: Vec3::X, rotation, scale: scale.into() }.to_affine();
            let found = decompose(&Mat4::from(given).as_dmat4()).to_affine();
            assert!(found.abs_diff_eq(given, 1e-5), "{scale:?}");
        }
    }

    #[test]
    fn depth_counts_the_longest_line_in_any_order() {
        assert_eq!(depth(&[Some(3), None, Some(0), Some(1), Some(1)]), 4);
        assert_eq!(depth(&[]), 0);
    }
}
