//! The [`Detector`]: broad phase and narrow phase for one frame of bodies, in slices that the
//! caller owns.

mod engine;
mod near_buffers;
mod neighbors;
mod proxies;
#[cfg(feature = "serde")]
pub(crate) mod saved;
mod settings;
mod stats;
mod wrap;

use self::engine::{PairEngine, Phase};
use self::near_buffers::NearBuffers;
pub use self::stats::FrameStats;
use self::wrap::Images;
pub use self::wrap::Wrap;
use crate::broad::{Bodies, BroadPhase, Filter, Output, Pair, Sets, Sink, Strategy};
use crate::error::Error;
use crate::geometry::Aabb;
use crate::ids::BodyIndex;
pub use crate::narrow::Contact;
use crate::profile::{Stopwatch, plot, zone};
use crate::scratch::Scratch;
use crate::simd::Isa;

/// Finds the contacts among circles or axis-aligned boxes, in slices that the caller owns.
///
/// Keep one from frame to frame, so that it reuses its memory. A frame's result depends only on
/// that frame's bodies, so they may be added, removed or reordered freely.
///
/// ```
/// use hitgrid::{Detector, Strategy};
///
/// let (xs, ys, radii) = ([0.0, 1.5, 9.0], [0.0; 3], [1.0; 3]);
/// let mut detector = Detector::new(Strategy::Auto);
/// let contacts = detector.circles(&xs, &ys, &radii)?;
/// assert_eq!(contacts.len(), 1);
/// assert_eq!((xs[contacts[0].b], contacts[0].depth), (1.5, 0.5));
/// # Ok::<(), hitgrid::Error>(())
/// ```
///
/// # Errors
/// Every search is refused if its slices differ in length, if a body breaks the rules of
/// geometry, or if there are more candidates than the [pair limit](Self::set_pair_limit).
#[derive(Debug)]
pub struct Detector {
    engine: PairEngine,
    wrap: Wrap,
    stats: FrameStats,
    buffers: Scratch<Buffers>,
}

#[derive(Default)]
struct Buffers {
    images: Images,
    contacts: Vec<Contact>,
    contact_parts: Output<Contact>,
    near: NearBuffers,
    order: Vec<BodyIndex>,
}

impl Detector {
    /// The most bodies in one set.
    pub const MAX_BODIES: usize = crate::broad::MAX_BODIES;

    /// A detector that uses a built-in strategy with its default settings.
    pub fn new(strategy: Strategy) -> Self {
        let engine = PairEngine::new(Phase::BuiltIn(strategy.into()));
        let stats = FrameStats::new(strategy.name(), engine.isa().name);
        Self { engine, wrap: Wrap::NONE, stats, buffers: Scratch::default() }
    }

    /// A detector that uses your own broad phase, or a built-in one with settings.
    pub fn with_broad_phase(broad_phase: impl BroadPhase) -> Self {
        let mut detector = Self::default();
        detector.stats.strategy = broad_phase.name();
        detector.set_broad_phase(broad_phase);
        detector
    }

    /// The contacts among circles.
    ///
    /// # Errors
    /// As for [every search](Self#errors).
    pub fn circles(&mut self, xs: &[f32], ys: &[f32], radii: &[f32]) -> Result<&[Contact], Error> {
        self.contacts(Bodies::circles(xs, ys, radii))
    }

    /// The contacts among axis-aligned boxes.
    ///
    /// # Errors
    /// As for [every search](Self#errors).
    pub fn boxes(
        &mut self,
        min_x: &[f32],
        min_y: &[f32],
        max_x: &[f32],
        max_y: &[f32],
    ) -> Result<&[Contact], Error> {
        self.contacts(Bodies::boxes(min_x, min_y, max_x, max_y))
    }

    /// The contacts within a set, each once, with `a < b`.
    ///
    /// # Errors
    /// As for [every search](Self#errors).
    pub fn contacts(&mut self, bodies: Bodies<'_>) -> Result<&[Contact], Error> {
        self.contacts_of(Sets::within(bodies))
    }

    /// The contacts of a body `a` of `first` with a body `b` of `second`, such as bullets with
    /// targets. Pairs within a set cost nothing.
    ///
    /// # Errors
    /// As for [every search](Self#errors).
    pub fn contacts_between(
        &mut self,
        first: Bodies<'_>,
        second: Bodies<'_>,
    ) -> Result<&[Contact], Error> {
        self.contacts_of(Sets::between(first, second))
    }

    /// The pairs within a set whose bounds overlap, for a narrow phase of your own.
    /// A circle's bounds are rounded outward.
    ///
    /// # Errors
    /// As for [every search](Self#errors).
    pub fn candidates(&mut self, bodies: Bodies<'_>) -> Result<&[Pair], Error> {
        self.candidates_of(Sets::within(bodies))
    }

    /// The pairs of a body `a` of `first` and a body `b` of `second` whose bounds overlap.
    ///
    /// # Errors
    /// As for [every search](Self#errors).
    pub fn candidates_between(
        &mut self,
        first: Bodies<'_>,
        second: Bodies<'_>,
    ) -> Result<&[Pair], Error> {
        self.candidates_of(Sets::between(first, second))
    }

