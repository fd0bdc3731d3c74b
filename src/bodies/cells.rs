//! The index that a step of many moving bodies shares: their bounding discs, sorted into grids.
//!
//! It is several times as quick to make and to search nearby as the BVH is, which serves long casts
//! and worlds at rest. Bodies are grouped by layer and size, and a group is sorted only when a search
//! needs it, so that bullets, say, cost nothing and crowd no cell.

use super::cell_grid::{CellGrid, Discs};
use super::set::BodySet;
use crate::broad::layers::LayerFilter;
use crate::geometry::real::Real;
use crate::geometry::{Aabb, Vec2};
use crate::hash::digest;
use crate::profile::zone;
use crate::scratch::{keep_headroom, room};
use crate::simd::Isa;
use crate::sort::ShortSort;

/// The commonest layers have a class each, and the rest share one.
const COMMON_LAYERS: usize = 3;
/// Radii within a level differ by up to a factor of four. This many levels lie below the usual one.
const LEVELS: usize = 8;
const SMALLER_LEVELS: i32 = 2;
/// The usual level ends at this many times the usual radius.
const USUAL_LEVEL_END: f32 = 1.5;
const SAMPLES: usize = 32;
/// The last is for disabled bodies.
const GROUPS: usize = (COMMON_LAYERS + 1) * LEVELS + 1;

/// Discs in groups, each of which has a grid.
#[derive(Debug, Default)]
pub(crate) struct CellGroups {
    grids: Vec<CellGrid>,
    /// How many of the grids have members. They come first.
    len: usize,
    usual_radius: f32,
}

impl CellGroups {
    #[inline]
    pub fn grids(&self) -> &[CellGrid] {
        &self.grids[..self.len]
    }

    pub fn regroup(&mut self, radii: &[f32], filters: &[LayerFilter]) {
        self.len = 0;
        if radii.is_empty() {
            return;
        }
        let sample: [usize; SAMPLES] =
            std::array::from_fn(|at| (digest([at as u32, 0, 0]) % radii.len() as u64) as usize);
        let mut sizes = sample.map(|id| radii[id]);
        sizes.sort_short_by(f32::total_cmp);
        self.usual_radius = sizes[SAMPLES * 3 / 4];
        let mut layers = sample.map(|id| filters[id].layers.to_bits());
        let count =
            |all: &[u32; SAMPLES], one: u32| all.iter().filter(|&&other| other == one).count();
        let common: [u32; COMMON_LAYERS] = std::array::from_fn(|_| {
            let rest = layers.iter().copied().filter(|&bits| bits != 0);
            let commonest = rest.max_by_key(|&bits| count(&layers, bits)).unwrap_or(0);
            layers = layers.map(|bits| if bits == commonest { 0 } else { bits });
            commonest
        });
        // Two steps of a float's exponent are a factor of four.
        const LEVEL_SHIFT: u32 = f32::MANTISSA_DIGITS;
        let usual_end = (self.usual_radius * USUAL_LEVEL_END).to_bits().cast_signed();
        let group_of = |radius: f32, filter: LayerFilter| {
            let level =
                ((radius.to_bits().cast_signed() - usual_end) >> LEVEL_SHIFT) + 1 + SMALLER_LEVELS;
            let class = common.iter().position(|&bits| bits == filter.layers.to_bits());
            match filter.layers.to_bits() {
                0 => GROUPS - 1,
                _ => {
                    class.unwrap_or(COMMON_LAYERS) * LEVELS
                        + level.clamp(0, LEVELS as i32 - 1) as usize
                }
            }
        };

        // Bodies of one kind are mostly inserted together, so they are taken in runs.
        let (mut places, mut first) = ([None; GROUPS], 0);
        while let Some((&radius, &filter)) = radii.get(first).zip(filters.get(first)) {
            let others = radii[first..].iter().zip(&filters[first..]);
            let end =
                first + others.take_while(|&other| other == (&radius, &filter)).count().max(1);
            let place = *places[group_of(radius, filter)].get_or_insert_with(|| self.open(filter));
            let grid = &mut self.grids[place];
            grid.members.extend(first as u32..end as u32);
            grid.has_one_filter &= grid.filter == filter;
            grid.filter = grid.filter.union(filter);
            grid.largest_radius = grid.largest_radius.most(radius);
            first = end;
        }
        self.grids.iter_mut().for_each(|grid| keep_headroom(&mut grid.members));
    }

    fn open(&mut self, filter: LayerFilter) -> usize {
        self.len += 1;
        self.grids.resize_with(self.grids.len().max(self.len), CellGrid::default);
        let grid = &mut self.grids[self.len - 1];
        grid.members.clear();
        (grid.filter, grid.has_one_filter, grid.largest_radius) = (filter, true, 0.0);
        self.len - 1
    }

