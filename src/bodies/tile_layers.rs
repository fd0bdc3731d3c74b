//! The tile layers in a world. When there are more than a few, a BVH over their bounds finds the
//! ones near a query.

use std::hash::Hasher;
use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::arrivals::{LastMove, Tick};
use crate::broad::layers::{LayerFilter, Layers};
use crate::bvh::{Bvh, BvhBuilder, BvhEntry, SweptBox};
use crate::error::Error;
use crate::geometry::{Aabb, Vec2};
use crate::ids::TileLayerId;
use crate::lazy::Lazy;
use crate::scratch::clone_by_field;
use crate::simd::Isa;
use crate::tiles::TileLayer;

/// Testing up to this many layers in turn costs no more than searching a BVH.
const MOST_WITHOUT_INDEX: usize = 4;

/// Indices into [`TileLayers::held`].
type Positions = SmallVec<[u32; 16]>;

#[derive(Clone, Debug)]
pub(crate) struct WorldTileLayer {
    pub id: TileLayerId,
    pub tiles: TileLayer,
    pub layers: Layers,
    /// Its origin when it was last lent out for editing, and when that was. The borrower may have
    /// moved it since.
    lent: (Vec2, Tick),
    /// Its last move before that.
    earlier_move: LastMove,
}

impl WorldTileLayer {
    pub fn new(id: TileLayerId, tiles: TileLayer, layers: Layers) -> Self {
        let (lent, earlier_move) = ((tiles.origin(), Tick::default()), LastMove::default());
        Self { id, tiles, layers, lent, earlier_move }
    }

    pub fn last_move(&self) -> LastMove {
        let (origin, at) = self.lent;
        let motion = self.tiles.origin() - origin;
        if motion == Vec2::ZERO { self.earlier_move } else { LastMove { motion, at } }
    }

    #[cfg(feature = "serde")]
    pub fn restore_last_move(&mut self, last_move: LastMove) {
        self.earlier_move = last_move;
    }
}

#[derive(Debug, Default)]
pub(crate) struct TileLayers {
    /// In order of id.
    pub held: Vec<WorldTileLayer>,
    pub next_id: u32,
    /// A BVH over the layers' bounds, whose ids are indices into `held`.
    index: Lazy<Bvh, BvhBuilder>,
    /// The index of the layer that was last borrowed mutably. Its bounds in the BVH may be stale
    /// until the next edit, so every search includes it.
    last_edited: Option<u32>,
}
clone_by_field!(TileLayers { held, next_id, index, last_edited });

impl TileLayers {
    #[inline]
    pub fn in_mask(&self, mask: Layers) -> impl Iterator<Item = &WorldTileLayer> {
        self.held.iter().filter(move |held| held.layers.intersects(mask))
    }

    /// The layers in a mask that may reach into an area or touch it, in order of id.
    #[inline]
    pub fn near(
        &self,
        isa: Isa,
        area: Aabb,
        mask: Layers,
    ) -> impl Iterator<Item = &WorldTileLayer> {
        let (all, listed) = match self.tree(isa) {
            None => (&self.held[..], Positions::new()),
            Some(tree) => (&[][..], self.positions_near(isa, tree, area, mask)),
        };
        let listed = listed.into_iter().map(|position| &self.held[position as usize]);
        all.iter().chain(listed).filter(move |held| held.layers.intersects(mask))
    }

    /// Visits what [`Self::near`] gives. Among few layers it needs no area, and sets up no list.
    #[inline(always)]
    pub fn for_each_near(
        &self,
        isa: Isa,
        area: impl FnOnce() -> Aabb,
        mask: Layers,
        mut visit: impl FnMut(&WorldTileLayer),
    ) {
        let listed = self.tree(isa).map(|tree| self.positions_near(isa, tree, area(), mask));
        for at in 0..listed.as_ref().map_or(self.held.len(), Positions::len) {
            let held = &self.held[listed.as_ref().map_or(at, |listed| listed[at] as usize)];
            if held.layers.intersects(mask) {
                visit(held);
            }
        }
    }

    fn positions_near(&self, isa: Isa, tree: &Bvh, area: Aabb, mask: Layers) -> Positions {
        let mut positions = Positions::from_iter(self.last_edited);
        let _ = tree.gather(isa, area, mask, &mut |found| {
            positions
                .extend(found.iter().copied().filter(|&found| Some(found) != self.last_edited));
            ControlFlow::Continue(())
        });
        positions.sort_unstable();
        positions
    }

