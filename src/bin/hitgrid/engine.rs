//! The options that `pairs` and `bench` share, and the searches that they describe.

use std::fmt::Debug;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use hitgrid::{Detector, PointSearch, SimdLevel, Strategy};

use crate::failure::Failure;
use crate::tracy;

const MAX_THREADS: usize = 1024;

#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Engine {
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = count(1, MAX_THREADS))]
    threads: Option<usize>,
    /// The vector instructions to use; `scalar` turns them off [default: the best available]
    #[arg(long, value_name = "LEVEL", ignore_case = true, value_parser = simd_level())]
    simd: Option<SimdLevel>,
    /// Refuse a frame with more candidate pairs than this [default: 50000000, or 500000000 in the point search]
    #[arg(long, value_name = "N")]
    pair_limit: Option<usize>,
}

impl Engine {
    pub fn start_threads(self) -> Result<(), Failure> {
        let name = |index: usize| format!("worker {index}");
        rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.unwrap_or(0))
            .thread_name(name)
            .start_handler(move |index| tracy::name_thread(&name(index)))
            .build_global()
            .map_err(|error| Failure::Data(format!("cannot start threads: {error}")))
    }

    pub fn detector(self, strategy: Strategy) -> Result<Detector, Failure> {
        let mut detector = Detector::new(strategy);
        if let Some(level) = self.simd {
            detector.set_simd(level)?;
        }
        if let Some(limit) = self.pair_limit {
            detector.set_pair_limit(limit);
        }
        Ok(detector)
    }

    pub fn point_search<const D: usize>(self) -> Result<PointSearch<D, f64>, Failure> {
        let mut search = PointSearch::new();
        if let Some(level) = self.simd {
            search.set_simd(level)?;
        }
        if let Some(limit) = self.pair_limit {
            search.set_pair_limit(limit);
        }
        Ok(search)
    }
}

/// Parses a whole number in a range.
pub fn count(least: usize, most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least as u64..=most as u64)
}

/// Parses one of a list of names, which the help then shows.
pub fn named<T>(names: impl Iterator<Item = &'static str>) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = hitgrid::Error> + Clone + Debug + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

pub fn strategy() -> impl TypedValueParser<Value = Strategy> {
    named(Strategy::ALL.iter().map(|strategy| strategy.name()))
}

fn simd_level() -> impl TypedValueParser<Value = SimdLevel> {
    named(SimdLevel::available().map(SimdLevel::name))
}
