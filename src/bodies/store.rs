//! The unfixed and fixed sets of bodies, and the tables that map handles to their rows.

use std::hash::Hasher;
use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

use super::arrivals::Tick;
use super::body::{Body, Flags};
use super::changes::{Changes, most_searched_alone};
use super::path_log::Mark;
use super::set::BodySet;
use super::slots::{BodyId, FIXED, MAX_WORLD_BODIES, SlotMap};
use super::version::StateVersion;
use super::view::BodyRef;
use crate::error::Error;
use crate::geometry::Rotation;
use crate::geometry::Vec2;
use crate::hash::{Digest, ReusedMap};
use crate::ids::BodyHandle;
use crate::profile::zone;
use crate::scratch::clone_by_field;
use crate::simd::Isa;

/// Moving one body in the BVH costs about as much as this many bodies' share of a rebuild.
const REBUILT_PER_EDIT: usize = 10;

#[derive(Debug)]
pub(crate) struct BodyStore {
    pub moving: BodySet,
    fixed: Shared<FixedSet>,
    /// The slots of the bodies that were inserted unfixed, whatever they are now.
    moving_slots: SlotMap,
    fixed_slots: Shared<SlotMap>,
    pub removed: Removed,
    pub clock: Tick,
    pub changes: Changes,
}
clone_by_field!(BodyStore { moving, fixed, moving_slots, fixed_slots, removed, clock, changes });

/// Whether a move counts as one that may have run into a mover.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Arrival {
    Recorded,
    Unrecorded,
}

#[inline]
fn is_same_place(a: Vec2, b: Vec2) -> bool {
    (a.x.to_bits() == b.x.to_bits()) & (a.y.to_bits() == b.y.to_bits())
}

/// A copy-on-write value, with its checksum cached until the next change.
#[derive(Clone, Debug)]
struct Shared<T>(Arc<(T, OnceLock<u64>)>);

impl<T: Clone> Shared<T> {
    fn new(value: T) -> Self {
        Self(Arc::new((value, OnceLock::new())))
    }

    #[inline(never)]
    fn to_mut(&mut self) -> &mut T {
        let (value, checksum) = Arc::make_mut(&mut self.0);
        checksum.take();
        value
    }

    fn checksum(&self, hash: impl FnOnce(&T, &mut Digest)) -> u64 {
        *self.0.1.get_or_init(|| {
            let mut hasher = Digest::default();
            hash(self, &mut hasher);
            hasher.finish()
        })
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0.0
    }
}

/// The fixed bodies, and their version. A clone keeps the BVH, whose pages are shared like those of
/// the columns.
#[derive(Debug)]
struct FixedSet(BodySet, StateVersion);

impl Clone for FixedSet {
    fn clone(&self) -> Self {
        let mut set = self.0.clone();
        set.index = self.0.index.duplicate();
        Self(set, self.1.clone())
    }
}

/// The user data of the bodies that were removed since the last update, for their last events.
/// Only the first body to leave a slot can have been there at that update.
pub(crate) type Removed = ReusedMap<u32, (BodyHandle, u64)>;

impl Removed {
    #[inline]
    pub fn note(&mut self, handle: BodyHandle, user_data: u64) {
        if user_data != 0 {
            self.0.entry(handle.slot).or_insert((handle, user_data));
        }
    }

