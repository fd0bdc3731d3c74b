//! Events for bodies that enter and leave kinds of passable tile.
//!
//! `visits` finds the intervals of time that each body spent in each kind. These are merged, in
//! sorted order, with the overlaps that were open at the last update.

pub(super) mod visits;

use std::hash::Hasher;

use self::visits::{TileOverlap, TileVisit, VisitSearch};
use super::paths::TracedPaths;
use crate::bodies::{BodyStore, TileLayers};
use crate::ids::{BodyHandle, TileRef};
use crate::profile::zone;
use crate::scratch::{Scratch, clone_by_field, keep_headroom, publish};
use crate::simd::Isa;

/// Whether a body entered or left a kind of tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum TileEventKind {
    /// The body came to overlap a tile of that kind, and overlapped none before.
    Entered,
    /// It overlaps none any more, or it was removed, disabled or fixed, or no longer asks.
    Left,
}

/// A change in whether a body overlaps one kind of passable tile in one layer. The flipped forms of
/// a Tiled map's tile count as one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TileEvent {
    /// What happened.
    pub kind: TileEventKind,
    /// The body. After a removal, it is stale.
    pub body: BodyHandle,
    /// The body's user data at the update, or at its removal.
    pub user_data: u64,
    /// The tile by which the body entered, with its layer and kind. `Left` has the same one.
    pub tile: TileRef,
}

#[derive(Default)]
pub(crate) struct TileEvents {
    pub latest: Vec<TileEvent>,
    /// The overlaps that have not ended, in order of key.
    pub running: Vec<TileOverlap>,
    scratch: Scratch<Buffers>,
}
clone_by_field!(TileEvents { latest, running, scratch });

#[derive(Default)]
struct Buffers {
    search: VisitSearch,
    next_running: Vec<TileOverlap>,
    /// Each with how far along its body's path it happened.
    changes: Vec<(f64, TileEventKind, TileOverlap)>,
    /// For each change, what it is sorted by, and its position.
    order: Vec<(BodyHandle, u64, bool, usize)>,
}

impl TileEvents {
    pub fn advance(
        &mut self,
        isa: Isa,
        store: &BodyStore,
        paths: &TracedPaths,
        tiles: &TileLayers,
    ) {
        self.latest.clear();
        if store.moving.counts.tile_events == 0 && self.running.is_empty() {
            return;
        }
        zone!("tile events");
        let Buffers { search, next_running, changes, order } = &mut *self.scratch;
        let visits = search.run(isa, &store.moving, paths, tiles, &self.running);
        changes.clear();
        let mut before = self.running.iter().copied().peekable();
        for visits in visits.chunk_by(|a, b| a.overlap.key() == b.overlap.key()) {
            let key = visits[0].overlap.key();
            while let Some(gone) = before.next_if(|overlap| overlap.key() < key) {
                changes.push((0.0, TileEventKind::Left, gone));
            }
            next_running.extend(follow(
                before.next_if(|overlap| overlap.key() == key),
                visits,
                changes,
            ));
        }
        changes.extend(before.map(|gone| (0.0, TileEventKind::Left, gone)));

        // Times are not negative, so they order as their bits do. At one time, leaving comes first.
        order.clear();
        order.extend(changes.iter().enumerate().map(|(at, &(time, kind, overlap))| {
            (overlap.body, time.to_bits(), kind == TileEventKind::Entered, at)
        }));
        order.sort_unstable();
        self.latest.extend(order.iter().map(|&(body, .., at)| {
            let (_, kind, TileOverlap { tile, .. }) = changes[at];
            TileEvent { kind, body, user_data: store.user_data(body), tile }
        }));
        keep_headroom(order);
        keep_headroom(changes);
        keep_headroom(&mut self.latest);
        publish(&mut self.running, next_running);
    }

    pub fn hash_into(&self, hasher: &mut impl Hasher) {
        for TileOverlap { body, tile } in &self.running {
            hasher.write_u64(body.to_bits());
            hasher.write_u64(tile.user_data);
            let words =
                [tile.layer.0, tile.kind.get(), tile.cell.column as u32, tile.cell.row as u32];
            words.into_iter().for_each(|word| hasher.write_u32(word));
        }
    }
}

/// Records the changes for one body and kind, and returns the overlap that is still open, if any. A
/// visit that starts just where the last one ended continues it.
fn follow(
    before: Option<TileOverlap>,
    visits: &[TileVisit],
    changes: &mut Vec<(f64, TileEventKind, TileOverlap)>,
) -> Option<TileOverlap> {
    let (mut open, mut until, mut lasts) = (before, 0.0, false);
    for visit in visits {
        if let Some(overlap) = open.take_if(|_| visit.enter > until) {
            changes.push((until, TileEventKind::Left, overlap));
        }
        if open.is_none() {
            changes.push((visit.enter, TileEventKind::Entered, *open.insert(visit.overlap)));
        }
        // Leaving comes after entering, however short the visit.
        (until, lasts) = (visit.leave.max(visit.enter.next_up()), visit.lasts);
    }
    changes.extend(open.take_if(|_| !lasts).map(|overlap| (until, TileEventKind::Left, overlap)));
    open
}
