//! Walls for the circles and points in a simulation's own arrays.
//!
//! Both queries first find each body's nearest segment (`nearest`), using an approximate Voronoi
//! diagram that is built once (`cells`). Only the circles that overlap their nearest segment go on
//! to contact generation (`contact`), which names each contact by its face (`faces`).

mod bvh;
mod cells;
mod contact;
mod faces;
mod float;
mod layout;
mod nearest;
mod necks;
mod segment;
mod wall;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use self::contact::{Circle, ContactFinder};
use self::float::WallFloat;
use self::layout::WallIndex;
use self::nearest::{BLOCK, BodyBlock, WallSearch};
use self::segment::Transform;
pub use self::wall::{NearWall, SegmentId, Wall, WallContact};
use crate::broad::{Bodies, DEFAULT_PAIR_LIMIT};
use crate::caller;
use crate::error::{Culprit, Error};
use crate::geometry::{Pose, Rotation, Vec2, check_length};
use crate::parallel;
use crate::profile::{plot, zone};
use crate::scratch::{Scratch, room};
use crate::simd::{Isa, SimdLevel};

/// With fewer bodies than this for each task, waking a thread costs more than it saves.
const BODIES_PER_TASK: usize = 16_000;

/// Segments, polylines and outlines that are built once and move as a whole, searched against
/// circles or points in slices that the caller owns.
///
/// ```
/// use hitgrid::{Vec2, Wall, Walls};
///
/// let mut walls = Walls::new([Wall::polyline([[0.0, 5.0], [0.0, 0.0], [5.0, 0.0]])])?;
/// let contacts = walls.contacts(&[0.75], &[0.5], &[1.0])?;
/// let pushes: Vec<Vec2> = contacts.iter().map(|contact| contact.normal * contact.depth).collect();
/// assert_eq!(pushes, [Vec2::new(0.25, 0.0), Vec2::new(0.0, 0.5)]);
/// # Ok::<(), hitgrid::Error>(())
/// ```
///
/// A clone shares what was built, and has a pose of its own.
#[derive(Clone)]
pub struct Walls {
    layout: Option<Arc<WallIndex>>,
    pose: Pose,
    /// The pose, unrounded.
    transform: Transform,
    isa: Isa,
    pair_limit: usize,
    buffers: Scratch<Buffers<f32>>,
    buffers_f64: Scratch<Buffers<f64>>,
}

/// What each task has found, and its state.
type Parts<Found, State> = Vec<(Vec<Found>, State)>;

#[derive(Default)]
struct Buffers<T: WallFloat> {
    contacts: Parts<WallContact<T::Vector, T>, ContactFinder>,
    nearest: Parts<NearWall<T::Vector, T>, ()>,
    /// Zero radii, so that points can be validated as circles.
    zeros: Vec<T>,
}

impl Walls {
    /// The most segments in all the walls together.
    pub const MAX_SEGMENTS: usize = layout::MAX_SEGMENTS;

    /// Builds the walls, at the identity pose. They may meet, cross and overlap in any way.
    ///
    /// # Errors
    /// If there are more than [`Self::MAX_SEGMENTS`]; or if a wall has fewer than two points, or
    /// one that breaks the rules of geometry. The error gives that wall's position as its body.
    pub fn new(walls: impl IntoIterator<Item = Wall>) -> Result<Self, Error> {
        Ok(Self {
            layout: WallIndex::new(walls.into_iter())?.map(Arc::new),
            pose: Pose::IDENTITY,
            transform: Transform::new(Pose::IDENTITY),
            isa: Isa::default(),
            pair_limit: DEFAULT_PAIR_LIMIT,
            buffers: Scratch::default(),
            buffers_f64: Scratch::default(),
        })
    }

