//! hitgrid's searches on plain arrays, for C and C++. `include/hitgrid.h` is made from this crate.

#![expect(
    clippy::missing_safety_doc,
    reason = "one rule holds for every function, and the header opens with it"
)]

mod columns;
mod detector;
mod engine;
mod results;
mod search;
mod status;
mod threads;

use std::ffi::c_char;

pub use columns::*;
pub use detector::*;
pub use results::*;
pub use search::*;
pub use status::*;

/// The library's version, such as "0.2.0".
#[unsafe(no_mangle)]
pub extern "C" fn hitgrid_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Ends a frame on Tracy's timeline. It does nothing unless the library was built with Tracy.
#[unsafe(no_mangle)]
pub extern "C" fn hitgrid_mark_frame() {
    #[cfg(feature = "tracy")]
    tracy_client::Client::start().frame_mark();
}
