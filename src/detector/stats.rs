//! Statistics for one frame.

use std::time::Duration;

use crate::simd::SimdLevel;

/// Counts and times for one frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameStats {
    /// The name of the broad phase that ran. For `Auto`, it is the one that was picked.
    pub strategy: &'static str,
    /// The SIMD level that ran.
    pub simd: SimdLevel,
    /// The number of bodies.
    pub bodies: usize,
    /// The number of pairs that the broad phase found.
    pub candidates: usize,
    /// The number of pairs that overlap.
    pub contacts: usize,
    /// The frame's wall time outside the narrow phase.
    pub broad_time: Duration,
    /// The narrow phase's share of the wall time. The phases take turns on each batch of pairs.
    pub narrow_time: Duration,
}

impl FrameStats {
    pub(crate) fn new(strategy: &'static str, simd: SimdLevel) -> Self {
        let (broad_time, narrow_time) = (Duration::ZERO, Duration::ZERO);
        Self { strategy, simd, bodies: 0, candidates: 0, contacts: 0, broad_time, narrow_time }
    }
}
