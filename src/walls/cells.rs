//! An approximate Voronoi diagram of the segments: a quadtree whose cells each list the segments
//! that may be nearest to a point in them. A uniform grid replaces its upper levels.
//!
//! Most nearest-segment queries then take a cell lookup and one SIMD test of a short list, with no
//! BVH traversal.

use std::ops::Range;

use super::segment::WallSegment;
use crate::caller;
use crate::geometry::DAabb;
use crate::geometry::DVec2;
use crate::hash::HashMap;

/// A search tests this many segments at once, so cells are split until they have no more.
pub(super) const SHORT_LIST: usize = 4;
/// With more segments than this, the BVH is quicker than a list.
const LONG_LIST: usize = 64;
/// A point's column and row have this many bits, one for each level.
const DEPTH: u32 = 30;
/// The grid has about this many cells for each segment, within `GRID_LEVELS`.
const GRID_CELLS_PER_SEGMENT: usize = 16;
const GRID_LEVELS: Range<u32> = 7..10;
/// Bounds on the memory, and on the tests that building takes. Past them, lists stay longer.
const CELLS_PER_SEGMENT: usize = 64;
const MAX_CELLS: usize = 1 << 22;
const TESTS_PER_SEGMENT: usize = 2048;
const MAX_TESTS: usize = 1 << 26;
/// A cell is not split if it is this many times its width from every wall. The first limit is for
/// lists longer than `LONG_LIST`, and the second for the rest.
const FAR_WITH_LONG_LIST: f64 = 6.0;
const FAR_WITH_SHORT_LIST: f64 = 24.0;
/// Where many segments are equally near, no cell has a short list. Splitting stops after this
/// many levels that did not shorten it.
const MAX_FRUITLESS_SPLITS: u32 = 3;

/// One in `OUTLIER_SHARE` of the endpoints at each extreme may be outliers. If they enlarge the
/// bounds by more than a factor of `OUTLIER_STRETCH`, the cells cover only the rest, with a margin.
const OUTLIER_SHARE: usize = 100;
const OUTLIER_STRETCH: f64 = 256.0;

/// The cells cover this many times the walls' extent, since bodies are often a little outside.
const COVERED_EXTENT: f64 = 1.25;
/// Walls that are one point get cells too, each far wider than the rounding of a position.
const LEAST_SIDE_IN_MARGINS: f64 = 1e6;

/// Set in a link that points to four children instead of a list.
const SPLIT: u32 = 1 << 31;
/// The link to the empty list, which sends a search to the BVH.
const NO_LIST: u32 = 0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct VoronoiCell {
    /// No point in the cell is nearer than this to a wall.
    pub clearance: f32,
    link: u32,
}

impl VoronoiCell {
    #[inline(always)]
    pub fn is_split(self) -> bool {
        self.link & SPLIT != 0
    }
}

#[derive(Debug)]
pub(super) struct VoronoiCells {
    corner: DVec2,
    /// The number of deepest-level columns in one unit of length.
    scale: f64,
    pub grid_level: u32,
    grid: Vec<VoronoiCell>,
    tree: Vec<VoronoiCell>,
    /// Each list is its length, and then its segments in order, padded to whole short lists.
    lists: Vec<u32>,
}

/// Stores each distinct list once. Neighboring cells mostly share theirs, so all fit the cache.
struct ListInterner {
    entries: Vec<u32>,
    links: HashMap<Vec<u32>, u32>,
}

impl ListInterner {
    fn link(&mut self, segments: &[u32]) -> u32 {
        if segments.len() > LONG_LIST {
            return NO_LIST;
        }
        if let Some(&link) = self.links.get(segments) {
            return link;
        }
        let link = self.entries.len();
        self.entries.push(segments.len() as u32);
        self.entries.extend(segments);
        self.entries.resize(link + 1 + segments.len().next_multiple_of(SHORT_LIST), segments[0]);
        self.links.insert(segments.to_vec(), link as u32);
        link as u32
    }
}

/// A cell that is yet to be split or given its list.
struct PendingCell {
    at: usize,
    center: DVec2,
    candidates: Range<usize>,
    fruitless_splits: u32,
}

