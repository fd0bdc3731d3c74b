//! Boxes in `f32` that stand in for bodies in `f64`, so that every broad phase serves both.
//!
//! Any monotonic map of each axis preserves every overlap. The usual one subtracts an origin in the
//! middle of the bodies and rounds outward. Where bodies are spread so widely that rounding would
//! inflate their boxes, each edge is replaced by its rank (coordinate compression).

use crate::broad::{Bodies, Pair, RowLayout, Sets};
use crate::geometry::Vec2;
use crate::parallel;
use crate::profile::zone;
use crate::scratch::room;
use crate::simd::{Isa, dispatch};
use crate::sort::ShortSort;

/// The origin is the median of this many bodies, which a few far ones do not move.
const SAMPLES: usize = 31;
/// A body counts as swollen by rounding if it is narrower than this many `f32` steps (ULPs).
const LEAST_STEPS: f32 = 8.0;
/// Swollen bodies may overlap each other and every flat one. Ranking costs about as much as this
/// many pairs for each body.
const SPARE_PAIRS_PER_BODY: u64 = 8;
/// With fewer bodies than this for each axis's task, waking a thread costs more than it saves.
const BODIES_PER_TASK: usize = 16_000;

#[derive(Default)]
pub(super) struct Proxies {
    axes: [AxisEdges; 2],
    /// What was subtracted from the coordinates; `None` if they were ranked.
    origin: Option<Vec2>,
}

/// The edges along one axis, of the first set and then the second.
#[derive(Default)]
struct AxisEdges {
    mins: Vec<f32>,
    maxes: Vec<f32>,
    origin: f64,
    is_ranked: bool,
    /// Each body's two edges and its position, in the order of the lower edges.
    sorted: Vec<([f64; 2], u32)>,
}

impl Proxies {
    /// Boxes that overlap wherever the bounds of the bodies do.
    pub fn of(&mut self, isa: Isa, sets: Sets<'_>) -> Sets<'_> {
        zone!("round");
        let (split, len) = (sets.first.len(), sets.body_count());
        if parallel::task_count(len, BODIES_PER_TASK) > 1 {
            parallel::for_each(&mut self.axes, |axis, edges| edges.fill(isa, sets, axis));
        } else {
            self.axes.iter_mut().enumerate().for_each(|(axis, edges)| edges.fill(isa, sets, axis));
        }
        let [x, y] = &self.axes;
        self.origin =
            (!x.is_ranked && !y.is_ranked).then(|| Vec2::new(x.origin as f32, y.origin as f32));
        let boxes = |range: std::ops::Range<usize>| {
            let [a, b, c, d] =
                [&x.mins, &y.mins, &x.maxes, &y.maxes].map(|all| &all[range.clone()]);
            Bodies::boxes(a, b, c, d)
        };
        Sets { first: boxes(0..split), second: sets.second.map(|_| boxes(split..len)) }
    }

    /// What to add to the last boxes to put them where their bodies are, if any offset does that.
    pub fn origin(&self) -> Option<Vec2> {
        self.origin
    }
}

impl AxisEdges {
    fn fill(&mut self, isa: Isa, sets: Sets<'_>, axis: usize) {
        let len = sets.body_count();
        self.origin = origin_amid(sets, axis);
        let (mut mins, mut maxes) = (room(&mut self.mins, len), room(&mut self.maxes, len));
        let (mut swollen, mut flat) = (0, 0);
        for set in sets.iter() {
            let edges = [&mut mins, &mut maxes].map(|rest| parallel::take(rest, set.len()));
            let (kind, origin) = (set.kind, self.origin);
            let counts = match set.precise {
                Some(columns) => round(isa, kind, along(columns, axis), origin, edges),
                None => round(isa, kind, along(set.columns, axis), origin, edges),
            };
            (swollen, flat) = (swollen + counts.swollen, flat + counts.flat);
        }
        self.is_ranked = swollen * (swollen / 2 + flat) > SPARE_PAIRS_PER_BODY * len as u64;
        if self.is_ranked {
            self.rank(sets, axis);
        }
    }

