//! Dense structure-of-arrays (SoA) storage for bodies, so that an update streams through only the
//! columns that it needs. A body's index in the columns is its row. A world has two sets: unfixed
//! bodies and fixed ones.

use std::hash::Hasher;

use super::arrivals::{Arrivals, Tick};
use super::body::{Body, BodyProperties, Flags};
use super::bounds::{LocalBounds, local_bounds_of};
use super::path_log::{Mark, PathLog};
use super::query_counter::QueryCounter;
use super::version::StateVersion;
use crate::broad::layers::{LayerFilter, Layers};
use crate::bvh::{Bvh, BvhBuilder, BvhEntry};
use crate::geometry::{Aabb, PlacedShape, Pose, Rotation, Shape, ShapeView, Sides, Vec2};
use crate::hash::digest;
use crate::ids::BodyHandle;
use crate::lazy::Lazy;
use crate::narrow::labeled::RowShape;
use crate::narrow::shapes::ShapeClass;
use crate::paged::PagedVec;
use crate::profile::zone;
use crate::simd::set_lanes;
use crate::simd::{Isa, dispatch};

/// What an exact test reads, besides the position, in one cache line.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(crate) struct BodyRecord {
    pub shape: Shape,
    pub rotation: Rotation,
    pub properties: BodyProperties,
    pub shape_class: ShapeClass,
    /// The slot of the body's handle.
    pub slot: u32,
}

#[inline]
fn row_shape(shape: &Shape, rotation: Rotation) -> RowShape {
    match shape.view() {
        ShapeView::Circle { center: Vec2::ZERO, .. } => RowShape::Circle,
        ShapeView::Box(Aabb { min, max }) if rotation.keeps_axes() && min == -max => RowShape::Box,
        _ => RowShape::Bounds,
    }
}

/// Typical sizes and motions are estimated from a sample of this many bodies.
const SAMPLES: usize = 31;

/// How many bodies use each optional feature, so that a step that none needs can be skipped.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FeatureCounts {
    pub not_circles: usize,
    /// Those whose row is [`RowShape::Bounds`].
    pub bounds_only: usize,
    /// Those that lack the default layer in their layers or their mask. If there are none, every
    /// pair passes the layer filter.
    pub off_default_layer: usize,
    /// Those that are sensors or ask for events.
    pub listening: usize,
    pub fast: usize,
    pub stopping: usize,
    pub tile_events: usize,
    pub partly_solid: usize,
    /// Those whose priority is not zero.
    pub ranked: usize,
    pub sensors: usize,
    pub face_contacts: usize,
    pub without_contacts: usize,
    /// Every layer that a body of the set has ever been on. It is used only to skip searches, so
    /// stale bits are harmless.
    pub layers: u32,
}

impl FeatureCounts {
    #[inline(always)]
    fn count(&mut self, shape: &Shape, row: RowShape, properties: &BodyProperties, change: isize) {
        let flags = properties.flags;
        let add = |total: &mut usize, counts: bool| {
            *total = total.wrapping_add_signed(change * isize::from(counts));
        };
        add(&mut self.not_circles, shape.as_circle().is_none());
        add(&mut self.bounds_only, row == RowShape::Bounds);
        let LayerFilter { layers, mask } = properties.active_filter();
        self.layers |= layers.to_bits();
        add(&mut self.off_default_layer, !Layers::DEFAULT.intersects(layers & mask));
        add(&mut self.listening, flags.any(Flags::LISTENING));
        add(&mut self.partly_solid, properties.solid_sides != Sides::ALL);
        add(&mut self.ranked, properties.priority != 0);
        add(&mut self.sensors, flags.any(Flags::SENSOR));
        add(&mut self.fast, flags.any(Flags::FAST));
        add(&mut self.stopping, flags.any(Flags::STOPS_AT_SOLIDS));
        add(&mut self.tile_events, flags.any(Flags::TILE_EVENTS));
        add(&mut self.without_contacts, flags.any(Flags::WITHOUT_CONTACTS));
        add(&mut self.face_contacts, flags.any(Flags::FACE_CONTACTS));
    }
}

