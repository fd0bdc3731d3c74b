//! Fixed-radius and k-nearest-neighbor search among points in 2D or 3D.
//!
//! A fixed-radius search sorts the points into a cell list (`rows`), whose rows are cut into blocks
//! of eight points, one in each SIMD lane. For each block, `sweep` finds the candidates: the points
//! within the cutoff of the block's bounding box. The kernels then test the whole block against one
//! candidate at a time. Sizes, and cells that are tilted or small, become sections of the cell list
//! (`images`), and a `rule` then decides the pairs. With a skin, the sort outlasts a step, and sums
//! walk a Verlet list for each point (`lanes`).
//! A k-nearest search (`nearest`) takes its candidates from a k-d tree (`tree`) instead.
//!
//! Throughout, the *queries* are the points whose neighbors are wanted, and the *targets* are the
//! points among which they are sought. The two may be the same set.
//!
//! ```text
//! columns -> check -> cell list of blocks -> each block's candidates -> a sum, batches or lists
//! ```

mod block;
mod candidates;
mod cell;
mod cloud;
mod cloud_batches;
mod columns;
mod cutoff;
mod engine;
mod images;
mod index;
mod input;
mod knn;
mod lanes;
mod lattice;
mod lists;
mod near;
mod nearest;
mod neighbors;
mod pairs;
mod point_index;
mod ranking;
mod reach;
mod real;
mod results;
mod rows;
mod rule;
mod search;
mod searcher;
mod settings;
mod sort;
mod space;
mod spacing;
mod sum;
mod sweep;
mod systems;
mod tree;
mod verlet;
mod walk;
mod worker;

pub use cell::PeriodicCell;
pub use cloud_batches::IndexAnswers;
pub use engine::Coordinate;
pub(crate) use lists::CsrLists;
pub use near::{NearPoints, PairKind};
pub use neighbors::{NearPair, Neighbor, Neighbors};
pub(crate) use pairs::PairBuffers;
pub use point_index::PointIndex;
pub use reach::Reach;
pub use results::{
    ImagePair, Nearest, NeighborLists, PairBatch, PointNeighbor, PointPair, PointStats,
    SphereContact,
};
pub use search::PointSearch;
pub(crate) use searcher::Searcher;
pub use settings::DEFAULT_POINT_PAIR_LIMIT;
pub(crate) use settings::Settings;
pub(crate) use space::{Period, Space};
pub use systems::{PointSystem, SystemPairs};
