//! The entries of the search for contacts: a row and a label for each body, or for each piece.
//!
//! Circles enter as they are, and a crowd of them needs no copy. Once there is any other shape,
//! each row is a center with a half size, which still holds a circle or a centered box exactly.

use super::pieces::{PieceRule, Pieces};
use crate::broad::{Bodies, Filter, LABEL_INDEX, PASSIVE, RowLayout};
use crate::geometry::{Aabb, Vec2, sum_up};
use crate::narrow::labeled::RowShape;
use crate::parallel;
use crate::profile::zone;
use crate::scratch::room;
use crate::simd::{Isa, dispatch};
use crate::world::layers::{LayerFilter, Layers};
use crate::world::set::BodySet;
use crate::world::slots::FIXED;
use crate::world::store::BodyStore;
use crate::world::view::BodyRef;

// A body's id is its label, and marks it as passive if it is fixed.
const _: () = assert!(FIXED == PASSIVE);

/// Copying is quick, so a task needs this many rows to repay its start.
const ROWS_PER_TASK: usize = 32_768;
/// Rows are taken this many at a time, to skip the work that none of them needs.
const RUN: usize = 256;

/// Among fewer bodies, a second search costs more than it can save.
const LEAST_CROWD: usize = 256;

/// What to search.
pub(super) struct Input<'a> {
    pub bodies: Bodies<'a>,
    /// Bodies that cannot meet each other, and so need only be searched against the rest.
    pub crowd: Option<Bodies<'a>>,
    pub filter: Option<Filter<'a>>,
    pub has_pieces: bool,
    /// Whether every entry is a [`RowShape::Box`], so that pairs need no sorting by shape.
    pub only_boxes: bool,
}

#[derive(Default)]
pub(super) struct Entries {
    columns: Columns,
    crowd: Columns,
    pieces: Pieces,
    fixed: FixedEntries,
}

/// Kept from frame to frame, while the fixed bodies stay as they are.
#[derive(Default)]
struct FixedEntries {
    /// The version of the fixed bodies, and how they were cut into pieces.
    made_for: Option<(u64, Option<PieceRule>)>,
    columns: Columns,
    pieces: Pieces,
    /// By row.
    classes: Vec<LayerFilter>,
    survey: Survey,
}

/// What some bodies' classes add up to.
#[derive(Clone, Copy)]
struct Survey {
    union: LayerFilter,
    /// The layers that each of them is on and has in its mask. With any, all of them meet.
    shared: Layers,
    left_out: usize,
}

impl Default for Survey {
    fn default() -> Self {
        Self { union: LayerFilter::NONE, shared: Layers::ALL, left_out: 0 }
    }
}

impl Survey {
    /// Leaves out the classes that do not meet `others`.
    #[inline(always)]
    fn of(classes: &[LayerFilter], others: LayerFilter) -> Self {
        let (mut layers, mut mask, mut shared, mut left_out) = (0, 0, u32::MAX, 0u32);
        for class in classes {
            let counts = if class.meets(others) { u32::MAX } else { 0 };
            layers |= class.layers.to_bits() & counts;
            mask |= class.mask.to_bits() & counts;
            shared &= (class.layers & class.mask).to_bits() | !counts;
            left_out += !counts & 1;
        }
        let union = LayerFilter { layers: layers.into(), mask: mask.into() };
        Self { union, shared: shared.into(), left_out: left_out as usize }
    }
}

