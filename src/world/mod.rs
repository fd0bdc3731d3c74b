//! [`World`]: bodies by handle, with layer filters, events and queries, built on the detector.
//!
//! The work is done in the modules before this one. Here are the struct, its public methods, which
//! check and delegate, and saving.

mod batches;
mod bodies;
mod columns;
mod crowd;
mod moving;
mod queries;
mod results;
#[cfg(feature = "serde")]
mod saved;
mod settings;
mod tile_layers;

use std::fmt;
use std::hash::Hasher;
use std::sync::{Mutex, PoisonError};

use crate::bodies::BodyCells;
use crate::bodies::{BodyStore, MAX_WORLD_BODIES, TileLayers};
use crate::ccd::SweepScene;
use crate::ccd::{BodyImpact, Stops, Sweeper, TileEvents, TracedPaths};
use crate::contacts::{Contacts, Events, Pipeline, RawContacts};
use crate::crowd::{CrowdBuffers, Softness};
use crate::detector::{Detector, FrameStats};
use crate::error::Error;
use crate::hash::Digest;
use crate::mover::{Carriers, Surroundings};
use crate::profile::{plot, zone};
use crate::query::{Queries, Workspaces};
use crate::scratch::{Scratch, clone_by_field, publish};

/// Bodies and tile layers, and who overlaps whom among them. The caller owns the movement.
///
/// Move bodies, call [`update`](Self::update), then read [`contacts`](Self::contacts),
/// [`events`](Self::events) and [`impacts`](Self::impacts). Queries need no update: they see
/// every change so far, and many threads can run them at once.
///
/// ```
/// use hitgrid::{Body, EventKind, QueryFilter, Shape, Target, World};
///
/// let mut world = World::new();
/// let player = world.insert(Body::new(Shape::circle(8.0)).at([20.0, 4.0]))?;
/// let coin = world.insert(Body::new(Shape::circle(3.0)).at([40.0, 4.0]).fixed().sensor())?;
///
/// world.set_position(player, [35.0, 4.0])?;
/// world.update()?;
/// let event = world.events()[0];
/// assert_eq!((event.kind, event.other(player)), (EventKind::Began, Some(coin)));
///
/// let here = world.query_point([40.0, 4.0], QueryFilter::new().ignore(player))?;
/// assert_eq!(here[..], [Target::Body(coin)]);
/// # Ok::<(), hitgrid::Error>(())
/// ```
///
/// A clone given the same calls gives the same results, bit for bit. It shares fixed bodies and
/// tiles until either side changes them, and `clone_from` reuses the buffers of its target.
pub struct World {
    store: BodyStore,
    tiles: TileLayers,
    carriers: Carriers,
    detector: Detector,
    contacts: Contacts,
    events: Events,
    tile_events: TileEvents,
    impacts: Vec<BodyImpact>,
    stats: FrameStats,
    crowd_softness: Softness,
    pipeline: Scratch<Pipeline>,
    scratch: Scratch<Buffers>,
}
clone_by_field!(World {
    store,
    tiles,
    carriers,
    detector,
    contacts,
    events,
    tile_events,
    impacts,
    stats,
    crowd_softness,
    pipeline,
    scratch,
});

/// Scratch buffers. Results are prepared here, so that a call that fails leaves the last ones
/// intact.
#[derive(Default)]
struct Buffers {
    batches: Workspaces,
    /// A batch of queries may use it too, unless another thread has it.
    cells: Mutex<BodyCells>,
    found: RawContacts,
    impacts: Vec<BodyImpact>,
    paths: TracedPaths,
    sweeper: Sweeper,
    stops: Stops,
    crowd: CrowdBuffers,
}

impl World {
    /// The most fixed bodies that a world can hold, and also the most unfixed ones.
    pub const MAX_BODIES: usize = MAX_WORLD_BODIES;

