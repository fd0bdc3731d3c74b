//! Stopping rays and other thin parts from slipping through the seams between adjacent solids.
//!
//! A ray along a seam, or through the point where two corners meet, enters neither part: it only
//! grazes them. The same holds for a segment that meets a moving compound end on, at one of the
//! compound's seams. So a thin part is stopped where it grazes the other shape on its left and on
//! its right at the same time, which is called a pinch.

use smallvec::SmallVec;

use super::collider::{Collider, ThinPart};
use super::impact::{ContactFeature, Impact};
use super::minkowski::{Crossing, MinkowskiDifference, edge_before, lateral_extent};
use super::path::Path;
use crate::geometry::real::Real;
use crate::sort::ShortSort;

/// A path runs along a boundary, or through a corner, without going in.
#[derive(Clone, Copy, Debug)]
pub(super) struct Graze {
    /// The first touch, and the face that leads to it.
    pub entry: Crossing,
    /// The time of the last touch.
    until: f64,
    /// The side of the path that the part is on: 0 for the left, and 1 for the right. A segment
    /// along the path is on neither.
    pub side: Option<usize>,
}

impl<N: Copy> Collider<'_, N> {
    /// How a path grazes it, if that begins on a solid side.
    pub(super) fn graze(&self, path: &Path) -> Option<Graze> {
        let graze = self.difference.graze(&path.among(self.source.scale))?;
        (graze.side.is_none() || self.is_solid(graze.entry.normals[0], ContactFeature::Corner))
            .then_some(graze)
    }
}

impl MinkowskiDifference<'_> {
    pub(super) fn graze(&self, path: &Path) -> Option<Graze> {
        let (radius, speed, tolerance) = (self.radius, path.by.length(), path.tolerance);
        self.with_edges(|edges| {
            let (right, left) = lateral_extent(edges, radius, path, speed);
            let side = match (right.abs() <= tolerance, left.abs() <= tolerance) {
                (true, true) => None,
                (true, false) => Some(0),
                (false, true) => Some(1),
                (false, false) => return None,
            };
            let touching = edges.iter().enumerate().filter_map(|(index, edge)| {
                let offset = edge.start - path.from;
                let gap = path.by.cross(offset).abs() / speed - radius;
                (gap <= tolerance).then(|| (path.by.dot(offset) / path.by.dot(path.by), index))
            });
            let (t, index) = touching.clone().reduce(|a, b| if b.0 < a.0 { b } else { a })?;
            let until = touching.fold(t, |until, (t, _)| t.most(until));
            let normal = match side {
                Some(0) if radius == 0.0 => edge_before(edges, index).normal(),
                Some(_) if radius == 0.0 => edges[index].normal(),
                _ => -path.by / speed,
            };
            let t = if path.order(t, 0.0).is_eq() { 0.0 } else { t };
            let entry = Crossing::new(t, path.at(t), normal, ContactFeature::Corner);
            Some(Graze { entry, until, side })
        })
    }
}

/// Identifies the thin part in a graze. Two grazes can form a pinch only if their keys are equal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum GrazeKey<N> {
    /// A part of the mover, among solids of one class.
    Own { part: u32, class: u32 },
    /// A part of a solid.
    Other { name: N, part: u32 },
}

type Grazed<N> = (GrazeKey<N>, Graze, Impact<N>);

/// The grazes that thin parts have made so far on one path.
pub(crate) struct Grazes<N>(SmallVec<[Grazed<N>; 4]>);

impl<N: Copy + Ord> Grazes<N> {
    #[inline]
    pub fn new() -> Self {
        Self(SmallVec::new())
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// Records a collider that the path does not enter. Returns whether a thin part grazes it.
    #[inline(never)]
    pub fn add(&mut self, collider: &Collider<N>, class: u32, path: &Path) -> bool {
        let widest = path.among(collider.source.scale).tolerance * path.by.length();
        let is_end_on = |thin: &ThinPart| path.by.cross(thin.run).abs() <= widest;
        let Some(thin) = collider.thin_part.filter(is_end_on) else { return false };
        let is_ahead = |graze: &Graze| {
            path.order(graze.until, 0.0).is_gt() && path.order(graze.entry.t, path.limit).is_le()
        };
        let Some(graze) = collider.graze(path).filter(is_ahead) else { return false };
        let group = match thin.own_part {
            Some(part) => GrazeKey::Own { part, class },
            None => GrazeKey::Other { name: collider.source.name, part: collider.source.part },
        };
        self.0.push((group, graze, collider.impact(&graze.entry, path)));
        true
    }

    /// Visits each pinch, with the name of the solid on the other side of the seam. Its `t` is
    /// below zero if the path starts in the seam.
    pub fn for_each_pinch(&mut self, path: &Path, mut visit: impl FnMut(&Impact<N>, N)) {
        let name = |impact: &Impact<N>| (impact.faces[0].name, impact.faces[0].part);
        self.0.sort_short_by(|a, b| {
            a.0.cmp(&b.0).then(a.2.t.total_cmp(&b.2.t)).then(name(&a.2).cmp(&name(&b.2)))
        });
        for group in self.0.chunk_by(|a, b| a.0 == b.0) {
            // For each side, the time until which it is blocked and the impact that blocks it. A
            // segment that lies along the path extends that time.
            let mut closed = [None::<(f64, &Impact<N>)>; 2];
            for (_, graze, impact) in group {
                closed = closed.map(|by| by.filter(|by| path.order(impact.t, by.0).is_le()));
                let Some(side) = graze.side else {
                    closed.iter_mut().flatten().for_each(|by| by.0 = graze.until.most(by.0));
                    continue;
                };
                if let Some((_, other)) = closed[1 - side] {
                    // The impact is reported on the part that the path reaches later.
                    let mut pinch = *impact;
                    if path.order(other.t, impact.t).is_eq() {
                        pinch.faces[1 - side] = other.faces[0];
                    }
                    visit(&pinch, other.faces[0].name);
                }
                if closed[side].is_none_or(|by| by.0 < graze.until) {
                    closed[side] = Some((graze.until, impact));
                }
            }
        }
    }
}
