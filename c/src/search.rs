//! The point search.

use std::ptr::{null, null_mut};

use crate::columns::HitgridColumn;
use crate::engine::{AnyEngine, Engine, Setting, Wanted};
use crate::results::{
    Form, Found, HitgridContacts, HitgridLists, HitgridNearest, HitgridOffsets, HitgridPairs,
    HitgridShifts,
};
use crate::status::{Failure, HitgridStatus, check_periods, given, status_of, status_with};
use crate::threads::Threads;

/// Finds neighbors among points or spheres, in 2D or 3D. Keep it from step to step, since it reuses its memory.
pub struct HitgridSearch {
    dimensions: usize,
    floats: Box<dyn AnyEngine>,
    doubles: Box<dyn AnyEngine>,
    threads: Threads,
}

/// A set of points or spheres.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
#[allow(missing_docs, reason = "the names say it")]
pub struct HitgridPoints {
    pub count: usize,
    pub x: HitgridColumn,
    pub y: HitgridColumn,
    /// Leave it zero in 2D.
    pub z: HitgridColumn,
    /// Leave it zero for points.
    pub radii: HitgridColumn,
}

/// What to search. Give one of `cutoff`, `cutoffs` and the points' radii, and leave the others zero.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct HitgridQuery {
    /// The points whose neighbors are wanted.
    pub points: HitgridPoints,
    /// Two points that are less than this far apart are a pair.
    pub cutoff: f64,
    /// A cutoff for each of `points`. Within one set, the larger of a pair's two decides.
    pub cutoffs: HitgridColumn,
    /// It may be left null. If not, each pair is one of `points` and one of these. They may have radii only if
    /// `points` have, and are otherwise of no size.
    pub others: *const HitgridPoints,
}

impl Default for HitgridQuery {
    fn default() -> Self {
        Self {
            points: HitgridPoints::default(),
            cutoff: 0.0,
            cutoffs: HitgridColumn::default(),
            others: null(),
        }
    }
}

fn set(search: Option<&mut HitgridSearch>, setting: Setting<'_>) -> Result<(), Failure> {
    let search = given(search, "search")?;
    // What `f32` can hold, `f64` can too, so an error comes before anything has changed.
    Ok(search.floats.set(setting).and_then(|()| search.doubles.set(setting))?)
}

/// # Safety
/// `values` is null, or has the search's number of dimensions to this power.
unsafe fn numbers<'a>(
    search: &Option<&mut HitgridSearch>,
    values: *const f64,
    power: u32,
    name: &str,
) -> Result<&'a [f64], Failure> {
    let count = given(search.as_ref(), "search")?.dimensions.pow(power);
    // SAFETY: the caller promises the values.
    given((!values.is_null()).then(|| unsafe { std::slice::from_raw_parts(values, count) }), name)
}

/// # Safety
/// Every pointer is null or valid.
unsafe fn find<Out: From<Found>>(
    search: Option<&mut HitgridSearch>,
    query: Option<&HitgridQuery>,
    wanted: Wanted,
    result: *mut Out,
) -> HitgridStatus {
    // SAFETY: the caller promises it.
    unsafe {
        status_with(result, Found::NOTHING.into(), || {
            let (search, query) = (given(search, "search")?, given(query, "query")?);
            let is_double = query.points.x.is_double()
                || query.others.as_ref().is_some_and(|set| set.x.is_double());
            let engine = if is_double { &mut search.doubles } else { &mut search.floats };
            engine.find(&mut search.threads, query, wanted).map(Out::from)
        })
    }
}

/// Makes a search in two or three dimensions, in open space and with no skin.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hitgrid_search_new(
    dimensions: usize,
    search: *mut *mut HitgridSearch,
) -> HitgridStatus {
    let make = || {
        let (floats, doubles) = match dimensions {
            2 => (Engine::<2, f32>::boxed(Form::Float2), Engine::<2, f64>::boxed(Form::Double2)),
            3 => (Engine::<3, f32>::boxed(Form::Float3), Engine::<3, f64>::boxed(Form::Double3)),
            _ => {
                return Err(Failure::invalid(format_args!(
                    "dimensions: expected 2 or 3, not {dimensions}"
                )));
            }
        };
        Ok(Box::into_raw(Box::new(HitgridSearch {
            dimensions,
            floats,
            doubles,
            threads: Threads::default(),
        })))
    };
    // SAFETY: the caller promises the place.
    unsafe { status_with(search, null_mut(), make) }
}

/// Frees a search and its results. As with `free`, null does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn hitgrid_search_free(search: Option<Box<HitgridSearch>>) {
    drop(search);
}

