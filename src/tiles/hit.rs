//! Where a cast meets a layer.

use crate::geometry::{Side, Vec2};
use crate::ids::TileRef;

/// Where a ray or a moving shape meets a tile.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TileHit {
    /// The layer, the cell and the kind.
    pub tile: TileRef,
    /// The ray's `t`, or the fraction of the move.
    pub t: f32,
    /// Where they meet.
    pub point: Vec2,
    /// A unit vector out of the tile. After a start inside, the shortest way out of that tile.
    pub normal: Vec2,
    /// The side of the tile that the normal most nearly faces.
    pub side: Side,
    /// Whether they overlapped from the start. Then `t` is zero.
    pub started_inside: bool,
}
