//! Errors and panics, as status codes with a message.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;

use hitgrid::{Error, MAX_COORDINATE};

/// How a call ended. After an error, the handle keeps its settings and can be used again.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub enum HitgridStatus {
    /// It succeeded.
    Ok = 0,
    /// A pointer that is needed is null.
    NullPointer,
    /// A setting, a coordinate or a size is not valid.
    InvalidInput,
    /// There are more pairs than the limit.
    TooManyPairs,
    /// There is no memory for the result, or no thread could be started.
    OutOfMemory,
    /// A fault in hitgrid.
    InternalError,
}

pub(crate) struct Failure {
    status: HitgridStatus,
    message: String,
}

impl Failure {
    pub fn new(status: HitgridStatus, message: impl Display) -> Self {
        Self { status, message: message.to_string() }
    }

    pub fn invalid(message: impl Display) -> Self {
        Self::new(HitgridStatus::InvalidInput, message)
    }

    pub fn null(name: &str) -> Self {
        Self::new(HitgridStatus::NullPointer, format_args!("{name} is null"))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::TooManyPairs { .. } => HitgridStatus::TooManyPairs,
            Error::OutOfMemory => HitgridStatus::OutOfMemory,
            _ => HitgridStatus::InvalidInput,
        };
        Self::new(status, error)
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// The cause of the last error on this thread, or an empty string. It lasts until the thread's next error.
#[unsafe(no_mangle)]
pub extern "C" fn hitgrid_last_error() -> *const c_char {
    // A thread that is ending has no message left.
    LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Runs the body of a call, and lets no panic out.
pub(crate) fn status_of(call: impl FnOnce() -> Result<(), Failure>) -> HitgridStatus {
    let outcome = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let cause = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(Failure::new(
            HitgridStatus::InternalError,
            format_args!("a fault in hitgrid: {}", cause.unwrap_or("a panic")),
        ))
    });
    let Err(Failure { status, message }) = outcome else { return HitgridStatus::Ok };
    let _ = LAST_ERROR.try_with(|last| last.replace(CString::new(message).unwrap_or_default()));
    status
}

/// The argument that C gave as a pointer, unless that was null.
pub(crate) fn given<T>(argument: Option<T>, name: &str) -> Result<T, Failure> {
    argument.ok_or_else(|| Failure::null(name))
}

/// Accepts a length for which zero means that there is none. The library's own errors name Rust's arguments.
pub(crate) fn check_optional(name: &str, length: f64) -> Result<(), Failure> {
    let is_valid = (0.0..=f64::from(MAX_COORDINATE)).contains(&length);
    is_valid.then_some(()).ok_or_else(|| {
        Failure::invalid(format_args!(
            "{name} must be from 0 to {MAX_COORDINATE:e}, and not {length}"
        ))
    })
}

pub(crate) fn check_periods(periods: &[f64]) -> Result<(), Failure> {
    let names = ["the period of x", "the period of y", "the period of z"];
    names.into_iter().zip(periods).try_for_each(|(name, &period)| check_optional(name, period))
}

/// Runs a call that makes a value, and writes that to the caller's place, or `nothing` after an error.
///
/// # Safety
/// `place` is null, or can be written.
pub(crate) unsafe fn status_with<T>(
    place: *mut T,
    nothing: T,
    call: impl FnOnce() -> Result<T, Failure>,
) -> HitgridStatus {
    status_of(|| {
        let place = given(NonNull::new(place), "the place for the result")?;
        // SAFETY: the caller promises it.
        unsafe {
            place.write(nothing);
            place.write(call()?);
        }
        Ok(())
    })
}

#[test]
fn a_panic_becomes_a_status_with_its_message() {
    assert_eq!(
        status_of(|| panic!("number {}", std::hint::black_box(7))),
        HitgridStatus::InternalError
    );
    LAST_ERROR
        .with_borrow(|message| assert_eq!(message.to_str(), Ok("a fault in hitgrid: number 7")));
}