    /// An empty world that uses [`Strategy::Auto`](crate::Strategy::Auto).
    pub fn new() -> Self {
        let detector = Detector::default();
        Self {
            store: BodyStore::default(),
            tiles: TileLayers::default(),
            carriers: Carriers::default(),
            stats: detector.stats(),
            detector,
            contacts: Contacts::default(),
            events: Events::default(),
            tile_events: TileEvents::default(),
            impacts: Vec::new(),
            crowd_softness: Softness::DEFAULT,
            pipeline: Scratch::default(),
            scratch: Scratch::default(),
        }
    }

    /// Finds the contacts as things stand, and the impacts and events since the last update.
    ///
    /// # Errors
    /// More candidate pairs than the [limit](Self::set_pair_limit), or a bad pair from a custom
    /// broad phase. The results of the last update then stay as they were.
    pub fn update(&mut self) -> Result<(), Error> {
        zone!("update");
        let Self { store, tiles, detector, contacts, events, .. } = self;
        let Buffers { found, impacts, paths, sweeper, stops, cells, .. } = &mut *self.scratch;
        let (isa, cells) =
            (detector.isa(), cells.get_mut().unwrap_or_else(PoisonError::into_inner));
        store.changes.tidy(store.moving.len());
        // A custom broad phase is promised every frame. Near the limit, only a whole search can
        // tell whether it is passed.
        if detector.strategy().is_none() || contacts.len() > detector.pair_limit() / 2 {
            store.changes.note_all();
        }
        // Sweeps come first, since they decide where the bodies that stop at solids end.
        paths.trace(store);
        let pair_limit = detector.pair_limit();
        sweeper.sweep(SweepScene { isa, pair_limit, store, paths, tiles }, cells, impacts)?;
        stops.apply(isa, store, paths, tiles, impacts);
        store.changes.tidy(store.moving.len());
        let stats = self.pipeline.detect(store, detector, found);
        let mut stats = stats.inspect_err(|_| stops.undo(store))?;

        self.tile_events.advance(SweepScene { isa, pair_limit, store, paths, tiles });
        if let Some(changed) = store.changes.few() {
            contacts.replace_those_of(store, changed, found, |old| events.note_old(old));
            events.advance_few(isa, store, found, impacts);
        } else {
            events.advance(isa, store, found, impacts);
            contacts.replace(found);
        }
        stats.contacts = contacts.len();
        publish(&mut self.impacts, impacts);
        self.stats = stats;
        store.restart_all();
        cells.end_step();
        plot!("world bodies", stats.bodies);
        plot!("world candidates", stats.candidates);
        plot!("world contacts", stats.contacts);
        Ok(())
    }

    /// The counts and times of the last update.
    pub fn stats(&self) -> FrameStats {
        self.stats
    }

    /// A checksum of the bodies, their handles, the running contacts and the tiles, to spot two
    /// copies of a simulation drifting apart.
    ///
    /// It is the same on every platform and for every strategy, SIMD level and thread count, but
    /// may change between releases. It is not cryptographic.
    pub fn state_hash(&self) -> u64 {
        let mut hasher = Digest::default();
        self.store.hash_into(&mut hasher);
        self.events.hash_into(&mut hasher);
        self.tile_events.hash_into(&mut hasher);
        self.carriers.hash_into(&self.store, &mut hasher);
        self.tiles.hash_into(&mut hasher);
        hasher.finish()
    }

    #[inline]
    fn queries(&self) -> Queries<'_> {
        let (isa, pair_limit) = (self.detector.isa(), self.detector.pair_limit());
        Queries { isa, pair_limit, store: &self.store, tiles: &self.tiles }
    }

    #[inline]
    fn surroundings(&self) -> Surroundings<'_> {
        Surroundings { queries: self.queries(), carriers: &self.carriers }
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("moving_bodies", &self.store.moving.len())
            .field("fixed_bodies", &self.store.fixed().len())
            .field("tile_layers", &self.tile_layers().len())
            .field("stats", &self.stats)
            .finish_non_exhaustive()
    }
}
