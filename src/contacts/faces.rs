//! Contact reduction for compounds: one contact for each touching face, for bodies that ask.
//!
//! Every overlapping pair of parts gives a contact, and these are sorted deepest first. A flood
//! fill merges contacts that share a normal and lie on adjoining parts into one face, whose
//! points are the two outermost of theirs. Any other contact is dropped if a deeper part covers or
//! hides its point, which removes ghost collisions such as those at the joints of a flat floor.

use crate::bodies::{BodyId, BodyRef, BodyStore, Flags, grown};
use crate::geometry::{Manifold, PlacedShape, Shape, ShapeView, Vec2, box_corners};
use crate::parallel;
use crate::profile::zone;
use crate::scratch::keep_headroom;
use crate::sort::ShortSort;

/// Directions less than this many radians apart count as one. A straight wall whose points were
/// rounded to `f32` bends slightly at each, and must not give two contacts there.
const SAME_DIRECTION: f32 = 0.01;
/// A point that was meant to lie on a part may miss it by this share of their coordinates.
const JOINT_ROUNDING: f32 = 4.0 * f32::EPSILON;
const CONTACTS_PER_TASK: usize = 1024;
/// The capacity reserved for one pair's part contacts. Few pairs of bodies touch in more places.
const USUAL_PART_CONTACTS: usize = 64;

type PairContact = ([BodyId; 2], Manifold);

#[derive(Default)]
pub(super) struct Faces {
    tasks: Vec<Task>,
}

#[derive(Default)]
struct Task {
    found: Vec<PairContact>,
    /// The contact of each pair of parts, and whether it is known to be on a face.
    part_contacts: Vec<(Manifold, bool)>,
    /// The flood fill's stack: part contacts on the current face whose neighbors are still to be
    /// found.
    pending: Vec<usize>,
}

impl Faces {
    /// From `first` on, replaces the contact of each pair that asks with those of its faces.
    pub fn expand(&mut self, store: &BodyStore, contacts: &mut Vec<PairContact>, first: usize) {
        zone!("faces");
        let deepest = &contacts[first..];
        let count = parallel::task_count(deepest.len(), CONTACTS_PER_TASK);
        let tasks = parallel::states(&mut self.tasks, count);
        parallel::for_each(tasks, |index, task| {
            for &(ids, contact) in &deepest[parallel::share(deepest.len(), index, count)] {
                let asks = ids.iter().any(|&id| store.has_flag(id, Flags::FACE_CONTACTS));
                if asks {
                    task.add_faces(ids.map(|id| store.get(id)), contact);
                } else {
                    task.found.push((ids, contact));
                }
            }
            keep_headroom(&mut task.found);
        });
        contacts.truncate(first);
        tasks.iter_mut().for_each(|task| contacts.append(&mut task.found));
    }
}

impl Task {
    /// Adds a contact for each face, starting with that of the pair's deepest contact.
    fn add_faces(&mut self, bodies: [BodyRef; 2], deepest: Manifold) {
        let (ids, first) = (bodies.map(BodyRef::id), self.found.len());
        self.found.push((ids, deepest));
        let views = bodies.map(|body| body.shape().view());
        let has_compound = views.iter().any(|view| matches!(view, ShapeView::Compound(_)));
        // A mask's penetration is computed for the whole mask, so its parts have no contacts of
        // their own.
        if !has_compound || views.iter().any(|view| matches!(view, ShapeView::Mask { .. })) {
            return;
        }
        let pair = BodyPair(bodies);
        self.list_part_contacts(pair);
        for at in 0..self.part_contacts.len() {
            let (contact, is_on_face) = self.part_contacts[at];
            if is_on_face {
                continue;
            }
            let span = self.mark_face(pair, at);
            let mut deeper = self.part_contacts[..at].iter().rev();
            if at == 0 {
                self.found[first].1 = pair.widened(deepest, span);
            } else if !deeper.any(|(deeper, _)| pair.covers(deeper, &contact)) {
                self.found.push((ids, pair.widened(contact, span)));
            }
        }
    }

    fn list_part_contacts(&mut self, pair: BodyPair) {
        let [a, b] = pair.0;
        self.part_contacts.clear();
        self.part_contacts.reserve(USUAL_PART_CONTACTS);
        a.placed().for_each_part_near(b.bounds(), |ours, _| {
            let part = part_of(a, ours as usize);
            b.placed().for_each_part_near(part.bounds(), |theirs, _| {
                let contact = part.contact(part_of(b, theirs as usize));
                self.part_contacts
                    .extend(contact.map(|contact| (contact.with_parts([ours, theirs]), false)));
            });
        });
        let rank = |(contact, _): &(Manifold, bool)| (!contact.depth.to_bits(), parts(contact));
        self.part_contacts.sort_short_by_key(rank);
    }

