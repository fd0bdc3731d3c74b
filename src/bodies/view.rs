//! Reading a body in a world, and changing its properties.

use std::fmt;

use super::arrivals::{LastMove, Tick};
use super::body::{BodyProperties, Flags};
use super::set::{BodyRecord, BodySet};
use super::slots::{BodyId, FIXED};
use crate::broad::layers::Layers;
use crate::geometry::{Aabb, PlacedShape, Pose, Rotation, Shape, Sides, Vec2};
use crate::ids::BodyHandle;

/// The bodies of this many pairs are prefetched at once, so that their cache misses overlap.
pub(crate) const FETCHED_TOGETHER: usize = 32;

/// A body in a world, to read. [`Body`](crate::Body) explains each property.
#[derive(Clone, Copy)]
pub struct BodyRef<'a> {
    pub(crate) set: &'a BodySet,
    pub(crate) row: usize,
}

macro_rules! flag_getters {
    ($($(#[$doc:meta])* $name:ident: $flag:ident,)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name(self) -> bool {
            self.record().properties.flags.any(Flags::$flag)
        }
    )*};
}

impl<'a> BodyRef<'a> {
    #[inline]
    pub(crate) fn record(self) -> &'a BodyRecord {
        &self.set.records[self.row]
    }

    #[inline]
    pub(crate) fn id(self) -> BodyId {
        self.row as BodyId | if self.set.is_fixed { FIXED } else { 0 }
    }

    /// Calls `test` with its placed shape. If the set holds only circles, the shape is rebuilt from
    /// the radius column, which avoids a cache miss on the record.
    #[inline]
    pub(crate) fn with_placed<T>(self, test: impl FnOnce(PlacedShape) -> T) -> T {
        if self.set.counts.not_circles > 0 {
            return test(self.placed());
        }
        let circle = Shape::circle(self.set.radii[self.row]);
        test(PlacedShape::new(&circle, self.position().into()))
    }

    /// Prefetches what an exact test of it reads.
    #[inline]
    pub(crate) fn prefetch(self) {
        self.set.prefetch(&[self.row as u32]);
        self.set.records.prefetch(self.row);
    }

    #[inline]
    pub(crate) fn last_move(self) -> LastMove {
        self.set.arrivals.last_move(self.row)
    }

    /// Its handle.
    #[inline]
    pub fn handle(self) -> BodyHandle {
        self.set.handles[self.row]
    }

    /// Its shape, about its own origin.
    #[inline]
    pub fn shape(self) -> &'a Shape {
        &self.record().shape
    }

    /// Where its shape's origin is.
    #[inline(always)]
    pub fn position(self) -> Vec2 {
        self.set.position(self.row)
    }

    /// How it is turned.
    #[inline]
    pub fn rotation(self) -> Rotation {
        self.record().rotation
    }

    /// Its position and rotation.
    #[inline]
    pub fn pose(self) -> Pose {
        self.set.pose(self.row)
    }

    /// Its shape where it is, for exact tests.
    #[inline]
    pub fn placed(self) -> PlacedShape<'a> {
        self.set.placed_at(self.row, self.position())
    }

    /// A box that holds it.
    #[inline]
    pub fn bounds(self) -> Aabb {
        self.set.bounds(self.row)
    }

    /// The layers that it is on.
    #[inline]
    pub fn layers(self) -> Layers {
        self.record().properties.layer_filter.layers
    }

    /// The layers that it meets.
    #[inline]
    pub fn mask(self) -> Layers {
        self.record().properties.layer_filter.mask
    }

    /// The sides on which it stops movers, rays and casts.
    #[inline]
    pub fn solid_sides(self) -> Sides {
        // Most worlds need not fetch the record.
        if self.set.counts.partly_solid == 0 {
            Sides::ALL
        } else {
            self.record().properties.solid_sides
        }
    }

    /// Its priority in separation.
    #[inline]
    pub fn priority(self) -> i32 {
        self.record().properties.priority
    }

    /// The caller's own number.
    #[inline]
    pub fn user_data(self) -> u64 {
        self.set.user_data[self.row]
    }

    /// Whether it is fixed.
    #[inline]
    pub fn is_fixed(self) -> bool {
        self.set.is_fixed
    }

    /// Whether it takes part in contacts and queries.
    #[inline]
    pub fn is_enabled(self) -> bool {
        !self.record().properties.flags.any(Flags::DISABLED)
    }

    flag_getters! {
        /// Whether it is a sensor.
        is_sensor: SENSOR,
        /// Whether it asks for events. A sensor gets them without asking.
        has_events: EVENTS,
        /// Whether it is marked fast.
        is_fast: FAST,
        /// Whether a mover can push it, while it is not fixed.
        is_pushable: PUSHABLE,
        /// Whether it asks for a contact for each touching face.
        has_face_contacts: FACE_CONTACTS,
        /// Whether it does without contacts.
        is_without_contacts: WITHOUT_CONTACTS,
        /// Whether it asks for tile events.
        has_tile_events: TILE_EVENTS,
        /// Whether it ends at its first solid impact, while it is fast.
        stops_at_solids: STOPS_AT_SOLIDS,
        /// Whether it is swept along the mover's path, while it is fast.
        is_swept_along_moves: SWEPT_ALONG_MOVES,
        /// Whether it is swept through its turns, while it is fast.
        is_swept_with_rotation: SWEPT_WITH_ROTATION,
    }
}

