//! Builds the broad phase's input, in structure-of-arrays form: one entry for each body, or for
//! each piece of a large body (see `pieces`). An entry's label holds its body id and shape kind.
//!
//! If all bodies are circles, the world's own columns can be used without a copy. Otherwise each
//! entry is a center and half extents, which still represent a circle or a centered box exactly.

use super::pieces::{PieceRule, Pieces};
use crate::bodies::Flags;
use crate::bodies::{BodyRef, BodySet, BodyStore, FIXED};
use crate::broad::layers::{LayerFilter, Layers};
use crate::broad::{Bodies, Filter, LABEL_INDEX, PASSIVE, RowLayout};
use crate::geometry::{Aabb, Vec2, sum_up};
use crate::narrow::labeled::RowShape;
use crate::parallel;
use crate::profile::zone;
use crate::scratch::room;
use crate::simd::{Isa, dispatch};

// A body's id serves as its label, so the `FIXED` bit also marks the entry as passive: two passive
// entries never pair.
const _: () = assert!(FIXED == PASSIVE);

/// Copying is quick, so a task needs this many rows to repay its start.
const ROWS_PER_TASK: usize = 32_768;
/// Rows are filled in blocks of this size, so that a block with no off-center shape can skip a
/// pass.
const RUN: usize = 256;

/// With fewer bodies than this, a second search for those that their layers keep apart costs more
/// than it saves.
const LEAST_ALOOF: usize = 256;

/// The broad phase's input for one update.
pub(super) struct BroadPhaseInput<'a> {
    pub bodies: Bodies<'a>,
    /// Bodies that never pair with each other, so that they need only be searched against `bodies`.
    pub aloof: Option<Bodies<'a>>,
    pub filter: Option<Filter<'a>>,
    pub has_pieces: bool,
    /// Whether every entry is a [`RowShape::Box`], so that pairs need no sorting by shape.
    pub only_boxes: bool,
}

#[derive(Default)]
pub(super) struct BroadPhaseEntries {
    columns: EntryColumns,
    box_sizes: BoxSizes,
    aloof: EntryColumns,
    pieces: Pieces,
    fixed: FixedEntries,
}

/// The fixed bodies' entries, cached for as long as those bodies do not change.
#[derive(Default)]
struct FixedEntries {
    /// The version of the fixed bodies, and how they were cut into pieces.
    made_for: Option<(u64, Option<PieceRule>)>,
    columns: EntryColumns,
    pieces: Pieces,
    /// By row.
    layer_filters: Vec<LayerFilter>,
    summary: LayerSummary,
}

/// Half the width and height of each unfixed body, for a world of centered boxes. They are cached
/// for as long as the bodies only move.
#[derive(Default)]
struct BoxSizes {
    /// The version of the bodies.
    made_for: Option<u64>,
    columns: [Vec<f32>; 2],
}

/// A summary of some bodies' layer filters, which decides whether pairs need filtering at all.
#[derive(Clone, Copy)]
struct LayerSummary {
    union: LayerFilter,
    /// The layers that every body is on and also has in its mask. If there is one, every pair
    /// passes the filter.
    shared: Layers,
    /// How many bodies can pair with nothing, and so need no entry.
    left_out: usize,
}

impl Default for LayerSummary {
    fn default() -> Self {
        Self { union: LayerFilter::NONE, shared: Layers::ALL, left_out: 0 }
    }
}

impl LayerSummary {
    /// Summarizes the filters that can pair with `others`, and counts the rest as left out.
    #[inline(always)]
    fn of(layer_filters: &[LayerFilter], others: LayerFilter) -> Self {
        let (mut layers, mut mask, mut shared, mut left_out) = (0, 0, u32::MAX, 0u32);
        for layer_filter in layer_filters {
            let counts = if layer_filter.meets(others) { u32::MAX } else { 0 };
            layers |= layer_filter.layers.to_bits() & counts;
            mask |= layer_filter.mask.to_bits() & counts;
            shared &= (layer_filter.layers & layer_filter.mask).to_bits() | !counts;
            left_out += !counts & 1;
        }
        let union = LayerFilter { layers: layers.into(), mask: mask.into() };
        Self { union, shared: shared.into(), left_out: left_out as usize }
    }
}

