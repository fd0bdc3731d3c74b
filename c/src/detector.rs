//! Contacts among circles and boxes in the plane.

use std::ffi::{CStr, c_char};
use std::ptr::null_mut;

use hitgrid::{Bodies, Detector, Wrap};

use crate::columns::{HitgridColumn, Real};
use crate::results::{Form, Found, HitgridContacts};
use crate::status::{Failure, HitgridStatus, check_periods, given, status_of, status_with};
use crate::threads::Threads;

/// Finds the contacts among circles and axis-aligned boxes in the plane. Keep it from frame to frame, since it
/// reuses its memory.
pub struct HitgridDetector {
    detector: Detector,
    threads: Threads,
    /// For each of the two sets, the copies of its columns that are not contiguous.
    copies: [Copies; 2],
}

#[derive(Default)]
struct Copies {
    floats: [Vec<f32>; 4],
    doubles: [Vec<f64>; 4],
}

/// A set of circles, or of boxes. Give the columns of one shape, and leave the others zero.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
#[allow(missing_docs, reason = "the names say it")]
pub struct HitgridBodies {
    pub count: usize,
    pub x: HitgridColumn,
    pub y: HitgridColumn,
    pub radii: HitgridColumn,
    pub min_x: HitgridColumn,
    pub min_y: HitgridColumn,
    pub max_x: HitgridColumn,
    pub max_y: HitgridColumn,
}

impl HitgridBodies {
    /// # Safety
    /// Each column that is given has `count` values.
    unsafe fn view<'a>(&self, copies: &'a mut Copies) -> Result<Bodies<'a>, Failure> {
        let circles = [("x", self.x), ("y", self.y), ("radii", self.radii)];
        let boxes = [
            ("min_x", self.min_x),
            ("min_y", self.min_y),
            ("max_x", self.max_x),
            ("max_y", self.max_y),
        ];
        let has =
            |columns: &[(&str, HitgridColumn)]| columns.iter().any(|(_, column)| column.is_given());
        // SAFETY: the caller promises the values.
        unsafe {
            match (has(&circles), has(&boxes), self.x.is_double() || self.min_x.is_double()) {
                (true, true, _) => Err(Failure::invalid(
                    "a set has the columns of circles or those of boxes, and not both",
                )),
                (_, false, false) => self
                    .columns(circles, &mut copies.floats)
                    .map(|[x, y, r]| Bodies::circles(x, y, r)),
                (_, false, true) => self
                    .columns(circles, &mut copies.doubles)
                    .map(|[x, y, r]| Bodies::circles_f64(x, y, r)),
                (_, true, false) => self
                    .columns(boxes, &mut copies.floats)
                    .map(|[a, b, c, d]| Bodies::boxes(a, b, c, d)),
                (_, true, true) => self
                    .columns(boxes, &mut copies.doubles)
                    .map(|[a, b, c, d]| Bodies::boxes_f64(a, b, c, d)),
            }
        }
    }

    unsafe fn columns<'a, const N: usize, T: Real>(
        &self,
        columns: [(&str, HitgridColumn); N],
        copies: &'a mut [Vec<T>],
    ) -> Result<[&'a [T]; N], Failure> {
        let mut slices = [&[][..]; N];
        for ((slice, (name, column)), copy) in slices.iter_mut().zip(columns).zip(copies) {
            // SAFETY: the caller promises the values.
            *slice = unsafe { column.values(name, self.count, copy) }?;
        }
        Ok(slices)
    }
}

impl HitgridDetector {
    unsafe fn contacts(
        &mut self,
        first: &HitgridBodies,
        second: Option<&HitgridBodies>,
    ) -> Result<HitgridContacts, Failure> {
        let Self { detector, threads, copies: [own, other] } = self;
        // SAFETY: the caller promises the values.
        let (first, second) =
            unsafe { (first.view(own)?, second.map(|set| set.view(other)).transpose()?) };
        let contacts =
            threads.run(first.len() + second.map_or(0, |set| set.len()), || match second {
                Some(second) => detector.contacts_between(first, second),
                None => detector.contacts(first),
            })?;
        Ok(Found::items(Form::Float2, contacts?).into())
    }
}

/// Makes a detector. The strategy is "auto", "grid", "quadtree", "rtree" or "brute"; all give the same contacts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hitgrid_detector_new(
    strategy: *const c_char,
    detector: *mut *mut HitgridDetector,
) -> HitgridStatus {
    let make = || {
        // SAFETY: the caller promises a string.
        let name =
            given((!strategy.is_null()).then(|| unsafe { CStr::from_ptr(strategy) }), "strategy")?;
        let detector = Detector::new(name.to_string_lossy().parse()?);
        Ok(Box::into_raw(Box::new(HitgridDetector {
            detector,
            threads: Threads::default(),
            copies: Default::default(),
        })))
    };
    // SAFETY: the caller promises the place.
    unsafe { status_with(detector, null_mut(), make) }
}

/// Frees a detector and its results. As with `free`, null does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn hitgrid_detector_free(detector: Option<Box<HitgridDetector>>) {
    drop(detector);
}

/// Sets how many threads search. One is the calling thread, and zero, the default, is one for each core. No result
/// depends on it.
#[unsafe(no_mangle)]
pub extern "C" fn hitgrid_detector_set_threads(
    detector: Option<&mut HitgridDetector>,
    threads: usize,
) -> HitgridStatus {
    status_of(|| given(detector, "detector")?.threads.set(threads))
}

/// Makes space repeat with these periods. Zero leaves an axis open. A pair is tested at its nearest image.
#[unsafe(no_mangle)]
pub extern "C" fn hitgrid_detector_set_periods(
    detector: Option<&mut HitgridDetector>,
    x: f64,
    y: f64,
) -> HitgridStatus {
    status_of(|| {
        check_periods(&[x, y])?;
        let wrap = Wrap::of_periods([x, y].map(|period| (period != 0.0).then_some(period)))?;
        given(detector, "detector").map(|own| own.detector.set_wrap(wrap))
    })
}

/// Sets the most candidate pairs in a frame, 50 million by default.
#[unsafe(no_mangle)]
pub extern "C" fn hitgrid_detector_set_pair_limit(
    detector: Option<&mut HitgridDetector>,
    limit: usize,
) -> HitgridStatus {
    status_of(|| given(detector, "detector").map(|own| own.detector.set_pair_limit(limit)))
}

/// Finds each two bodies of a set that overlap. Touching is not overlapping.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hitgrid_detector_contacts(
    detector: Option<&mut HitgridDetector>,
    bodies: Option<&HitgridBodies>,
    contacts: *mut HitgridContacts,
) -> HitgridStatus {
    // SAFETY: the caller promises the arrays and the place.
    unsafe {
        status_with(contacts, Found::NOTHING.into(), || {
            given(detector, "detector")?.contacts(given(bodies, "bodies")?, None)
        })
    }
}

/// Finds the contacts of a body `a` of the first set with a body `b` of the second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hitgrid_detector_contacts_between(
    detector: Option<&mut HitgridDetector>,
    first: Option<&HitgridBodies>,
    second: Option<&HitgridBodies>,
    contacts: *mut HitgridContacts,
) -> HitgridStatus {
    // SAFETY: the caller promises the arrays and the place.
    unsafe {
        status_with(contacts, Found::NOTHING.into(), || {
            given(detector, "detector")?
                .contacts(given(first, "first")?, Some(given(second, "second")?))
        })
    }
}
