//! Where a ray meets what an object drew.

use glam::{Affine3A, DVec3, Vec2, Vec3};

use super::Ray;
use crate::draw::{Clip, Command, DrawList, GroupKind, ImageDraw, MeshDraw, Role, Topology};
use crate::math::portable::PortableMatrix;

pub(super) struct Spot {
    pub distance: f32,
    pub normal: Vec3,
    /// On a mesh: how many meshes were drawn before it, and the joint of its skin that counts most.
    pub mesh: Option<(usize, Option<usize>)>,
}

impl Spot {
    /// Whether it hides something at `distance` that was drawn before it.
    pub fn covers(&self, distance: f32) -> bool {
        self.distance <= distance * (1.0 + 2e-6)
    }
}

pub(super) fn nearest(ray: Ray, list: &DrawList) -> Option<Spot> {
    let (mut nearest, mut groups, mut meshes) = (None::<Spot>, Vec::new(), 0..);
    let flat = |transform: &Affine3A, is_solid: &dyn Fn(Vec2) -> bool| {
        meet_plane(ray, transform).filter(|(_, point)| is_solid(*point)).map(|(spot, _)| spot)
    };
    for command in &list.commands {
        let spot = match command {
            Command::BeginGroup(group) => {
                let inside = match &group.clip {
                    Some(Clip::Path { path, rule, transform }) => {
                        flat(transform, &|point| path.contains(point, *rule)).is_some()
                    }
                    _ => true,
                };
                groups.push(inside && !matches!(group.kind, GroupKind::Mask(_)));
                None
            }
            Command::EndGroup => groups.pop().and(None),
            Command::Path(draw) if !draw.paint.is_invisible() => {
                flat(&draw.transform, &|point| draw.path.contains(point, draw.rule))
            }
            Command::Image(draw) => flat(&draw.transform, &|point| is_opaque(draw, point)),
            Command::Mesh(draw) => meshes.next().and_then(|nth| meet_mesh(ray, draw, list, nth)),
            _ => None,
        };
        let is_seen = |spot: &Spot| {
            !groups.contains(&false) && nearest.as_ref().is_none_or(|old| spot.covers(old.distance))
        };
        nearest = spot.filter(is_seen).or(nearest);
    }
    nearest
}

/// Where the ray meets the plane z = 0 of `transform`, with the point in that plane.
pub(super) fn meet_plane(ray: Ray, transform: &Affine3A) -> Option<(Spot, Vec2)> {
    let [x, y, origin] =
        [transform.matrix3.x_axis, transform.matrix3.y_axis, transform.translation].map(Vec3::from);
    let across = x.cross(y);
    let distance = ray.distance_to_plane(origin, across)?;
    let offset = ray.at(distance) - origin;
    let point = Vec2::new(offset.cross(y).dot(across), x.cross(offset).dot(across));
    let normal = across.try_normalize()? * -across.dot(ray.direction()).signum();
    Some((Spot { distance, normal, mesh: None }, point / across.length_squared()))
}

/// Whether a convex quadrilateral, of either winding, holds `point`.
pub(super) fn quad_contains(corners: &[Vec2; 4], point: Vec2) -> bool {
    let sides =
        [0, 1, 2, 3].map(|at| (corners[(at + 1) % 4] - corners[at]).perp_dot(point - corners[at]));
    sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0)
}

fn is_opaque(draw: &ImageDraw, point: Vec2) -> bool {
    let within =
        Vec2::new(point.x - draw.target.min.x, draw.target.max.y - point.y) / draw.target.size();
    let texel = (draw.source.min + within * draw.source.size()).as_uvec2();
    within.cmpge(Vec2::ZERO).all()
        && within.cmplt(Vec2::ONE).all()
        && draw.tint.a > 0.0
        && draw.image.pixel(texel.x, texel.y).is_some_and(|[.., alpha]| alpha >= 128)
}

