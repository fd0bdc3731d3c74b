//! What every saved form shares: the format version, the error type, and the macro that implements
//! the `serde` traits.
//!
//! No public type derives its encoding. Each is copied to and from a saved form, in the `saved`
//! module beside it. Binary formats know a field or a variant only by its position, so **a
//! released form never changes**: a new field goes into a document's extras, under a new
//! [`FORMAT_VERSION`].

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::error::Error;
use crate::fault::Fault;
use crate::ids::{BodyHandle, BodyIndex};

/// The version that is written, and the newest that is read.
const FORMAT_VERSION: u32 = 3;

/// The format version. It is written first, so that a newer format is refused before any of it is
/// misread.
#[derive(Clone, Copy)]
pub(crate) struct FormatVersion(u32);

impl FormatVersion {
    pub const CURRENT: Self = Self(FORMAT_VERSION);

    pub fn is_at_least(self, version: u32) -> bool {
        self.0 >= version
    }
}

impl Serialize for FormatVersion {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(self.0)
    }
}

impl<'de> Deserialize<'de> for FormatVersion {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u32::deserialize(deserializer)? {
            known @ 1..=FORMAT_VERSION => Ok(Self(known)),
            0 => Err(de::Error::custom("there is no format version 0")),
            newer => Err(de::Error::custom(format_args!(
                "format version {newer} is newer than this release of hitgrid, \
                 which reads up to version {FORMAT_VERSION}"
            ))),
        }
    }
}

/// Why a value cannot be saved or loaded. It reaches the caller as the format's own error.
pub(crate) struct Refusal(String);

pub(crate) type Checked<T> = Result<T, Refusal>;

impl Refusal {
    pub fn new(cause: impl fmt::Display) -> Self {
        Self(cause.to_string())
    }

    /// For `map_err`: prefixes the message with the item that is at fault.
    pub fn within(what: &'static str, which: impl fmt::Display) -> impl Fn(Self) -> Self {
        move |cause| Self(format!("{what} {which}: {cause}"))
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::new(error)
    }
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        Self::new(fault)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub(crate) fn require(holds: bool, otherwise: &'static str) -> Checked<()> {
    if holds { Ok(()) } else { Err(Refusal::new(otherwise)) }
}

/// Loads each item of a list, and names the first bad one by its position.
pub(crate) fn load_each<T, U>(
    what: &'static str,
    items: Vec<T>,
    mut load: impl FnMut(T) -> Checked<U>,
) -> Checked<Vec<U>> {
    let items = items.into_iter().enumerate();
    items.map(|(index, item)| load(item).map_err(Refusal::within(what, index))).collect()
}

/// Converts a saved limit or size to `usize`. On a 32-bit platform, one that does not fit has the
/// same effect as `usize::MAX`.
pub(crate) fn saturated(count: u64) -> usize {
    usize::try_from(count).unwrap_or(usize::MAX)
}

/// Implements `Serialize` and `Deserialize` through a saved form. Both `save` and `load` may use
/// `?`.
macro_rules! saved_as {
    (
        $type:ty => $form:ty,
        save: |$value:pat_param| $save:expr,
        load: |$saved:pat_param| $load:expr $(,)?
    ) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                fn save($value: &$type) -> $crate::saved::Checked<$form> {
                    let form = $save;
                    Ok(form)
                }
                let form = save(self).map_err(serde::ser::Error::custom)?;
                serde::Serialize::serialize(&form, serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                fn load($saved: $form) -> $crate::saved::Checked<$type> {
                    let value = $load;
                    Ok(value)
                }
                let form = serde::Deserialize::deserialize(deserializer)?;
                load(form).map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use saved_as;

saved_as!(BodyHandle => u64,
    save: |handle| handle.to_bits(),
    load: |bits| BodyHandle::from_bits(bits),
);
saved_as!(BodyIndex => u32, save: |index| index.0, load: |index| BodyIndex(index));
