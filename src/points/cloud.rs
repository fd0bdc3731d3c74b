//! A k-d tree of points in any periodic cell, which answers one query at a time.
//!
//! The tree holds each point once, moved into the cell, in `f64`. A query walks it once from each of
//! its own images that is near enough to the cell.

use super::cell::{PeriodicCell, dot, scaled_sum};
use super::images::check_images;
use super::input::{Points, extent};
use super::lattice::{Lattice, StepRange};
use super::real::{SimdScalar, WIDTH, lesser};
use super::results::PointNeighbor;
use super::space::Space;
use super::tree::{KdTree, KdTreeBuilder};
use super::walk::QUERIES_SIDE_BY_SIDE;
use super::walk::prefetch_paths;
use super::walk::{Least, Pending, Reached, walk};
use crate::error::Error;
use crate::ids::BodyIndex;
use crate::scratch::{room, room_of};
use crate::simd::{Isa, dispatch};

/// In a reduced cell, a point's nearest image is at most this many steps away along each axis.
const MOST_STEPS_TO_NEAREST: f64 = 2.0;

#[derive(Debug)]
pub struct Cloud<const D: usize> {
    isa: Isa,
    lattice: Lattice<D>,
    pub tree: KdTree<f64, D>,
    pub len: usize,
    /// The points as they were given, if space repeats.
    given: Vec<[f64; D]>,
    magnitude: f64,
}

impl<const D: usize> Default for Cloud<D> {
    fn default() -> Self {
        Self {
            isa: Isa::default(),
            lattice: Lattice::new(PeriodicCell::OPEN),
            tree: KdTree::default(),
            len: 0,
            given: Vec::new(),
            magnitude: 0.0,
        }
    }
}

/// The working memory for building a cloud.
#[derive(Debug)]
pub struct CloudBuilder<const D: usize> {
    columns: [Vec<f64>; D],
    tree: KdTreeBuilder<f64, D>,
}

impl<const D: usize> Default for CloudBuilder<D> {
    fn default() -> Self {
        Self { columns: std::array::from_fn(|_| Vec::new()), tree: KdTreeBuilder::default() }
    }
}

/// The working memory of one task's queries.
#[derive(Debug, Default)]
pub struct Searching {
    least: Least,
    pending: Pending,
}

impl<const D: usize> Cloud<D> {
    pub fn build<T: SimdScalar>(
        &mut self,
        isa: Isa,
        cell: PeriodicCell<D>,
        points: Points<'_, T, D>,
        builder: &mut CloudBuilder<D>,
    ) -> Result<(), Error> {
        (self.isa, self.lattice, self.len, self.magnitude) =
            (isa, Lattice::new(cell), points.len(), points.magnitude());
        self.check(self.magnitude, 0.0)?;
        let given =
            room_of(&mut self.given, if self.lattice.is_open() { 0 } else { self.len }, [0.0; D]);
        let mut columns = builder.columns.each_mut().map(|column| room(column, self.len));
        for id in 0..self.len {
            let mut at = points.record(id).at.map(T::into);
            if let Some(given) = given.get_mut(id) {
                (*given, at) = (at, self.lattice.image(at, self.lattice.home(at).shift));
            }
            columns.iter_mut().zip(at).for_each(|(column, along)| column[id] = along);
        }
        let columns = columns.map(|column| &*column);
        builder.tree.build(
            Points { columns, bounds: columns.map(|column| extent(isa, column, f64::INFINITY)) },
            &mut self.tree,
        );
        Error::check_interrupt()
    }

    /// Refuses queries of a magnitude, or a search of them out to a distance, that has too many images.
    pub fn check(&self, magnitude: f64, distance: f64) -> Result<(), Error> {
        check_images(&self.lattice, 1, distance, magnitude)
    }

    #[inline(always)]
    fn point(&self, place: u32) -> [f64; D] {
        self.tree.blocks()[place as usize / WIDTH].point(place as usize % WIDTH)
    }

    /// Gets the cache ready for the next few of some queries.
    #[inline(never)]
    pub fn prefetch(&self, queries: &mut dyn Iterator<Item = [f64; D]>) {
        /// A smaller tree stays in the cache.
        const LEAST_POINTS: usize = 20_000;
        if self.len < LEAST_POINTS {
            return;
        }
        let (mut homes, mut len) = ([[0.0; D]; QUERIES_SIDE_BY_SIDE], 0);
        for (home, query) in homes.iter_mut().zip(queries) {
            (*home, len) = (self.lattice.image(query, self.lattice.home(query).shift), len + 1);
        }
        dispatch!(self.isa, simd => prefetch_paths(simd, &self.tree, &homes[..len]));
    }

