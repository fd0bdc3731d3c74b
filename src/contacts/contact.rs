//! A contact as a world reports it.

use crate::geometry::{Manifold, Vec2};
use crate::ids::BodyHandle;

/// Two bodies in a world that overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyContact {
    /// The first body.
    pub a: BodyHandle,
    /// The second body.
    pub b: BodyHandle,
    /// The user data of `a`.
    pub user_data_a: u64,
    /// The user data of `b`.
    pub user_data_b: u64,
    /// A unit vector from `a` to `b`.
    pub normal: Vec2,
    /// Moving `b` by `normal * depth` is its shortest way out of `a`. For compounds, that holds
    /// for the named parts, which are the pair that overlaps most deeply.
    pub depth: f32,
    /// Whether either body is a sensor, so that nothing should be pushed.
    pub sensor: bool,
    manifold: Manifold,
}

impl BodyContact {
    #[inline]
    pub(crate) fn new(
        [a, b]: [BodyHandle; 2],
        [user_data_a, user_data_b]: [u64; 2],
        sensor: bool,
        manifold: Manifold,
    ) -> Self {
        let Manifold { normal, depth, .. } = manifold;
        Self { a, b, user_data_a, user_data_b, normal, depth, sensor, manifold }
    }

    /// The same contact, seen from `b`.
    pub(super) fn swapped(self) -> Self {
        let user_data = [self.user_data_b, self.user_data_a];
        Self::new([self.b, self.a], user_data, self.sensor, self.manifold.swapped())
    }

    /// One or two points, midway between the two surfaces, deepest first.
    #[inline]
    pub fn points(&self) -> &[Vec2] {
        self.manifold.points()
    }

    /// The position of `a`'s part in its [compound](crate::ShapeView::Compound), or else zero.
    #[inline]
    pub fn part_a(&self) -> usize {
        self.manifold.part_a()
    }

    /// The position of `b`'s part in its compound, or else zero.
    #[inline]
    pub fn part_b(&self) -> usize {
        self.manifold.part_b()
    }
}