impl fmt::Debug for BodyRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BodyRef")
            .field("handle", &self.handle())
            .field("shape", self.shape())
            .field("pose", &self.pose())
            .finish_non_exhaustive()
    }
}

/// A body in a world, to change its properties. [`Body`](crate::Body) explains each.
///
/// Queries see a change at once, and contacts and events at the next update.
pub struct BodyMut<'a> {
    pub(crate) set: &'a mut BodySet,
    pub(crate) row: usize,
    pub(crate) now: Tick,
}

macro_rules! flag_setters {
    ($($(#[$doc:meta])* $name:ident: $flag:ident,)*) => {$(
        $(#[$doc])*
        pub fn $name(&mut self, on: bool) -> &mut Self {
            self.edit(|body| body.flags.set(Flags::$flag, on))
        }
    )*};
}

impl BodyMut<'_> {
    fn edit(&mut self, change: impl FnOnce(&mut BodyProperties)) -> &mut Self {
        self.set.edit_properties(self.row, change);
        self
    }

    /// Sets whether it takes part in contacts and queries. A disabled body keeps its handle and its
    /// place in the columns, and its motion while disabled is not swept.
    pub fn set_enabled(&mut self, on: bool) -> &mut Self {
        if on && self.set.flags[self.row].any(Flags::DISABLED) {
            self.set.restart(self.row, self.now);
        }
        self.edit(|body| body.flags.set(Flags::DISABLED, !on))
    }

    /// Sets the layers that it is on.
    pub fn set_layers(&mut self, layers: impl Into<Layers>) -> &mut Self {
        self.edit(|body| body.layer_filter.layers = layers.into())
    }

    /// Sets the layers that it meets.
    pub fn set_mask(&mut self, mask: impl Into<Layers>) -> &mut Self {
        self.edit(|body| body.layer_filter.mask = mask.into())
    }

    /// Sets the sides on which it stops movers, rays and casts.
    pub fn set_solid_sides(&mut self, sides: impl Into<Sides>) -> &mut Self {
        self.edit(|body| body.solid_sides = sides.into())
    }

    /// Sets its priority in separation.
    pub fn set_priority(&mut self, priority: i32) -> &mut Self {
        self.edit(|body| body.priority = priority)
    }

    /// Sets the caller's own number.
    pub fn set_user_data(&mut self, user_data: u64) -> &mut Self {
        self.edit(|body| body.user_data = user_data)
    }

    flag_setters! {
        /// Sets whether it is a sensor.
        set_sensor: SENSOR,
        /// Sets whether it asks for events.
        set_events: EVENTS,
        /// Sets whether it is swept between updates.
        set_fast: FAST,
        /// Sets whether a mover can push it.
        set_pushable: PUSHABLE,
        /// Sets whether it asks for a contact for each touching face.
        set_face_contacts: FACE_CONTACTS,
        /// Sets whether it does without contacts.
        set_without_contacts: WITHOUT_CONTACTS,
        /// Sets whether it asks for tile events.
        set_tile_events: TILE_EVENTS,
    }

    /// Sets whether it ends at its first solid impact. Turning this on makes it fast.
    pub fn set_stops_at_solids(&mut self, on: bool) -> &mut Self {
        self.set_sweep_option(Flags::STOPS_AT_SOLIDS, on)
    }

    /// Sets whether it is swept along the mover's path. Turning this on makes it fast.
    pub fn set_swept_along_moves(&mut self, on: bool) -> &mut Self {
        self.set_sweep_option(Flags::SWEPT_ALONG_MOVES, on)
    }

    /// Sets whether it is swept through its turns. Turning this on makes it fast.
    pub fn set_swept_with_rotation(&mut self, on: bool) -> &mut Self {
        self.set_sweep_option(Flags::SWEPT_WITH_ROTATION, on)
    }

    fn set_sweep_option(&mut self, option: Flags, on: bool) -> &mut Self {
        self.edit(|body| {
            body.flags.set(option, on);
            body.flags.set(Flags::FAST, on || body.flags.any(Flags::FAST));
        })
    }
}

impl fmt::Debug for BodyMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("BodyMut").field(&BodyRef { set: self.set, row: self.row }).finish()
    }
}
