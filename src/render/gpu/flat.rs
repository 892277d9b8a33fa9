//! Plans the drawing of what is flat: paths, images, pictures, fills and finished groups. Each is one quad,
//! and any run of them is one draw call.

use glam::{
    Affine2, DMat3, DVec3, IVec2, Mat2, Mat4, UVec2, Vec2, Vec2Swizzles, Vec4, Vec4Swizzles,
};
use kurbo::BezPath;

use super::camera::Camera;
use super::gl::{Area, Raster, Sampler, Texture};
use super::mesh::device_bounds;
use super::plan::{ATLAS, Batch, Depth, Planner, SCREEN, Step};
use super::shader::Features;
use crate::draw::{
    Clip, FillRule, Filter, GradientData, GradientShape, Group, ImageDraw, Paint, Path, PathDraw,
    PictureDraw, Wrap,
};
use crate::math::{Color, Rect};

// The kinds of paint in `flat.glsl`.
const SOLID: u32 = 0;
const LINEAR: u32 = 1;
const RADIAL: u32 = 2;
const SMOOTH: u32 = 3;
const NEAREST: u32 = 4;
const PICTURE: u32 = 5;

/// How many images one draw call can read.
const IMAGES: usize = 8;

/// How many pixels a path's quad reaches beyond it, to hold every sample of each pixel it touches.
const MARGIN: f32 = 1.5;

/// A rectangle in some plane, and the path within it that shows.
struct Quad {
    to_clip: Mat4,
    rect: Rect,
    outline: Option<(u32, FillRule)>,
}

impl Quad {
    const SCREEN: Self = Self { to_clip: Mat4::IDENTITY, rect: SCREEN, outline: None };

    fn corners(&self) -> [Vec4; 4] {
        self.rect.corners().map(|corner| self.to_clip * Vec4::from((corner, 0.0, 1.0)))
    }

    /// The part of the picture that it touches, if any.
    fn bounds(&self) -> Option<Rect> {
        Some(device_bounds(&self.corners())).filter(|bounds| bounds.min.cmplt(bounds.max).all())
    }
}

fn premultiplied(color: Color) -> Vec4 {
    let color = Vec4::from(color.to_array()).clamp(Vec4::ZERO, Vec4::ONE);
    color.with_w(1.0) * color.w
}

