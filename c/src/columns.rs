//! The caller's arrays, as slices.

use std::ptr::null;

use hitgrid::{Coordinate, Error};

use crate::status::Failure;

/// One value for each body, in your own memory. Make one with `hitgrid_floats` or `hitgrid_doubles`, or leave it
/// all zero where it is not needed. The columns of one query, or of one set of bodies, are all
/// `float` or all `double`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct HitgridColumn {
    /// The first value, if they are `float`s.
    pub floats: *const f32,
    /// The first value, if they are `double`s.
    pub doubles: *const f64,
    /// The bytes from one value to the next, or zero if they follow each other.
    pub stride: usize,
}

impl Default for HitgridColumn {
    fn default() -> Self {
        Self { floats: null(), doubles: null(), stride: 0 }
    }
}

/// A column of `float`s. In an array of structs, `first` is a member of the first, and `stride` is their size.
#[unsafe(no_mangle)]
pub extern "C" fn hitgrid_floats(first: *const f32, stride: usize) -> HitgridColumn {
    HitgridColumn { floats: first, doubles: null(), stride }
}

/// A column of `double`s. In an array of structs, `first` is a member of the first, and `stride` is their size.
#[unsafe(no_mangle)]
pub extern "C" fn hitgrid_doubles(first: *const f64, stride: usize) -> HitgridColumn {
    HitgridColumn { floats: null(), doubles: first, stride }
}

impl HitgridColumn {
    pub(crate) fn is_given(&self) -> bool {
        !self.floats.is_null() || self.is_double()
    }

    pub(crate) fn is_double(&self) -> bool {
        !self.doubles.is_null()
    }

    /// The values: in place if they follow each other, and otherwise copied into `copy`.
    ///
    /// # Safety
    /// If the column is given, it has `count` values that last as long as the slice.
    pub(crate) unsafe fn values<'a, T: Real>(
        &self,
        name: &str,
        count: usize,
        copy: &'a mut Vec<T>,
    ) -> Result<&'a [T], Failure> {
        let (first, stride) =
            (T::first_of(self), if self.stride == 0 { size_of::<T>() } else { self.stride });
        if count == 0 {
            return Ok(&[]);
        } else if !self.is_given() {
            return Err(Failure::null(name));
        } else if first.is_null() || !self.floats.is_null() && self.is_double() {
            return Err(Failure::invalid(format_args!(
                "{name}: the columns of a query or a set must be all float or all double"
            )));
        } else if stride < size_of::<T>() {
            return Err(Failure::invalid(format_args!(
                "{name}: the stride is in bytes, and {stride} is less than one value"
            )));
        } else if count > u32::MAX as usize
            || count.checked_mul(stride).is_none_or(|bytes| bytes > isize::MAX as usize)
        {
            return Err(Failure::invalid(format_args!(
                "{name}: {count} values with a stride of {stride} are too many"
            )));
        } else if stride == size_of::<T>() && first.is_aligned() {
            // SAFETY: the caller promises the values, and the pointer was just checked.
            return Ok(unsafe { std::slice::from_raw_parts(first, count) });
        }
        copy.clear();
        copy.try_reserve(count).map_err(Error::from)?;
        // SAFETY: the caller promises a value at each of these places.
        copy.extend((0..count).map(|at| unsafe { first.byte_add(at * stride).read_unaligned() }));
        Ok(copy)
    }
}

pub(crate) trait Real: Coordinate {
    fn first_of(column: &HitgridColumn) -> *const Self;
    fn of(value: f64) -> Self;
}

impl Real for f32 {
    fn first_of(column: &HitgridColumn) -> *const Self {
        column.floats
    }

    fn of(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    fn first_of(column: &HitgridColumn) -> *const Self {
        column.doubles
    }

    fn of(value: f64) -> Self {
        value
    }
}