/// The shapes of all the entries, which decide their columns.
#[derive(Clone, Copy, PartialEq)]
enum EntryShapes {
    Circles,
    CenteredBoxes,
    Mixed,
}

impl EntryShapes {
    fn of(sets: &[&BodySet]) -> Self {
        let is_boxes =
            |set: &&BodySet| set.counts.not_circles - set.counts.bounds_only == set.len();
        if sets.iter().all(|set| set.counts.not_circles == 0) {
            Self::Circles
        } else if sets.iter().all(is_boxes) {
            Self::CenteredBoxes
        } else {
            Self::Mixed
        }
    }
}

/// Why some unfixed bodies never pair with each other.
#[derive(Clone, Copy)]
enum Aloof {
    WithoutContacts,
    /// Their filters lie within this one, which does not meet itself.
    ByLayers(LayerFilter),
}

impl Aloof {
    #[inline]
    fn includes(self, set: &BodySet, row: usize) -> bool {
        match self {
            Self::WithoutContacts => set.flags[row].any(Flags::WITHOUT_CONTACTS),
            Self::ByLayers(filter) => filter.union(set.layer_filters[row]) == filter,
        }
    }
}

/// What the layers of a search's bodies rule out.
struct LayerRules {
    /// The union of all the filters.
    everyone: LayerFilter,
    leaves_bodies_out: bool,
    leaves_pairs_out: bool,
}

impl LayerRules {
    fn of(isa: Isa, set: &BodySet, fixed: LayerSummary) -> Self {
        let layer_filters = set.layer_filters.flat();
        let (mut everyone, mut summary) =
            (LayerFilter::ALL, LayerSummary { shared: Layers::DEFAULT, ..LayerSummary::default() });
        if set.counts.off_default_layer > 0 {
            dispatch!(isa, _simd => {
                everyone = LayerSummary::of(layer_filters, LayerFilter::ALL).union.union(fixed.union);
                summary = LayerSummary::of(layer_filters, everyone);
            });
        }
        let leaves_pairs_out = !summary.shared.intersects(fixed.shared);
        Self { everyone, leaves_bodies_out: summary.left_out > 0, leaves_pairs_out }
    }
}

