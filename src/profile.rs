//! Tracy zones and plots, and the clock behind frame statistics.
//!
//! Without the `tracy-zones` and `tracing` features, the macros expand to nothing. With them, they do
//! nothing until the host starts a client or sets a subscriber.

use std::time::Duration;

/// Opens a zone that lasts to the end of the enclosing block.
macro_rules! zone {
    ($name:literal) => {
        #[cfg(feature = "tracy-zones")]
        let _zone = tracy_client::Client::running()
            .map(|client| client.span(tracy_client::span_location!($name), 0));
        // Such a host has spans of its own with names like "update".
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!(concat!("hitgrid: ", $name)).entered();
    };
}

/// Adds a count to a named plot.
macro_rules! plot {
    ($name:literal, $count:expr) => {
        #[cfg(feature = "tracy-zones")]
        if let Some(client) = tracy_client::Client::running() {
            client.plot(tracy_client::plot_name!($name), $count as f64);
        }
    };
}

pub(crate) use {plot, zone};

/// Measures time for statistics alone; no result depends on it.
/// Bare WebAssembly has no clock, so there it always reads zero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stopwatch {
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    started: std::time::Instant,
}

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
impl Stopwatch {
    pub fn start() -> Self {
        Self { started: std::time::Instant::now() }
    }

    pub fn elapsed(self) -> Duration {
        self.started.elapsed()
    }
}

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
impl Stopwatch {
    pub fn start() -> Self {
        Self {}
    }

    pub fn elapsed(self) -> Duration {
        Duration::ZERO
    }
}