impl Planner<'_> {
    pub fn fill(&mut self, color: Color) {
        self.cover(SCREEN);
        if color.a >= 1.0 {
            self.plan.solids.clear();
            self.plan.steps.push(Step::Clear(premultiplied(color).into()));
        } else if color.a > 0.0 {
            let (batch, _) = self.flat_batch(Features::default(), false, None);
            self.record(batch, &Quad::SCREEN, premultiplied(color), [SOLID, 0, 0]);
        }
    }

    pub fn path(&mut self, draw: &PathDraw) {
        let to_clip = self.camera.to_clip * Mat4::from(draw.transform);
        let Some((quad, bounds)) = self.path_quad(&draw.path, draw.rule, to_clip) else { return };
        let (color, paint) = match &draw.paint {
            Paint::Solid(color) => (premultiplied(*color), [SOLID, 0, 0]),
            Paint::Gradient(gradient) => self.gradient(&gradient.0),
        };
        let color = color * draw.opacity.clamp(0.0, 1.0);
        if color.w > 0.0 {
            self.cover(bounds);
            let features = Features::PATHS | Features::GRADIENTS.when(paint[0] != SOLID);
            let test_depth = self.need_depth(false);
            let (batch, _) = self.flat_batch(features, test_depth, None);
            self.record(batch, &quad, color, paint);
        }
    }

    pub fn image(&mut self, draw: &ImageDraw) {
        let to_clip = self.camera.to_clip * Mat4::from(draw.transform);
        let quad = Quad { to_clip, rect: draw.target, outline: None };
        let Some(bounds) = quad.bounds() else { return };
        self.cover(bounds);
        self.need_samples();
        let stored = self.store.image(self.gl, &draw.image, Sampler::clamped(draw.filter), true);
        let test_depth = self.need_depth(false);
        let (batch, slot) = self.flat_batch(Features::IMAGES, test_depth, Some(stored.texture));
        let kind = if draw.filter == Filter::Nearest { NEAREST } else { SMOOTH };
        let source = Vec4::from((draw.source.min, draw.source.max)) / stored.step as f32;
        let size = UVec2::new(draw.image.width(), draw.image.height())
            .map(|side| side.div_ceil(stored.step));
        let min = source.xy().as_uvec2().min(size - 1);
        let end = source.zw().ceil().as_uvec2().clamp(min + 1, size);
        // The padding repeats the image's edge, so a source that reaches the edge may read it.
        let end = UVec2::select(end.cmpeq(size), stored.size.into(), end);
        let holds_a_texel =
            |level: &u32| ((min + (1 << level) - 1) >> level).cmplt(end >> level).all();
        let smallest = (1..16).take_while(holds_a_texel).last().unwrap_or(0);
        self.record(batch, &quad, premultiplied(draw.tint), [kind, slot, smallest]);
        let corner = UVec2::from(stored.corner).as_vec2().xyxy();
        self.plan.frame.floats(corner + source);
        self.plan.frame.floats(corner + Vec4::from((min.as_vec2(), end.as_vec2())));
    }

    pub fn picture(&mut self, draw: &PictureDraw) {
        let size = UVec2::from(self.drawing.size).as_vec2();
        let [first, last] = draw.covers.map(|corner: IVec2| {
            ((corner - self.drawing.origin).as_vec2() / size * 2.0 - 1.0) * Vec2::new(1.0, -1.0)
        });
        let quad = Quad { rect: Rect::new(first, last), ..Quad::SCREEN };
        let Some(bounds) = quad.bounds() else { return };
        self.cover(bounds);

        // A plane's z and 1/w, as planes over device coordinates.
        let planes = draw.plane.map(|plane| {
            let matrix = self.camera.to_clip.as_dmat4() * Mat4::from(plane).as_dmat4();
            let [x, y, origin] = [matrix.x_axis, matrix.y_axis, matrix.w_axis];
            let unproject = DMat3::from_cols(x.xyw(), y.xyw(), origin.xyw()).inverse().transpose();
            [unproject * DVec3::new(x.z, y.z, origin.z), unproject.z_axis]
        });
        let planes = planes.filter(|planes| planes.iter().all(|plane| plane.is_finite()));
        let test_depth = planes.is_some() && self.need_depth(false);
        let [z, inverse_w] = planes.unwrap_or_default();
        let nearness = if self.camera.perspective { inverse_w } else { -z };

        let features = Features::PICTURE | Features::PICTURE_DEPTH.when(test_depth);
        let joined = self.last_batch().filter(|&last| self.plan.batches[last].features == features);
        let batch = joined.unwrap_or_else(|| {
            let raster = Raster { test_depth, write_color: true, blend: true, ..Raster::default() };
            let mut batch = Batch { features, raster, range: 0..6, ..Batch::default() };
            batch.maps[ATLAS] = self.pictures.atlas();
            self.plan.solids.clear();
            self.plan.draw(batch)
        });
        self.record(batch, &quad, nearness.as_vec3().extend(0.0), [PICTURE, 0, 0]);
        let shift = self.pictures.corner(draw.picture).as_ivec2() - draw.corner;
        let [first, last] = draw.covers.map(|corner| (corner + shift).as_vec2());
        self.plan.frame.floats((first, last));
        self.plan.frame.floats(((z + DVec3::Z) / 2.0).as_vec3().extend(0.0));
    }

    /// The batch that puts a finished group on the surface below, and the pixels that it needs.
    pub fn composite(
        &mut self,
        group: &Group,
        camera: &Camera,
        content: Rect,
        depth: Depth,
    ) -> Option<(usize, Area)> {
        let (quad, clip) = match &group.clip {
            None => (Quad::SCREEN, SCREEN),
            Some(Clip::Path { path, rule, transform }) => {
                self.path_quad(path, *rule, camera.to_clip * Mat4::from(*transform))?
            }
            Some(Clip::Screen(corners)) => {
                let [first, rest @ ..] =
                    corners.map(|corner| <(f64, f64)>::from(corner.as_dvec2()));
                let mut curve = BezPath::new();
                curve.move_to(first);
                rest.into_iter().for_each(|corner| curve.line_to(corner));
                self.path_quad(&Path::from_curve(curve), FillRule::NonZero, Mat4::IDENTITY)?
            }
        };
        let bounds = Rect { min: content.min.max(clip.min), max: content.max.min(clip.max) };
        if !bounds.min.cmplt(bounds.max).all() {
            return None;
        }
        self.cover(bounds);
        let size = UVec2::from(self.drawing.size).as_vec2();
        let low = ((bounds.min + 1.0) / 2.0 * size).floor().as_ivec2();
        let high = ((bounds.max + 1.0) / 2.0 * size).ceil().as_ivec2();

        let test_depth = depth == Depth::Merged;
        let features = Features::GROUP
            | Features::PATHS.when(quad.outline.is_some())
            | Features::GROUP_DEPTH.when(test_depth);
        let raster = Raster { test_depth, write_color: true, blend: true, ..Raster::default() };
        self.plan.batches.push(Batch { features, raster, range: 0..6, ..Batch::default() });
        let batch = self.plan.batches.len() - 1;
        self.record(batch, &quad, Vec4::splat(group.opacity.min(1.0)), [SOLID, 0, 0]);
        Some((batch, [low.x, low.y, high.x - low.x, high.y - low.y]))
    }

    /// The quad around a path and its bounds in the picture, unless nothing of it shows.
    fn path_quad(&mut self, path: &Path, rule: FillRule, to_clip: Mat4) -> Option<(Quad, Rect)> {
        let mut quad = Quad { to_clip, rect: path.bounds(), outline: None };
        let half = UVec2::from(self.drawing.size).as_vec2() / 2.0;
        let (mut scale, mut pixel) = (0.0f32, Vec2::ZERO);
        for corner in quad.corners() {
            if corner.w <= 0.0 {
                scale = f32::INFINITY;
                continue;
            }
            // How many pixels a step along each of the path's axes moves, at this corner.
            let step =
                |axis: Vec4| (axis.xy() - corner.xy() * (axis.w / corner.w)) / corner.w * half;
            let slope = Mat2::from_cols(step(to_clip.x_axis), step(to_clip.y_axis));
            let lengths = Vec2::new(slope.y_axis.length(), slope.x_axis.length());
            scale = scale.max(lengths.max_element());
            pixel = pixel.max(lengths / slope.determinant().abs());
        }
        if !(pixel.is_finite()
            && pixel.cmpgt(Vec2::ZERO).all()
            && quad.rect.size().min_element() > 0.0)
        {
            return None;
        }
        quad.rect =
            Rect { min: quad.rect.min - pixel * MARGIN, max: quad.rect.max + pixel * MARGIN };
        let bounds = quad.bounds()?;
        quad.outline = Some((self.outlines.address(path, scale), rule));
        Some((quad, bounds))
    }

    /// Writes a gradient, and gives the colour and the paint of a quad that shows it.
    fn gradient(&mut self, gradient: &GradientData) -> (Vec4, [u32; 3]) {
        let (kind, origin, unit, form) = match gradient.shape {
            GradientShape::Linear { start, end } => {
                (LINEAR, start, 1.0, (end - start) / start.distance_squared(end))
            }
            GradientShape::Radial { center, radius, focus } => {
                // As in SVG 1.1, a focus outside the circle is brought to just inside it.
                let offset = ((center - focus) / radius).clamp_length_max(0.999);
                (RADIAL, center - offset * radius, radius, offset)
            }
        };
        let place = Affine2::from_scale_angle_translation(Vec2::splat(unit), 0.0, origin);
        let Affine2 { matrix2, translation } = (gradient.transform * place).inverse();
        let stops = &gradient.stops;
        if stops.len() < 2 || !(form.is_finite() && matrix2.is_finite()) {
            return (stops.last().map_or(Vec4::ZERO, |stop| premultiplied(stop.1)), [SOLID, 0, 0]);
        }
        let wrap = match gradient.wrap {
            Wrap::Clamp => 0.0,
            Wrap::Repeat => 1.0,
            Wrap::Mirror => 2.0,
        };
        let frame = &mut self.plan.frame;
        let address = frame.end();
        frame.floats((matrix2.row(0), translation.x, wrap));
        frame.floats((matrix2.row(1), translation.y, stops.len() as f32));
        frame.floats((form, 0.0, 0.0));
        for &(offset, color) in stops {
            frame.floats(Vec4::splat(offset));
            frame.floats(color.to_array());
        }
        (Vec4::ONE, [kind, address, 0])
    }

    /// The batch that a quad can join, or a new one, and the slot in it that holds `texture`.
    fn flat_batch(
        &mut self,
        features: Features,
        test_depth: bool,
        texture: Option<Texture>,
    ) -> (usize, u32) {
        let raster =
            Raster { test_depth, write_color: true, blend: true, decal: true, ..Raster::default() };
        let slot_in = |batch: &Batch| match texture {
            None => Some(0),
            Some(texture) => batch.maps[..IMAGES]
                .iter()
                .position(|&map| map == texture || map == Texture::default()),
        };
        let last = self.last_batch().filter(|&batch| self.plan.batches[batch].raster == raster);
        let joined = last.and_then(|batch| Some((batch, slot_in(&self.plan.batches[batch])?)));
        let (index, slot) = joined.unwrap_or_else(|| {
            self.plan.solids.clear();
            (self.plan.draw(Batch { raster, range: 0..6, ..Batch::default() }), 0)
        });
        let batch = &mut self.plan.batches[index];
        batch.features |= features | Features::MANY_IMAGES.when(slot > 0);
        if let Some(texture) = texture {
            batch.maps[slot] = texture;
        }
        (index, slot as u32)
    }

    fn record(&mut self, batch: usize, quad: &Quad, color: Vec4, paint: [u32; 3]) {
        self.plan.join(batch);
        let frame = &mut self.plan.frame;
        let Mat4 { x_axis, y_axis, w_axis, .. } = quad.to_clip;
        for texel in [x_axis, y_axis, w_axis, (quad.rect.min, quad.rect.max).into(), color] {
            frame.floats(texel);
        }
        frame.words(match quad.outline {
            Some((edges, rule)) => {
                [paint[0], paint[1], edges, u32::from(rule == FillRule::EvenOdd)]
            }
            None => [paint[0], paint[1], u32::MAX, paint[2]],
        });
    }
}
