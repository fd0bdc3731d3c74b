//! A point search in one precision and number of dimensions.

use std::array::from_fn;

use hitgrid::{Error, PeriodicCell, PointSearch, Reach};

use crate::columns::Real;
use crate::results::{Form, Found};
use crate::search::{HitgridPoints, HitgridQuery};
use crate::status::{Failure, check_optional};
use crate::threads::Threads;

/// A change to a search's settings. Each array has the search's number of dimensions, or their square.
#[derive(Clone, Copy)]
pub(crate) enum Setting<'a> {
    Periods(&'a [f64]),
    Cell(&'a [f64]),
    Skin(f64),
    PairLimit(usize),
}

#[derive(Clone, Copy)]
pub(crate) enum Wanted {
    Pairs,
    Offsets,
    Contacts,
    Shifts,
    Lists,
    Nearest(usize),
}

pub(crate) trait AnyEngine {
    fn set(&mut self, setting: Setting<'_>) -> Result<(), Error>;

    /// # Safety
    /// Each column that is given has as many values as its set has points.
    unsafe fn find(
        &mut self,
        threads: &mut Threads,
        query: &HitgridQuery,
        wanted: Wanted,
    ) -> Result<Found, Failure>;
}

pub(crate) struct Engine<const D: usize, T: Real> {
    form: Form,
    search: PointSearch<D, T>,
    /// For each of the two sets, the copies of its columns that are not contiguous.
    copies: [([Vec<T>; D], Vec<T>); 2],
    cutoffs: Vec<T>,
}

impl<const D: usize, T: Real> Engine<D, T> {
    pub fn boxed(form: Form) -> Box<dyn AnyEngine> {
        let copies = from_fn(|_| (from_fn(|_| Vec::new()), Vec::new()));
        Box::new(Self { form, search: PointSearch::new(), copies, cutoffs: Vec::new() })
    }
}

#[derive(Clone, Copy)]
struct Set<'a, const D: usize, T> {
    points: [&'a [T]; D],
    radii: Option<&'a [T]>,
}

/// # Safety
/// Each column that is given has as many values as the set has points.
unsafe fn view<'a, const D: usize, T: Real>(
    set: &HitgridPoints,
    (axes, radii): &'a mut ([Vec<T>; D], Vec<T>),
) -> Result<Set<'a, D, T>, Failure> {
    if D == 2 && set.z.is_given() {
        return Err(Failure::invalid("z is given, but the search has two dimensions"));
    }
    let mut points = [&[][..]; D];
    for ((slice, (name, column)), copy) in
        points.iter_mut().zip([("x", set.x), ("y", set.y), ("z", set.z)]).zip(axes)
    {
        // SAFETY: the caller promises the values.
        *slice = unsafe { column.values(name, set.count, copy) }?;
    }
    // SAFETY: the same.
    let radii =
        set.radii.is_given().then(|| unsafe { set.radii.values("radii", set.count, radii) });
    Ok(Set { points, radii: radii.transpose()? })
}

/// The one way in which a query says how near a pair is.
fn reach<'a, const D: usize, T: Real>(
    cutoff: f64,
    cutoffs: Option<&'a [T]>,
    own: Set<'a, D, T>,
    others: Option<Set<'a, D, T>>,
) -> Result<Reach<'a, T>, Failure> {
    // An empty set may have no arrays at all.
    let is_empty = own.points[0].is_empty() || others.is_some_and(|set| set.points[0].is_empty());
    match (cutoff != 0.0, cutoffs, own.radii, others.map(|set| set.radii)) {
        (true, None, None, None | Some(None)) => Ok(Reach::Cutoff(T::of(cutoff))),
        (false, Some(cutoffs), None, None | Some(None)) => Ok(Reach::Cutoffs(cutoffs)),
        (false, None, Some(radii), None | Some(None)) => Ok(Reach::Radii(radii)),
        (false, None, Some(radii), Some(Some(other_radii))) => {
            Ok(Reach::RadiiBetween(radii, other_radii))
        }
        _ if is_empty => Ok(Reach::Cutoff(T::of(0.0))),
        _ => Err(Failure::invalid(
            "a query needs exactly one of a cutoff, a column of cutoffs, and radii for its points; \
             others may have radii only if the points do",
        )),
    }
}