    /// The contacts of circles with the walls, in order of body and then of segment.
    ///
    /// A circle gets one contact for each distinct face that it touches: two in a corner, but one
    /// on a smooth or convex joint. A face that another hides from its center gives none.
    ///
    /// # Errors
    /// If the slices differ in length, a circle breaks the rules of geometry, or more pairs of a
    /// circle and a segment overlap than the [pair limit](Self::set_pair_limit).
    pub fn contacts(
        &mut self,
        xs: &[f32],
        ys: &[f32],
        radii: &[f32],
    ) -> Result<&[WallContact], Error> {
        Bodies::circles(xs, ys, radii).check(self.isa, Culprit::Index)?;
        let Some(layout) = self.layout.as_deref() else { return Ok(&[]) };
        let search = WallSearch { isa: self.isa, layout, transform: self.transform, xs, ys };
        search.contacts(radii, self.pair_limit, &mut self.buffers.contacts)
    }

    /// As [`contacts`](Self::contacts), with nothing rounded to `f32`.
    ///
    /// # Errors
    /// As for [`contacts`](Self::contacts).
    pub fn contacts_f64(
        &mut self,
        xs: &[f64],
        ys: &[f64],
        radii: &[f64],
    ) -> Result<&[WallContact<[f64; 2], f64>], Error> {
        Bodies::circles_f64(xs, ys, radii).check(self.isa, Culprit::Index)?;
        let Some(layout) = self.layout.as_deref() else { return Ok(&[]) };
        let search = WallSearch { isa: self.isa, layout, transform: self.transform, xs, ys };
        search.contacts(radii, self.pair_limit, &mut self.buffers_f64.contacts)
    }

    /// The nearest point of the walls for each body that has one less than `distance` away, in
    /// order of body.
    ///
    /// # Errors
    /// If the slices differ in length, a position breaks the rules of geometry, or the distance is
    /// negative or beyond the coordinate limit.
    pub fn nearest(&mut self, xs: &[f32], ys: &[f32], distance: f32) -> Result<&[NearWall], Error> {
        check_length("distance", distance).map_err(Error::argument("distance"))?;
        let Buffers { nearest, zeros, .. } = &mut *self.buffers;
        Bodies::circles(xs, ys, room(zeros, xs.len())).check(self.isa, Culprit::Index)?;
        let Some(layout) = self.layout.as_deref() else { return Ok(&[]) };
        let search = WallSearch { isa: self.isa, layout, transform: self.transform, xs, ys };
        search.nearest(distance, nearest)
    }

    /// As [`nearest`](Self::nearest), with nothing rounded to `f32`.
    ///
    /// # Errors
    /// As for [`nearest`](Self::nearest).
    pub fn nearest_f64(
        &mut self,
        xs: &[f64],
        ys: &[f64],
        distance: f64,
    ) -> Result<&[NearWall<[f64; 2], f64>], Error> {
        check_length("distance", distance as f32).map_err(Error::argument("distance"))?;
        let Buffers { nearest, zeros, .. } = &mut *self.buffers_f64;
        Bodies::circles_f64(xs, ys, room(zeros, xs.len())).check(self.isa, Culprit::Index)?;
        let Some(layout) = self.layout.as_deref() else { return Ok(&[]) };
        let search = WallSearch { isa: self.isa, layout, transform: self.transform, xs, ys };
        search.nearest(distance, nearest)
    }

    /// Where the walls are.
    pub fn pose(&self) -> Pose {
        self.pose
    }

    /// Turns all the walls about the origin of their coordinates, and then moves them. Nothing is
    /// rebuilt.
    ///
    /// # Errors
    /// If the pose breaks the rules of geometry.
    pub fn set_pose(&mut self, pose: impl Into<Pose>) -> Result<(), Error> {
        let pose = pose.into();
        pose.check().map_err(Error::argument("pose"))?;
        (self.pose, self.transform) = (pose, Transform::new(pose));
        Ok(())
    }

    /// As [`set_pose`](Self::set_pose), from a position and an angle in radians that are not rounded
    /// to `f32`.
    ///
    /// # Errors
    /// If the pose breaks the rules of geometry.
    pub fn set_pose_f64(&mut self, position: [f64; 2], angle: f64) -> Result<(), Error> {
        let rotation = Rotation::from_radians(libm::remainder(angle, std::f64::consts::TAU) as f32);
        self.set_pose(Pose::new(position.map(|value| value as f32), rotation))?;
        self.transform = Transform::from_f64(position, angle);
        Ok(())
    }

