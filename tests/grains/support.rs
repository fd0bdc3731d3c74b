//! Seeded input, and the oracle for values that last.

use std::collections::HashMap;
use std::hash::Hash;

use hitgrid::Vec2;

pub use crate::random::Random;

impl Random {
    pub fn point(&mut self, reach: f32) -> Vec2 {
        Vec2::new(self.between(-reach, reach), self.between(-reach, reach))
    }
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