impl BroadPhaseEntries {
    pub fn prepare<'a>(
        &'a mut self,
        isa: Isa,
        store: &'a BodyStore,
        with_fixed: bool,
        is_built_in: bool,
    ) -> BroadPhaseInput<'a> {
        zone!("entries");
        let (set, Self { columns, box_sizes, aloof, pieces, fixed }) = (&store.moving, self);
        let with_fixed = with_fixed && store.fixed().len() > 0;
        let shapes = EntryShapes::of(&store.sets()[..=usize::from(with_fixed)]);
        let (all_circles, only_boxes) =
            (shapes == EntryShapes::Circles, shapes == EntryShapes::CenteredBoxes);
        let rule = (is_built_in && !all_circles).then(|| PieceRule::fitting(set));
        let fixed = with_fixed.then(|| fixed.refresh(store, rule));

        let layers = LayerRules::of(isa, set, fixed.map(|fixed| fixed.summary).unwrap_or_default());
        let own_filters = set.layer_filters.flat();
        let fixed_filters = fixed.map_or(&[][..], |fixed| &fixed.layer_filters);
        let layer_filters = layers.leaves_pairs_out.then_some([own_filters, fixed_filters]);
        let filter = (with_fixed || layers.leaves_pairs_out).then_some(Filter { layer_filters });
        let why_aloof = match set.counts.without_contacts {
            _ if !is_built_in => None,
            0 => layers.leaves_pairs_out.then(|| aloof_filter(set)).flatten().map(Aloof::ByLayers),
            _ => Some(Aloof::WithoutContacts),
        };

        let is_one_to_one = !with_fixed && !layers.leaves_bodies_out && why_aloof.is_none();
        if is_one_to_one && shapes != EntryShapes::Mixed {
            let (xs, ys) = (set.xs.flat(), set.ys.flat());
            let bodies = if all_circles {
                Bodies::circles(xs, ys, set.radii.flat())
            } else {
                let [widths, heights] = box_sizes.refresh(isa, set);
                Bodies::new(RowLayout::Centered, [xs, ys, widths, heights])
            };
            return BroadPhaseInput { bodies, aloof: None, filter, has_pieces: false, only_boxes };
        }
        columns.fill(isa, set, all_circles);
        pieces.cut(set, rule.filter(|_| set.counts.not_circles > 0));
        if layers.leaves_bodies_out || !pieces.rows().is_empty() {
            let mut cut_rows = pieces.rows().iter().peekable();
            columns.retain(|row| {
                cut_rows.next_if_eq(&&row).is_none()
                    && own_filters[row as usize].meets(layers.everyone)
            });
            columns.add_pieces(pieces);
        }
        if let Some(why) = why_aloof {
            std::mem::swap(columns, aloof);
            aloof.move_out(columns, |row| !why.includes(set, row as usize));
            // The two buffers are swapped each frame, so each needs capacity for all the entries.
            columns.grow(aloof.len);
            columns.len -= aloof.len;
        }
        let mut has_pieces = !pieces.rows().is_empty();
        if let Some(fixed) = fixed {
            columns.append(&fixed.columns, all_circles);
            has_pieces |= !fixed.pieces.rows().is_empty();
        }
        let (bodies, aloof) =
            (columns.bodies(all_circles), why_aloof.map(|_| aloof.bodies(all_circles)));
        BroadPhaseInput { bodies, aloof, filter, has_pieces, only_boxes }
    }
}

/// Looks in a sample for a majority of bodies whose layers keep them from pairing with
/// each other, such as bullets. Returns the union of their filters. However dense they are, they
/// cost little if they are searched only against the other bodies.
fn aloof_filter(set: &BodySet) -> Option<LayerFilter> {
    let layer_filters = || set.sample().map(|row| set.layer_filters[row]);
    let union = layer_filters().fold(LayerFilter::NONE, |union, layer_filter| {
        let wider = union.union(layer_filter);
        if wider.meets(wider) { union } else { wider }
    });
    let members = layer_filters()
        .filter(|&layer_filter| {
            layer_filter != LayerFilter::NONE && union.union(layer_filter) == union
        })
        .count();
    let enabled = layer_filters().filter(|&layer_filter| layer_filter != LayerFilter::NONE).count();
    (set.len() >= LEAST_ALOOF && 4 * members > 3 * enabled).then_some(union)
}

impl FixedEntries {
    fn refresh(&mut self, store: &BodyStore, rule: Option<PieceRule>) -> &Self {
        let set = store.fixed();
        let wanted = (store.fixed_version(), rule.filter(|_| set.counts.not_circles > 0));
        if self.made_for.replace(wanted) != Some(wanted) {
            zone!("fixed entries");
            self.layer_filters.clear();
            self.layer_filters.extend(set.layer_filters.iter());
            self.summary = LayerSummary::of(&self.layer_filters, LayerFilter::ALL);
            self.pieces.cut(set, wanted.1);
            self.columns.len = 0;
            let mut cut_rows = self.pieces.rows().iter().peekable();
            for (row, layer_filter) in self.layer_filters.iter().enumerate() {
                if cut_rows.next_if_eq(&&(row as u32)).is_none()
                    && layer_filter.meets(LayerFilter::ALL)
                {
                    let (shape, local_bounds, at) =
                        (set.row_shapes[row], set.local_bounds[row], set.position(row));
                    let row_of_body = match shape {
                        RowShape::Circle | RowShape::Box => [at, local_bounds.local().max],
                        _ => centered(local_bounds.bounds_at(at)),
                    };
                    self.columns.push(row_of_body, shape.label(BodyRef { set, row }.id()));
                }
            }
            self.columns.add_pieces(&self.pieces);
        }
        self
    }
}