    /// Hands over the memory that holds the last list of contacts, for a caller who keeps or frees a
    /// long list. The next search allocates again.
    pub fn take_contacts(&mut self) -> Vec<Contact> {
        self.buffers.contact_parts = Output::default();
        std::mem::take(&mut self.buffers.contacts)
    }

    /// What the last successful search did.
    pub fn stats(&self) -> FrameStats {
        self.stats
    }

    /// The index of each body of the last search, once, in an order that keeps near bodies
    /// together. Arrays that are put into this order now and then make every later frame faster,
    /// and above all the caller's own loop over the contacts.
    ///
    /// After a search between two sets it is the order of the first. Brute force reads the larger
    /// of two sets straight through, and so leaves that in the order that it has.
    ///
    /// ```
    /// let (xs, ys, radii) = ([0.0, 90.0, 1.0, 91.0], [0.0; 4], [1.0; 4]);
    /// let mut detector = hitgrid::Detector::default();
    /// detector.circles(&xs, &ys, &radii)?;
    /// let xs: Vec<f32> = detector.spatial_order().iter().map(|&body| xs[body]).collect();
    /// assert_eq!(xs, [0.0, 1.0, 90.0, 91.0]);
    /// # Ok::<(), hitgrid::Error>(())
    /// ```
    pub fn spatial_order(&mut self) -> &[BodyIndex] {
        zone!("spatial order");
        let Buffers { order, near, .. } = &mut *self.buffers;
        order.clear();
        match self.engine.is_current {
            true => self.engine.spatial_order(order),
            false => near.spatial_order(order),
        }
        order
    }

    /// Visits the last search's cells or nodes that overlap `view`, for debug drawing.
    pub fn regions(&self, view: Aabb, mut visit: impl FnMut(Aabb)) {
        match self.engine.is_current {
            true => self.engine.regions(view, &mut visit),
            false => self.buffers.near.regions(view, &mut visit),
        }
    }

    pub(crate) fn isa(&self) -> Isa {
        self.engine.isa()
    }

    /// Runs the broad phase alone, on valid bodies and under a pair limit of the caller's own.
    /// Returns the number of tasks too.
    pub(crate) fn search(
        &mut self,
        sets: Sets<'_>,
        filter: Option<Filter<'_>>,
        pair_limit: usize,
        sink: &mut dyn Sink,
    ) -> Result<(FrameStats, usize), Error> {
        let own_limit = std::mem::replace(&mut self.engine.list.limit, pair_limit);
        let outcome = self.engine.search(sets, filter, sink);
        self.engine.list.limit = own_limit;
        outcome
    }

    fn contacts_of(&mut self, sets: Sets<'_>) -> Result<&[Contact], Error> {
        let Buffers { images, contacts, contact_parts, .. } = &mut *self.buffers;
        self.stats = frame(&mut self.engine, sets, |engine| {
            let stats = images.find((engine, self.wrap), sets, contact_parts, contacts)?;
            Ok(FrameStats { contacts: contacts.len(), ..stats })
        })?;
        Ok(contacts)
    }

    fn candidates_of(&mut self, sets: Sets<'_>) -> Result<&[Pair], Error> {
        let images = &mut self.buffers.images;
        self.stats = frame(&mut self.engine, sets, |engine| {
            let stats = images.candidates((engine, self.wrap), sets)?;
            Ok(FrameStats { candidates: engine.list.pairs.len(), ..stats })
        })?;
        Ok(&self.engine.list.pairs)
    }
}

/// Checks the bodies, and times and plots a search of them.
fn frame(
    engine: &mut PairEngine,
    sets: Sets<'_>,
    search: impl FnOnce(&mut PairEngine) -> Result<FrameStats, Error>,
) -> Result<FrameStats, Error> {
    zone!("frame");
    let stopwatch = Stopwatch::start();
    sets.check(engine.isa())?;
    engine.is_current = true;
    let mut stats = search(engine)?;
    stats.bodies = sets.body_count();
    stats.broad_time = stopwatch.elapsed().saturating_sub(stats.narrow_time);
    plot!("bodies", stats.bodies);
    plot!("candidates", stats.candidates);
    plot!("contacts", stats.contacts);
    Ok(stats)
}

impl Default for Detector {
    fn default() -> Self {
        Self::new(Strategy::Auto)
    }
}

/// A clone has the same settings and its own memory; `clone_from` keeps the memory that it has.
impl Clone for Detector {
    fn clone(&self) -> Self {
        let mut clone = Self::default();
        clone.clone_from(self);
        clone
    }

    fn clone_from(&mut self, source: &Self) {
        self.engine.phase = source.engine.phase.clone();
        self.engine.list.isa = source.isa();
        self.set_pair_limit(source.pair_limit());
        (self.wrap, self.stats) = (source.wrap, source.stats);
    }
}
