//! What each line and area stands for.

/// What a line or area stands for, so that a [`Canvas`](super::Canvas) can choose its look.
/// Roles sort in a good order to draw them, from back to front.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Role {
    /// A tile that blocks.
    Tile,
    /// A tile that is reported but does not block.
    PassableTile,
    /// A cell or node of the broad phase.
    Region,
    /// The box around a body. Hidden unless [shown](super::Painter::show).
    Bounds,
    /// A body that is left out of contacts and queries. Hidden unless shown.
    DisabledBody,
    /// A fixed body.
    FixedBody,
    /// A sensor.
    Sensor,
    /// Any other body, while it overlaps none.
    Body,
    /// Such a body while it overlaps another.
    BodyInContact,
    /// A side that blocks, on a tile or body whose other sides do not; or a layer's closed edge.
    SolidSide,
    /// A contact's normal, as an arrow at least as long as its depth.
    Contact,
    /// A named point.
    Marker,
}

impl Role {
    /// A color that shows on both dark and light ground, as red, green and blue.
    pub const fn color(self) -> [u8; 3] {
        match self {
            Self::Tile => [0x7c, 0x88, 0x98],
            Self::PassableTile => [0x1f, 0xb5, 0xc9],
            Self::Region => [0xc2, 0xb2, 0x80],
            Self::Bounds => [0xd9, 0x8c, 0xc3],
            Self::DisabledBody => [0xb8, 0xb8, 0xb8],
            Self::FixedBody => [0x2e, 0x9e, 0x5b],
            Self::Sensor => [0xd9, 0xb0, 0x00],
            Self::Body => [0x3b, 0x82, 0xe0],
            Self::BodyInContact => [0xf0, 0x7f, 0x1a],
            Self::SolidSide => [0xa0, 0x4d, 0xe0],
            Self::Contact => [0xe0, 0x24, 0x3c],
            Self::Marker => [0xd6, 0x33, 0x9c],
        }
    }

    /// A few words for a legend.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Tile => "tile",
            Self::PassableTile => "passable tile",
            Self::Region => "broad phase",
            Self::Bounds => "bounds",
            Self::DisabledBody => "disabled",
            Self::FixedBody => "fixed body",
            Self::Sensor => "sensor",
            Self::Body => "body",
            Self::BodyInContact => "body in contact",
            Self::SolidSide => "solid side",
            Self::Contact => "normal",
            Self::Marker => "marker",
        }
    }

    /// Whether it stands for something with an inside, rather than for a guide line.
    pub(super) const fn is_area(self) -> bool {
        !matches!(
            self,
            Self::Region | Self::Bounds | Self::SolidSide | Self::Contact | Self::Marker
        )
    }
}
