//! Makes one frame's pixels from its draw lists: one, or several for motion blur.

use crate::draw::DrawList;
use crate::error::Result;
use crate::math::color::decode_srgb;
use crate::render::{CpuRenderer, RetainedImage};

/// One thread's renderer and working memory.
pub(super) struct FrameRenderer {
    renderer: CpuRenderer,
    /// For each pixel, how far the later samples add up beyond the first: premultiplied, linear.
    excess: Vec<[f32; 4]>,
}

impl FrameRenderer {
    pub fn new(threads: usize, max_bytes: u64) -> Self {
        Self {
            renderer: CpuRenderer::new().threads(threads).max_bytes(max_bytes),
            excess: Vec::new(),
        }
    }

    /// Averages the lists' pictures in linear light. A pixel that is still comes out unchanged.
    pub fn render(&mut self, lists: &[DrawList], image: &mut RetainedImage) -> Result<()> {
        self.renderer.render_into(&lists[0], image)?;
        if lists.len() == 1 {
            return Ok(());
        }
        image.forget();
        let (pixels, light) = (image.pixels.as_chunks_mut::<4>().0, Light::new());
        self.excess.clear();
        self.excess.resize(pixels.len(), [0.0; 4]);
        for list in &lists[1..] {
            let later = self.renderer.render(list)?.as_chunks::<4>().0;
            for ((first, later), excess) in pixels.iter().zip(later).zip(&mut self.excess) {
                if first != later {
                    let (first, later) = (light.decode(*first), light.decode(*later));
                    *excess = std::array::from_fn(|part| excess[part] + later[part] - first[part]);
                }
            }
        }
        for (pixel, excess) in
            pixels.iter_mut().zip(&self.excess).filter(|(_, sum)| **sum != [0.0; 4])
        {
            let first = light.decode(*pixel);
            *pixel = light.encode(std::array::from_fn(|part| {
                first[part] + excess[part] / lists.len() as f32
            }));
        }
        Ok(())
    }
}

/// Between bytes and premultiplied linear light.
struct Light {
    values: [f32; 256],
    /// Half way from each byte to the next.
    bounds: [f32; 255],
}

impl Light {
    fn new() -> Self {
        Self {
            values: std::array::from_fn(|byte| decode_srgb(byte as f32 / 255.0)),
            bounds: std::array::from_fn(|byte| decode_srgb((byte as f32 + 0.5) / 255.0)),
        }
    }

    fn decode(&self, [r, g, b, a]: [u8; 4]) -> [f32; 4] {
        let alpha = f32::from(a) / 255.0;
        let part = |byte: u8| self.values[usize::from(byte)] * alpha;
        [part(r), part(g), part(b), alpha]
    }

    fn encode(&self, [r, g, b, a]: [f32; 4]) -> [u8; 4] {
        let part = |value: f32| self.bounds.partition_point(|&bound| bound * a < value) as u8;
        match (a * 255.0 + 0.5) as u8 {
            0 => [0; 4],
            alpha => [part(r), part(g), part(b), alpha],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::draw::Command;
    use crate::math::Color;
    use crate::math::color::{BLACK, GOLD, TRANSPARENT, WHITE};

    fn blur(colors: [Color; 2]) -> Vec<u8> {
        let lists = colors.map(|color| {
            let mut list = DrawList::new(1, 1);
            list.commands.push(Command::Fill(color));
            list
        });
        let mut image = RetainedImage::default();
        FrameRenderer::new(1, u64::MAX).render(&lists, &mut image).unwrap();
        image.pixels
    }

    #[test]
    fn samples_are_averaged_in_linear_light_by_their_alpha() {
        // Half of full light is 187.5 in sRGB.
        assert_eq!(blur([BLACK, WHITE]), [188, 188, 188, 255]);
        assert_eq!(blur([TRANSPARENT, GOLD]), [255, 215, 0, 128]);
    }
}