    #[inline]
    pub fn user_data(&self, handle: BodyHandle) -> u64 {
        self.0.get(&handle.slot).filter(|noted| noted.0 == handle).map_or(0, |noted| noted.1)
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl Default for BodyStore {
    fn default() -> Self {
        Self {
            moving: BodySet::new(false),
            fixed: Shared::new(FixedSet(BodySet::new(true), StateVersion::default())),
            moving_slots: SlotMap::new(false),
            fixed_slots: Shared::new(SlotMap::new(true)),
            removed: Removed::default(),
            clock: Tick::default(),
            changes: Changes::default(),
        }
    }
}

impl BodyStore {
    #[inline]
    pub fn fixed(&self) -> &BodySet {
        &self.fixed.deref().0
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.moving.len() + self.fixed().len()
    }

    #[inline]
    pub fn sets(&self) -> [&BodySet; 2] {
        [&self.moving, self.fixed()]
    }

    #[inline]
    pub fn set(&self, fixed: bool) -> &BodySet {
        if fixed { self.fixed() } else { &self.moving }
    }

    #[inline]
    pub fn set_mut(&mut self, fixed: bool) -> &mut BodySet {
        if !fixed {
            return &mut self.moving;
        }
        let FixedSet(set, version) = self.fixed.to_mut();
        version.outdate();
        set
    }

    pub fn fixed_version(&self) -> u64 {
        self.fixed.deref().1.get()
    }

    /// The table that holds a slot.
    #[inline]
    pub fn slots(&self, slot: u32) -> &SlotMap {
        if slot & FIXED != 0 { &self.fixed_slots } else { &self.moving_slots }
    }

    #[inline(always)]
    pub fn slots_mut(&mut self, slot: u32) -> &mut SlotMap {
        if slot & FIXED != 0 { self.fixed_slots.to_mut() } else { &mut self.moving_slots }
    }

    #[inline]
    pub fn id_of(&self, handle: BodyHandle) -> Result<BodyId, Error> {
        self.slots(handle.slot).body(handle).ok_or(Error::NoSuchBody(handle))
    }

    /// The rows of some unfixed bodies, if they are listed as the columns have them.
    pub fn run_of(&self, bodies: &[BodyHandle]) -> Option<Range<usize>> {
        let first = self.id_of(*bodies.first()?).ok()? as usize;
        let rows = first..first + bodies.len();
        let pairs = self.moving.handles.flat().get(rows.clone())?.iter().zip(bodies);
        // With no early exit, so that it vectorizes.
        let differences =
            pairs.fold(0, |bits, (a, b)| bits | (a.slot ^ b.slot) | (a.generation ^ b.generation));
        (differences == 0).then_some(rows)
    }

    #[inline]
    pub fn find(&self, handle: BodyHandle) -> Result<BodyRef<'_>, Error> {
        Ok(self.get(self.id_of(handle)?))
    }

    #[inline(always)]
    pub fn get(&self, id: BodyId) -> BodyRef<'_> {
        BodyRef { set: self.set(id & FIXED != 0), row: (id & !FIXED) as usize }
    }

    /// A body's set and its row there.
    #[inline]
    pub fn get_mut(&mut self, id: BodyId) -> (&mut BodySet, usize) {
        (self.set_mut(id & FIXED != 0), (id & !FIXED) as usize)
    }

    /// As [`Self::get_mut`], for an edit that may change the body's contacts.
    #[inline]
    pub fn edit(&mut self, id: BodyId) -> (&mut BodySet, usize) {
        if self.changes.is_complete {
            self.changes.note(self.handle(id), self.moving.len());
        }
        self.get_mut(id)
    }

    /// Drops a set's index if this many moves would take longer to edit into it than a build does.
    pub fn expect_moves(&mut self, fixed: bool, count: usize) {
        if count * REBUILT_PER_EDIT > self.set(fixed).len() {
            self.set_mut(fixed).discard_index();
        }
    }

    /// Moves a body, unless it is there already.
    #[inline]
    pub fn set_position(&mut self, id: BodyId, position: Vec2) {
        let now = self.clock.advance();
        if !is_same_place(self.get(id).position(), position) {
            let (set, row) = self.edit(id);
            set.set_position(row, position, now);
        }
    }

    /// Turns a body, unless it has this rotation already.
    #[inline]
    pub fn set_rotation(&mut self, id: BodyId, rotation: Rotation) {
        let facing = |rotation: Rotation| Vec2::new(rotation.cos(), rotation.sin());
        if !is_same_place(facing(self.get(id).rotation()), facing(rotation)) {
            let (set, row) = self.edit(id);
            set.set_rotation(row, rotation);
        }
    }

    /// Moves the unfixed bodies from a row on. If few of them are elsewhere now, only those count as changed.
    pub fn set_positions(
        &mut self,
        isa: Isa,
        first: usize,
        [xs, ys]: [&[f32]; 2],
        arrival: Arrival,
    ) {
        let now = (arrival == Arrival::Recorded).then(|| self.clock.advance());
        let most = most_searched_alone(self.moving.len());
        if !self.changes.is_complete || self.moving.count_moved(isa, first, [xs, ys], most) > most {
            self.changes.note_all();
            return self.moving.set_positions(isa, first, [xs, ys], now);
        }
        let mut next = 0;
        while let Some(at) = self.moving.next_moved(isa, first, [xs, ys], next) {
            let ((set, row), position) =
                (self.edit((first + at) as BodyId), Vec2::new(xs[at], ys[at]));
            match now {
                Some(now) => set.set_position(row, position, now),
                None => set.relocate(row, position),
            }
            next = at + 1;
        }
    }

    /// Ends an update: the next paths start where the bodies are now.
    pub fn restart_all(&mut self) {
        zone!("remember positions");
        self.removed.clear();
        self.moving.path_log.marks.clear();
        if self.changes.is_complete {
            for at in 0..self.changes.bodies.len() {
                if let Ok(id @ ..FIXED) = self.id_of(self.changes.bodies[at]) {
                    self.moving.start_here(id as usize);
                }
            }
        } else {
            self.moving.start_all_here();
        }
        self.changes.restart(self.moving.len());
    }

