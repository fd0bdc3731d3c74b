//! Timing the methods against each other, frame by frame.

use std::time::{Duration, Instant};

use hitgrid::SimdLevel;

use super::subject::Subject;
use crate::engine::Engine;
use crate::failure::Failure;
use crate::search::{Method, MethodStats};
use crate::{progress, tracy};

/// With more bodies or pairs than these in a frame, the buffers of all methods together would
/// approach a gigabyte.
const MOST_BODIES_FOR_TURNS: usize = 2_000_000;
const MOST_PAIRS_FOR_TURNS: usize = 4_000_000;

/// How one method did. Times are in milliseconds, over the frames after the first.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub method: Method,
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
    stats: MethodStats,
}

/// Runs at least one frame. The methods take turns within each frame, so that a busy machine slows
/// them all alike, and the strategies must agree on its number of contacts. A large job runs them
/// one after another, since each holds its own buffers.
pub fn measure(
    subject: Subject,
    methods: &[Method],
    engine: Engine,
) -> Result<Vec<Timing>, Failure> {
    let mut samples = Vec::new();
    if subject.bodies() <= MOST_BODIES_FOR_TURNS {
        samples = take_turns(subject, methods, engine)?;
    }
    for &method in &methods[samples.len()..] {
        samples.extend(take_turns(subject, &[method], engine)?);
    }
    check_agreement(methods, &samples)?;
    Ok(methods.iter().zip(&samples).map(|(&method, run)| summarize(method, run)).collect())
}

/// Returns the samples of each method. It gives up if a frame has too many pairs to run several
/// methods at once.
fn take_turns(
    subject: Subject,
    methods: &[Method],
    engine: Engine,
) -> Result<Vec<Vec<Sample>>, Failure> {
    let (mut workload, frames) = subject.start(methods, engine)?;
    let mut samples: Vec<Vec<Sample>> = methods.iter().map(|_| Vec::new()).collect();
    for frame in progress::bar(subject.name(), frames.map(|frames| frames as u64))
        .wrap_iter(0..frames.unwrap_or(usize::MAX))
    {
        if frame > 0 && !workload.advance()? {
            break;
        }
        for engine in super::turns::shuffled(methods.len(), frame) {
            let started = Instant::now();
            let stats = workload.detect(engine)?;
            samples[engine].push(Sample { elapsed: started.elapsed(), stats });
            tracy::mark_frame();
            if methods.len() > 1 && stats.candidates > MOST_PAIRS_FOR_TURNS {
                return Ok(Vec::new());
            }
        }
    }
    Ok(samples)
}

/// The point search is left out of this check: it rounds in another way, and may differ on a pair that is at
/// the cutoff but for the last bit.
fn check_agreement(methods: &[Method], samples: &[Vec<Sample>]) -> Result<(), Failure> {
    let mut runs = methods.iter().zip(samples).filter(|(method, _)| **method != Method::Points);
    let Some((first_method, first_run)) = runs.next() else { return Ok(()) };
    for (method, run) in runs {
        for (frame, (first, other)) in first_run.iter().zip(run).enumerate() {
            let (expected, found) = (first.stats.contacts, other.stats.contacts);
            if found != expected {
                return Err(Failure::Data(format!(
                    "a bug in hitgrid: in frame {frame}, {first_method} found {expected} contacts \
                     and {method} found {found}"
                )));
            }
        }
    }
    Ok(())
}

fn summarize(method: Method, samples: &[Sample]) -> Timing {
    let warm = if samples.len() > 1 { &samples[1..] } else { samples };
    let percentile = |percent: usize, time: fn(&Sample) -> Duration| {
        let mut times: Vec<Duration> = warm.iter().map(time).collect();
        times.sort_unstable();
        times[(times.len() * percent).div_ceil(100) - 1].as_nanos() as f64 / 1e6
    };
    let last = &samples[samples.len() - 1].stats;
    Timing {
        method,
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
