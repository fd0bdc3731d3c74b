//! How a detector searches, and the space that it searches in.

use super::engine::Phase;
use super::{Detector, Wrap};
use crate::broad::{BroadPhase, Method, Strategy};
use crate::error::Error;
use crate::simd::{Isa, SimdLevel};

impl Detector {
    /// The built-in strategy that was chosen; `None` with a broad phase of your own.
    pub fn strategy(&self) -> Option<Strategy> {
        match self.engine.phase {
            Phase::BuiltIn(method) => Some(method.strategy()),
            Phase::Custom(_) => None,
        }
    }

    /// Switches to a built-in strategy with its default settings.
    pub fn set_strategy(&mut self, strategy: Strategy) {
        self.engine.phase = Phase::BuiltIn(strategy.into());
    }

    /// Switches to your own broad phase, or a built-in one with settings.
    pub fn set_broad_phase(&mut self, broad_phase: impl BroadPhase) {
        self.engine.phase = match Method::of(&broad_phase) {
            Some(method) => Phase::BuiltIn(method),
            None => Phase::Custom(Box::new(broad_phase)),
        };
    }

    /// The SIMD level in use: the best that the processor has, unless set.
    pub fn simd(&self) -> SimdLevel {
        self.isa().name
    }

    /// Forces a SIMD level.
    ///
    /// # Errors
    /// If this processor cannot run it.
    pub fn set_simd(&mut self, level: SimdLevel) -> Result<(), Error> {
        self.engine.list.isa = Isa::new(level)?;
        Ok(())
    }

    /// The most candidate pairs that a frame may have.
    pub fn pair_limit(&self) -> usize {
        self.engine.list.limit
    }

    /// Replaces [`DEFAULT_PAIR_LIMIT`](crate::DEFAULT_PAIR_LIMIT). A contact takes 20 bytes.
    pub fn set_pair_limit(&mut self, limit: usize) {
        self.engine.list.limit = limit;
    }

    /// How space wraps around.
    pub fn wrap(&self) -> Wrap {
        self.wrap
    }

    /// Makes space wrap around for every later search.
    pub fn set_wrap(&mut self, wrap: Wrap) {
        self.wrap = wrap;
    }
}
