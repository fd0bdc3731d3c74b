//! How a world finds its pairs. No setting changes which contacts there are.

use super::World;
use crate::broad::{BroadPhase, Strategy};
use crate::error::Error;
use crate::geometry::Aabb;
use crate::simd::SimdLevel;

/// Settings, which may change between any two updates.
impl World {
    /// An empty world that uses this strategy.
    pub fn with_strategy(strategy: Strategy) -> Self {
        let mut world = Self::new();
        world.set_strategy(strategy);
        world
    }

    /// The built-in strategy that was chosen; `None` with a broad phase of your own.
    pub fn strategy(&self) -> Option<Strategy> {
        self.detector.strategy()
    }

    /// Switches to a built-in strategy with its default settings.
    pub fn set_strategy(&mut self, strategy: Strategy) {
        self.detector.set_strategy(strategy);
        self.store.changes.note_all();
    }

    /// Switches to your own broad phase, or a built-in one with settings. Your own is called once
    /// an update, with the bodies that are not fixed and can meet something. Of the pairs that it
    /// pushes, those whose layers cannot meet are dropped.
    pub fn set_broad_phase(&mut self, broad_phase: impl BroadPhase) {
        self.detector.set_broad_phase(broad_phase);
        self.store.changes.note_all();
    }

    /// The SIMD level in use: the best that the processor has, unless set.
    pub fn simd(&self) -> SimdLevel {
        self.detector.simd()
    }

    /// Forces a SIMD level.
    ///
    /// # Errors
    /// If this processor cannot run it.
    pub fn set_simd(&mut self, level: SimdLevel) -> Result<(), Error> {
        self.detector.set_simd(level)
    }

    /// The most candidate pairs that one search may have.
    pub fn pair_limit(&self) -> usize {
        self.detector.pair_limit()
    }

    /// Replaces [`DEFAULT_PAIR_LIMIT`](crate::DEFAULT_PAIR_LIMIT). It bounds an update's contacts
    /// and its sweeps, each round of separation or step of a crowd, and
    /// [`pairs_within`](Self::pairs_within).
    pub fn set_pair_limit(&mut self, limit: usize) {
        self.detector.set_pair_limit(limit);
        self.store.changes.note_all();
    }

    /// Visits the strategy's cells or nodes that overlap `view`, for debug drawing.
    pub fn regions(&self, view: Aabb, visit: impl FnMut(Aabb)) {
        self.detector.regions(view, visit);
    }
}
