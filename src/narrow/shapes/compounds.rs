//! Settling the pairs that the kernels left open.

use super::batch::{Batch, CAPACITY, Outcomes, Slot, Slots};
use super::contact;
use crate::geometry::{Shape, ShapeKind};
use crate::profile::zone;
use crate::simd::Isa;

/// Up to this many pairs of parts all go through the kernels; beyond it, a compound's tree picks
/// the few that matter.
const MAX_PART_PAIRS: usize = 16;

/// Whose parts a pair of parts are.
#[derive(Clone, Copy, Default)]
struct Origin {
    slot: Slot,
    parts: [u8; 2],
}

/// Leaves no pair of the batch open. The batch of parts and its outcomes are working memory.
pub(super) fn settle<'a>(
    isa: Isa,
    batch: &Batch<'a>,
    outcomes: &mut Outcomes,
    parts: &mut Batch<'a>,
    of_parts: &mut Outcomes,
) {
    zone!("narrow compounds");
    let mut origins = [Origin::default(); CAPACITY];
    let mut one_by_one = Slots::default();
    let mut open = std::mem::take(&mut outcomes.open).iter().peekable();
    while open.peek().is_some() {
        parts.clear();
        while parts.pairs().len() + MAX_PART_PAIRS <= CAPACITY
            && let Some(slot) = open.next()
        {
            let [(a, pose_a), (b, pose_b)] = batch.pairs()[slot];
            let (parts_a, parts_b) = (parts_of(a), parts_of(b));
            if !(2..=MAX_PART_PAIRS).contains(&parts_a.len().saturating_mul(parts_b.len())) {
                one_by_one.insert(slot);
                continue;
            }
            for (index_a, a) in (0..).zip(parts_a) {
                for (index_b, b) in (0..).zip(parts_b) {
                    let origin = Origin { slot: slot as Slot, parts: [index_a, index_b] };
                    origins[parts.pairs().len()] = origin;
                    parts.push([(a, pose_a), (b, pose_b)]);
                }
            }
        }
        if !parts.pairs().is_empty() {
            parts.run(isa, of_parts);
            of_parts.open.iter().for_each(|index| one_by_one.insert(origins[index].slot.into()));
            keep_deepest(of_parts, &origins, outcomes);
        }
    }
    for slot in one_by_one.iter() {
        if let Some(contact) = contact(batch.pairs()[slot]) {
            outcomes.record(slot, contact);
        }
    }
}

/// None for a mask, whose contact is not that of a part.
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
