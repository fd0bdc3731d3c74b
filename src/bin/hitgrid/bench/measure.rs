//! Timing the strategies against each other, frame by frame.

use std::time::{Duration, Instant};

use hitgrid::{FrameStats, SimdLevel, Strategy};

use crate::failure::Failure;
use crate::{progress, tracy};

/// A run of frames, with an engine for each strategy being timed.
pub trait Workload {
    /// Moves on to the next frame. This is not timed.
    fn advance(&mut self);

    /// Hands the current frame to one engine and finds its contacts.
    fn detect(&mut self, engine: usize) -> Result<FrameStats, Failure>;
}

/// How one strategy did. Times are in milliseconds, over the frames after the first.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub strategy: Strategy,
    pub simd: SimdLevel,
    pub frames: usize,
    /// The most in any frame.
    pub bodies: usize,
    pub frame_ms: f64,
    pub frame_p99_ms: f64,
    pub broad_ms: f64,
    pub narrow_ms: f64,
    /// In the last frame.
    pub candidates: usize,
    pub contacts: usize,
}

struct Sample {
    elapsed: Duration,
    stats: FrameStats,
}

/// Runs at least one frame. The strategies take turns within each frame, so that a busy machine
/// slows them all alike, and must agree on its number of contacts.
pub fn measure(
    workload: &mut dyn Workload,
    strategies: &[Strategy],
    frames: usize,
    label: &str,
) -> Result<Vec<Timing>, Failure> {
    let mut samples: Vec<Vec<Sample>> = strategies.iter().map(|_| Vec::new()).collect();
    for frame in progress::bar(label, Some(frames as u64)).wrap_iter(0..frames) {
        if frame > 0 {
            workload.advance();
        }
        for engine in super::turns::shuffled(strategies.len(), frame) {
            let started = Instant::now();
            let stats = workload.detect(engine)?;
            samples[engine].push(Sample { elapsed: started.elapsed(), stats });
            tracy::mark_frame();
        }
        let contacts = |engine: usize| samples[engine][frame].stats.contacts;
        if let Some(odd) = (1..strategies.len()).find(|&engine| contacts(engine) != contacts(0)) {
            let found = |engine| format!("{} found {}", strategies[engine], contacts(engine));
            let (first, second) = (found(0), found(odd));
            let cause =
                format!("a bug in hitgrid: in frame {frame}, {first} contacts and {second}");
            return Err(Failure::Data(cause));
        }
    }
    Ok(strategies.iter().zip(&samples).map(|(&strategy, run)| summarize(strategy, run)).collect())
}

fn summarize(strategy: Strategy, samples: &[Sample]) -> Timing {
    let warm = if samples.len() > 1 { &samples[1..] } else { samples };
    let percentile = |percent: usize, time: fn(&Sample) -> Duration| {
        let mut times: Vec<Duration> = warm.iter().map(time).collect();
        times.sort_unstable();
        times[(times.len() * percent).div_ceil(100) - 1].as_nanos() as f64 / 1e6
    };
    let last = &samples[samples.len() - 1].stats;
    Timing {
        strategy,
        simd: last.simd,
        frames: samples.len(),
        bodies: samples.iter().map(|sample| sample.stats.bodies).max().unwrap_or(0),
        frame_ms: percentile(50, |sample| sample.elapsed),
        frame_p99_ms: percentile(99, |sample| sample.elapsed),
        broad_ms: percentile(50, |sample| sample.stats.broad_time),
        narrow_ms: percentile(50, |sample| sample.stats.narrow_time),
        candidates: last.candidates,
        contacts: last.contacts,
    }
}
