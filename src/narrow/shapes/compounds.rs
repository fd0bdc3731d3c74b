//! The pairs that the kernels left undecided: small compounds part by part, the rest one by one.

use super::batch::ShapeBatch;
use super::outcomes::{BatchSlot, CAPACITY, Outcomes, SlotSet};
use super::posed::contact;
use crate::geometry::{Shape, ShapeKind};
use crate::profile::zone;
use crate::simd::Isa;

/// Up to this many pairs of parts all go through the kernels; beyond it, a compound's tree picks
/// the few that matter.
const MAX_PART_PAIRS: usize = 16;

/// The pair of bodies that a pair of parts comes from, and the index of each part.
#[derive(Clone, Copy, Default)]
struct Origin {
    slot: BatchSlot,
    parts: [u8; 2],
}

/// Decides every undecided pair of the batch. `parts` and `of_parts` are working memory.
pub(super) fn settle<'a>(
    isa: Isa,
    batch: &ShapeBatch<'a>,
    outcomes: &mut Outcomes,
    parts: &mut ShapeBatch<'a>,
    of_parts: &mut Outcomes,
) {
    zone!("narrow compounds");
    let mut origins = [Origin::default(); CAPACITY];
    let mut one_by_one = SlotSet::default();
    let mut undecided = std::mem::take(&mut outcomes.undecided).iter().peekable();
    while undecided.peek().is_some() {
        parts.clear();
        while parts.pairs().len() + MAX_PART_PAIRS <= CAPACITY
            && let Some(slot) = undecided.next()
        {
            let [(a, pose_a), (b, pose_b)] = batch.pairs()[slot];
            let (parts_a, parts_b) = (parts_of(a), parts_of(b));
            if !(2..=MAX_PART_PAIRS).contains(&parts_a.len().saturating_mul(parts_b.len())) {
                one_by_one.insert(slot);
                continue;
            }
            for (index_a, a) in (0..).zip(parts_a) {
                for (index_b, b) in (0..).zip(parts_b) {
                    let origin = Origin { slot: slot as BatchSlot, parts: [index_a, index_b] };
                    origins[parts.pairs().len()] = origin;
                    parts.push([(a, pose_a), (b, pose_b)]);
                }
            }
        }
        if !parts.pairs().is_empty() {
            parts.run(isa, of_parts);
            of_parts
                .undecided
                .iter()
                .for_each(|index| one_by_one.insert(origins[index].slot.into()));
            keep_deepest(of_parts, &origins, outcomes);
        }
    }
    for slot in one_by_one.iter() {
        if let Some(contact) = contact(batch.pairs()[slot]) {
            outcomes.record(slot, contact);
        }
    }
}

/// A shape's convex parts. A mask has none, because its contact is not that of any one part.
fn parts_of(shape: &Shape) -> &[Shape] {
    match &shape.0 {
        ShapeKind::Compound(compound) => compound.parts(),
        ShapeKind::Mask(_) => &[],
        _ => std::slice::from_ref(shape),
    }
}

fn keep_deepest(of_parts: &Outcomes, origins: &[Origin], outcomes: &mut Outcomes) {
    for (index, contact) in of_parts.hits() {
        let Origin { slot, parts } = origins[index];
        let contact = contact.with_parts(parts.map(u32::from));
        if outcomes.get(slot.into()).is_none_or(|deepest| contact.outranks(&deepest)) {
            outcomes.record(slot.into(), contact);
        }
    }
}
