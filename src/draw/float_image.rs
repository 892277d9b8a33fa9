use glam::{UVec2, Vec2, Vec4};

/// A picture with four floats a texel, top row first. Beyond its edges, the edges go on.
#[derive(Clone, Debug, Default)]
pub(crate) struct FloatImage {
    pub size: UVec2,
    pub texels: Vec<Vec4>,
}

impl FloatImage {
    pub fn from_fn(size: UVec2, mut texel: impl FnMut(UVec2) -> Vec4) -> Self {
        let mut texels = Vec::with_capacity(size.element_product() as usize);
        for y in 0..size.y {
            texels.extend((0..size.x).map(|x| texel(UVec2::new(x, y))));
        }
        Self { size, texels }
    }

    #[inline]
    pub fn row(&self, y: i32) -> &[Vec4] {
        let width = self.size.x as usize;
        &self.texels[y.clamp(0, self.size.y as i32 - 1) as usize * width..][..width]
    }

    #[inline(always)]
    pub fn texel(&self, x: i32, y: i32) -> Vec4 {
        self.row(y)[x.clamp(0, self.size.x as i32 - 1) as usize]
    }

    /// The blend of the four texels around a point. The first texel's centre is at (0.5, 0.5).
    #[inline]
    pub fn bilinear(&self, at: Vec2) -> Vec4 {
        let at = (at - 0.5).max(Vec2::ZERO).min(self.size.as_vec2());
        let (x, y) = (at.x as i32, at.y as i32);
        let across = |y| self.texel(x, y).lerp(self.texel(x + 1, y), at.x - x as f32);
        across(y).lerp(across(y + 1), at.y - y as f32)
    }
}