/// The vertices that `draw` uses, in the world: blended, morphed and skinned.
fn vertices(draw: &MeshDraw, list: &DrawList) -> Vec<DVec3> {
    let (data, joints) = (draw.mesh.data(), &list.joints[draw.joints.clone()]);
    let own =
        draw.part.as_ref().map_or(0..data.positions.len() as u32, |part| part.vertices.clone());
    let vertex = |(nth, index): (usize, u32)| {
        let (index, mut position) = (index as usize, data.positions[index as usize]);
        if let Some((first, fraction)) = draw.part.as_ref().and_then(|part| part.blend) {
            position = position.lerp(data.positions[first as usize + nth], fraction);
        }
        for (target, &weight) in data.morph_targets.iter().zip(&list.weights[draw.weights.clone()])
        {
            position += target.positions.get(index).copied().unwrap_or_default() * weight;
        }
        if !joints.is_empty() {
            let moved =
                |(joint, weight): (usize, f32)| joints[joint].transform_point3(position) * weight;
            position = influences(draw, index).map(moved).sum();
        }
        draw.transform.transform_point3(position).as_dvec3()
    };
    own.enumerate().map(vertex).collect()
}

fn influences(draw: &MeshDraw, vertex: usize) -> impl Iterator<Item = (usize, f32)> {
    let sets = draw.mesh.data().influences.iter().map(move |set| set[vertex]);
    let all = sets.flat_map(|set| set.joints.map(usize::from).into_iter().zip(set.weights));
    all.filter(|&(_, weight)| weight != 0.0)
}

fn meet_mesh(ray: Ray, draw: &MeshDraw, list: &DrawList, nth: usize) -> Option<Spot> {
    let data = draw.mesh.data();
    if data.topology != Topology::Triangles || draw.role != Role::Surface {
        return None;
    }
    let (places, first) =
        (vertices(draw, list), draw.part.as_ref().map_or(0, |part| part.vertices.start));
    let run = draw.part.as_ref().map(|part| part.indices.start as usize..part.indices.end as usize);
    let indices = &data.indices[run.unwrap_or(0..data.indices.len())];
    let (origin, direction) = (ray.origin().as_dvec3(), ray.direction().as_dvec3());
    let front = f64::from(draw.transform.matrix3.portable_determinant().signum());
    let hits = indices.chunks_exact(3).filter_map(|triangle| {
        let corners = [0, 1, 2].map(|corner| (triangle[corner] as usize).min(places.len() - 1));
        let [a, b, c] = corners.map(|corner| places[corner] - origin);
        // Triangles that share an edge find the same volume for it, so no ray slips between them.
        let volumes =
            DVec3::from([b.cross(c), c.cross(a), a.cross(b)].map(|side| side.dot(direction)));
        let (total, shares) = (volumes.element_sum(), volumes / volumes.element_sum());
        let distance = (a * shares.x + b * shares.y + c * shares.z).dot(direction);
        let is_seen = draw.material.double_sided || total * front < 0.0;
        let normal = (b - a).cross(c - a) * -total.signum();
        (is_seen && shares.cmpge(DVec3::ZERO).all() && distance >= 0.0)
            .then_some((distance, normal, corners, shares))
    });
    let (distance, normal, corners, shares) = hits.min_by(|a, b| a.0.total_cmp(&b.0))?;

    let mut weights = vec![0.0; draw.joints.len()];
    for (corner, share) in
        corners.into_iter().zip(shares.to_array()).filter(|_| !draw.joints.is_empty())
    {
        influences(draw, first as usize + corner)
            .for_each(|(joint, weight)| weights[joint] += f64::from(weight) * share);
    }
    let joint = (0..weights.len()).max_by(|&a, &b| weights[a].total_cmp(&weights[b]));
    Some(Spot {
        distance: distance as f32,
        normal: normal.normalize().as_vec3(),
        mesh: Some((nth, joint)),
    })
}