impl Entries {
    pub fn prepare<'a>(
        &'a mut self,
        isa: Isa,
        store: &'a BodyStore,
        with_fixed: bool,
        is_built_in: bool,
    ) -> Input<'a> {
        zone!("entries");
        let (set, Self { columns, crowd, pieces, fixed }) = (&store.moving, self);
        let has_others = |set: &BodySet| set.counts.not_circles > 0;
        let with_fixed = with_fixed && store.fixed().len() > 0;
        let all_circles = !(has_others(set) || (with_fixed && has_others(store.fixed())));
        let is_all_boxes =
            |set: &BodySet| set.counts.not_circles - set.counts.bounds_only == set.len();
        let only_boxes =
            !all_circles && is_all_boxes(set) && (!with_fixed || is_all_boxes(store.fixed()));
        let rule = (is_built_in && !all_circles).then(|| PieceRule::fitting(set));
        let fixed = with_fixed.then(|| fixed.refresh(store, rule));

        let of_fixed = fixed.map(|fixed| fixed.survey).unwrap_or_default();
        let classes = set.classes.flat();
        let (mut everyone, mut survey) =
            (LayerFilter::ALL, Survey { shared: Layers::DEFAULT, ..Survey::default() });
        if set.counts.off_default_layer > 0 {
            dispatch!(isa, _simd => {
                everyone = Survey::of(classes, LayerFilter::ALL).union.union(of_fixed.union);
                survey = Survey::of(classes, everyone);
            });
        }
        let fixed_classes = fixed.map_or(&[][..], |fixed| &fixed.classes);
        let classes =
            (!survey.shared.intersects(of_fixed.shared)).then_some([classes, fixed_classes]);
        let filter = (with_fixed || classes.is_some()).then_some(Filter { classes });
        let crowd_class = (classes.is_some() && is_built_in).then(|| crowd_class(set)).flatten();
        let is_one_to_one = !with_fixed && survey.left_out == 0 && crowd_class.is_none();
        if is_one_to_one && (all_circles || only_boxes) {
            let (xs, ys) = (set.xs.flat(), set.ys.flat());
            let bodies = if all_circles {
                Bodies::circles(xs, ys, set.radii.flat())
            } else {
                let [widths, heights] = columns.half_sizes(isa, set);
                Bodies::new(RowLayout::Centered, [xs, ys, widths, heights])
            };
            return Input { bodies, crowd: None, filter, has_pieces: false, only_boxes };
        }
        columns.fill(isa, set, all_circles);
        pieces.cut(set, rule.filter(|_| has_others(set)));
        if survey.left_out > 0 || !pieces.rows().is_empty() {
            let mut cut_rows = pieces.rows().iter().peekable();
            let classes = set.classes.flat();
            columns.retain(|row| {
                cut_rows.next_if_eq(&&row).is_none() && classes[row as usize].meets(everyone)
            });
            columns.add_pieces(pieces);
        }
        if let Some(class) = crowd_class {
            let classes = set.classes.flat();
            std::mem::swap(columns, crowd);
            crowd.move_out(columns, |row| class.union(classes[row as usize]) != class);
            // The two change places each frame, so each needs room for all.
            columns.grow(crowd.len);
            columns.len -= crowd.len;
        }
        let mut has_pieces = !pieces.rows().is_empty();
        if let Some(fixed) = fixed {
            columns.append(&fixed.columns, all_circles);
            has_pieces |= !fixed.pieces.rows().is_empty();
        }
        let crowd = crowd_class.map(|_| crowd.bodies(all_circles));
        Input { bodies: columns.bodies(all_circles), crowd, filter, has_pieces, only_boxes }
    }
}

/// A union of classes that does not meet itself and holds most of the bodies, if a sample shows
/// one. Bullets that ignore each other are such a crowd, and however dense it is, it costs little
/// if it is searched only against the other bodies.
fn crowd_class(set: &BodySet) -> Option<LayerFilter> {
    let classes = || set.sample().map(|row| set.classes[row]);
    let union = classes().fold(LayerFilter::NONE, |union, class| {
        let wider = union.union(class);
        if wider.meets(wider) { union } else { wider }
    });
    let members = classes()
        .filter(|&class| class != LayerFilter::NONE && union.union(class) == union)
        .count();
    let enabled = classes().filter(|&class| class != LayerFilter::NONE).count();
    (set.len() >= LEAST_CROWD && 4 * members > 3 * enabled).then_some(union)
}

