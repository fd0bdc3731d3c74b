//! The trait that any broad phase implements, and what it takes and gives.

use std::any::Any;

use super::layers::LayerFilter;
use super::{
    Bodies, BruteForce, CandidateBatch, Grid, Method, Output, PairSearch, Quadtree, RTree, Sets,
    Strategy, Workspace,
};
use crate::error::{Culprit, Error};
use crate::geometry::Aabb;
use crate::ids::BodyIndex;
use crate::scratch::{Scratch, room};
use crate::simd::{Isa, LANES, dispatch, store};

/// The most candidate pairs in a frame, unless another limit is set.
pub const DEFAULT_PAIR_LIMIT: usize = 50_000_000;

/// A way of finding the pairs of bodies whose bounds overlap.
///
/// Any type that is `Clone + Send + Sync` can implement it:
///
/// ```
/// use hitgrid::{Bounds, BroadPhase, Detector, Error, PairList};
///
/// #[derive(Clone)]
/// struct EveryPair;
///
/// impl BroadPhase for EveryPair {
///     fn name(&self) -> &'static str {
///         "every pair"
///     }
///
///     fn find_pairs(&mut self, bounds: Bounds<'_>, pairs: &mut PairList) -> Result<(), Error> {
///         (0..bounds.len()).try_for_each(|b| (0..b).try_for_each(|a| pairs.push(a, b)))
///     }
/// }
///
/// let mut detector = Detector::with_broad_phase(EveryPair);
/// assert_eq!(detector.circles(&[0.0, 1.0, 9.0], &[0.0; 3], &[1.0; 3])?.len(), 1);
/// # Ok::<(), Error>(())
/// ```
pub trait BroadPhase: CloneBroadPhase + Any + Send + Sync {
    /// A short name, for statistics.
    fn name(&self) -> &'static str;

    /// Pushes each pair whose bounds overlap, once, either way round.
    /// Pushing pairs that do not overlap costs only time.
    ///
    /// # Errors
    /// Those of [`PairList::push`], which must be passed on.
    fn find_pairs(&mut self, bounds: Bounds<'_>, pairs: &mut PairList) -> Result<(), Error>;

    /// Pushes each overlapping pair of a body of `first` and one of `second`, in that order.
    /// By default it runs [`find_pairs`](Self::find_pairs) on both sets together.
    ///
    /// # Errors
    /// Those of [`PairList::push`], which must be passed on.
    fn find_pairs_between(
        &mut self,
        first: Bounds<'_>,
        second: Bounds<'_>,
        pairs: &mut PairList,
    ) -> Result<(), Error> {
        let joined = [0, 1, 2, 3].map(|i| [first.0.columns[i], second.0.columns[i]].concat());
        let [min_x, min_y, max_x, max_y] = &joined;
        let outer = pairs.second_set_start.replace(first.len());
        let found = self.find_pairs(Bounds(Bodies::boxes(min_x, min_y, max_x, max_y)), pairs);
        pairs.second_set_start = outer;
        found
    }

    /// Visits the last frame's cells or nodes that overlap `view`, for debug drawing.
    fn regions(&self, view: Aabb, visit: &mut dyn FnMut(Aabb)) {
        let _ = (view, visit);
    }
}

/// Lets a boxed [`BroadPhase`] be cloned. Every `Clone` type has it.
pub trait CloneBroadPhase {
    #[doc(hidden)]
    fn clone_boxed(&self) -> Box<dyn BroadPhase>;
}

impl<T: BroadPhase + Clone> CloneBroadPhase for T {
    fn clone_boxed(&self) -> Box<dyn BroadPhase> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn BroadPhase> {
    fn clone(&self) -> Self {
        (**self).clone_boxed()
    }
}

macro_rules! impl_broad_phase {
    ($($phase:ident),*) => {
        $(impl BroadPhase for $phase {
            fn name(&self) -> &'static str {
                Strategy::$phase.name()
            }

            fn find_pairs(
                &mut self,
                bounds: Bounds<'_>,
                pairs: &mut PairList,
            ) -> Result<(), Error> {
                pairs.search(Method::$phase(*self), Sets::within(bounds.0))
            }

            fn find_pairs_between(
                &mut self,
                first: Bounds<'_>,
                second: Bounds<'_>,
                pairs: &mut PairList,
            ) -> Result<(), Error> {
                pairs.search(Method::$phase(*self), Sets::between(first.0, second.0))
            }
        })*
    };
}
impl_broad_phase!(Grid, Quadtree, RTree, BruteForce);

/// The bounds of a set of bodies: columns of equal length, finite, with no min above its max.
#[derive(Clone, Copy, Debug)]
pub struct Bounds<'a>(Bodies<'a>);

impl<'a> Bounds<'a> {
    /// Bounds for calling a broad phase directly.
    ///
    /// # Errors
    /// If the columns differ in length, or a box breaks the rules of geometry.
    pub fn new(
        min_x: &'a [f32],
        min_y: &'a [f32],
        max_x: &'a [f32],
        max_y: &'a [f32],
    ) -> Result<Self, Error> {
        let boxes = Bodies::boxes(min_x, min_y, max_x, max_y);
        boxes.check(Isa::default(), Culprit::Index).map(|()| Self(boxes))
    }