/// Sets how many threads search. One is the calling thread, and zero, the default, is one for each core. No result
/// depends on it.
#[unsafe(no_mangle)]
pub extern "C" fn hitgrid_search_set_threads(
    search: Option<&mut HitgridSearch>,
    threads: usize,
) -> HitgridStatus {
    status_of(|| given(search, "search")?.threads.set(threads))
}

/// Makes space repeat in an upright box, with a period for each dimension. Zero leaves an axis open. Points may lie
/// outside the box.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hitgrid_search_set_periods(
    search: Option<&mut HitgridSearch>,
    periods: *const f64,
) -> HitgridStatus {
    status_of(|| {
        // SAFETY: the caller promises the values.
        let periods = unsafe { numbers(&search, periods, 1, "periods") }?;
        check_periods(periods).and_then(|()| set(search, Setting::Periods(periods)))
    })
}

/// Makes space repeat by the vectors of a cell, which may be tilted: four numbers in 2D and nine in 3D, one vector
/// after another. A vector of zeros leaves its axis open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hitgrid_search_set_cell(
    search: Option<&mut HitgridSearch>,
    vectors: *const f64,
) -> HitgridStatus {
    status_of(|| {
        // SAFETY: the caller promises the values.
        unsafe { numbers(&search, vectors, 2, "vectors") }
            .and_then(|vectors| set(search, Setting::Cell(vectors)))
    })
}

/// Sets a Verlet skin: the points are sorted again only once one has moved by half of it. It changes no pair.
#[unsafe(no_mangle)]
pub extern "C" fn hitgrid_search_set_skin(
    search: Option<&mut HitgridSearch>,
    skin: f64,
) -> HitgridStatus {
    status_of(|| set(search, Setting::Skin(skin)))
}

/// Sets the most pairs in a result, 500 million by default.
#[unsafe(no_mangle)]
pub extern "C" fn hitgrid_search_set_pair_limit(
    search: Option<&mut HitgridSearch>,
    limit: usize,
) -> HitgridStatus {
    status_of(|| set(search, Setting::PairLimit(limit)))
}

/// Finds every pair once, in no particular order. Two points have a pair for each periodic image within reach,
/// and in a small cell a point may pair with its own images.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hitgrid_search_pairs(
    search: Option<&mut HitgridSearch>,
    query: Option<&HitgridQuery>,
    pairs: *mut HitgridPairs,
) -> HitgridStatus {
    // SAFETY: the caller promises the arrays and the place.
    unsafe { find(search, query, Wanted::Pairs, pairs) }
}

/// As `hitgrid_search_pairs`, with the offset and the distance of each pair.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hitgrid_search_offsets(
    search: Option<&mut HitgridSearch>,
    query: Option<&HitgridQuery>,
    offsets: *mut HitgridOffsets,
) -> HitgridStatus {
    // SAFETY: the caller promises the arrays and the place.
    unsafe { find(search, query, Wanted::Offsets, offsets) }
}

/// As `hitgrid_search_pairs`, with the normal and the depth of each overlap among spheres or circles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hitgrid_search_contacts(
    search: Option<&mut HitgridSearch>,
    query: Option<&HitgridQuery>,
    contacts: *mut HitgridContacts,
) -> HitgridStatus {
    // SAFETY: the caller promises the arrays and the place.
    unsafe { find(search, query, Wanted::Contacts, contacts) }
}

/// As `hitgrid_search_pairs`, with the shift of each pair's image. It takes no `others`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hitgrid_search_shifts(
    search: Option<&mut HitgridSearch>,
    query: Option<&HitgridQuery>,
    shifts: *mut HitgridShifts,
) -> HitgridStatus {
    // SAFETY: the caller promises the arrays and the place.
    unsafe { find(search, query, Wanted::Shifts, shifts) }
}

/// Finds a list of neighbors for each point, so within one set each pair is in two lists.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hitgrid_search_lists(
    search: Option<&mut HitgridSearch>,
    query: Option<&HitgridQuery>,
    lists: *mut HitgridLists,
) -> HitgridStatus {
    // SAFETY: the caller promises the arrays and the place.
    unsafe { find(search, query, Wanted::Lists, lists) }
}

/// Finds the `k` nearest of each point, less than the query's cutoff away unless that is zero. Ties go to the lower
/// index, and within one set a point is not its own neighbor. Each point counts once, at its nearest image. The
/// query may have no radii and no column of cutoffs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hitgrid_search_nearest(
    search: Option<&mut HitgridSearch>,
    query: Option<&HitgridQuery>,
    k: usize,
    nearest: *mut HitgridNearest,
) -> HitgridStatus {
    // SAFETY: the caller promises the arrays and the place.
    unsafe { find(search, query, Wanted::Nearest(k), nearest) }
}
