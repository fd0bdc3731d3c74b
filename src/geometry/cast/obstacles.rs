//! Finding the first impact among many colliders. The result does not depend on their order.

use std::cmp::Ordering;

use super::collider::{Collider, ColliderInfo};
use super::impact::{ContactFeature, Face, Impact};
use super::minkowski::Crossing;
use super::path::{GO_ON, Path, STOP};
use super::seams::Grazes;
use crate::geometry::real::Real;

/// Points that were computed in different ways are the same within this many tolerances.
const SAME_POINT: f64 = 16.0;

/// A set of solids, presented as colliders for one moving shape.
pub(crate) trait Obstacles {
    type Name: Copy + Ord;

    /// Visits at least the colliders that a path touches, roughly nearest first. The visitor
    /// returns the `t` beyond which colliders may be skipped, or [`STOP`].
    fn visit(&self, path: &Path, visit: impl FnMut(&Collider<Self::Name>) -> f64);

    /// Groups the solids. Two solids form a seam only if they are in the same class.
    fn class(_name: Self::Name) -> u32 {
        0
    }

    /// Where a path first goes into something. What it starts inside does not count.
    #[inline]
    fn first_impact(&self, path: &Path) -> Option<Impact<Self::Name>> {
        let (mut first, mut grazes) = (None::<Impact<_>>, Grazes::new());
        let mut rest = *path;
        self.visit(
            path,
            #[inline(always)]
            |collider| {
                if let Some(entry) = collider.entry(&rest) {
                    let impact = collider.impact(&entry, path);
                    if !(collider.is_one_way() && is_within_one_way(self, &impact, path)) {
                        impact.merge_into(&mut first, path);
                    }
                } else if collider.thin_part.is_some()
                    && grazes.add(collider, Self::class(collider.source.name), &rest)
                    && grazes.len().is_power_of_two()
                {
                    // Checking for a closed seam whenever the count doubles lets the search end
                    // early, and at most doubles the cost.
                    merge_pinches(&mut grazes, &mut first, path);
                }
                rest.limit = first.as_ref().map_or(path.limit, |first| first.t.least(path.limit));
                rest.limit
            },
        );
        if grazes.len() > 1 {
            merge_pinches(&mut grazes, &mut first, path);
        }
        if let Some(impact) = &mut first {
            self.find_outer_faces(impact, path);
        }
        first
    }

    /// Completes an impact of corner on corner. The outer face may belong to a neighboring part
    /// that the path only grazes.
    #[inline]
    fn find_outer_faces(&self, impact: &mut Impact<Self::Name>, path: &Path) {
        if impact.faces.iter().all(|face| face.feature == ContactFeature::Corner) {
            widen_by_grazes(self, impact, path);
        }
    }
}

/// The fast path does not apply: the path hits a corner, a one-way part or two different faces at
/// once.
pub(crate) struct NotPlain;

/// A fast path for [`Obstacles::first_impact`], for the usual case that [`NotPlain`] does not
/// cover. It takes half as long, since it computes only the face that wins. No collider may have a
/// thin part ([`Collider::thin_part`]).
#[inline(always)]
pub(crate) fn first_plain_face<'a, N: Copy + Ord + 'a>(
    colliders: impl Iterator<Item = Collider<'a, N>>,
    path: &Path,
) -> Result<Option<(f64, Face<N>)>, NotPlain> {
    let (mut first, mut rest) = (None::<(Crossing, Collider<N>)>, *path);
    let mut t = GO_ON;
    for collider in colliders {
        let Some(entry) = collider.difference.entry(&rest.among(collider.source.scale)) else {
            continue;
        };
        if entry.feature == ContactFeature::Corner || collider.is_one_way() {
            return Err(NotPlain);
        }
        let rank =
            |entry: &Crossing, source: &ColliderInfo<N>| (entry.feature, source.name, source.part);
        match first.as_ref().map(|first| (path.order(entry.t, t), first)) {
            Some((Ordering::Greater, _)) => continue,
            Some((Ordering::Equal, (old, _))) if old.normals[0] != entry.normals[0] => {
                return Err(NotPlain);
            }
            Some((Ordering::Equal, (old, owner))) => {
                t = t.least(entry.t);
                if rank(&entry, collider.source) < rank(old, owner.source) {
                    first = Some((entry, collider));
                }
            }
            _ => (t, first) = (entry.t, Some((entry, collider))),
        }
        rest.limit = t.least(path.limit);
    }
    Ok(first.map(|(entry, collider)| (t, collider.face(&entry, path))))
}

/// Adds an impact wherever the grazed parts close a seam ahead of the path's start.
#[cold]
fn merge_pinches<N: Copy + Ord>(
    grazes: &mut Grazes<N>,
    first: &mut Option<Impact<N>>,
    path: &Path,
) {
    grazes.for_each_pinch(path, |pinch, _| {
        if pinch.t >= 0.0 {
            pinch.merge_into(first, path);
        }
    });
}

#[cold]
fn widen_by_grazes<O: Obstacles + ?Sized>(
    obstacles: &O,
    impact: &mut Impact<O::Name>,
    path: &Path,
) {
    let there = path.resting_at(impact.faces[0].position);
    let points = impact.faces.map(|face| face.point);
    obstacles.visit(&there, |collider| {
        let tolerance = there.among(collider.source.scale).tolerance * SAME_POINT;
        if let Some(graze) = collider.graze(path)
            && let Some(side) = graze.side
            && collider.difference.radius == 0.0
            && O::class(collider.source.name) == O::class(impact.faces[side].name)
            && path.order(graze.entry.t, impact.t).is_eq()
        {
            let face = collider.face(&graze.entry, path);
            if (face.point - points[side]).extent() <= tolerance {
                impact.widen(side, &face, path);
            }
        }
        GO_ON
    });
}

/// Whether an impact on a one-way part should be ignored, because it is on an inner face of a solid
/// that the mover already overlaps.
///
/// A round mover that is partway through a row of one-way tiles or bodies can also come down on the
/// corner of the next one, which is inside the row.
#[inline(never)]
fn is_within_one_way<O: Obstacles + ?Sized>(
    obstacles: &O,
    impact: &Impact<O::Name>,
    path: &Path,
) -> bool {
    let any_at = |position, test: &dyn Fn(&Collider<O::Name>, f64) -> bool| {
        let (there, mut found) = (path.resting_at(position), false);
        obstacles.visit(&there, |other| {
            let tolerance = there.among(other.source.scale).tolerance * SAME_POINT;
            found |= other.is_one_way()
                && other.difference.contains(position, tolerance)
                && test(other, tolerance);
            if found { STOP } else { GO_ON }
        });
        found
    };
    let face = &impact.faces[0];
    let is_in_row = face.feature == ContactFeature::Arc && any_at(path.from, &|_, _| true);
    any_at(path.just_before(impact.t), &|other, tolerance| {
        (is_in_row || other.source.name == face.name) && other.target_touches(face.point, tolerance)
    })
}
