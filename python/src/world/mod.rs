//! The world. Each file here adds one group of methods to its class.

mod batches;
mod bodies;
mod body;
mod character;
mod frame;
mod moving;
mod picture;
mod platforms;
mod queries;
mod shape;
mod tile_kind;
mod tile_layer;
mod tiled;

use std::sync::MutexGuard;

use hitgrid::{BodyHandle, DEFAULT_PAIR_LIMIT, Error, QueryFilter, Strategy, Vec2, World};
use pyo3::prelude::*;
use pyo3::types::PyType;

pub use self::body::PyBody;
pub use self::character::PyCharacter;
pub use self::shape::PyShape;
pub use self::tile_kind::PyTileKind;
pub use self::tile_layer::PyTileLayer;
pub use self::tiled::PyTiledMap;
use crate::arguments::{Arg, named};
use crate::errors::{blame, refused};
use crate::pickle::{self, Reduced};
use crate::shared::Shared;
use crate::threads;

/// Bodies and tile layers, and who overlaps whom among them. The caller owns the movement.
///
/// A body is named by an integer handle. Move bodies, call `update`, and then read `contacts`,
/// `events` and `impacts`. Queries and moves need no update. A world works in float32, and
/// gives a RuntimeWarning where that rounds a coordinate by more than 0.001.
///
/// Args:
///     strategy: The broad phase: "auto" (the default), "grid", "quadtree", "rtree" or "brute".
///     pair_limit: The most candidate pairs in one search, 50,000,000 by default.
///
/// >>> world = hitgrid.World()
/// >>> player = world.insert(hitgrid.Shape.circle(8), (20, 4))
/// >>> coin = world.insert(hitgrid.Shape.circle(3), (40, 4), fixed=True, sensor=True)
/// >>> world.move_body(player, (25, 0)).position
/// (45.0, 4.0)
/// >>> world.update()
/// >>> [(event.kind, event.other(player) == coin) for event in world.events()]
/// [('began', True)]
#[pyclass(frozen, weakref, name = "World", module = "hitgrid")]
pub struct PyWorld(Shared<World>);

impl PyWorld {
    fn lock(&self, py: Python<'_>) -> PyResult<MutexGuard<'_, World>> {
        self.0.lock(py)
    }

    /// Runs a bulk call with the GIL released. `rows` counts its work beyond the world's own bodies.
    fn in_bulk<R: Send>(
        &self,
        py: Python<'_>,
        rows: usize,
        call: impl FnOnce(&mut World) -> R + Send,
    ) -> PyResult<R> {
        let world = &mut *self.lock(py)?;
        threads::run(py, rows + world.len(), || call(world))
    }
}

/// Copies share the index of their fixed bodies, which the first query builds. If a thread were doing
/// that at a fork, every copy in the child would wait for it, so build it while the GIL is held.
fn ready_to_share(world: &World) -> PyResult<&World> {
    world.query_point(Vec2::ZERO, QueryFilter::new()).map_err(refused)?;
    Ok(world)
}

/// Names the first row whose handle is stale.
fn check_handles(world: &World, name: &str, bodies: &[BodyHandle]) -> PyResult<()> {
    match bodies.iter().position(|&body| !world.contains(body)) {
        Some(row) => Err(blame(&format!("{name}: row {row}"))(Error::NoSuchBody(bodies[row]))),
        None => Ok(()),
    }
}

#[pymethods]
impl PyWorld {
    #[new]
    #[pyo3(
        signature = (*, strategy = Arg::of(Strategy::Auto), pair_limit = Arg::of(DEFAULT_PAIR_LIMIT)),
        text_signature = "(*, strategy='auto', pair_limit=50000000)"
    )]
    fn new(strategy: Arg<Strategy>, pair_limit: Arg<usize>) -> PyResult<Self> {
        named!(strategy, pair_limit);
        let mut world = World::with_strategy(strategy);
        world.set_pair_limit(pair_limit);
        Ok(Self(Shared::new(world)))
    }

    /// An independent world with the same handles. Given the same calls, it gives the same bits.
    fn copy(&self, py: Python<'_>) -> PyResult<Self> {
        Ok(Self(Shared::new(ready_to_share(&*self.lock(py)?)?.clone())))
    }

    /// Makes this world a copy of `snapshot`, reusing its memory, as for a rollback.
    ///
    /// >>> world = hitgrid.World()
    /// >>> snapshot = world.copy()
    /// >>> ball = world.insert(hitgrid.Shape.circle(1))
    /// >>> world.restore(snapshot)
    /// >>> ball in world
    /// False
    fn restore(&self, py: Python<'_>, snapshot: &Self) -> PyResult<()> {
        // Locking in the order of the addresses keeps two threads from waiting for each other.
        let (mut world, snapshot) = match (&raw const *self).cmp(&&raw const *snapshot) {
            std::cmp::Ordering::Equal => return Ok(()),
            std::cmp::Ordering::Less => (self.lock(py)?, snapshot.lock(py)?),
            std::cmp::Ordering::Greater => {
                let snapshot = snapshot.lock(py)?;
                (self.lock(py)?, snapshot)
            }
        };
        world.clone_from(ready_to_share(&snapshot)?);
        Ok(())
    }

    /// A checksum of the bodies, contacts and tiles, to spot two copies of a game drifting apart.
    ///
    /// It is the same on every platform, but may change between releases.
    fn state_hash(&self, py: Python<'_>) -> PyResult<u64> {
        Ok(self.lock(py)?.state_hash())
    }

    fn __copy__(&self, py: Python<'_>) -> PyResult<Self> {
        self.copy(py)
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(&self, py: Python<'_>, _memo: &Bound<'_, PyAny>) -> PyResult<Self> {
        self.copy(py)
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Reduced<'py>> {
        let bytes = pickle::save(&*this.get().lock(this.py())?)?;
        pickle::reduce(this, &bytes)
    }

    #[classmethod]
    fn _load(class: &Bound<'_, PyType>, bytes: &[u8]) -> PyResult<Self> {
        let world = threads::run(class.py(), 0, || pickle::load(bytes))??;
        Ok(Self(Shared::new(world)))
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let world = self.lock(py)?;
        Ok(format!(
            "<World of {} bodies and {} tile layers>",
            world.len(),
            world.tile_layers().len()
        ))
    }
}
