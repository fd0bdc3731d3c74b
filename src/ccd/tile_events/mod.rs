//! Events for bodies that enter and leave kinds of passable tile.
//!
//! `visits` finds the intervals of time that each body spent in each kind. These are merged, in
//! sorted order, with the overlaps that were open at the last update.

pub(super) mod visits;

use std::hash::Hasher;

use self::visits::{TileOverlap, TileVisit, VisitSearch};
use super::sweep::SweepScene;
use crate::bodies::{FIXED, Flags};
use crate::hash::Digest;
use crate::ids::{BodyHandle, TileRef};
use crate::profile::zone;
use crate::scratch::{Scratch, clone_by_field, keep_headroom, publish};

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
    /// That of the tiles at the last update, if it is known.
    tiles_checksum: Option<u64>,
    scratch: Scratch<Buffers>,
}
clone_by_field!(TileEvents { latest, running, tiles_checksum, scratch });

#[derive(Default)]
struct Buffers {
    search: VisitSearch,
    /// The few bodies that are searched.
    rows: Vec<u32>,
    next_running: Vec<TileOverlap>,
    /// Each with how far along its body's path it happened.
    changes: Vec<(f64, TileEventKind, TileOverlap)>,
    /// For each change, what it is sorted by, and its position.
    order: Vec<(BodyHandle, u64, bool, usize)>,
}

impl TileEvents {
    pub fn advance(&mut self, scene: SweepScene<'_>) {
        let (store, last_tiles) = (scene.store, self.tiles_checksum.take());
        self.latest.clear();
        if store.moving.counts.tile_events == 0 && self.running.is_empty() {
            return;
        }
        zone!("tile events");
        let Buffers { search, rows, next_running, changes, order } = &mut *self.scratch;
        let mut checksum = Digest::default();
        scene.tiles.hash_into(&mut checksum);
        let checksum = *self.tiles_checksum.insert(checksum.finish());
        // Among the same tiles, only a body that has changed can enter or leave one.
        let changed = store.changes.few().filter(|_| last_tiles == Some(checksum));
        rows.clear();
        let ids = changed.into_iter().flatten().filter_map(|&body| store.id_of(body).ok());
        rows.extend(ids.filter(|&id| id < FIXED && store.has_flag(id, Flags::TILE_EVENTS)));
        keep_headroom(rows);
        let visits = search.run(scene, checksum, changed.map(|_| &rows[..]), &self.running);
        changes.clear();
        let mut others = changed.map(|bodies| bodies.iter().peekable());
        let mut is_unchanged = |overlap: &TileOverlap| {
            others.as_mut().is_some_and(|others| {
                while others.next_if(|&&body| body < overlap.body).is_some() {}
                others.peek() != Some(&&overlap.body)
            })
        };
        let mut pass = |unvisited: TileOverlap, running: &mut Vec<_>, changes: &mut Vec<_>| {
            match is_unchanged(&unvisited) {
                true => running.push(unvisited),
                false => changes.push((0.0, TileEventKind::Left, unvisited)),
            }
        };
        let mut before = self.running.iter().copied().peekable();
        for visits in visits.chunk_by(|a, b| a.overlap.key() == b.overlap.key()) {
            let key = visits[0].overlap.key();
            while let Some(unvisited) = before.next_if(|overlap| overlap.key() < key) {
                pass(unvisited, next_running, changes);
            }
            next_running.extend(follow(
                before.next_if(|overlap| overlap.key() == key),
                visits,
                changes,
            ));
        }
        before.for_each(|unvisited| pass(unvisited, next_running, changes));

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