    #[inline]
    pub fn handle(&self, id: BodyId) -> BodyHandle {
        self.get(id).handle()
    }

    #[inline]
    pub fn has_flag(&self, id: BodyId, flag: Flags) -> bool {
        let body = self.get(id);
        body.set.flags[body.row].any(flag)
    }

    /// Whether two bodies would have a contact if they overlapped and their layers met.
    #[inline]
    pub fn wants_contact(&self, pair: [BodyId; 2]) -> bool {
        !pair.iter().all(|&id| self.has_flag(id, Flags::WITHOUT_CONTACTS))
    }

    /// The handle of the body in an open slot.
    #[cfg(feature = "serde")]
    pub fn handle_in(&self, slot: u32) -> BodyHandle {
        self.slots(slot).current(slot)
    }

    /// The user data of a body that is in the world, or was at the last update.
    #[inline]
    pub fn user_data(&self, handle: BodyHandle) -> u64 {
        self.find(handle).map_or_else(|_| self.removed.user_data(handle), BodyRef::user_data)
    }

    /// Checks that the fixed or unfixed set has room for this many more bodies, and its table for
    /// this many new handles.
    pub fn check_room(&self, fixed: bool, bodies: usize, handles: usize) -> Result<(), Error> {
        let slots = self.slots(if fixed { FIXED } else { 0 });
        if bodies > MAX_WORLD_BODIES - self.set(fixed).len() || handles > slots.room() {
            return Err(Error::TooManyBodies { limit: MAX_WORLD_BODIES });
        }
        Ok(())
    }

    #[inline]
    pub fn insert(&mut self, body: &Body) -> BodyHandle {
        let table = if body.fixed { FIXED } else { 0 };
        let handle = self.slots_mut(table).open(table);
        self.clock.advance();
        self.attach(handle, body);
        handle
    }

    #[inline]
    pub fn remove(&mut self, id: BodyId) {
        let handle = self.detach(id);
        self.slots_mut(handle.slot).close(handle);
    }

    /// Moves a body to the other set.
    pub fn switch(&mut self, id: BodyId) {
        let BodyRef { set, row } = self.get(id);
        let body = Body { fixed: !set.is_fixed, ..set.body(row) };
        let (last_move, placed_at) = (set.arrivals.last_move(row), set.arrivals.placed_at[row]);
        let handle = self.detach(id);
        let id = self.attach(handle, &body);
        let (set, row) = self.get_mut(id);
        set.arrivals.record(row, last_move);
        set.arrivals.placed_at[row] = placed_at;
    }

    /// Puts a body at the end of its set, under a handle whose slot is open.
    #[inline]
    pub fn attach(&mut self, handle: BodyHandle, body: &Body) -> BodyId {
        let now = self.clock;
        self.changes.note(handle, self.moving.len());
        let set = self.set_mut(body.fixed);
        let id = BodyRef { set, row: set.len() }.id();
        set.push(handle, body, now);
        self.slots_mut(handle.slot).relocate(handle, id);
        id
    }

    #[inline]
    fn detach(&mut self, id: BodyId) -> BodyHandle {
        let (set, row) = self.edit(id);
        let (handle, last) = (set.handles[row], set.handles[set.len() - 1]);
        set.swap_remove(row);
        self.slots_mut(last.slot).relocate(last, id);
        handle
    }

    /// Records a move from the body's present position, if it asks for that.
    #[inline]
    pub fn log_move(&mut self, handle: BodyHandle, corners: &[Vec2]) {
        let Ok(body) = self.find(handle) else { return };
        if !body.is_fixed() && body.set.flags[body.row].any(Flags::LOGS_MOVES) {
            let positions = [body.position()].into_iter().chain(corners.iter().copied());
            let marks = positions.map(|position| (handle, Mark::Corner(position)));
            self.moving.path_log.marks.extend(marks);
        }
    }

    pub fn hash_into(&self, hasher: &mut impl Hasher) {
        self.moving_slots.hash_into(hasher);
        self.moving.hash_into(hasher);
        hasher.write_u64(self.fixed_slots.checksum(SlotMap::hash_into));
        hasher.write_u64(self.fixed.checksum(|fixed, hasher| fixed.0.hash_into(hasher)));
    }

    /// Frees the spare capacity of the fixed bodies' buffers, unless a clone shares them.
    pub fn shrink_fixed(&mut self) {
        if let Some((FixedSet(set, _), _)) = Arc::get_mut(&mut self.fixed.0) {
            *set = set.clone();
        }
    }
}