impl<const D: usize, T: Real> AnyEngine for Engine<D, T> {
    fn set(&mut self, setting: Setting<'_>) -> Result<(), Error> {
        match setting {
            Setting::Periods(periods) => self.search.set_periods(from_fn(|axis| {
                (periods[axis] != 0.0).then(|| T::of(0.0)..T::of(periods[axis]))
            })),
            Setting::Cell(values) => {
                let vector = |axis: usize| {
                    Some(from_fn(|along| values[axis * D + along]))
                        .filter(|&vector| vector != [0.0; D])
                };
                PeriodicCell::new(from_fn(vector)).map(|cell| self.search.set_cell(cell))
            }
            Setting::Skin(skin) => self.search.set_skin(T::of(skin)),
            Setting::PairLimit(limit) => {
                self.search.set_pair_limit(limit);
                Ok(())
            }
        }
    }

    unsafe fn find(
        &mut self,
        threads: &mut Threads,
        query: &HitgridQuery,
        wanted: Wanted,
    ) -> Result<Found, Failure> {
        let (form, Self { search, copies: [own_copies, other_copies], cutoffs, .. }) =
            (self.form, self);
        // SAFETY: the caller promises the values, and that `others` is null or a set.
        let (own, others, cutoffs) = unsafe {
            let cutoffs = query
                .cutoffs
                .is_given()
                .then(|| query.cutoffs.values("cutoffs", query.points.count, cutoffs));
            (
                view(&query.points, own_copies)?,
                query.others.as_ref().map(|set| view(set, other_copies)).transpose()?,
                cutoffs.transpose()?,
            )
        };
        let (count, cutoff) = (query.points.count, query.cutoff);
        threads.run(count + others.map_or(0, |set| set.points[0].len()), || {
            if let Wanted::Nearest(k) = wanted {
                if cutoffs.or(own.radii).or(others.and_then(|set| set.radii)).is_some() {
                    return Err(Failure::invalid(
                        "the nearest are found among points, with no radii and at most one cutoff",
                    ));
                }
                let cutoff = if cutoff == f64::INFINITY { 0.0 } else { cutoff };
                check_optional("cutoff", cutoff)?;
                let farthest = (cutoff != 0.0).then(|| T::of(cutoff));
                let nearest = match others {
                    Some(others) => search.nearest_between(own.points, others.points, k, farthest),
                    None => search.nearest(own.points, k, farthest),
                }?;
                return Ok(Found::items(form, nearest.items()).in_lists(
                    count,
                    nearest.counts(),
                    nearest.stride(),
                ));
            }
            let reach = reach(cutoff, cutoffs, own, others)?;
            let mut near = match (wanted, others) {
                (Wanted::Shifts, Some(_)) => {
                    return Err(Failure::invalid(
                        "shifts are found within one set, so others must be null",
                    ));
                }
                (Wanted::Shifts, None) => {
                    return Ok(Found::items(form, search.pairs_with_shifts(own.points, reach)?));
                }
                (_, Some(others)) => search.between_reach(own.points, others.points, reach),
                (_, None) => search.within_reach(own.points, reach),
            }?;
            Ok(match wanted {
                Wanted::Offsets => Found::items(form, near.pairs_with_offsets()?),
                Wanted::Contacts => Found::items(form, near.contacts()?),
                Wanted::Lists => near.neighbors().map(|lists| {
                    Found::items(form, lists.items()).in_lists(count, lists.starts(), 0)
                })?,
                _ => Found::items(form, near.pairs()?),
            })
        })?
    }
}