    /// Replaces each edge with the number of lower edges below it.
    fn rank(&mut self, sets: Sets<'_>, axis: usize) {
        let spans = sets.iter().flat_map(|set| (0..set.len()).map(move |at| span(set, at, axis)));
        self.sorted.clear();
        self.sorted.extend(spans.zip(0..));
        self.sorted.sort_unstable_by(|(a, _), (b, _)| a[0].total_cmp(&b[0]));
        let mut low = 0;
        for (at, &([min, max], body)) in self.sorted.iter().enumerate() {
            if self.sorted[low].0[0] < min {
                low = at;
            }
            let high = low + count_below(&self.sorted[low..], max);
            // Past 2²⁴ a rank is rounded too, and outward.
            let (down, up) = (low as f32, high as f32);
            self.mins[body as usize] = if down as usize > low { down.next_down() } else { down };
            self.maxes[body as usize] = if (up as usize) < high { up.next_up() } else { up };
        }
    }
}

/// A galloping search, as the answer is usually near the front.
fn count_below(sorted: &[([f64; 2], u32)], limit: f64) -> usize {
    let is_below = |(span, _): &([f64; 2], u32)| span[0] < limit;
    let mut end = 1;
    while sorted.get(end).is_some_and(is_below) {
        end *= 4;
    }
    sorted[..end.min(sorted.len())].partition_point(is_below)
}

/// The two columns that give the edges along an axis.
fn along<T>(columns: [&[T]; 4], axis: usize) -> [&[T]; 2] {
    [columns[axis], columns[axis + 2]]
}

/// How many bodies may become false candidates through rounding.
struct RoundingCounts {
    swollen: u64,
    /// Bodies of zero width. Their proxies have zero width too, so they never overlap each other.
    flat: u64,
}

/// Fills the columns of edges, relative to `origin` and rounded outward to `f32`.
fn round<T: Copy + Into<f64>>(
    isa: Isa,
    kind: RowLayout,
    [firsts, seconds]: [&[T]; 2],
    origin: f64,
    [mins, maxes]: [&mut [f32]; 2],
) -> RoundingCounts {
    dispatch!(isa, _simd => {
        let (mut swollen, mut flat) = (0u32, 0u32);
        let edges = mins.iter_mut().zip(maxes.iter_mut());
        for ((min, max), (&first, &second)) in edges.zip(firsts.iter().zip(seconds)) {
            let (first, second) = (first.into(), second.into());
            let is_flat = second == if kind == RowLayout::Circles { 0.0 } else { first };
            let [low, high] = kind.span(first, second);
            let (low, high) = ((low - origin) as f32, (high - origin) as f32);
            // Rounding may make two edges equal but never swaps them, so one step restores overlap.
            let step = |edge: f32| {
                if is_flat { 0.0 } else { edge.abs() * f32::EPSILON + f32::MIN_POSITIVE }
            };
            (*min, *max) = (low - step(low), high + step(high));
            swollen += u32::from(high - low < LEAST_STEPS * step(high));
            flat += u32::from(is_flat);
        }
        RoundingCounts { swollen: swollen.into(), flat: flat.into() }
    })
}

/// A body's edges along an axis. A circle's are rounded outward, unless it is a point.
fn span(set: Bodies<'_>, index: usize, axis: usize) -> [f64; 2] {
    let row = set.precise_row(index);
    let [min, max] = set.kind.span(row[axis], row[axis + 2]);
    if set.kind == RowLayout::Circles && row[2] > 0.0 {
        [min.next_down(), max.next_up()]
    } else {
        [min, max]
    }
}

/// A round number near the median, so that it seldom changes and is zero for bodies around zero.
fn origin_amid(sets: Sets<'_>, axis: usize) -> f64 {
    let Some(set) = sets.iter().max_by_key(Bodies::len).filter(|set| !set.is_empty()) else {
        return 0.0;
    };
    let mut sample: [f64; SAMPLES] = std::array::from_fn(|at| {
        set.precise_row(parallel::share(set.len(), at, SAMPLES).start)[axis]
    });
    sample.sort_short_by(f64::total_cmp);
    let (median, spread) = (sample[SAMPLES / 2], sample[SAMPLES * 3 / 4] - sample[SAMPLES / 4]);
    let unit = libm::scalbn(4.0, libm::ilogb(spread.max(1e-30)));
    libm::round(median / unit) * unit
}

/// Whether the bounds of a pair overlap in `f64`, as those of their proxies may when they do not.
pub(super) fn bounds_overlap(sets: Sets<'_>, Pair { a, b }: Pair) -> bool {
    (0..2).all(|axis| {
        let (a, b) = (span(sets.first, a.get(), axis), span(sets.last(), b.get(), axis));
        a[0] < b[1] && b[0] < a[1]
    })
}
