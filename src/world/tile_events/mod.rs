//! Bodies entering and leaving kinds of passable tile.

mod visits;

use std::hash::Hasher;

use self::visits::{Visit, VisitSearch};
use super::World;
use super::buffers::{clone_by_field, keep_headroom, publish};
use super::store::BodyStore;
use super::tile_layers::TileLayers;
use crate::ids::{BodyHandle, TileId, TileLayerId, TileRef};
use crate::profile::zone;
use crate::scratch::Scratch;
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

/// A change in whether a body overlaps one kind of passable tile in one layer.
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

/// A body in a kind of tile, with the tile by which it entered.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stay {
    pub body: BodyHandle,
    pub tile: TileRef,
}

pub(super) type StayKey = (BodyHandle, TileLayerId, TileId);

impl Stay {
    #[inline]
    pub fn key(&self) -> StayKey {
        (self.body, self.tile.layer, self.tile.kind)
    }
}

#[derive(Default)]
pub(super) struct TileEvents {
    pub latest: Vec<TileEvent>,
    /// The stays that have not ended, in order of key.
    pub running: Vec<Stay>,
    scratch: Scratch<Buffers>,
}
clone_by_field!(TileEvents { latest, running, scratch });

#[derive(Default)]
struct Buffers {
    search: VisitSearch,
    next_running: Vec<Stay>,
    /// Each with how far along its body's path it happened.
    changes: Vec<(f64, TileEventKind, Stay)>,
    /// For each change, what it is sorted by, and its position.
    order: Vec<(BodyHandle, u64, bool, usize)>,
}

impl TileEvents {
    pub fn advance(&mut self, isa: Isa, store: &BodyStore, tiles: &TileLayers) {
        self.latest.clear();
        if store.moving.counts.tile_events == 0 && self.running.is_empty() {
            return;
        }
        zone!("tile events");
        let Buffers { search, next_running, changes, order } = &mut *self.scratch;
        let visits = search.run(isa, &store.moving, tiles, &self.running);
        changes.clear();
        let mut before = self.running.iter().copied().peekable();
        for visits in visits.chunk_by(|a, b| a.stay.key() == b.stay.key()) {
            let key = visits[0].stay.key();
            while let Some(gone) = before.next_if(|stay| stay.key() < key) {
                changes.push((0.0, TileEventKind::Left, gone));
            }
            next_running.extend(follow(before.next_if(|stay| stay.key() == key), visits, changes));
        }
        changes.extend(before.map(|gone| (0.0, TileEventKind::Left, gone)));

        // Times are not negative, so they order as their bits do. At one time, leaving comes first.
        order.clear();
        order.extend(changes.iter().enumerate().map(|(at, &(time, kind, stay))| {
            (stay.body, time.to_bits(), kind == TileEventKind::Entered, at)
        }));
        order.sort_unstable();
        self.latest.extend(order.iter().map(|&(body, .., at)| {
            let (_, kind, Stay { tile, .. }) = changes[at];
            TileEvent { kind, body, user_data: store.user_data(body), tile }
        }));
        keep_headroom(order);
        keep_headroom(changes);
        keep_headroom(&mut self.latest);
        publish(&mut self.running, next_running);
    }

    pub fn hash_into(&self, hasher: &mut impl Hasher) {
        for Stay { body, tile } in &self.running {
            hasher.write_u64(body.to_bits());
            hasher.write_u64(tile.user_data);
            let words =
                [tile.layer.0, tile.kind.get(), tile.cell.column as u32, tile.cell.row as u32];
            words.into_iter().for_each(|word| hasher.write_u32(word));
        }
    }
}

/// Notes the changes for one body and kind, and returns the stay that goes on, if any. A visit
/// that starts just where the last one ended continues it.
fn follow(
    before: Option<Stay>,
    visits: &[Visit],
    changes: &mut Vec<(f64, TileEventKind, Stay)>,
) -> Option<Stay> {
    let (mut open, mut until, mut lasts) = (before, 0.0, false);
    for visit in visits {
        if let Some(stay) = open.take_if(|_| visit.enter > until) {
            changes.push((until, TileEventKind::Left, stay));
        }
        if open.is_none() {
            changes.push((visit.enter, TileEventKind::Entered, *open.insert(visit.stay)));
        }
        // Leaving comes after entering, however short the visit.
        (until, lasts) = (visit.leave.max(visit.enter.next_up()), visit.lasts);
    }
    changes.extend(open.take_if(|_| !lasts).map(|stay| (until, TileEventKind::Left, stay)));
    open
}

impl World {
    /// The kinds of passable tile that bodies [which ask](crate::Body::tile_events) entered and
    /// left between the last two updates, in order of body and then along its path.
    ///
    /// Every `Entered` gets its `Left`. A body that went right through gives both in one update.
    pub fn tile_events(&self) -> &[TileEvent] {
        &self.tile_events.latest
    }
}
