//! Debug drawing: see what the engine sees, with any renderer.
//!
//! A [`Painter`] breaks worlds, tile layers and plain bodies into lines and areas, and hands
//! those in view to a [`Canvas`]. Implement that for your renderer, or use [`Svg`].
//!
//! ```
//! use hitgrid::draw::{Painter, Svg};
//! use hitgrid::{Aabb, Body, Shape, World};
//!
//! let mut world = World::new();
//! world.insert(Body::new(Shape::circle(8.0)).at([20.0, 20.0]))?;
//!
//! let view = Aabb::new([0.0, 0.0], [80.0, 45.0]);
//! let mut svg = Svg::new(view);
//! Painter::new(&mut svg, view).world(&world);
//! assert!(svg.to_string().starts_with("<svg"));
//! # Ok::<(), hitgrid::Error>(())
//! ```

mod canvas;
mod painter;
mod plain;
mod role;
mod shape;
mod svg;
mod svg_document;
mod svg_paths;
mod tiles;
mod world;

pub use canvas::Canvas;
pub use painter::Painter;
pub use role::Role;
pub use svg::Svg;
