//! The instruction sets, and which of them this processor runs.

use std::fmt;
use std::str::FromStr;

use fearless_simd::Level;

use crate::error::{Error, choice_named};

/// A set of vector instructions. Every level gives the same results, bit for bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SimdLevel {
    /// No vector code in the broad and narrow phases: the reference that the other levels are held
    /// to. On x86-64 and 64-bit Arm, everything else runs SSE2 or Neon at this level.
    Scalar,
    /// Baseline x86-64.
    Sse2,
    /// x86-64-v3.
    Avx2,
    /// AVX-512 as on Ice Lake, Zen 4 and later.
    Avx512,
    /// 64-bit Arm.
    Neon,
    /// WebAssembly built with `simd128`.
    Wasm128,
}

impl SimdLevel {
    const ALL: [Self; 6] =
        [Self::Scalar, Self::Sse2, Self::Avx2, Self::Avx512, Self::Neon, Self::Wasm128];

    /// The fastest level that this processor runs.
    pub fn best() -> Self {
        Isa::default().name
    }

    /// Every level that this processor runs, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|level| level.detect().is_some())
    }

    /// The name that the command line and `FromStr` use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::Sse2 => "sse2",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
            Self::Neon => "neon",
            Self::Wasm128 => "wasm128",
        }
    }

    fn detect(self) -> Option<Level> {
        match self {
            Self::Scalar => Isa::BASELINE.map_or(Some(Level::fallback()), Self::detect),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Sse2 => Level::new().as_sse2().map(Level::Sse2),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Avx2 => Level::new().as_avx2().map(Level::Avx2),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Avx512 => Level::new().as_avx512().map(Level::Avx512),
            #[cfg(target_arch = "aarch64")]
            Self::Neon => Level::new().as_neon().map(Level::Neon),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Self::Wasm128 => Level::new().as_wasm_simd128().map(Level::WasmSimd128),
            _ => None,
        }
    }
}

impl fmt::Display for SimdLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for SimdLevel {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        choice_named("SIMD level", text, &Self::ALL, Self::name)
    }
}

/// An instruction set architecture (ISA) level, with the fearless_simd token that proves that this
/// processor runs it. The scalar level has the token of the target's baseline.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Isa {
    pub name: SimdLevel,
    pub proof: Level,
}

impl Isa {
    /// The vector level that every processor of this target runs.
    pub const BASELINE: Option<SimdLevel> = if cfg!(target_arch = "x86_64") {
        Some(SimdLevel::Sse2)
    } else if cfg!(all(target_arch = "aarch64", target_feature = "neon")) {
        Some(SimdLevel::Neon)
    } else {
        None
    };

    pub fn new(name: SimdLevel) -> Result<Self, Error> {
        let proof = name.detect().ok_or(Error::UnsupportedSimd(name.name()))?;
        Ok(Self { name, proof })
    }

    pub fn is_scalar(self) -> bool {
        self.name == SimdLevel::Scalar
    }
}

impl Default for Isa {
    fn default() -> Self {
        let mut fastest_first = SimdLevel::ALL.into_iter().rev();
        let found = fastest_first.find_map(|name| Some(Self { name, proof: name.detect()? }));
        found.unwrap_or(Self { name: SimdLevel::Scalar, proof: Level::fallback() })
    }
}

/// Runs an expression compiled for the given [`Isa`]. Whatever it calls with the token
/// must be `#[inline(always)]`, closures included, or it silently runs many times slower.
///
/// Unlike fearless_simd's own macro, this builds no copy for levels that we do not offer.
/// A scalar copy takes longer to compile than all the others together, so the scalar level runs the
/// target's baseline, where it has one. The detector's frame, which the benchmarks compare with scalar
/// code, asks for the copy with `dispatch!(scalar isa, ...)`. A caller that has already sent that
/// level down a plain path writes `dispatch!(vector isa, ...)`.
macro_rules! dispatch {
    (scalar $isa:expr, $simd:ident => $body:expr) => {
        if $isa.is_scalar() {
            $crate::simd::dispatch!(@run fearless_simd::Fallback::new(), $simd => $body)
        } else {
            $crate::simd::dispatch!(vector $isa, $simd => $body)
        }
    };
    (vector $isa:expr, $simd:ident => $body:expr) => {
        $crate::simd::dispatch!(@levels false, $isa, $simd => $body)
    };
    ($isa:expr, $simd:ident => $body:expr) => {
        $crate::simd::dispatch!(@levels $crate::simd::Isa::BASELINE.is_none(), $isa, $simd => $body)
    };
    (@levels $scalar:expr, $isa:expr, $simd:ident => $body:expr) => {
        match $isa.proof {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Avx512(token) => {
                $crate::simd::dispatch!(@run token, $simd => $body)
            }
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Avx2(token) => {
                $crate::simd::dispatch!(@run token, $simd => $body)
            }
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Sse2(token) => {
                $crate::simd::dispatch!(@run token, $simd => $body)
            }
            #[cfg(target_arch = "aarch64")]
            fearless_simd::Level::Neon(token) => {
                $crate::simd::dispatch!(@run token, $simd => $body)
            }
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            fearless_simd::Level::WasmSimd128(token) => {
                $crate::simd::dispatch!(@run token, $simd => $body)
            }
            _ if const { $scalar } => {
                $crate::simd::dispatch!(@run fearless_simd::Fallback::new(), $simd => $body)
            }
            _ => unreachable!("the scalar level has a path of its own"),
        }
    };
    (@run $token:expr, $simd:ident => $body:expr) => {{
        let $simd = $token;
        fearless_simd::Simd::vectorize($simd, #[inline(always)] || $body)
    }};
}
pub(crate) use dispatch;