    pub fn sort(&mut self, isa: Isa, group: usize, discs: Discs<'_>) {
        self.grids[group].sort(isa, discs, self.usual_radius);
    }
}

/// The center and the radius of a disc around a box. The radius is above that of any disc in it.
#[inline]
pub(crate) fn bounding_disc(local: Aabb) -> (Vec2, f32) {
    let slack =
        (local.min.x.abs() + local.min.y.abs() + local.max.x.abs() + local.max.y.abs()) * 1e-6;
    (local.center(), local.size().length() * 0.5 + slack + f32::MIN_POSITIVE)
}

/// The groups of a world's unfixed bodies, whose ids are their rows. No result depends on whether a
/// grid was sorted before.
#[derive(Debug, Default)]
pub(crate) struct BodyCells {
    pub groups: CellGroups,
    /// The version of the bodies that the groups are for.
    grouped_for: Option<u64>,
    /// For each group, the version of the positions at its last sort, unless an update has ended since.
    sorted_for: Vec<Option<u64>>,
    /// These are filled unless every body is a circle.
    radii: Vec<f32>,
    offsets: Vec<Vec2>,
    centers: [Vec<f32>; 2],
    centered_for: Option<u64>,
}

impl BodyCells {
    /// Brings the groups up to date, but sorts none.
    pub fn regroup(&mut self, set: &BodySet) {
        if self.grouped_for.replace(set.version.get()) == Some(set.version.get()) {
            return;
        }
        zone!("group bodies");
        self.radii.clear();
        self.offsets.clear();
        self.centered_for = None;
        if set.counts.not_circles > 0 {
            for (&radius, bounds) in set.radii.flat().iter().zip(set.local_bounds.flat()) {
                let (offset, radius) =
                    if radius > 0.0 { (Vec2::ZERO, radius) } else { bounding_disc(bounds.local()) };
                self.radii.push(radius);
                self.offsets.push(offset);
            }
        }
        if self.offsets.iter().all(|&offset| offset == Vec2::ZERO) {
            self.offsets.clear();
        }
        let radii = if self.radii.is_empty() { set.radii.flat() } else { &self.radii };
        self.groups.regroup(radii, set.layer_filters.flat());
        self.sorted_for.clear();
        self.sorted_for.resize(self.groups.grids().len(), None);
    }

    /// The radius of each body's bounding disc.
    #[inline]
    pub fn radii<'a>(&'a self, set: &'a BodySet) -> &'a [f32] {
        if self.radii.is_empty() { set.radii.flat() } else { &self.radii }
    }

    /// Each body's [offset](Self::offset), or none if all are zero.
    pub fn offsets(&self) -> &[Vec2] {
        &self.offsets
    }

    /// From a body's position to the center of its disc.
    #[inline(always)]
    pub fn offset(&self, row: usize) -> Vec2 {
        self.offsets.get(row).copied().unwrap_or_default()
    }

    /// Whether a group was sorted in this step, so that its bodies have probably not moved far.
    pub fn is_recent(&self, group: usize) -> bool {
        self.sorted_for[group].is_some()
    }

    pub fn has_recent(&self) -> bool {
        self.sorted_for.iter().any(Option::is_some)
    }

    /// About the width of most bodies.
    pub fn usual_cell(&self) -> f32 {
        2.0 * self.groups.usual_radius
    }

    pub fn end_step(&mut self) {
        self.sorted_for.fill(None);
    }

    /// Sorts a group by where its bodies are now, unless it is sorted so.
    pub fn sort(&mut self, isa: Isa, set: &BodySet, group: usize) {
        let version = Some(set.positions_version.get());
        if std::mem::replace(&mut self.sorted_for[group], version) == version {
            return;
        }
        zone!("sort bodies");
        let (mut xs, mut ys) = (set.xs.flat(), set.ys.flat());
        if !self.offsets.is_empty() {
            let [center_xs, center_ys] =
                self.centers.each_mut().map(|column| room(column, set.len()));
            if std::mem::replace(&mut self.centered_for, version) != version {
                for (row, offset) in self.offsets.iter().enumerate() {
                    (center_xs[row], center_ys[row]) = (xs[row] + offset.x, ys[row] + offset.y);
                }
            }
            (xs, ys) = (center_xs, center_ys);
        }
        let radii = if self.radii.is_empty() { set.radii.flat() } else { &self.radii };
        self.groups.sort(isa, group, Discs { xs, ys, radii });
    }
}