    /// Flood fill: marks the contacts that have the normal of `first` and are linked to it by a
    /// chain of touching parts. Returns the two outermost of their points.
    fn mark_face(&mut self, pair: BodyPair, first: usize) -> [Vec2; 2] {
        let direction = self.part_contacts[first].0.normal;
        let mut span = [self.part_contacts[first].0.points()[0]; 2];
        self.part_contacts[first].1 = true;
        self.pending.reserve(USUAL_PART_CONTACTS);
        self.pending.push(first);
        while let Some(at) = self.pending.pop() {
            let linked = self.part_contacts[at].0;
            for &point in linked.points() {
                if direction.cross(point - span[0]) < 0.0 {
                    span[0] = point;
                } else if direction.cross(point - span[1]) > 0.0 {
                    span[1] = point;
                }
            }
            for (at, (contact, is_on_face)) in self.part_contacts.iter_mut().enumerate().skip(first)
            {
                let is_parallel = direction.cross(contact.normal).abs()
                    < direction.dot(contact.normal) * SAME_DIRECTION;
                if !*is_on_face && is_parallel && pair.are_joined(&linked, contact) {
                    *is_on_face = true;
                    self.pending.push(at);
                }
            }
        }
        span
    }
}

#[derive(Clone, Copy)]
struct BodyPair<'a>([BodyRef<'a>; 2]);

impl BodyPair<'_> {
    /// A face's deepest contact, with the ends of the face's span as its points.
    fn widened(self, contact: Manifold, [one, other]: [Vec2; 2]) -> Manifold {
        // A round part on a joint touches both sides of it, at what is really one point.
        let radius = |side: usize| match part_of(self.0[side], parts(&contact)[side]).shape().view()
        {
            ShapeView::Circle { radius, .. } | ShapeView::Capsule { radius, .. } => radius,
            _ => 0.0,
        };
        if (other - one).length() <= 2.0 * SAME_DIRECTION * radius(0).max(radius(1)) {
            return contact;
        }
        let from_deepest = |end: Vec2| (end - contact.points()[0]).length();
        let is_in_order = from_deepest(one) <= from_deepest(other);
        contact.with_points(if is_in_order { [one, other] } else { [other, one] })
    }

    /// Whether, in each body, the parts of two contacts are the same or touch.
    fn are_joined(self, one: &Manifold, other: &Manifold) -> bool {
        (0..2).all(|side| {
            let [ours, theirs] = [one, other].map(|contact| parts(contact)[side]);
            ours == theirs || touch(part_of(self.0[side], ours), part_of(self.0[side], theirs))
        })
    }

    /// Whether `deeper` makes `contact` redundant. In each body, the two must be on the same part,
    /// or the deeper one's part must cross the line from `contact`'s surface point to the center of
    /// the part that it touches.
    fn covers(self, deeper: &Manifold, contact: &Manifold) -> bool {
        let points = contact.points();
        let middle = (points[0] + points[points.len() - 1]) * 0.5;
        (0..2).all(|side| {
            let (own, deeper) = (parts(contact)[side], parts(deeper)[side]);
            if own == deeper {
                return true;
            }
            let touched = part_of(self.0[1 - side], parts(contact)[1 - side]);
            let outward = if side == 0 { contact.normal } else { -contact.normal };
            // A corner that is wedged between two faces reaches past both, and rests on both.
            let is_round = matches!(touched.shape().view(), ShapeView::Circle { .. });
            if !is_round && points.len() == 1 && has_face(part_of(self.0[side], own), outward) {
                return false;
            }
            let line =
                Shape::segment(middle + outward * (contact.depth * 0.5), touched.bounds().center());
            touch(PlacedShape::new(&line, Vec2::ZERO.into()), part_of(self.0[side], deeper))
        })
    }
}

fn parts(contact: &Manifold) -> [usize; 2] {
    [contact.part_a(), contact.part_b()]
}

fn part_of(body: BodyRef<'_>, part: usize) -> PlacedShape<'_> {
    match body.shape().view() {
        ShapeView::Compound(parts) => PlacedShape::new(&parts[part], body.pose()),
        _ => body.placed(),
    }
}

fn touch(a: PlacedShape, b: PlacedShape) -> bool {
    let both = a.bounds().union(b.bounds());
    let magnitude = [both.min.x, both.min.y, both.max.x, both.max.y].map(f32::abs);
    let tolerance = magnitude.into_iter().fold(f32::MIN_POSITIVE, f32::max) * JOINT_ROUNDING;
    grown(a.bounds(), tolerance).overlaps(b.bounds()) && a.distance(b).distance <= tolerance
}

/// Whether a convex part has an edge at right angles to a direction.
fn has_face(part: PlacedShape, direction: Vec2) -> bool {
    let direction = part.pose().rotation.inverse().apply(direction);
    let any_edge = |corners: &[Vec2]| {
        let mut edges =
            corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| to - from);
        edges.any(|edge| edge.dot(direction).abs() < edge.cross(direction).abs() * SAME_DIRECTION)
    };
    match part.shape().view() {
        ShapeView::Segment(ends) | ShapeView::Capsule { ends, .. } => any_edge(&ends),
        ShapeView::Box(edges) => any_edge(&box_corners(edges)),
        ShapeView::Polygon(corners) => any_edge(corners),
        _ => false,
    }
}
