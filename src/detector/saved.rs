//! The saved forms of a detector's settings.

use serde::{Deserialize, Serialize};

use super::engine::Phase;
use super::{Detector, Wrap};
use crate::broad::Method;
use crate::saved::{saturated, saved_as};
use crate::simd::SimdLevel;

saved_as!(SimdLevel => String,
    save: |level| level.name().to_owned(),
    load: |name| name.parse()?,
);

#[derive(Serialize, Deserialize)]
#[serde(rename = "Wrap", deny_unknown_fields)]
struct SavedWrap {
    x: Option<[f32; 2]>,
    y: Option<[f32; 2]>,
}

saved_as!(Wrap => SavedWrap,
    save: |wrap| {
        let [x, y] = wrap.ranges();
        SavedWrap { x, y }
    },
    load: |SavedWrap { x, y }| {
        let wrap = x.map_or(Ok(Wrap::NONE), |[start, end]| Wrap::NONE.with_x(start..end))?;
        y.map_or(Ok(wrap), |[start, end]| wrap.with_y(start..end))?
    },
);

/// What a world keeps of its detector. The SIMD level belongs to the machine, and a custom broad
/// phase is code, so neither is here.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Settings", deny_unknown_fields)]
pub(crate) struct SavedSettings {
    broad_phase: Method,
    pair_limit: u64,
}

impl SavedSettings {
    pub fn of(detector: &Detector) -> Self {
        let broad_phase = match detector.engine.phase {
            Phase::BuiltIn(method) => method,
            Phase::Custom(_) => Method::Auto,
        };
        Self { broad_phase, pair_limit: detector.pair_limit() as u64 }
    }

    pub fn load(self) -> Detector {
        let mut detector = Detector::new(self.broad_phase.strategy());
        detector.engine.phase = Phase::BuiltIn(self.broad_phase);
        detector.set_pair_limit(saturated(self.pair_limit));
        detector
    }
}
