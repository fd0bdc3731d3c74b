//! When and how each body came to be where it is.
//!
//! The mover asks two things of this. Was a body teleported since a character's last step, which
//! ends a ride? And when a mover is found inside a solid, did the solid run into it, and from where?

use crate::geometry::Vec2;
use crate::paged::PagedVec;
use crate::scratch::clone_by_field;

/// A reading of a world's logical clock, which advances whenever something is put somewhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tick(pub u32);

impl Tick {
    /// Advances a clock, and returns its new reading.
    #[inline]
    pub fn advance(&mut self) -> Self {
        self.0 = self.0.wrapping_add(1);
        *self
    }

    /// The clock wraps around, so readings are compared by their ages at the time `now`.
    #[inline]
    pub fn is_after(self, other: Self, now: Self) -> bool {
        now.0.wrapping_sub(self.0) < now.0.wrapping_sub(other.0)
    }
}

/// The last time that something was put somewhere.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct LastMove {
    /// Zero if it was inserted or teleported.
    pub motion: Vec2,
    pub at: Tick,
}

/// The last moves of a set's bodies, by row. Crowds and separation record none, since they run into
/// nothing that blocks them.
#[derive(Debug)]
pub(crate) struct Arrivals {
    motion_xs: PagedVec<f32>,
    motion_ys: PagedVec<f32>,
    moved_at: PagedVec<Tick>,
    /// When it was last inserted, teleported or enabled.
    pub placed_at: PagedVec<Tick>,
}
clone_by_field!(Arrivals { motion_xs, motion_ys, moved_at, placed_at });

impl Arrivals {
    pub fn new(shared: bool) -> Self {
        Self {
            motion_xs: PagedVec::shared(shared),
            motion_ys: PagedVec::shared(shared),
            moved_at: PagedVec::shared(shared),
            placed_at: PagedVec::shared(shared),
        }
    }

    pub fn push(&mut self, now: Tick) {
        self.motion_xs.push(0.0);
        self.motion_ys.push(0.0);
        self.moved_at.push(now);
        self.placed_at.push(now);
    }

    pub fn swap_remove(&mut self, row: usize) {
        self.motion_xs.swap_remove(row);
        self.motion_ys.swap_remove(row);
        self.moved_at.swap_remove(row);
        self.placed_at.swap_remove(row);
    }

    #[inline]
    pub fn prefetch(&self, row: usize) {
        self.motion_xs.prefetch(row);
        self.motion_ys.prefetch(row);
        self.moved_at.prefetch(row);
        self.placed_at.prefetch(row);
    }

    #[inline]
    pub fn last_move(&self, row: usize) -> LastMove {
        LastMove {
            motion: Vec2::new(self.motion_xs[row], self.motion_ys[row]),
            at: self.moved_at[row],
        }
    }

    #[inline]
    pub fn record(&mut self, row: usize, LastMove { motion, at }: LastMove) {
        (self.motion_xs[row], self.motion_ys[row], self.moved_at[row]) = (motion.x, motion.y, at);
    }

    /// The columns of the last moves of unfixed bodies, to record many at once.
    pub fn columns_mut(&mut self) -> ([&mut [f32]; 2], &mut [Tick]) {
        ([self.motion_xs.flat_mut(), self.motion_ys.flat_mut()], self.moved_at.flat_mut())
    }
}
