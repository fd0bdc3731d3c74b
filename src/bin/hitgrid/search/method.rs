//! The ways of finding pairs that are compared, and what each reports for a frame.

use std::fmt::{self, Display};
use std::time::Duration;

use hitgrid::{FrameStats, PointStats, SimdLevel, Strategy};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    /// The point search, for `--within`, for spheres and for tilted cells.
    Points,
    Detector(Strategy),
}

impl Method {
    pub fn name(self) -> &'static str {
        self.strategy().map_or("points", Strategy::name)
    }

    pub fn strategy(self) -> Option<Strategy> {
        match self {
            Self::Points => None,
            Self::Detector(strategy) => Some(strategy),
        }
    }
}

impl Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Counts and times for one frame.
#[derive(Clone, Copy, Debug)]
pub struct MethodStats {
    pub simd: SimdLevel,
    pub bodies: usize,
    pub candidates: usize,
    pub contacts: usize,
    pub broad_time: Duration,
    pub narrow_time: Duration,
}

impl From<FrameStats> for MethodStats {
    fn from(stats: FrameStats) -> Self {
        let FrameStats { simd, bodies, candidates, contacts, broad_time, narrow_time, .. } = stats;
        Self { simd, bodies, candidates, contacts, broad_time, narrow_time }
    }
}

/// The point search lists no candidates. Its two phases are the sort and the search.
impl From<PointStats> for MethodStats {
    fn from(PointStats { simd, points, pairs, index_time, search_time, .. }: PointStats) -> Self {
        let (broad_time, narrow_time) = (index_time, search_time);
        Self { simd, bodies: points, candidates: pairs, contacts: pairs, broad_time, narrow_time }
    }
}