    /// Each segment with its two ends, where the pose puts them.
    pub fn segments(&self) -> impl Iterator<Item = (SegmentId, [Vec2; 2])> {
        let all = self.layout.iter().flat_map(|layout| layout.ids.iter().zip(&layout.segments));
        all.map(|(&id, segment)| {
            (id, [segment.start, segment.end].map(|end| self.transform.to_world(end).rounded()))
        })
    }

    /// Forces a SIMD level.
    ///
    /// # Errors
    /// If this processor cannot run it.
    pub fn set_simd(&mut self, level: SimdLevel) -> Result<(), Error> {
        self.isa = Isa::new(level)?;
        Ok(())
    }

    /// Replaces [`DEFAULT_PAIR_LIMIT`] as the most pairs of a circle and a segment that may
    /// overlap.
    pub fn set_pair_limit(&mut self, limit: usize) {
        self.pair_limit = limit;
    }
}

impl<T: WallFloat> WallSearch<'_, T> {
    fn contacts<'p>(
        &self,
        radii: &[T],
        limit: usize,
        parts: &'p mut Parts<WallContact<T::Vector, T>, ContactFinder>,
    ) -> Result<&'p [WallContact<T::Vector, T>], Error> {
        zone!("wall contacts");
        let pairs = AtomicUsize::new(0);
        let is_over_limit = |more: usize| pairs.load(Ordering::Relaxed) + more > limit;
        let contacts = in_blocks(parts, radii.len(), |block, bodies, contacts, finder| {
            block.search(self, bodies.clone(), &radii[bodies]);
            let mut found = 0;
            for (body, center) in block.within_reach() {
                if is_over_limit(found) {
                    break;
                }
                let circle = Circle { body, center, radius: radii[body] };
                found += finder.find(self.layout, self.transform, circle, contacts);
            }
            pairs.fetch_add(found, Ordering::Relaxed);
        });
        Error::check_interrupt()?;
        if is_over_limit(0) {
            return Err(Error::gave_up(limit));
        }
        plot!("wall contacts", contacts.len());
        Ok(contacts)
    }

    fn nearest<'p>(
        &self,
        distance: T,
        parts: &'p mut Parts<NearWall<T::Vector, T>, ()>,
    ) -> Result<&'p [NearWall<T::Vector, T>], Error> {
        zone!("nearest walls");
        let max_distances = [distance; BLOCK];
        let found = in_blocks(parts, self.xs.len(), |block, bodies, found, ()| {
            block.search(self, bodies, &max_distances);
            block.report(self, distance, found);
        });
        Error::check_interrupt().map(|()| found)
    }
}

/// Runs `search` on each block of the bodies, and joins what it finds in their order. Each task
/// has a list and a state in `parts`.
fn in_blocks<T: Copy + Send + Sync, State: Default + Send>(
    parts: &mut Parts<T, State>,
    bodies: usize,
    search: impl Fn(&mut BodyBlock, Range<usize>, &mut Vec<T>, &mut State) + Sync,
) -> &[T] {
    let tasks = parallel::task_count(bodies, BODIES_PER_TASK);
    let parts = parallel::states(parts, tasks);
    let capacity = parts[0].0.capacity();
    parallel::for_each(parts, |task, (found, state)| {
        found.clear();
        let (share, mut block) = (parallel::share(bodies, task, tasks), BodyBlock::new());
        for start in share.clone().step_by(BLOCK).take_while(|_| !caller::should_stop()) {
            search(&mut block, start..share.end.min(start + BLOCK), found, state);
        }
    });
    let ((all, _), later) = parts.split_first_mut().expect("there is a task");
    later.iter_mut().for_each(|(part, _)| parallel::append(all, part));
    if all.capacity() != capacity {
        // Leave room, so that a scene's small changes allocate nothing.
        all.reserve_exact(all.len() / 4 + BLOCK);
    }
    all
}

impl fmt::Debug for Walls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let segments = self.layout.as_ref().map_or(0, |layout| layout.segments.len());
        let mut fields = f.debug_struct("Walls");
        fields.field("segments", &segments).field("pose", &self.pose).finish_non_exhaustive()
    }
}