impl BoxSizes {
    fn refresh(&mut self, isa: Isa, set: &BodySet) -> [&[f32]; 2] {
        let [widths, heights] = self.columns.each_mut().map(|column| room(column, set.len()));
        if self.made_for.replace(set.version.get()) == Some(set.version.get()) {
            return [widths, heights];
        }
        let chunks = widths.chunks_mut(ROWS_PER_TASK).zip(heights.chunks_mut(ROWS_PER_TASK));
        parallel::for_each_job(
            chunks.zip(set.local_bounds.flat().chunks(ROWS_PER_TASK)),
            |((widths, heights), local_bounds)| {
                dispatch!(isa, _simd => {
                    for ((width, height), bounds) in widths.iter_mut().zip(heights).zip(local_bounds) {
                        (*width, *height) = bounds.local().max.into();
                    }
                });
            },
        );
        [widths, heights]
    }
}

/// Converts a box to a center and half extents. They are rounded up to cover the box, and are exact
/// if `f32` can represent them.
#[inline(always)]
fn centered(Aabb { min, max }: Aabb) -> [Vec2; 2] {
    let center = (min + max) * 0.5;
    let half = |min: f32, center: f32, max: f32| {
        let (below, above) = (sum_up(center, -min), sum_up(max, -center));
        if below < above { above } else { below }
    };
    [center, Vec2::new(half(min.x, center.x, max.x), half(min.y, center.y, max.y))]
}

#[derive(Default)]
struct EntryColumns {
    /// x, y, half the width and half the height. Circles alone do not use the last.
    fields: [Vec<f32>; 4],
    labels: Vec<u32>,
    len: usize,
}

impl EntryColumns {
    /// Lengthens the columns, and returns the new part of each.
    fn grow(&mut self, count: usize) -> ([&mut [f32]; 4], &mut [u32]) {
        let start = self.len;
        self.len += count;
        let fields = self.fields.each_mut().map(|field| &mut room(field, self.len)[start..]);
        (fields, &mut room(&mut self.labels, self.len)[start..])
    }

    fn push(&mut self, [center, half]: [Vec2; 2], label: u32) {
        let ([xs, ys, widths, heights], labels) = self.grow(1);
        (xs[0], ys[0], widths[0], heights[0], labels[0]) =
            (center.x, center.y, half.x, half.y, label);
    }

    fn add_pieces(&mut self, pieces: &Pieces) {
        for &(id, bounds) in pieces.boxes() {
            self.push(centered(bounds), RowShape::Piece.label(id));
        }
    }

    fn append(&mut self, other: &Self, all_circles: bool) {
        let (fields, labels) = self.grow(other.len);
        labels.copy_from_slice(&other.labels[..other.len]);
        for (field, from) in
            fields.into_iter().zip(&other.fields).take(4 - usize::from(all_circles))
        {
            field.copy_from_slice(&from[..other.len]);
        }
    }

    /// Keeps the entries for whose body rows `wanted` is true. It is called in the order of the
    /// entries.
    fn retain(&mut self, mut wanted: impl FnMut(u32) -> bool) {
        let mut kept = 0;
        for at in 0..self.len {
            let label = self.labels[at];
            self.labels[kept] = label;
            self.fields.iter_mut().for_each(|field| field[kept] = field[at]);
            kept += usize::from(wanted(label & LABEL_INDEX));
        }
        self.len = kept;
    }

