//! Finding the candidate pairs of a few bodies, by a query around each.

use std::ops::ControlFlow;

use crate::bodies::{BodyId, BodyStore, FIXED, Lookup};
use crate::broad::layers::Layers;
use crate::bvh::{BvhEntry, Join};
use crate::profile::zone;
use crate::scratch::keep_headroom;
use crate::simd::Isa;

/// Appends the pairs that have one of these bodies, once each, and in an order that does not depend
/// on the index. `ids` must be ascending. Gives up past a limit.
pub(super) fn add_pairs_around(
    isa: Isa,
    store: &BodyStore,
    ids: &[BodyId],
    join: &mut Join,
    limit: usize,
    pairs: &mut Vec<[BodyId; 2]>,
) -> Option<()> {
    zone!("pairs around");
    let probe = |&id: &BodyId| BvhEntry { id, ..store.get(id).set.entry(store.get(id).row) };
    for tag in [0, FIXED] {
        let set = store.set(tag == FIXED);
        let own = if tag == FIXED { &ids[..ids.partition_point(|&id| id < FIXED)] } else { ids };
        let mask = own.iter().fold(Layers::NONE, |all, &id| all | store.get(id).mask());
        let keep = |id: BodyId, row: u32| {
            let other = row | tag;
            let is_first = id < other || ids.binary_search(&other).is_err();
            is_first && store.wants_contact([id, other])
        };
        match set.lookup_for(isa, mask, own.len()) {
            Some(Lookup::Tree(tree)) => {
                let found = join.run(isa, tree, own.iter().map(probe), &keep, limit - pairs.len());
                pairs.extend(found?.iter().map(|&[id, row]| [id, row | tag]));
            }
            Some(scan) => {
                for BvhEntry { bounds, layer_filter, id } in own.iter().map(probe) {
                    let _ = scan.gather(isa, bounds, layer_filter.mask, &mut |rows| {
                        let meets = |&&row: &&u32| {
                            let other = set.entry(row as usize);
                            other.bounds.overlaps(bounds)
                                && other.layer_filter.meets(layer_filter)
                                && keep(id, row)
                        };
                        pairs.extend(rows.iter().filter(meets).map(|&row| [id, row | tag]));
                        ControlFlow::Continue(())
                    });
                }
            }
            None => {}
        }
        if pairs.len() > limit {
            return None;
        }
    }
    keep_headroom(pairs);
    Some(())
}