    /// Appends a query's `k` nearest points, each at its nearest image, but never the one with the id `own`.
    pub fn nearest<T: SimdScalar>(
        &self,
        (query, own): ([f64; D], Option<u32>),
        k: usize,
        max_distance: T,
        searching: &mut Searching,
        found: &mut Vec<PointNeighbor<D, T>>,
    ) {
        let (from, longest) = (
            self.find_nearest((query, own), k, max_distance.into(), searching),
            max_distance.step_down(),
        );
        found.extend(searching.least.finish().iter().map(|point| {
            let mut offset = scaled_sum(self.point(point.place), from, -1.0);
            if !self.lattice.is_open() {
                offset = scaled_sum(
                    offset,
                    self.lattice.vector_of(self.lattice.nearest_step(offset)),
                    1.0,
                );
            }
            neighbor(point.id, offset, f64::from_bits(point.square), longest)
        }));
    }

    /// Returns where the query is in the cell.
    #[inline(never)]
    fn find_nearest(
        &self,
        (query, own): ([f64; D], Option<u32>),
        k: usize,
        max_distance: f64,
        Searching { least, pending }: &mut Searching,
    ) -> [f64; D] {
        let (lattice, home) = (&self.lattice, self.lattice.home(query));
        let (from, is_open) = (lattice.image(query, home.shift), lattice.is_open());
        least.restart(k, max_distance);
        let mut walk_from = |steps: [f64; D], least: &mut Least| {
            let image = scaled_sum(from, lattice.vector_of(steps), 1.0);
            dispatch!(self.isa, simd => walk(simd, (&self.tree, &Space::default()), image, (least.limit, pending), #[inline(always)] |point| {
                let is_nearest = || lattice.nearest_step(scaled_sum(self.point(point.place), from, -1.0)) == steps.map(|step| -step);
                if Some(point.id) != own && (is_open || is_nearest()) {
                    least.offer(point);
                }
                least.limit
            }));
        };
        walk_from([0.0; D], least);
        if !is_open {
            least.trim();
            let reach = f64::from_bits(least.limit.square).sqrt()
                + lattice.rounding(self.magnitude + dot(query, query).sqrt());
            if let Some(StepRange { low, high }) = lattice.steps_within(home.fractions, reach) {
                let range = StepRange {
                    low: low.map(|step| step.max(-MOST_STEPS_TO_NEAREST)),
                    high: high.map(|step| step.min(MOST_STEPS_TO_NEAREST)),
                };
                range.for_each(|steps| {
                    if steps != [0.0; D] {
                        walk_from(steps, least);
                    }
                });
            }
        }
        from
    }

    /// Visits the id, the offset and the squared distance of each image that is less than a distance
    /// from a query, until `visit` returns false.
    #[inline(never)]
    pub fn within(
        &self,
        query: [f64; D],
        distance: f64,
        searching: &mut Searching,
        visit: &mut dyn FnMut(u32, [f64; D], f64) -> bool,
    ) {
        let (lattice, home) = (&self.lattice, self.lattice.home(query));
        let reach =
            distance + 2.0 * lattice.rounding(self.magnitude + dot(query, query).sqrt() + distance);
        let (from, mut limit) = (
            lattice.image(query, home.shift),
            Reached::beyond(if distance > 0.0 { reach * reach } else { 0.0 }),
        );
        let only_home = StepRange { low: [0.0; D], high: [0.0; D] };
        lattice.steps_within(home.fractions, reach).unwrap_or(only_home).for_each(|steps| {
            let (image, moved) = (scaled_sum(from, lattice.vector_of(steps), 1.0), lattice.shift_of(steps));
            dispatch!(self.isa, simd => walk(simd, (&self.tree, &Space::default()), image, (limit, &mut searching.pending), #[inline(always)] |point| {
                let offset = match self.given.get(point.id as usize).filter(|_| !lattice.is_open()) {
                    Some(&given) => {
                        let to_cell = lattice.home(given).shift;
                        lattice.cell.offset(query, given, std::array::from_fn(|axis| to_cell[axis] - home.shift[axis] - moved[axis]))
                    }
                    None => scaled_sum(self.point(point.place), query, -1.0),
                };
                if dot(offset, offset) < distance * distance && !visit(point.id, offset, dot(offset, offset)) {
                    limit = Reached::default();
                }
                limit
            }));
        });
    }
}

/// Rounding must not bring a distance beyond `longest`.
#[inline]
pub fn neighbor<T: SimdScalar, const D: usize>(
    id: u32,
    offset: [f64; D],
    square: f64,
    longest: T,
) -> PointNeighbor<D, T> {
    PointNeighbor {
        index: BodyIndex(id),
        offset: offset.map(T::nearest_to),
        distance: lesser(T::nearest_to(square.sqrt()), longest),
    }
}
