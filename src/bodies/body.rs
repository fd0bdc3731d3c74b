//! The description of a body that is not in a world.

use std::hash::Hasher;

use crate::broad::layers::{LayerFilter, Layers};
use crate::geometry::{Fault, Pose, Rotation, Shape, Sides, Vec2};

/// A body to insert into a [`World`](crate::World).
///
/// By default it is at the origin, can move, is solid on every side, is on
/// [`Layers::DEFAULT`] and meets every layer.
#[derive(Clone, Debug, PartialEq)]
pub struct Body {
    pub(crate) shape: Shape,
    pub(crate) pose: Pose,
    pub(crate) fixed: bool,
    pub(crate) properties: BodyProperties,
}

impl Body {
    /// A body of this shape.
    pub fn new(shape: Shape) -> Self {
        Self { shape, pose: Pose::default(), fixed: false, properties: BodyProperties::DEFAULT }
    }

    /// Puts the shape's origin here.
    #[must_use]
    pub fn at(mut self, position: impl Into<Vec2>) -> Self {
        self.pose.position = position.into();
        self
    }

    /// Turns the shape about its origin.
    #[must_use]
    pub fn rotated(mut self, rotation: Rotation) -> Self {
        self.pose.rotation = rotation;
        self
    }

    /// Makes it a static body: it costs little while it stays as it is, never pairs with another
    /// fixed body and is never pushed. It can still be changed, and
    /// [`World::set_fixed`](crate::World::set_fixed) makes it unfixed.
    #[must_use]
    pub fn fixed(mut self) -> Self {
        self.fixed = true;
        self
    }

    /// Makes it a sensor, which reports overlaps and their events but blocks nothing.
    #[must_use]
    pub fn sensor(self) -> Self {
        self.with(Flags::SENSOR)
    }

    /// Asks for an [`Event`](crate::Event) whenever one of its contacts begins or ends.
    #[must_use]
    pub fn events(self) -> Self {
        self.with(Flags::EVENTS)
    }

    /// Turns on continuous collision detection: the body is swept between updates, giving
    /// [`BodyImpact`](crate::BodyImpact)s. A fixed body is never swept.
    #[must_use]
    pub fn fast(self) -> Self {
        self.with(Flags::FAST)
    }

    /// Makes it fast, and has each update move it back to its first impact on a solid tile, or on
    /// a body that is not a sensor. It has no impact or event beyond that.
    ///
    /// One that starts inside a solid stays there, so keep a bullet's shooter out of its mask.
    #[must_use]
    pub fn stops_at_solids(self) -> Self {
        self.fast().with(Flags::STOPS_AT_SOLIDS)
    }

    /// Makes it fast, and has it swept along the path that the mover took with it, slides and
    /// bounces included, in place of the straight line between two updates.
    #[must_use]
    pub fn swept_along_moves(self) -> Self {
        self.fast().with(Flags::SWEPT_ALONG_MOVES)
    }

    /// Makes it fast, and has it swept through its turns as well. Each change of rotation goes the
    /// shorter way round, and their sum is spread evenly from one update to the next.
    #[must_use]
    pub fn swept_with_rotation(self) -> Self {
        self.fast().with(Flags::SWEPT_WITH_ROTATION)
    }

    /// Asks for a [`TileEvent`](crate::TileEvent) whenever it enters or leaves a kind of passable
    /// tile, anywhere along its path. A fixed body gets none.
    #[must_use]
    pub fn tile_events(self) -> Self {
        self.with(Flags::TILE_EVENTS)
    }

    /// Asks for a contact for each face that touches, in place of the deepest alone, wherever it
    /// or the other body is a compound.
    #[must_use]
    pub fn face_contacts(self) -> Self {
        self.with(Flags::FACE_CONTACTS)
    }

    /// Spares the update from pairing it with other bodies that do without contacts. Two such
    /// bodies have no contact, and their overlap is no event. They still block, crowd and hit each other.
    #[must_use]
    pub fn without_contacts(self) -> Self {
        self.with(Flags::WITHOUT_CONTACTS)
    }

    /// Lets a mover push it, while it is not fixed.
    #[must_use]
    pub fn pushable(self) -> Self {
        self.with(Flags::PUSHABLE)
    }

    /// Keeps it out of contacts and queries until it is enabled.
    #[must_use]
    pub fn disabled(self) -> Self {
        self.with(Flags::DISABLED)
    }