/// The columns of unfixed bodies are [flat](PagedVec::flat). Those of fixed bodies are paged, so
/// that changing one after a snapshot copies little.
#[derive(Debug)]
pub(crate) struct BodySet {
    pub is_fixed: bool,
    pub records: PagedVec<BodyRecord>,
    pub handles: PagedVec<BodyHandle>,
    pub xs: PagedVec<f32>,
    pub ys: PagedVec<f32>,
    /// Positions at the last update, insertion or teleport: where sweeps start.
    pub start_xs: PagedVec<f32>,
    pub start_ys: PagedVec<f32>,
    pub arrivals: Arrivals,
    pub path_log: PathLog,
    /// The share of its displacement that each body had room for when it last moved in a crowd.
    pub paces: PagedVec<f32>,

    // The columns below are derived from `records`, for loops that stream through one field.
    /// Zero for a shape that is not a circle.
    pub radii: PagedVec<f32>,
    /// Each body's AABB relative to its position.
    pub local_bounds: PagedVec<LocalBounds>,
    pub row_shapes: PagedVec<RowShape>,
    /// Each body's layers and mask, or none if it is disabled.
    pub layer_filters: PagedVec<LayerFilter>,
    pub flags: PagedVec<Flags>,
    pub user_data: PagedVec<u64>,
    pub counts: FeatureCounts,
    pub index: Lazy<Bvh, BvhBuilder>,
    pub query_counter: QueryCounter,
    /// Changes whenever the records or handles do, and so covers every column derived from them.
    pub version: StateVersion,
    /// Changes whenever a body moves.
    pub positions_version: StateVersion,
}

impl Clone for BodySet {
    fn clone(&self) -> Self {
        let mut copy = Self::new(self.is_fixed);
        copy.clone_from(self);
        copy
    }

    /// A snapshot of bodies that have only moved copies only their positions and last moves, a
    /// quarter of the whole.
    fn clone_from(&mut self, source: &Self) {
        macro_rules! copy {
            ($($field:ident),+) => { $(self.$field.clone_from(&source.$field);)+ };
        }
        copy!(is_fixed, xs, ys, start_xs, start_ys, arrivals, path_log, paces);
        copy!(counts, index, query_counter, positions_version);
        if self.version.get() != source.version.get() {
            copy!(
                version,
                records,
                handles,
                radii,
                local_bounds,
                row_shapes,
                layer_filters,
                flags,
                user_data
            );
        }
    }
}

impl BodySet {
    pub fn new(is_fixed: bool) -> Self {
        Self {
            is_fixed,
            records: PagedVec::shared(is_fixed),
            handles: PagedVec::shared(is_fixed),
            xs: PagedVec::shared(is_fixed),
            ys: PagedVec::shared(is_fixed),
            start_xs: PagedVec::shared(is_fixed),
            start_ys: PagedVec::shared(is_fixed),
            arrivals: Arrivals::new(is_fixed),
            path_log: PathLog::default(),
            paces: PagedVec::shared(is_fixed),
            radii: PagedVec::shared(is_fixed),
            local_bounds: PagedVec::shared(is_fixed),
            row_shapes: PagedVec::shared(is_fixed),
            layer_filters: PagedVec::shared(is_fixed),
            flags: PagedVec::shared(is_fixed),
            user_data: PagedVec::shared(is_fixed),
            counts: FeatureCounts::default(),
            index: Lazy::default(),
            query_counter: QueryCounter::default(),
            version: StateVersion::default(),
            positions_version: StateVersion::default(),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.records.len()
    }

    #[inline(always)]
    pub fn position(&self, row: usize) -> Vec2 {
        Vec2::new(self.xs[row], self.ys[row])
    }

    #[inline(always)]
    pub fn start(&self, row: usize) -> Vec2 {
        Vec2::new(self.start_xs[row], self.start_ys[row])
    }

    #[inline(always)]
    pub fn pose(&self, row: usize) -> Pose {
        Pose { position: self.position(row), rotation: self.records[row].rotation }
    }

    #[inline(always)]
    pub fn placed_at(&self, row: usize, position: Vec2) -> PlacedShape<'_> {
        let record = &self.records[row];
        PlacedShape::new(&record.shape, Pose { position, rotation: record.rotation })
    }

    #[inline]
    pub fn bounds(&self, row: usize) -> Aabb {
        self.local_bounds[row].bounds_at(self.position(row))
    }

    #[inline]
    pub fn entry(&self, row: usize) -> BvhEntry {
        BvhEntry { bounds: self.bounds(row), layer_filter: self.layer_filters[row], id: row as u32 }
    }

