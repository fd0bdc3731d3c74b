//! The columns of a file of bodies.

use crate::table::{Column, Layout};

pub const FRAME: Column = Column {
    name: "frame",
    aliases: &[
        "frameid",
        "frameno",
        "framenumber",
        "frameindex",
        "frameidx",
        "step",
        "timestep",
        "slice",
    ],
};
/// This column may give the frame, or a property of each body, as `T` does for temperature.
pub const TIME: Column = Column { name: "time", aliases: &["t", "timestamp", "fr"] };
pub const ID: Column = Column {
    name: "id",
    aliases: &[
        "bodyid",
        "objectid",
        "particleid",
        "agentid",
        "entityid",
        "trackid",
        "particle",
        "persid",
        "personid",
        "pedid",
        "pedestrianid",
        "atomid",
    ],
};

const X: Column =
    Column { name: "x", aliases: &["cx", "centerx", "centrex", "posx", "xpos", "positionx"] };
const Y: Column =
    Column { name: "y", aliases: &["cy", "centery", "centrey", "posy", "ypos", "positiony"] };
pub const Z: Column =
    Column { name: "z", aliases: &["cz", "centerz", "centrez", "posz", "zpos", "positionz"] };
pub const RADIUS: Column = Column { name: "radius", aliases: &["r", "rad", "radii"] };
pub const DIAMETER: Column = Column { name: "diameter", aliases: &["diam"] };

/// The names of a column that holds all coordinates.
pub const POSITION_NAMES: [&str; 3] = ["pos", "position", "positions"];

pub const CIRCLE: Layout = &[X, Y, RADIUS];
pub const CIRCLE_BY_DIAMETER: Layout = &[X, Y, DIAMETER];
pub const BOX: Layout = &[Column::MIN_X, Column::MIN_Y, Column::MAX_X, Column::MAX_Y];
pub const POINT: Layout = &[X, Y];
pub const HEIGHTS: Layout =
    &[Column { name: "min_z", aliases: &["zmin"] }, Column { name: "max_z", aliases: &["zmax"] }];

/// Every column that is read.
pub fn all() -> impl Iterator<Item = &'static Column> {
    [FRAME, TIME, ID, X, Y, Z, RADIUS, DIAMETER].iter().chain(BOX).chain(HEIGHTS)
}
