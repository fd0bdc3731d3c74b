//! Loads maps from the [Tiled](https://www.mapeditor.org) editor, as `.tmx` or `.tmj`.
//!
//! Coordinates are the pixels of the map as Tiled draws it, with y down, in any [`Orientation`].
//!
//! ```no_run
//! use hitgrid::World;
//! use hitgrid::tiled::{Loader, TileSolid};
//!
//! let map = Loader::new().solid(TileSolid::Alpha).load("assets/level.tmx")?;
//! let mut world = World::new();
//! for (handle, object) in map.insert_into(&mut world)?.bodies {
//!     println!("{handle} is the {} called {}", object.class(), object.name());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod affine;
mod budget;
mod build;
mod error;
mod files;
mod grid;
mod layer;
mod limits;
mod load;
mod loader;
mod map;
mod model;
mod object;
mod properties;
mod read;
mod syntax;

pub use error::{LoadError, LoadErrorKind, Warning};
pub use files::read_from_disk;
pub use grid::Orientation;
pub use layer::Layer;
pub use limits::Limit;
pub use loader::{Loader, TileSolid};
pub use map::{Inserted, Map, Tile};
pub use object::{Object, ObjectKind};
pub use properties::{Properties, Property};
