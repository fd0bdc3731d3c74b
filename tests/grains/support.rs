//! Seeded input, and the oracle for values that last.

use std::collections::HashMap;
use std::hash::Hash;

use hitgrid::Vec2;

/// A linear congruential generator, of which only the high bits are used.
pub struct Random(pub u64);

impl Random {
    fn bits(&mut self) -> u64 {
        self.0 = (self.0 ^ 0x5555).wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        self.0 >> 32
    }

    pub fn below(&mut self, count: usize) -> usize {
        ((self.bits() * count as u64) >> 32) as usize
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.bits() as f32 / u32::MAX as f32)
    }

    pub fn point(&mut self, reach: f32) -> Vec2 {
        Vec2::new(self.between(-reach, reach), self.between(-reach, reach))
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|at| items.swap(at, self.below(at + 1)));
    }
}

pub fn on_threads<T: Send>(threads: usize, run: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(run)
}

#[derive(Clone, Default)]
pub struct Circles {
    pub xs: Vec<f32>,
    pub ys: Vec<f32>,
    pub radii: Vec<f32>,
}

impl FromIterator<(Vec2, f32)> for Circles {
    fn from_iter<I: IntoIterator<Item = (Vec2, f32)>>(circles: I) -> Self {
        let (xs, ys, radii) =
            circles.into_iter().map(|(at, radius)| (at.x, at.y, radius)).collect();
        Self { xs, ys, radii }
    }
}

/// A hash map of signed values, which change sign when their pair is swapped.
#[derive(Default)]
pub struct Oracle<Id> {
    values: HashMap<(Id, Id), i64>,
    stamp: i64,
    /// How many values were found again, in the same order and swapped.
    pub kept: usize,
    pub swapped: usize,
}

impl<Id: Copy + Eq + Hash> Oracle<Id> {
    /// Checks a frame's values, and then gives each contact one that no other has had.
    pub fn check(&mut self, keys: &[(Id, Id)], values: &mut [i64]) {
        assert_eq!(keys.len(), values.len());
        let old = std::mem::take(&mut self.values);
        for (&(a, b), value) in keys.iter().zip(values) {
            let (same, swapped) = (old.get(&(a, b)).copied(), old.get(&(b, a)).map(|value| -value));
            assert_eq!(*value, same.or(swapped).unwrap_or(0));
            self.kept += usize::from(same.is_some());
            self.swapped += usize::from(swapped.is_some());
            self.stamp += 1;
            *value = self.stamp;
            self.values.insert((a, b), self.stamp);
        }
    }
}