    /// The number of bodies.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no bodies.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each body's least x.
    pub fn min_x(&self) -> &'a [f32] {
        self.0.columns[0]
    }

    /// Each body's least y.
    pub fn min_y(&self) -> &'a [f32] {
        self.0.columns[1]
    }

    /// Each body's greatest x.
    pub fn max_x(&self) -> &'a [f32] {
        self.0.columns[2]
    }

    /// Each body's greatest y.
    pub fn max_y(&self) -> &'a [f32] {
        self.0.columns[3]
    }

    /// Each body's bounds, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Aabb> + use<'a> {
        let boxes = self.0;
        (0..boxes.len()).map(move |index| boxes.kind.rough_bounds(boxes.row(index)))
    }
}

/// Reused storage for the bounds of a set of bodies.
#[derive(Debug, Default)]
pub(crate) struct BoundsColumns([Vec<f32>; 4]);

impl BoundsColumns {
    pub fn of(&mut self, isa: Isa, bodies: Bodies<'_>) -> Bounds<'_> {
        let len = bodies.len();
        let mut columns = self.0.each_mut().map(|column| room(column, len + LANES));
        dispatch!(isa, simd => for start in (0..len).step_by(LANES) {
            let edges = bodies.kind.edges(bodies.block(simd, start));
            for (edge, column) in edges.into_iter().zip(&mut columns) {
                store(edge, column, start);
            }
        });
        Bounds(self.last(len))
    }

    /// The bounds of the last set, which had this many bodies.
    pub fn last(&self, len: usize) -> Bodies<'_> {
        let [min_x, min_y, max_x, max_y] = self.0.each_ref().map(|column| &column[..len]);
        Bodies::boxes(min_x, min_y, max_x, max_y)
    }
}

/// Two bodies that may overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(C)]
pub struct Pair {
    /// The lower index, or the body of the first set.
    pub a: BodyIndex,
    /// The higher index, or the body of the second set.
    pub b: BodyIndex,
}

/// Where a [`BroadPhase`] puts the pairs that it finds.
#[derive(Clone, Debug)]
pub struct PairList {
    pub(crate) pairs: Vec<Pair>,
    pub(crate) limit: usize,
    pub(crate) isa: Isa,
    /// Whether a push was refused for the limit, in case the broad phase drops that error.
    pub(crate) overflowed: bool,
    pub(crate) workspace: Scratch<Workspace>,
    pub(crate) output: Scratch<Output<Pair>>,
    /// Empty, or each body's layer filter, so that pairs that cannot meet are dropped.
    pub(crate) layer_filters: Vec<LayerFilter>,
    /// Where the second set starts, while two sets are searched as one. Pairs within either set are
    /// then dropped.
    second_set_start: Option<usize>,
}

impl Default for PairList {
    fn default() -> Self {
        Self::new()
    }
}

impl PairList {
    /// An empty list that holds up to [`DEFAULT_PAIR_LIMIT`] pairs.
    pub fn new() -> Self {
        Self {
            pairs: Vec::new(),
            limit: DEFAULT_PAIR_LIMIT,
            isa: Isa::default(),
            overflowed: false,
            workspace: Scratch::default(),
            output: Scratch::default(),
            layer_filters: Vec::new(),
            second_set_start: None,
        }
    }

    /// Adds the bodies at two positions in the bounds.
    ///
    /// # Errors
    /// If the list is at its limit, or a position is too large to name a body.
    #[inline]
    pub fn push(&mut self, a: usize, b: usize) -> Result<(), Error> {
        let (a, b) = match self.second_set_start {
            None => (a, b),
            Some(start) if (a < start) != (b < start) => (a.min(b), a.max(b) - start),
            Some(_) => return Ok(()),
        };
        let (Ok(first), Ok(second)) = (u32::try_from(a), u32::try_from(b)) else {
            return Err(Error::InvalidPair { a, b });
        };
        if let (Some(a), Some(&b)) = (self.layer_filters.get(a), self.layer_filters.get(b))
            && !a.meets(b)
        {
            return Ok(());
        }
        if self.pairs.len() >= self.limit {
            self.overflowed = true;
            return Err(Error::gave_up(self.limit));
        }
        self.pairs.push(Pair { a: BodyIndex(first), b: BodyIndex(second) });
        Ok(())
    }

    /// The pairs pushed so far.
    pub fn as_slice(&self) -> &[Pair] {
        &self.pairs
    }

    /// Removes every pair, and keeps the memory.
    pub fn clear(&mut self) {
        self.pairs.clear();
        (self.overflowed, self.second_set_start) = (false, None);
    }

    /// Pushes what a built-in method finds.
    fn search(&mut self, method: Method, sets: Sets<'_>) -> Result<(), Error> {
        let mut found = Vec::new();
        let searched = self.output.collect(&mut found, push_pairs, |sink| {
            self.workspace.run(method, &mut PairSearch::new(self.isa, sets, self.limit, sink))
        });
        self.overflowed |= searched.is_err();
        searched?;
        found.iter().try_for_each(|pair| self.push(pair.a.get(), pair.b.get()))
    }
}

/// Appends a batch's pairs, named by their positions in the caller's slices.
pub(crate) fn push_pairs(batch: &CandidateBatch<'_>, pairs: &mut Vec<Pair>) {
    pairs.extend(batch.a[..batch.len].iter().zip(batch.b).map(|(&a, &b)| {
        let (a, b) = (batch.first.index(a), batch.second.index(b));
        if batch.same_set { Pair { a: a.min(b), b: a.max(b) } } else { Pair { a, b } }
    }));
}