    /// Sets the layers that it is on.
    #[must_use]
    pub fn layers(mut self, layers: impl Into<Layers>) -> Self {
        self.properties.layer_filter.layers = layers.into();
        self
    }

    /// Sets the layers that it meets.
    #[must_use]
    pub fn mask(mut self, mask: impl Into<Layers>) -> Self {
        self.properties.layer_filter.mask = mask.into();
        self
    }

    /// Sets the sides on which it stops movers, rays and casts, as for a one-way platform.
    #[must_use]
    pub fn solid_sides(mut self, sides: impl Into<Sides>) -> Self {
        self.properties.solid_sides = sides.into();
        self
    }

    /// Sets its priority, zero by default. In [`World::separate`](crate::World::separate) and
    /// [`World::move_crowd`](crate::World::move_crowd), the body of lower priority gives way.
    #[must_use]
    pub fn priority(mut self, priority: i32) -> Self {
        self.properties.priority = priority;
        self
    }

    /// Attaches a number of the caller's own, such as an entity id.
    #[must_use]
    pub fn user_data(mut self, user_data: u64) -> Self {
        self.properties.user_data = user_data;
        self
    }

    fn with(mut self, flag: Flags) -> Self {
        self.properties.flags.set(flag, true);
        self
    }

    pub(crate) fn check(&self) -> Result<(), Fault> {
        self.shape.check_at(self.pose)
    }
}

/// All that a body has besides its shape and pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BodyProperties {
    pub user_data: u64,
    pub layer_filter: LayerFilter,
    pub priority: i32,
    pub flags: Flags,
    pub solid_sides: Sides,
}

impl BodyProperties {
    const DEFAULT: Self = Self {
        user_data: 0,
        layer_filter: LayerFilter { layers: Layers::DEFAULT, mask: Layers::ALL },
        priority: 0,
        flags: Flags(0),
        solid_sides: Sides::ALL,
    };

    /// A disabled body is on no layer, which hides it from pairs and queries alike.
    #[inline]
    pub fn active_filter(&self) -> LayerFilter {
        if self.flags.any(Flags::DISABLED) { LayerFilter::NONE } else { self.layer_filter }
    }

    pub fn hash_into(&self, hasher: &mut impl Hasher) {
        hasher.write_u64(self.user_data);
        hasher.write_u32(self.layer_filter.layers.to_bits());
        hasher.write_u32(self.layer_filter.mask.to_bits());
        hasher.write_u32(self.priority.cast_unsigned());
        hasher.write_u32(u32::from(self.flags.0) << 8 | u32::from(self.solid_sides.bits()));
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Flags(u16);

impl Flags {
    pub const SENSOR: Self = Self(1);
    pub const EVENTS: Self = Self(1 << 1);
    pub const FAST: Self = Self(1 << 2);
    pub const PUSHABLE: Self = Self(1 << 3);
    pub const DISABLED: Self = Self(1 << 4);
    pub const FACE_CONTACTS: Self = Self(1 << 5);
    pub const TILE_EVENTS: Self = Self(1 << 6);
    pub const STOPS_AT_SOLIDS: Self = Self(1 << 7);
    pub const SWEPT_ALONG_MOVES: Self = Self(1 << 8);
    pub const SWEPT_WITH_ROTATION: Self = Self(1 << 9);
    pub const WITHOUT_CONTACTS: Self = Self(1 << 10);
    /// With either of these, the corners of a body's moves are recorded in the path log.
    pub const LOGS_MOVES: Self = Self(Self::TILE_EVENTS.0 | Self::SWEPT_ALONG_MOVES.0);
    /// A body with none of these has nothing in the path log.
    pub const LOGGED: Self = Self(Self::LOGS_MOVES.0 | Self::SWEPT_WITH_ROTATION.0);
    /// A contact gives events if one of its bodies has either of these.
    pub const LISTENING: Self = Self(Self::SENSOR.0 | Self::EVENTS.0);

    #[inline]
    #[must_use]
    pub fn any(self, of: Self) -> bool {
        self.0 & of.0 != 0
    }

    /// The flags that only one of the two has.
    pub fn differences(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }

    pub fn set(&mut self, flag: Self, on: bool) {
        self.0 = if on { self.0 | flag.0 } else { self.0 & !flag.0 };
    }
}
