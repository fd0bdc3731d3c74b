//! Fast 2D collision detection, and neighbor search in 2D and 3D, for thousands to millions of moving bodies.
//!
//! The engine detects and moves. It has no masses, joints or solver: the caller owns the dynamics.
//!
//! # Two ways in
//!
//! A simulation that owns its arrays uses a [`Detector`]. Contacts name positions in those arrays.
//!
//! ```
//! use hitgrid::{Detector, Strategy};
//!
//! let (mut xs, ys, radii) = (vec![0.0, 1.5, 9.0], [0.0; 3], [1.0; 3]);
//! let mut detector = Detector::new(Strategy::Auto);
//! for contact in detector.circles(&xs, &ys, &radii)? {
//!     xs[contact.b] += contact.normal.x * contact.depth;
//! }
//! assert_eq!(xs, [0.0, 2.0, 9.0]);
//! # Ok::<(), hitgrid::Error>(())
//! ```
//!
//! A game that wants handles, events and queries uses a [`World`].
//!
//! ```
//! use hitgrid::{Body, EventKind, Response, Shape, World};
//!
//! let mut world = World::new();
//! let player = world.insert(Body::new(Shape::circle(8.0)).at([20.0, 4.0]))?;
//! let coin = world.insert(Body::new(Shape::circle(3.0)).at([40.0, 4.0]).fixed().sensor())?;
//!
//! world.move_body(player, [25.0, 0.0], Response::Slide)?;
//! world.update()?;
//! let event = world.events()[0];
//! assert_eq!((event.kind, event.other(player)), (EventKind::Began, Some(coin)));
//! # Ok::<(), hitgrid::Error>(())
//! ```
//!
//! # Where things are
//!
//! | To | Use | And get |
//! |---|---|---|
//! | Pair circles or boxes in your own slices | [`Detector`], [`Bodies`], [`Wrap`] | [`Contact`], [`Pair`], [`NearPair`], [`Neighbors`] |
//! | Sum forces among points, or find the nearest, in 2D or 3D | [`PointSearch`], [`NearPoints`], [`PeriodicCell`], [`Reach`], [`PointIndex`] | [`PairBatch`], [`PointPair`], [`NeighborLists`], [`Nearest`] |
//! | Add friction and walls to a simulation | [`ContactTracker`], [`ContactHistory`], [`Walls`] | [`WallContact`], [`NearWall`] |
//! | Choose how pairs are found | [`Strategy`], [`BroadPhase`], [`SimdLevel`] | [`FrameStats`] |
//! | Test two shapes | [`Shape`], [`PixelMask`], [`Pose`], [`PlacedShape`] | [`Manifold`], [`Proximity`], [`ShapeHit`] |
//! | Keep bodies by handle | [`World`], [`Body`], [`Layers`] | [`BodyContact`], [`Event`], [`BodyImpact`], [`TileEvent`] |
//! | Ask a world | [`QueryFilter`], [`Ray`] | [`Target`], [`Hit`], [`NearBody`]; in batches, [`MatchLists`] and [`Overlaps`] |
//! | Collide with a grid of tiles | [`TileLayer`], [`TileKind`], [`TileFilter`] | [`TileRef`], [`TileHit`] |
//! | Move without tunneling | [`World::move_body`], [`Mover`], [`Character`] | [`Moved`], [`MoveHit`] |
//! | Move a platform, or a crowd | [`World::move_platform`], [`World::move_crowd`] | [`PlatformMoved`] |
//! | See what the engine sees | [`draw`] | Lines for your renderer, or SVG |
//! | Try it on generated bodies | [`scenes`] | The benchmarks' scenes |
//!
//! # The rules of geometry
//!
//! - Shapes and worlds are 2D and `f32`, and nothing assumes which way is up. A point goes in as a [`Vec2`], an
//!   array or a tuple.
//! - Touching is not overlapping, and there is no skin: a body 16 wide passes a gap 16 wide.
//! - A contact's normal points from `a` to `b`, and moving `b` by `normal * depth` is its shortest
//!   way out. A hit's normal points out of what was hit.
//! - Any coordinate within ±[`MAX_COORDINATE`] works. Anything else, such as NaN, a negative radius
//!   or a box with its minimum above its maximum, is an [`Error`] that changes nothing.
//! - The same calls give the same bits on any platform, SIMD level and number of threads.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `parallel` (default) | Threads, in the caller's rayon pool |
//! | `cli` (default) | The `hitgrid` command; includes `parallel` and `tiled`. A library's user can leave it out |
//! | `tiled` | The `tiled` module, which reads Tiled maps |
//! | `serde` | Saving shapes, settings, character state and whole worlds |
//! | `mint` | Points from glam, nalgebra and others |
//! | `tracy`, `tracy-zones`, `tracy-allocations`, `tracing` | Profiling with Tracy |
//!
//! The manual is in the package's `docs` folder.

mod bodies;
mod broad;
mod bvh;
mod caller;
mod ccd;
mod contacts;
mod crowd;
mod detector;
pub mod draw;
mod error;
mod fault;
mod geometry;
mod hash;
mod history;
mod ids;
mod lazy;
#[cfg(doctest)]
mod manual;
mod mover;
mod narrow;
mod paged;
mod parallel;
mod points;
mod profile;
mod query;
#[cfg(feature = "serde")]
mod saved;
pub mod scenes;
mod scratch;
mod simd;
mod sort;
#[cfg(feature = "tiled")]
pub mod tiled;
mod tiles;
mod walls;
mod world;

pub use bodies::{Body, BodyMut, BodyRef};
pub use broad::layers::Layers;
pub use broad::{
    Bodies, Bounds, BroadPhase, BruteForce, DEFAULT_PAIR_LIMIT, Grid, Pair, PairList, Quadtree,
    RTree, Strategy,
};
pub use caller::{interruptible, keep_work_on_this_thread};
pub use ccd::{BodyImpact, TileEvent, TileEventKind};
pub use contacts::{BodyContact, Event, EventKind};
pub use crowd::Separation;
pub use detector::{Contact, Detector, FrameStats, Wrap};
pub use error::{Culprit, Error};
pub use fault::{Fault, MAX_COORDINATE};
pub use geometry::{
    Aabb, Manifold, PixelMask, PlacedShape, Pose, Proximity, Ray, Rotation, Shape, ShapeHit,
    ShapeView, Side, Sides, Vec2,
};
pub use history::{ContactHistory, ContactTracker};
pub use ids::{BodyHandle, BodyIndex, Cell, CellRange, TileId, TileLayerId, TileRef};
pub use mover::{Character, MoveHit, Moved, Mover, Obstacle, PlatformMoved, Pushed, Response};
pub use points::{
    Coordinate, DEFAULT_POINT_PAIR_LIMIT, ImagePair, IndexAnswers, NearPair, NearPoints, Nearest,
    Neighbor, NeighborLists, Neighbors, PairBatch, PairKind, PeriodicCell, PointIndex,
    PointNeighbor, PointPair, PointSearch, PointStats, PointSystem, Reach, SphereContact,
    SystemPairs,
};
pub use query::{Hit, MatchLists, Matches, NearBodies, NearBody, Overlaps, QueryFilter, Target};
pub use simd::SimdLevel;
pub use tiles::{TileFilter, TileHit, TileKind, TileLayer};
pub use walls::{NearWall, SegmentId, Wall, WallContact, Walls};
pub use world::World;