impl VoronoiCells {
    /// `margin` must cover the rounding of a distance, or of a position, near the walls.
    pub fn new(segments: &[WallSegment], bounds: DAabb, margin: f64) -> Self {
        let core = core(segments, bounds);
        let bounds = core.unwrap_or(bounds);
        let side =
            (bounds.max - bounds.min).extent() * COVERED_EXTENT + margin * LEAST_SIDE_IN_MARGINS;
        let center = (bounds.min + bounds.max) * 0.5;
        let grid_level = (segments.len() * GRID_CELLS_PER_SEGMENT).ilog2().div_ceil(2);
        let mut cells = Self {
            corner: center - DVec2::new(side, side) * 0.5,
            scale: f64::from(1 << DEPTH) / side,
            grid_level: grid_level.clamp(GRID_LEVELS.start, GRID_LEVELS.end - 1),
            grid: Vec::new(),
            tree: vec![VoronoiCell::default()],
            lists: Vec::new(),
        };
        let mut lists =
            ListInterner { entries: vec![0; 1 + SHORT_LIST], links: HashMap::default() };
        cells.grow_tree(segments, center, side, margin, &mut lists);
        cells.fill_grid(segments.len(), core.is_none(), &mut lists);
        Self { lists: lists.entries, ..cells }
    }

    /// Builds breadth first, so that if the budget runs out, all parts are equally refined.
    fn grow_tree(
        &mut self,
        segments: &[WallSegment],
        center: DVec2,
        mut side: f64,
        margin: f64,
        lists: &mut ListInterner,
    ) {
        let grid_cells = 1 << (2 * self.grid_level);
        let max_cells = MAX_CELLS.min(2 * grid_cells + CELLS_PER_SEGMENT * segments.len());
        let mut tests_left = MAX_TESTS.min(16 * grid_cells + TESTS_PER_SEGMENT * segments.len());
        let mut candidates: Vec<u32> = (0..segments.len() as u32).collect();
        let mut pending =
            vec![PendingCell { at: 0, center, candidates: 0..segments.len(), fruitless_splits: 0 }];
        for level in 0..=DEPTH {
            let (mut children, mut kept) = (Vec::new(), Vec::new());
            for cell in pending {
                let (inherited, first) = (&candidates[cell.candidates], kept.len());
                let half = side / 2.0 + margin;
                let clearance = prune(segments, inherited, cell.center, half, margin, &mut kept);
                let count = kept.len() - first;
                let fruitless_splits =
                    if count == inherited.len() { cell.fruitless_splits + 1 } else { 0 };
                let is_worth_splitting = if count > LONG_LIST {
                    clearance < FAR_WITH_LONG_LIST * side
                } else {
                    level < self.grid_level
                        || count > SHORT_LIST
                            && clearance < FAR_WITH_SHORT_LIST * side
                            && (fruitless_splits < MAX_FRUITLESS_SPLITS || count > 4 * SHORT_LIST)
                };
                let is_affordable = self.tree.len() < max_cells
                    && 4 * count <= tests_left
                    && !caller::should_stop();
                let link = if is_worth_splitting && is_affordable && level < DEPTH {
                    tests_left -= 4 * count;
                    let at = self.tree.len();
                    self.tree.extend([VoronoiCell::default(); 4]);
                    children.extend(corners(side / 4.0).into_iter().zip(at..).map(
                        |(to_corner, at)| {
                            let (center, candidates) =
                                (cell.center + to_corner, first..first + count);
                            PendingCell { at, center, candidates, fruitless_splits }
                        },
                    ));
                    at as u32 | SPLIT
                } else {
                    let link = lists.link(&kept[first..]);
                    kept.truncate(first);
                    link
                };
                self.tree[cell.at] =
                    VoronoiCell { clearance: (clearance as f32).next_down(), link };
            }
            (pending, candidates, side) = (children, kept, side / 2.0);
        }
    }

    fn fill_grid(&mut self, segment_count: usize, holds_all_walls: bool, lists: &mut ListInterner) {
        let all: Vec<u32> = (0..segment_count.min(LONG_LIST + 1) as u32).collect();
        let outside = lists.link(&all);
        let (last, shift) = ((1 << self.grid_level) - 1, DEPTH - self.grid_level);
        let places = (0..=last).flat_map(|row| (0..=last).map(move |column| [column, row]));
        let grid = places.map(|place| {
            let mut cell = self.tree[0];
            for level in 0..self.grid_level {
                if cell.is_split() {
                    cell = self.child(cell, level, place.map(|at| at << shift));
                }
            }
            // Points outside the grid are clamped to its border cells, whose lists are not valid
            // for them. The clearances still are, unless some walls lie outside the grid too.
            let is_border = place.iter().any(|&at| at == 0 || at == last);
            let clearance = if holds_all_walls { cell.clearance } else { 0.0 };
            if is_border { VoronoiCell { clearance, link: outside } } else { cell }
        });
        self.grid = grid.collect();
    }

