//! A counting sort of a batch by the kinds of its shapes, so that a block runs a single kernel.
//!
//! A shape's core is the point, segment or polygon that remains without its radius.

use super::outcomes::{BatchSlot, CAPACITY};
use super::posed::Posed;
use crate::geometry::quick_contact::QUICK_POINTS;
use crate::geometry::{PlacedShape, Pose, Rotation, Shape, ShapeKind, Vec2};
use crate::profile::zone;

/// The pairs that one kernel takes.
#[derive(Clone, Copy)]
pub(super) enum Family {
    /// A circle against a circle, or against an axis-aligned box whose edges `f32` holds.
    Circles,
    /// Two axis-aligned boxes.
    Boxes,
    /// Two cores of one or two points.
    Capsules,
    /// Two cores of up to [`QUICK_POINTS`].
    Polygons,
    Other,
}

/// A shape's class is the number of points in its core, or one of these.
const DISC: usize = 0;
const ALIGNED_BOX: usize = QUICK_POINTS + 1;
const OTHER: usize = QUICK_POINTS + 2;

/// Within a family, pairs are sorted by class too, so that a block pads few points and its
/// gathering branches the same way each time.
const BOX_AND_DISC: usize = 1;
const DISC_AND_BOX: usize = 2;
/// The first group of each family, and the end.
const FIRST_GROUP: [usize; 6] = [0, 3, 4, 8, 8 + QUICK_POINTS.pow(2), 9 + QUICK_POINTS.pow(2)];
const GROUPS: usize = FIRST_GROUP[5];

const fn group(a: usize, b: usize) -> u8 {
    const fn points(class: usize) -> usize {
        match class {
            DISC => 1,
            ALIGNED_BOX => 4,
            points => points,
        }
    }
    let group = match (a, b, points(a) - 1, points(b) - 1) {
        (DISC, DISC, ..) => FIRST_GROUP[Family::Circles as usize],
        (ALIGNED_BOX, DISC, ..) => BOX_AND_DISC,
        (DISC, ALIGNED_BOX, ..) => DISC_AND_BOX,
        (ALIGNED_BOX, ALIGNED_BOX, ..) => FIRST_GROUP[Family::Boxes as usize],
        (OTHER, ..) | (_, OTHER, ..) => FIRST_GROUP[Family::Other as usize],
        (.., a @ 0..2, b @ 0..2) => FIRST_GROUP[Family::Capsules as usize] + a * 2 + b,
        // Back and forth, so that neighboring groups differ by one point.
        (.., a, b) => {
            let b = if a % 2 == 0 { b } else { QUICK_POINTS - 1 - b };
            FIRST_GROUP[Family::Polygons as usize] + a * QUICK_POINTS + b
        }
    };
    group as u8
}

static GROUP_OF: [[u8; OTHER + 1]; OTHER + 1] = {
    let mut table = [[0; OTHER + 1]; OTHER + 1];
    let mut cell = 0;
    while cell < (OTHER + 1).pow(2) {
        let (a, b) = (cell / (OTHER + 1), cell % (OTHER + 1));
        table[a][b] = group(a, b);
        cell += 1;
    }
    table
};

/// The sort class of a shape at a given rotation. Each body stores its own, because computing it
/// takes unpredictable branches.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ShapeClass(u8);

impl ShapeClass {
    #[inline]
    pub fn of(shape: &Shape, rotation: Rotation) -> Self {
        Self(class(shape, rotation) as u8)
    }
}

#[inline(always)]
fn class(shape: &Shape, rotation: Rotation) -> usize {
    let kind = &shape.0;
    let as_box = if rotation.keeps_axes() { ALIGNED_BOX } else { 4 };
    let off_center = matches!(kind, ShapeKind::Circle { center, .. } if *center != Vec2::ZERO);
    let corners = if let ShapeKind::Polygon(polygon) = kind { polygon.count() } else { 0 };
    usize::from(off_center)
        + usize::from(matches!(kind, ShapeKind::Box(_))) * as_box
        + usize::from(matches!(kind, ShapeKind::Capsule { .. })) * 2
        + if corners > QUICK_POINTS { OTHER } else { corners }
        + usize::from(matches!(kind, ShapeKind::Compound(_) | ShapeKind::Mask(_))) * OTHER
}

/// The slots of a batch, in order of group.
pub(super) struct Groups {
    slots: [BatchSlot; CAPACITY],
    starts: [BatchSlot; GROUPS + 1],
}

impl Groups {
    pub fn of(pairs: &[Posed], classes: &[[ShapeClass; 2]]) -> Self {
        zone!("narrow groups");
        let mut groups = [0; CAPACITY];
        let groups = &mut groups[..pairs.len()];
        for (group, &[a, b]) in groups.iter_mut().zip(classes) {
            *group = GROUP_OF[usize::from(a.0)][usize::from(b.0)];
        }
        let mut starts = [0; GROUPS + 1];
        for (group, &[a, b]) in groups.iter_mut().zip(pairs) {
            match usize::from(*group) {
                BOX_AND_DISC if !has_exact_edges(a) => *group = GROUP_OF[4][1],
                DISC_AND_BOX if !has_exact_edges(b) => *group = GROUP_OF[1][4],
                _ => {}
            }
            starts[usize::from(*group) + 1] += 1;
        }
        for group in 0..GROUPS {
            starts[group + 1] += starts[group];
        }
        let (mut slots, mut next) = ([0; CAPACITY], starts);
        for (slot, &group) in (0..).zip(&*groups) {
            let next = &mut next[usize::from(group)];
            slots[usize::from(*next)] = slot;
            *next += 1;
        }
        Self { slots, starts }
    }

    pub fn slots(&self, family: Family) -> &[BatchSlot] {
        let start = |family: usize| usize::from(self.starts[FIRST_GROUP[family]]);
        &self.slots[start(family as usize)..start(family as usize + 1)]
    }
}

#[inline]
fn has_exact_edges((shape, pose): (&Shape, Pose)) -> bool {
    PlacedShape::new(shape, pose).as_convex().is_some_and(|part| part.as_exact_box().is_some())
}
