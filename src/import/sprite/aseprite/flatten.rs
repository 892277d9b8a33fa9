//! Blending a frame's cels into one picture.

use glam::{I64Vec2, UVec2};

use super::blend::scale;
use super::document::{Cel, Depth, Document, Frame, Layer};
use crate::error::Result;
use crate::import::source::Source;
use crate::math::IndirectSort;

type Canvas = Vec<[u8; 4]>;

pub(super) struct Flattener<'a> {
    document: &'a Document,
    palette: [[u8; 4]; 256],
    /// The frame's canvas, then one for each level of isolated groups.
    canvases: Vec<Canvas>,
    /// The groups that are being drawn, outermost first.
    open: Vec<usize>,
}

/// Where a layer comes in the drawing order: its place, its z-index for ties, and the layer.
type Order = (i64, i16, usize);

impl<'a> Flattener<'a> {
    pub fn new(document: &'a Document, source: &mut Source) -> Result<Self> {
        let canvases = vec![canvas(document.size, source)?];
        Ok(Self { document, palette: [[0; 4]; 256], canvases, open: Vec::new() })
    }

    /// The picture as RGBA. Frames must come in order, since each inherits the last one's palette.
    pub fn flatten(&mut self, frame: &Frame, source: &mut Source) -> Result<&[u8]> {
        for &(index, color) in &frame.colors {
            self.palette[usize::from(index)] = color;
        }
        let mut cels = Vec::new();
        for (&layer, cel) in &frame.cels {
            let (groups, own) = self.order(layer, cel.z_index);
            source.spend("the groups", groups.len(), size_of::<Order>())?;
            cels.push((groups, own, cel));
        }
        cels.indirect_sort_by(|a, b| a.0.iter().chain([&a.1]).cmp(b.0.iter().chain([&b.1])));
        self.canvases[0].fill([0; 4]);
        for (groups, (_, _, layer), cel) in cels {
            let shared = self.open.iter().zip(&groups).take_while(|(a, b)| **a == b.2).count();
            self.close_groups(shared);
            for &(_, _, group) in &groups[shared..] {
                self.open_group(group, source)?;
            }
            self.draw(cel, &self.document.layers[layer], source)?;
        }
        self.close_groups(0);
        Ok(self.canvases[0].as_flattened())
    }

    /// The order of the isolated groups around a layer, outermost first, and its own among them.
    fn order(&self, layer: usize, z_index: i16) -> (Vec<Order>, Order) {
        let layers = &self.document.layers;
        let place = if self.document.isolates_groups { layers[layer].rank } else { layer };
        let parent = layers[layer].parent.filter(|_| self.document.isolates_groups);
        let groups = std::iter::successors(parent, |&group| layers[group].parent);
        let mut groups: Vec<_> =
            groups.map(|group| (layers[group].rank as i64, 0, group)).collect();
        groups.reverse();
        (groups, (place as i64 + i64::from(z_index), z_index, layer))
    }

    fn open_group(&mut self, group: usize, source: &mut Source) -> Result<()> {
        self.open.push(group);
        match self.canvases.get_mut(self.open.len()) {
            Some(canvas) => {
                source.spend("the groups", canvas.len(), 1)?;
                canvas.fill([0; 4]);
            }
            None => self.canvases.push(canvas(self.document.size, source)?),
        }
        Ok(())
    }

    /// Blends groups down until `kept` are open.
    fn close_groups(&mut self, kept: usize) {
        for level in (kept..self.open.len()).rev() {
            let group = &self.document.layers[self.open[level]];
            let (below, above) = self.canvases.split_at_mut(level + 1);
            for (backdrop, &pixel) in below[level].iter_mut().zip(&above[0]) {
                *backdrop = group.blend.apply(*backdrop, pixel, group.opacity);
            }
        }
        self.open.truncate(kept);
    }

    fn draw(&mut self, cel: &Cel, layer: &Layer, source: &mut Source) -> Result<()> {
        let Document { size, depth, .. } = *self.document;
        let position = cel.position.as_i64vec2();
        let on_canvas = |point: I64Vec2| point.clamp(I64Vec2::ZERO, size.as_i64vec2());
        let (start, end) = (on_canvas(position), on_canvas(position + cel.size.as_i64vec2()));
        // A linked cel costs a few bytes of file and a whole cel of time.
        source.spend("the cels", (end - start).element_product(), 1)?;
        let opacity = scale(cel.opacity.into(), layer.opacity.into()) as u8;
        let canvas = &mut self.canvases[self.open.len()];
        for y in start.y..end.y {
            let row = &mut canvas[y as usize * size.x as usize..][start.x as usize..end.x as usize];
            for (x, backdrop) in (start.x..).zip(row) {
                let at = (I64Vec2::new(x, y) - position).as_uvec2();
                let pixel = match (cel.pixel(at, depth.bytes()), depth) {
                    (Some(&[red, green, blue, alpha]), _) => [red, green, blue, alpha],
                    (Some(&[grey, alpha]), _) => [grey, grey, grey, alpha],
                    (Some(&[index]), Depth::Indexed { transparent })
                        if index != transparent || layer.is_background =>
                    {
                        self.palette[usize::from(index)]
                    }
                    _ => continue,
                };
                *backdrop = layer.blend.apply(*backdrop, pixel, opacity);
            }
        }
        Ok(())
    }
}

fn canvas(size: UVec2, source: &mut Source) -> Result<Canvas> {
    Ok(vec![[0; 4]; source.spend_image("the canvas", size.x, size.y)? / 4])
}