    /// The column and row of a point at the deepest level.
    #[inline(always)]
    pub fn place(&self, point: DVec2) -> [u32; 2] {
        // Adding 2⁵² leaves the nearest integer in the low bits. Unlike a cast, it vectorizes.
        const TO_INTEGER: f64 = (1u64 << 52) as f64;
        const LAST: f64 = ((1 << DEPTH) - 1) as f64;
        let (x, y) = (point.x - self.corner.x, point.y - self.corner.y);
        let (x, y) = (x * self.scale - 0.5, y * self.scale - 0.5);
        let (x, y) = (if x > 0.0 { x } else { 0.0 }, if y > 0.0 { y } else { 0.0 });
        let (x, y) = (if x < LAST { x } else { LAST }, if y < LAST { y } else { LAST });
        [(x + TO_INTEGER).to_bits() as u32, (y + TO_INTEGER).to_bits() as u32]
    }

    #[inline(always)]
    pub fn grid_position(&self, [column, row]: [u32; 2]) -> u32 {
        let shift = DEPTH - self.grid_level;
        (row >> shift) << self.grid_level | column >> shift
    }

    #[inline(always)]
    pub fn grid(&self) -> &[VoronoiCell] {
        &self.grid
    }

    /// The child that holds a place, of a split cell at `level`.
    #[inline(always)]
    pub fn child(&self, cell: VoronoiCell, level: u32, [column, row]: [u32; 2]) -> VoronoiCell {
        let shift = DEPTH - 1 - level;
        self.tree[((cell.link & !SPLIT) + (row >> shift & 1) * 2 + (column >> shift & 1)) as usize]
    }

    /// The length of a leaf cell's list, and its first entries.
    #[inline(always)]
    pub fn short_list(&self, cell: VoronoiCell) -> (usize, &[u32; SHORT_LIST]) {
        let list = &self.lists[cell.link as usize..][..1 + SHORT_LIST];
        (list[0] as usize, list.last_chunk().expect("it was cut to this length"))
    }

    /// A leaf cell's padded list, which is empty if it would be too long.
    #[inline(always)]
    pub fn list(&self, cell: VoronoiCell) -> &[u32] {
        let list = &self.lists[cell.link as usize..];
        &list[1..=(list[0] as usize).next_multiple_of(SHORT_LIST)]
    }
}

/// The bounds of most of the walls, if a few lie so far off that they would waste the grid.
fn core(segments: &[WallSegment], bounds: DAabb) -> Option<DAabb> {
    let dropped = (2 * segments.len() / OUTLIER_SHARE).max(2).min(segments.len() - 1);
    let axes: [fn(DVec2) -> f64; 2] = [|point| point.x, |point| point.y];
    let [(left, right), (top, bottom)] = axes.map(|axis| {
        let mut ends: Vec<f64> =
            segments.iter().flat_map(|segment| [segment.start, segment.end].map(axis)).collect();
        let last = ends.len() - 1;
        let mut at_rank = |rank| *ends.select_nth_unstable_by(rank, f64::total_cmp).1;
        (at_rank(dropped), at_rank(last - dropped))
    });
    let (min, max) = (DVec2::new(left, top), DVec2::new(right, bottom));
    let (extent, room) = ((max - min).extent(), (max - min) * 0.5);
    let is_stretched =
        extent > 0.0 && (bounds.max - bounds.min).extent() > OUTLIER_STRETCH * extent;
    is_stretched.then_some(DAabb { min: min - room, max: max + room })
}

/// From the center of a square to its corners, in the order of a cell's children.
fn corners(half: f64) -> [DVec2; 4] {
    [[-half, -half], [half, -half], [-half, half], [half, half]].map(|[x, y]| DVec2::new(x, y))
}

/// Appends the candidates that may be nearest somewhere in a square, and returns its clearance.
///
/// The distance to a segment is a convex function, so it is never below its tangent plane at the
/// center. If that plane exceeds the distance to another segment at all four corners, it does so
/// over the whole square, and the candidate can be dropped.
fn prune(
    segments: &[WallSegment],
    candidates: &[u32],
    center: DVec2,
    half: f64,
    margin: f64,
    kept: &mut Vec<u32>,
) -> f64 {
    let segment = |index: u32| segments[index as usize];
    let by_distance = candidates.iter().map(|&at| (segment(at).distance_squared(center), at));
    let (_, nearest) = by_distance.min_by(|a, b| a.0.total_cmp(&b.0)).expect("no list is empty");
    let corners = corners(half);
    let to_beat =
        corners.map(|to_corner| segment(nearest).distance_squared(center + to_corner).sqrt());
    let mut clearance = f64::MAX;
    for &index in candidates {
        let offset = segment(index).project(center).offset;
        let distance = offset.length();
        let slope = if distance > margin { offset * (1.0 / distance) } else { DVec2::ZERO };
        let lowest = corners.map(|to_corner| distance + slope.dot(to_corner) - 2.0 * margin);
        if index == nearest || lowest.iter().zip(&to_beat).any(|(own, other)| own <= other) {
            kept.push(index);
            clearance = lowest.into_iter().fold(clearance, f64::min);
        }
    }
    clearance
}