impl FixedEntries {
    fn refresh(&mut self, store: &BodyStore, rule: Option<PieceRule>) -> &Self {
        let set = store.fixed();
        let wanted = (store.fixed_version(), rule.filter(|_| set.counts.not_circles > 0));
        if self.made_for.replace(wanted) != Some(wanted) {
            zone!("fixed entries");
            self.classes.clear();
            self.classes.extend(set.classes.iter());
            self.survey = Survey::of(&self.classes, LayerFilter::ALL);
            self.pieces.cut(set, wanted.1);
            self.columns.len = 0;
            let mut cut_rows = self.pieces.rows().iter().peekable();
            for (row, class) in self.classes.iter().enumerate() {
                if cut_rows.next_if_eq(&&(row as u32)).is_none() && class.meets(LayerFilter::ALL) {
                    let (shape, reach, at) =
                        (set.row_shapes[row], set.reaches[row], set.position(row));
                    let row_of_body = match shape {
                        RowShape::Circle | RowShape::Box => [at, reach.local().max],
                        _ => centered(reach.bounds_at(at)),
                    };
                    self.columns.push(row_of_body, shape.label(BodyRef { set, row }.id()));
                }
            }
            self.columns.add_pieces(&self.pieces);
        }
        self
    }
}

/// A center and a half size that reach every edge, and no further if `f32` holds them.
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
struct Columns {
    /// x, y, half the width and half the height. Circles alone do not use the last.
    fields: [Vec<f32>; 4],
    labels: Vec<u32>,
    len: usize,
}

impl Columns {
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

    /// Keeps the entries whose bodies' rows are wanted, which it asks about in order.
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

    /// Replaces the entries of `others` with the few of these whose bodies' rows are chosen.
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

    /// Fills only the last two columns, for unfixed bodies that are centered on their positions.
    fn half_sizes(&mut self, isa: Isa, set: &BodySet) -> [&[f32]; 2] {
        let [.., widths, heights] = &mut self.fields;
        let (widths, heights) = (room(widths, set.len()), room(heights, set.len()));
        let chunks = widths.chunks_mut(ROWS_PER_TASK).zip(heights.chunks_mut(ROWS_PER_TASK));
        parallel::for_each_job(
            chunks.zip(set.reaches.flat().chunks(ROWS_PER_TASK)),
            |((widths, heights), reaches)| {
                dispatch!(isa, _simd => for ((width, height), reach) in widths.iter_mut().zip(heights).zip(reaches) {
                    (*width, *height) = reach.local().max.into();
                });
            },
        );
        [widths, heights]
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
            dispatch!(isa, _simd => for (shapes, first) in shapes.chunks(RUN).zip(rows.clone().step_by(RUN)) {
                let fields = fields.each_mut().map(|field| parallel::take(field, shapes.len()));
                fill_run(set, first, shapes, fields);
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
    let reaches = &set.reaches.flat()[first..][..len];
    xs.copy_from_slice(&set.xs.flat()[first..][..len]);
    ys.copy_from_slice(&set.ys.flat()[first..][..len]);
    let mut is_off_center = false;
    for at in 0..len {
        let Aabb { min, max } = reaches[at].local();
        (widths[at], heights[at]) = (max.x, max.y);
        is_off_center |= (min.x != -max.x) | (min.y != -max.y);
    }
    if is_off_center {
        for at in 0..len {
            let [center, half] = centered(reaches[at].bounds_at(Vec2::new(xs[at], ys[at])));
            let pick =
                |exact: f32, other: f32| if shapes[at] == RowShape::Bounds { other } else { exact };
            (xs[at], ys[at]) = (pick(xs[at], center.x), pick(ys[at], center.y));
            (widths[at], heights[at]) = (pick(widths[at], half.x), pick(heights[at], half.y));
        }
    }
}