    #[inline]
    pub fn entries(&self) -> impl Iterator<Item = BvhEntry> {
        (0..self.len()).map(|row| self.entry(row))
    }

    /// A pseudorandom sample of rows, which depends only on the set's length. It is empty if the
    /// set is.
    pub fn sample(&self) -> impl ExactSizeIterator<Item = usize> {
        let len = self.len() as u64;
        (0..if len == 0 { 0 } else { SAMPLES as u32 })
            .map(move |at| (digest([at, 0, 0]) % len) as usize)
    }

    /// The median of a measure over the sample, or zero.
    pub fn median(&self, measure: impl Fn(usize) -> f32) -> f32 {
        let mut values = [0.0; SAMPLES];
        values.iter_mut().zip(self.sample()).for_each(|(value, row)| *value = measure(row));
        *values.select_nth_unstable_by(SAMPLES / 2, f32::total_cmp).1
    }

    /// Replaces a list with the [entries](Self::entries) of unfixed bodies, in vector code.
    fn fill_entries(&self, isa: Isa, entries: &mut Vec<BvhEntry>) {
        const BLOCK: usize = 256;
        entries.resize(self.len(), BvhEntry::VACANT);
        let [min_x, min_y, max_x, max_y] = &mut [[0.0; BLOCK]; 4];
        dispatch!(isa, _simd => for (block, entries) in entries.chunks_mut(BLOCK).enumerate() {
            let (first, len) = (block * BLOCK, entries.len().min(BLOCK));
            let edges = [&mut min_x[..len], min_y, max_x, max_y];
            self.fill_bounds(first, edges, |local_bounds, at, _| local_bounds.bounds_at(at));
            let layer_filters = &self.layer_filters.flat()[first..][..len];
            for at in 0..len {
                let bounds = Aabb::new([min_x[at], min_y[at]], [max_x[at], max_y[at]]);
                entries[at] = BvhEntry { bounds, layer_filter: layer_filters[at], id: (first + at) as u32 };
            }
        });
    }

    /// Writes a box for each unfixed body from row `first` on, as many as `min_x` holds. `bounds`
    /// makes it from the body's local bounds, position and start. Slices of one known length let
    /// the compiler vectorize this.
    #[inline(always)]
    pub fn fill_bounds(
        &self,
        first: usize,
        [min_x, min_y, max_x, max_y]: [&mut [f32]; 4],
        bounds: impl Fn(LocalBounds, Vec2, Vec2) -> Aabb,
    ) {
        let len = min_x.len();
        let (min_y, max_x, max_y) = (&mut min_y[..len], &mut max_x[..len], &mut max_y[..len]);
        let (xs, ys) = (&self.xs.flat()[first..][..len], &self.ys.flat()[first..][..len]);
        let (start_xs, start_ys) =
            (&self.start_xs.flat()[first..][..len], &self.start_ys.flat()[first..][..len]);
        let local_bounds = &self.local_bounds.flat()[first..][..len];
        for at in 0..len {
            let (position, start) =
                (Vec2::new(xs[at], ys[at]), Vec2::new(start_xs[at], start_ys[at]));
            let Aabb { min, max } = bounds(local_bounds[at], position, start);
            (min_x[at], min_y[at], max_x[at], max_y[at]) = (min.x, min.y, max.x, max.y);
        }
    }

    /// Prefetches what an exact test of these bodies reads, so that the cache misses overlap.
    #[inline(always)]
    pub fn prefetch(&self, rows: &[u32]) {
        for row in rows.iter().map(|&row| row as usize) {
            self.xs.prefetch(row);
            self.ys.prefetch(row);
            self.handles.prefetch(row);
            match self.counts.not_circles {
                0 => self.radii.prefetch(row),
                _ => self.records.prefetch(row),
            }
        }
    }

    /// The set's BVH, built or brought up to date if need be. An empty set has none.
    #[inline]
    pub fn tree(&self, isa: Isa) -> Option<&Bvh> {
        let build = |tree: &mut Bvh, builder: &mut BvhBuilder| {
            zone!("query index");
            if self.is_fixed {
                // Fixed bodies are many and their builds are rare, so no buffer is kept.
                let mut flat = Bvh::default();
                BvhBuilder::default().build(isa, &mut flat, self.len(), self.entries());
                *tree = flat.shared();
            } else {
                builder.refresh(isa, tree, |entries| self.fill_entries(isa, entries));
            }
        };
        (self.len() > 0).then(|| self.index.get_or_build(build))
    }

