//! The world's long run as a WebAssembly module, for `pinned_hash.mjs`.

#[path = "../tests/world/long_run.rs"]
mod long_run;
#[path = "../tests/support/random.rs"]
mod random;

use hitgrid::{SimdLevel, Strategy};

#[unsafe(no_mangle)]
extern "C" fn pinned_hash() -> u64 {
    long_run::PINNED_HASH
}

#[unsafe(no_mangle)]
extern "C" fn strategies() -> usize {
    Strategy::ALL.len()
}

#[unsafe(no_mangle)]
extern "C" fn simd_levels() -> usize {
    SimdLevel::available().count()
}

#[unsafe(no_mangle)]
extern "C" fn run(strategy: usize, level: usize) -> u64 {
    long_run::run(Strategy::ALL[strategy], SimdLevel::available().nth(level).unwrap())
}
