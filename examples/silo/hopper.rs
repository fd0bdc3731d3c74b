//! The silo's shape: upright sides above a funnel, whose outlet is centered on the origin.

use hitgrid::Vec2;

use super::grains::{Grains, RADII};

#[derive(Clone, Copy)]
pub struct Hopper {
    pub half_width: f32,
    pub half_outlet: f32,
    pub height: f32,
}

impl Hopper {
    /// A silo that this many grains fill to about twice its width.
    pub fn holding(grains: usize) -> Self {
        let half_width = 0.4 * (grains as f32).sqrt();
        Self { half_width, half_outlet: half_width / 3.0, height: 8.0 * half_width }
    }

    /// The right wall, from its top to the outlet. The left one is its mirror image.
    pub fn right_side(self) -> [Vec2; 3] {
        let Self { half_width, half_outlet, height } = self;
        let knee = Vec2::new(half_width, half_outlet - half_width);
        [Vec2::new(half_width, -height), knee, Vec2::new(half_outlet, 0.0)]
    }

    /// How far the walls are from the axis at a height. The funnel slopes at 45°.
    pub fn half_width_at(self, y: f32) -> f32 {
        self.half_width.min(self.half_outlet - y)
    }

    /// Grains of mixed sizes at rest, on a hexagonal lattice that starts at the outlet.
    pub fn fill(self, count: usize, spacing: f32) -> Grains {
        let (mut grains, mut random) = (Grains::default(), 1u32);
        for row in 0.. {
            let y = -RADII.end - row as f32 * spacing * 0.75f32.sqrt();
            let room = self.half_width_at(y) - RADII.end * 2f32.sqrt();
            let columns = (room / spacing) as i32 + 1;
            let xs = (-columns..columns).map(|at| (at as f32 + (row % 2) as f32 / 2.0) * spacing);
            for x in xs.filter(|x| x.abs() <= room).take(count - grains.len()) {
                random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                let share = random as f32 / u32::MAX as f32;
                grains.push(Vec2::new(x, y), RADII.start + share * (RADII.end - RADII.start));
            }
            if grains.len() == count {
                break;
            }
        }
        grains
    }
}