    pub fn discard_index(&mut self) {
        self.index.discard();
        self.query_counter.restart();
    }

    pub fn push(&mut self, handle: BodyHandle, body: &Body, now: Tick) {
        let &Body { ref shape, pose: Pose { position, rotation }, properties, .. } = body;
        let row = self.len();
        self.version.outdate();
        self.xs.push(position.x);
        self.ys.push(position.y);
        self.start_xs.push(position.x);
        self.start_ys.push(position.y);
        self.arrivals.push(now);
        self.paces.push(1.0);
        self.handles.push(handle);
        self.path_log.restart(handle, properties.flags);
        self.radii.push(shape.as_circle().unwrap_or(0.0));
        self.local_bounds.push(local_bounds_of(shape, rotation));
        self.layer_filters.push(properties.active_filter());
        self.flags.push(properties.flags);
        self.user_data.push(properties.user_data);
        let (shape_class, row_shape) =
            (ShapeClass::of(shape, rotation), row_shape(shape, rotation));
        self.row_shapes.push(row_shape);
        self.counts.count(shape, row_shape, &body.properties, 1);
        let (shape, slot) = (shape.clone(), handle.slot);
        self.records.push(BodyRecord { shape, rotation, properties, shape_class, slot });
        self.reindex(row, Bvh::insert);
    }

    /// Prefetches a row of every column, so that the cache misses of a removal overlap.
    #[inline]
    pub fn prefetch_row(&self, row: usize) {
        for column in [&self.xs, &self.ys, &self.start_xs, &self.start_ys, &self.radii, &self.paces]
        {
            column.prefetch(row);
        }
        self.arrivals.prefetch(row);
        self.records.prefetch(row);
        self.handles.prefetch(row);
        self.local_bounds.prefetch(row);
        self.row_shapes.prefetch(row);
        self.layer_filters.prefetch(row);
        self.flags.prefetch(row);
        self.user_data.prefetch(row);
    }

    /// The last row takes the place of the removed one.
    pub fn swap_remove(&mut self, row: usize) {
        let last = self.len() - 1;
        self.version.outdate();
        self.count(row, -1);
        self.reindex(row, |tree, removed| {
            tree.remove(removed.id);
            if row != last {
                tree.renumber(last as u32, removed.id);
            }
        });
        self.xs.swap_remove(row);
        self.ys.swap_remove(row);
        self.start_xs.swap_remove(row);
        self.start_ys.swap_remove(row);
        self.arrivals.swap_remove(row);
        self.paces.swap_remove(row);
        self.handles.swap_remove(row);
        self.radii.swap_remove(row);
        self.local_bounds.swap_remove(row);
        self.row_shapes.swap_remove(row);
        self.layer_filters.swap_remove(row);
        self.flags.swap_remove(row);
        self.user_data.swap_remove(row);
        self.records.swap_remove(row);
    }

    /// Appends the rows that have a flag, or else those that lack it.
    pub fn list_rows(&self, flag: Flags, has_it: bool, rows: &mut Vec<u32>) {
        let mut first = 0;
        for flags in self.flags.slices().flat_map(|page| page.chunks(32)) {
            let is_listed =
                |(at, flags): (usize, &Flags)| u32::from(flags.any(flag) == has_it) << at;
            let lanes = flags.iter().enumerate().map(is_listed).sum();
            rows.extend(set_lanes(lanes).map(|lane| first + lane as u32));
            first += flags.len() as u32;
        }
    }

    /// A copy of the body in a row.
    pub fn body(&self, row: usize) -> Body {
        let BodyRecord { ref shape, properties, .. } = self.records[row];
        Body { shape: shape.clone(), pose: self.pose(row), fixed: self.is_fixed, properties }
    }

    pub fn set_rotation(&mut self, row: usize, rotation: Rotation) {
        self.version.outdate();
        let record = &mut self.records[row];
        let is_logged = record.properties.flags.any(Flags::SWEPT_WITH_ROTATION) && !self.is_fixed;
        if is_logged && record.rotation != rotation {
            self.path_log.marks.push((self.handles[row], Mark::TurnedFrom(record.rotation)));
        }
        self.counts.bounds_only -= usize::from(self.row_shapes[row] == RowShape::Bounds);
        record.rotation = rotation;
        record.shape_class = ShapeClass::of(&record.shape, rotation);
        self.row_shapes[row] = row_shape(&record.shape, rotation);
        self.counts.bounds_only += usize::from(self.row_shapes[row] == RowShape::Bounds);
        self.local_bounds[row] = local_bounds_of(&record.shape, rotation);
        self.reindex(row, Bvh::replace);
    }

