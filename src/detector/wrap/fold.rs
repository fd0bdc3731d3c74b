//! Folding: translating bodies that are spread over several periods into a single period.

use super::AxisPeriod;
use crate::broad::{Bodies, RowLayout};
use crate::scratch::room;
use crate::simd::{Isa, dispatch};

/// The columns of a set that folding changed, in the set's own precision.
#[derive(Default)]
pub(super) struct Folded {
    columns: [Vec<f32>; 4],
    precise: [Vec<f64>; 4],
}

impl Folded {
    /// The bodies, with their centers moved into the period on each axis that is given one.
    pub fn of<'a>(
        &'a mut self,
        isa: Isa,
        bodies: Bodies<'a>,
        periods: [Option<AxisPeriod>; 2],
    ) -> Bodies<'a> {
        let kind = bodies.kind;
        match bodies.precise {
            Some(columns) => {
                Bodies::precise(kind, fold(isa, (kind, columns), periods, &mut self.precise, |x| x))
            }
            None => {
                let set = (kind, bodies.columns);
                Bodies {
                    columns: fold(isa, set, periods, &mut self.columns, |x| x as f32),
                    ..bodies
                }
            }
        }
    }
}

fn fold<'a, T: Copy + Default + Into<f64>>(
    isa: Isa,
    (kind, original): (RowLayout, [&'a [T]; 4]),
    periods: [Option<AxisPeriod>; 2],
    copies: &'a mut [Vec<T>; 4],
    round: impl Fn(f64) -> T,
) -> [&'a [T]; 4] {
    let mut columns = original;
    let positions = if kind == RowLayout::Circles { 2 } else { 4 };
    for (at, copy) in copies.iter_mut().enumerate().take(positions) {
        let (axis, values) = (at % 2, original[at]);
        let Some(period) = periods[axis] else { continue };
        let (copy, firsts, seconds) =
            (room(copy, values.len()), original[axis], original[axis + 2]);
        dispatch!(isa, _simd => {
            let bodies = values.iter().zip(firsts.iter().zip(seconds));
            for (moved, (&value, (&first, &second))) in copy.iter_mut().zip(bodies) {
                let shift = period.shift_into(kind.center(first.into(), second.into()));
                *moved = round(value.into() + shift);
            }
        });
        columns[at] = copy;
    }
    columns
}