    /// Moves the few entries whose body rows are `chosen` into `others`, which is cleared first.
    /// The last entries fill the gaps.
    fn move_out(&mut self, others: &mut Self, chosen: impl Fn(u32) -> bool) {
        others.len = 0;
        for at in (0..self.len).rev() {
            if chosen(self.labels[at] & LABEL_INDEX) {
                self.len -= 1;
                let (fields, labels) = others.grow(1);
                for (to, from) in fields.into_iter().zip(&mut self.fields) {
                    (to[0], from[at]) = (from[at], from[self.len]);
                }
                (labels[0], self.labels[at]) = (self.labels[at], self.labels[self.len]);
            }
        }
    }

    fn bodies(&self, all_circles: bool) -> Bodies<'_> {
        let [xs, ys, widths, heights] = self.fields.each_ref().map(|field| &field[..self.len]);
        let bodies = match all_circles {
            true => Bodies::circles(xs, ys, widths),
            false => Bodies::new(RowLayout::Centered, [xs, ys, widths, heights]),
        };
        Bodies { labels: &self.labels[..self.len], ..bodies }
    }

    /// Starts anew, with an entry for each unfixed body.
    fn fill(&mut self, isa: Isa, set: &BodySet, all_circles: bool) {
        self.len = 0;
        let (mut fields, mut labels) = self.grow(set.len());
        let tasks = parallel::task_count(set.len(), ROWS_PER_TASK);
        let jobs = (0..tasks).map(|task| {
            let rows = parallel::share(set.len(), task, tasks);
            let fields = fields.each_mut().map(|field| parallel::take(field, rows.len()));
            (parallel::take(&mut labels, rows.len()), fields, rows)
        });
        parallel::for_each_job(jobs, |(labels, mut fields, rows)| {
            let shapes = &set.row_shapes.flat()[rows.clone()];
            for ((label, shape), row) in labels.iter_mut().zip(shapes).zip(rows.start as u32..) {
                *label = shape.label(row);
            }
            if all_circles {
                for (field, from) in fields.into_iter().zip([&set.xs, &set.ys, &set.radii]) {
                    field.copy_from_slice(&from.flat()[rows.clone()]);
                }
                return;
            }
            dispatch!(isa, _simd => {
                for (shapes, first) in shapes.chunks(RUN).zip(rows.clone().step_by(RUN)) {
                    let fields = fields.each_mut().map(|field| parallel::take(field, shapes.len()));
                    fill_run(set, first, shapes, fields);
                }
            });
        });
    }
}

/// Slices of one known length let the compiler vectorize this.
#[inline(always)]
fn fill_run(set: &BodySet, first: usize, shapes: &[RowShape], fields: [&mut [f32]; 4]) {
    let len = shapes.len();
    let [xs, ys, widths, heights] = fields;
    let (xs, ys, widths, heights) =
        (&mut xs[..len], &mut ys[..len], &mut widths[..len], &mut heights[..len]);
    let local_bounds = &set.local_bounds.flat()[first..][..len];
    xs.copy_from_slice(&set.xs.flat()[first..][..len]);
    ys.copy_from_slice(&set.ys.flat()[first..][..len]);
    let mut is_off_center = false;
    for at in 0..len {
        let Aabb { min, max } = local_bounds[at].local();
        (widths[at], heights[at]) = (max.x, max.y);
        is_off_center |= (min.x != -max.x) | (min.y != -max.y);
    }
    if is_off_center {
        for at in 0..len {
            let [center, half] = centered(local_bounds[at].bounds_at(Vec2::new(xs[at], ys[at])));
            let pick =
                |exact: f32, other: f32| if shapes[at] == RowShape::Bounds { other } else { exact };
            (xs[at], ys[at]) = (pick(xs[at], center.x), pick(ys[at], center.y));
            (widths[at], heights[at]) = (pick(widths[at], half.x), pick(heights[at], half.y));
        }
    }
}