    pub fn set_shape(&mut self, row: usize, shape: Shape) {
        self.radii[row] = shape.as_circle().unwrap_or(0.0);
        self.edit_record(row, |record| record.shape = shape);
        self.set_rotation(row, self.records[row].rotation);
    }

    pub fn edit_properties(&mut self, row: usize, change: impl FnOnce(&mut BodyProperties)) {
        self.edit_record(row, |record| change(&mut record.properties));
        let properties = self.records[row].properties;
        self.path_log.restart(self.handles[row], self.flags[row].differences(properties.flags));
        self.flags[row] = properties.flags;
        self.user_data[row] = properties.user_data;
        if self.layer_filters[row] != properties.active_filter() {
            self.layer_filters[row] = properties.active_filter();
            self.reindex(row, Bvh::replace);
        }
    }

    fn edit_record(&mut self, row: usize, change: impl FnOnce(&mut BodyRecord)) {
        self.version.outdate();
        self.count(row, -1);
        change(&mut self.records[row]);
        self.count(row, 1);
    }

    #[inline]
    fn count(&mut self, row: usize, change: isize) {
        let BodyRecord { shape, properties, .. } = &self.records[row];
        self.counts.count(shape, self.row_shapes[row], properties, change);
    }

    /// Applies a change to the BVH if it is built, and discards the BVH once edits have degraded
    /// it.
    #[inline]
    pub(super) fn reindex(&mut self, row: usize, change: impl FnOnce(&mut Bvh, BvhEntry)) {
        if self.index.if_built().is_none() {
            return;
        }
        let entry = self.entry(row);
        if let Some(tree) = self.index.if_built() {
            change(tree, entry);
            if tree.is_worn_out() {
                self.discard_index();
            }
        }
    }

    pub fn hash_into(&self, hasher: &mut impl Hasher) {
        self.path_log.hash_into(hasher);
        for (row, record) in self.records.iter().enumerate() {
            let facing = Vec2::new(record.rotation.cos(), record.rotation.sin());
            for point in [self.position(row), self.start(row), facing] {
                hasher.write_u64(u64::from(point.x.to_bits()) << 32 | u64::from(point.y.to_bits()));
            }
            hasher.write_u32(self.paces[row].to_bits());
            record.shape.hash_into(hasher);
            record.properties.hash_into(hasher);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bodies::lookup::Lookup;
    use crate::broad::layers::Layers;

    #[test]
    fn a_record_is_one_cache_line() {
        assert_eq!(size_of::<BodyRecord>(), 64);
    }

    #[test]
    fn a_loop_that_moves_one_body_and_queries_seldom_rebuilds_the_index() {
        const BODIES: usize = 2000;
        let place = |i: usize| Vec2::new((i * 37 % 211) as f32, (i * 101 % 199) as f32);
        let mut set = BodySet::new(false);
        (0..BODIES).for_each(|i| {
            set.push(BodyHandle::from_bits(0), &Body::new(Shape::circle(1.0)).at(place(i)), Tick(0))
        });
        let mut builds = 0;
        for row in 0..BODIES {
            set.relocate(row, place(row + BODIES));
            builds += usize::from(set.index.if_built().is_none());
            set.tree(Isa::default());
        }
        assert!((2..=5).contains(&builds), "{builds} builds");
    }

    #[test]
    fn few_queries_a_frame_scan_and_many_build_the_index() {
        let mut set = BodySet::new(false);
        set.push(BodyHandle::from_bits(0), &Body::new(Shape::circle(1.0)), Tick(0));
        let scans_in_frame = |queries: usize| {
            set.discard_index();
            let scans = |_: &usize| {
                matches!(set.lookup(Isa::default(), Layers::ALL), Some(Lookup::Scan(_)))
            };
            (0..queries).filter(scans).count()
        };
        assert_eq!([3, 3, 0, 5, 500, 500, 3, 3].map(scans_in_frame), [0, 3, 0, 5, 8, 0, 0, 3]);
    }
}
