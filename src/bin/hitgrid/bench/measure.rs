//! Timing the strategies against each other, frame by frame.

use std::time::{Duration, Instant};

use hitgrid::{FrameStats, SimdLevel, Strategy};

use super::subject::Subject;
use crate::engine::Engine;
use crate::failure::Failure;
use crate::{progress, tracy};

/// Past either of these in a frame, the buffers of all strategies together would near a gigabyte.
const MOST_BODIES_FOR_TURNS: usize = 2_000_000;
const MOST_PAIRS_FOR_TURNS: usize = 4_000_000;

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
/// slows them all alike, and must agree on its number of contacts. A large job runs them one after
/// another, since each holds its own buffers.
pub fn measure(
    subject: Subject,
    strategies: &[Strategy],
    engine: Engine,
) -> Result<Vec<Timing>, Failure> {
    let mut samples = Vec::new();
    if subject.bodies() <= MOST_BODIES_FOR_TURNS {
        samples = take_turns(subject, strategies, engine)?;
    }
    for &strategy in &strategies[samples.len()..] {
        samples.extend(take_turns(subject, &[strategy], engine)?);
    }
    check_agreement(strategies, &samples)?;
    Ok(strategies.iter().zip(&samples).map(|(&strategy, run)| summarize(strategy, run)).collect())
}

/// The samples of each strategy, or of none if a frame has too many pairs for several at once.
fn take_turns(
    subject: Subject,
    strategies: &[Strategy],
    engine: Engine,
) -> Result<Vec<Vec<Sample>>, Failure> {
    let (mut workload, frames) = subject.start(strategies, engine)?;
    let mut samples: Vec<Vec<Sample>> = strategies.iter().map(|_| Vec::new()).collect();
    for frame in progress::bar(subject.name(), Some(frames as u64)).wrap_iter(0..frames) {
        if frame > 0 {
            workload.advance();
        }
        for engine in super::turns::shuffled(strategies.len(), frame) {
            let started = Instant::now();
            let stats = workload.detect(engine)?;
            samples[engine].push(Sample { elapsed: started.elapsed(), stats });
            tracy::mark_frame();
            if strategies.len() > 1 && stats.candidates > MOST_PAIRS_FOR_TURNS {
                return Ok(Vec::new());
            }
        }
    }
    Ok(samples)
}

fn check_agreement(strategies: &[Strategy], samples: &[Vec<Sample>]) -> Result<(), Failure> {
    for (strategy, run) in strategies.iter().zip(samples).skip(1) {
        for (frame, (first, other)) in samples[0].iter().zip(run).enumerate() {
            let (expected, found) = (first.stats.contacts, other.stats.contacts);
            if found != expected {
                return Err(Failure::Data(format!(
                    "a bug in hitgrid: in frame {frame}, {} found {expected} contacts and \
                     {strategy} found {found}",
                    strategies[0]
                )));
            }
        }
    }
    Ok(())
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
