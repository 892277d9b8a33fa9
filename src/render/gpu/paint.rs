//! Carries out a plan.

use super::gl::{Area, Framebuffer, Gl, Raster, Texture};
use super::plan::{Batch, Depth, JOINTS_UNIT, Layer, Plan, Step};
use super::shader::{Features, Shaders};
use super::surface::Surface;
use crate::error::Result;

/// Where drawing goes.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub framebuffer: Framebuffer,
    pub viewport: Area,
    pub scissor: Option<Area>,
}

pub(super) struct Painter<'a> {
    pub gl: Gl,
    pub plan: &'a Plan,
    pub shaders: &'a mut Shaders,
    pub surfaces: &'a mut Vec<Surface>,
    pub size: [u32; 2],
    pub frame: Texture,
    pub joints: Texture,
    pub outlines: Texture,
    pub draw_calls: usize,
}

impl Painter<'_> {
    pub fn paint(&mut self, root: Target) -> Result<()> {
        let mut targets = vec![root];
        self.aim(root);
        for (index, step) in self.plan.steps.iter().enumerate() {
            let (level, target) = (targets.len() - 1, targets[targets.len() - 1]);
            match *step {
                Step::Nothing => {}
                Step::Clear(color) => {
                    // Unlike a draw, a clear is not held to the viewport.
                    let scissor = overlap(target.viewport, target.scissor);
                    self.aim(Target { scissor: Some(scissor), ..target });
                    self.gl.clear_color(color);
                }
                Step::ClearDepth => self.gl.clear_depth(),
                Step::Draw(batch) => {
                    let batch = &self.plan.batches[batch];
                    self.draw(batch, batch.features, batch.raster, &batch.maps)?;
                }
                Step::Begin(layer) => targets.push(self.begin(level, layer, target)?),
                Step::End { begin, batch } => {
                    targets.pop();
                    let steps = &self.plan.steps[begin..index];
                    self.end(
                        level - 1,
                        steps,
                        &self.plan.batches[batch],
                        [target, targets[level - 1]],
                    )?;
                }
            }
        }
        Ok(())
    }

    fn aim(&self, target: Target) {
        self.gl.aim(target.framebuffer, target.viewport, target.scissor);
    }

    /// Readies surface number `level`, which lies over `below`.
    fn begin(&mut self, level: usize, layer: Layer, below: Target) -> Result<Target> {
        let gl = self.gl;
        if level == self.surfaces.len() {
            self.surfaces.push(Surface::new(gl, self.size)?);
        }
        let borrowed = match layer.depth {
            Depth::Shared => self.surfaces[level - 1].depth_in_use,
            _ => None,
        };
        let surface = &mut self.surfaces[level];
        if layer.depth == Depth::Merged {
            surface.keep_depth(gl)?;
        }
        let framebuffer =
            if layer.sampled { surface.sampled(gl, borrowed)? } else { surface.finished };
        let viewport = [0, 0, self.size[0] as i32, self.size[1] as i32];
        let target = Target { framebuffer, viewport, scissor: Some(layer.area) };
        self.aim(target);
        gl.clear_color([0.0; 4]);
        match layer.depth {
            Depth::Copied => gl.blit(below.framebuffer, framebuffer, layer.area, false, true),
            Depth::Merged => gl.clear_depth(),
            Depth::Fresh | Depth::Shared => {}
        }
        Ok(target)
    }

    /// Puts surface number `level`, on which `steps` drew, on the target below it.
    fn end(
        &mut self,
        level: usize,
        steps: &[Step],
        batch: &Batch,
        [own, below]: [Target; 2],
    ) -> Result<()> {
        let Some(Step::Begin(layer)) = steps.first() else { return Ok(()) };
        let merged = layer.depth == Depth::Merged;
        if merged {
            // What wrote no depth needs some now, by which the whole group can be hidden.
            for step in steps {
                let &Step::Draw(inner) = step else { continue };
                let inner = &self.plan.batches[inner];
                let raster = Raster {
                    test_depth: true,
                    write_depth: true,
                    write_color: false,
                    ..inner.raster
                };
                let cut_out = Features::CUT_OUT.when(inner.shape.is_none());
                self.draw(inner, inner.features | cut_out, raster, &inner.maps)?;
            }
        }
        let surface = &self.surfaces[level];
        if layer.sampled {
            self.gl.blit(own.framebuffer, surface.finished, layer.area, true, merged);
        }
        let maps = [surface.color, surface.depth.unwrap_or_default()];
        // A host's viewport may be anywhere, and of another size than the list.
        let [x, y, width, height] = below.viewport;
        let scale = |value: i32, to: i32, from: u32| {
            (i64::from(value) * i64::from(to) / i64::from(from)) as i32
        };
        let [left, bottom, across, up] = layer.area;
        let [x0, x1] = [left, left + across].map(|value| x + scale(value, width, self.size[0]));
        let [y0, y1] = [bottom, bottom + up].map(|value| y + scale(value, height, self.size[1]));
        self.aim(Target {
            scissor: Some(overlap([x0, y0, x1 - x0, y1 - y0], below.scissor)),
            ..below
        });
        self.draw(batch, batch.features, batch.raster, &maps)?;
        // A texture must not stay bound while it is drawn on.
        (2..4).for_each(|unit| self.gl.bind_texture(unit, Texture::default()));
        self.aim(below);
        Ok(())
    }

    fn draw(
        &mut self,
        batch: &Batch,
        features: Features,
        raster: Raster,
        maps: &[Texture],
    ) -> Result<()> {
        let gl = self.gl;
        let (output, drawing) = &self.plan.output;
        let program = self.shaders.get(gl, features | *output)?;
        gl.use_program(program, &self.plan.uniforms[batch.uniforms.clone()], drawing);
        gl.set_raster(raster);
        let tables = [self.frame, batch.shape.unwrap_or(self.outlines)];
        for (unit, &texture) in tables.iter().chain(maps).enumerate() {
            if texture != Texture::default() {
                gl.bind_texture(unit, texture);
            }
        }
        if features.has(Features::SKINNED) {
            gl.bind_texture(JOINTS_UNIT, self.joints);
        }
        let (range, instances) = (batch.range.clone(), batch.instances.clone());
        match batch.indices {
            Some(buffer) => gl.draw_indexed(buffer, range, instances),
            None => gl.draw(range, instances),
        }
        self.draw_calls += 1;
        Ok(())
    }
}

/// The part of `area` that lies within `limit`, if there is a limit.
fn overlap(area: Area, limit: Option<Area>) -> Area {
    let limit = limit.unwrap_or(area);
    let [x, y] = [0, 1].map(|axis| area[axis].max(limit[axis]));
    let [right, top] =
        [0, 1].map(|axis| (area[axis] + area[axis + 2]).min(limit[axis] + limit[axis + 2]));
    [x, y, (right - x).max(0), (top - y).max(0)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn areas_that_do_not_meet_overlap_in_nothing() {
        assert_eq!(overlap([0, 0, 10, 10], Some([5, -5, 10, 10])), [5, 0, 5, 5]);
        assert_eq!(overlap([0, 0, 10, 10], Some([20, 0, 5, 5]))[2], 0);
    }
}