    /// Visits the layers in a mask that a path may reach by the time `limit`, in no stated order.
    /// `visit` returns the limit from then on.
    #[inline]
    pub fn visit_along(
        &self,
        isa: Isa,
        path: impl FnOnce() -> SweptBox,
        mask: Layers,
        mut limit: f32,
        mut visit: impl FnMut(&WorldTileLayer) -> f32,
    ) {
        let Some(tree) = self.tree(isa) else {
            return self.in_mask(mask).for_each(|held| _ = visit(held));
        };
        let last_edited = self.last_edited.map(|position| &self.held[position as usize]);
        if let Some(held) = last_edited.filter(|held| held.layers.intersects(mask)) {
            limit = visit(held);
        }
        tree.visit_ranked(isa, path(), mask, limit, &mut |position| {
            if Some(position) != self.last_edited {
                limit = visit(&self.held[position as usize]);
            }
            limit
        });
    }

    /// The BVH, unless the layers are few.
    #[inline]
    fn tree(&self, isa: Isa) -> Option<&Bvh> {
        let count = self.held.len();
        (count > MOST_WITHOUT_INDEX).then(|| {
            self.index.get_or_build(|tree, builder| {
                builder.build(isa, tree, count, (0..count as u32).map(|at| self.entry(at)));
            })
        })
    }

    fn entry(&self, position: u32) -> BvhEntry {
        let held = &self.held[position as usize];
        let (bounds, layer_filter) = match held.tiles.bounds() {
            Some(bounds) => (bounds, LayerFilter { layers: held.layers, mask: Layers::ALL }),
            None => (Aabb::new(held.tiles.origin(), held.tiles.origin()), LayerFilter::NONE),
        };
        BvhEntry { bounds, layer_filter, id: position }
    }

    /// Borrows a layer mutably, after updating the BVH for the one that was borrowed before.
    pub fn edit(&mut self, id: TileLayerId) -> Result<&mut WorldTileLayer, Error> {
        let position = self.position(id)?;
        if let Some(previous) = self.last_edited.replace(position as u32) {
            let entry = self.entry(previous);
            if let Some(tree) = self.index.if_built() {
                tree.replace(entry);
                if tree.is_worn_out() {
                    self.index.discard();
                }
            }
        }
        Ok(&mut self.held[position])
    }

    pub fn insert(&mut self, tiles: TileLayer, layers: Layers) -> TileLayerId {
        self.discard_index();
        let Self { held, next_id, .. } = self;
        // An id comes round again only after 2³² insertions, and never while it is in use.
        loop {
            let id = TileLayerId(*next_id);
            *next_id = next_id.wrapping_add(1);
            if let Err(position) = held.binary_search_by_key(&id, |held| held.id) {
                held.insert(position, WorldTileLayer::new(id, tiles, layers));
                return id;
            }
        }
    }

    pub fn remove(&mut self, id: TileLayerId) -> Result<TileLayer, Error> {
        let position = self.position(id)?;
        self.discard_index();
        Ok(self.held.remove(position).tiles)
    }

    /// Lends a layer's tiles to the caller, who may move them.
    pub fn lend(&mut self, id: TileLayerId, clock: &mut Tick) -> Result<&mut TileLayer, Error> {
        let held = self.edit(id)?;
        held.earlier_move = held.last_move();
        held.lent = (held.tiles.origin(), clock.advance());
        Ok(&mut held.tiles)
    }

    /// To be called when an insertion or removal shifts the layers' indices.
    fn discard_index(&mut self) {
        self.index.discard();
        self.last_edited = None;
    }

    pub fn get(&self, id: TileLayerId) -> Result<&WorldTileLayer, Error> {
        Ok(&self.held[self.position(id)?])
    }

    fn position(&self, id: TileLayerId) -> Result<usize, Error> {
        self.held.binary_search_by_key(&id, |held| held.id).map_err(|_| Error::NoSuchTileLayer(id))
    }

    pub fn hash_into(&self, hasher: &mut impl Hasher) {
        hasher.write_u32(self.next_id);
        for held in &self.held {
            hasher.write_u32(held.id.0);
            hasher.write_u32(held.layers.to_bits());
            hasher.write_u64(held.tiles.state_hash());
        }
    }
}
