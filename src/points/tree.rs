//! A k-d tree with up to eight children to a node, whose leaves are blocks.
//!
//! The cell list needs one search radius to size its rows, and a k-nearest search has none: the
//! distance to the neighbors may vary a thousandfold between a cluster and its halo. A tree adapts
//! to every density at once.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::block::{PointBlock, PointRecord, union};
use super::input::Points;
use super::real::{SimdScalar, WIDTH, load, splat};
use super::sort::{Resolution, Sorter};
use super::space::{Interval, PointBounds, Space};
use crate::caller;
use crate::parallel;
use crate::profile::zone;
use crate::scratch::{CACHE_LINE, prefetch_address, room};
use crate::simd::pack;

/// With fewer points than this, waking a thread costs more than it saves.
const POINTS_PER_TASK: usize = 4_000;

/// The index of a node, or of a leaf's block if the top bit is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KdLink(pub u32);

impl KdLink {
    pub const ROOT: Self = Self(0);
    const LEAF: u32 = 1 << 31;

    /// The number of the block, if this is a leaf.
    #[inline(always)]
    pub fn block(self) -> Option<usize> {
        self.0.checked_sub(Self::LEAF).map(|number| number as usize)
    }
}

/// The children's boxes, one in each lane. Spare lanes lie at infinity.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub struct KdNode<T, const D: usize> {
    pub lows: [[T; WIDTH]; D],
    pub highs: [[T; WIDTH]; D],
    pub links: [u32; WIDTH],
    /// The lowest point id under each child. Ties go to the lowest id, so without these a search
    /// would have to visit every one of many coincident points.
    pub least_ids: [u32; WIDTH],
}

/// A child of a node.
#[derive(Clone, Copy, Debug)]
pub struct KdChild<T, const D: usize> {
    pub bounds: PointBounds<T, D>,
    pub least_id: u32,
    pub link: KdLink,
}

impl<T: SimdScalar, const D: usize> KdNode<T, D> {
    const EMPTY: Self = Self {
        lows: [[T::INFINITY; WIDTH]; D],
        highs: [[T::INFINITY; WIDTH]; D],
        links: [KdLink::LEAF; WIDTH],
        least_ids: [u32::MAX; WIDTH],
    };

    fn set_child(&mut self, lane: usize, child: KdChild<T, D>) {
        for (axis, Interval { low, high }) in child.bounds.into_iter().enumerate() {
            (self.lows[axis][lane], self.highs[axis][lane]) = (low, high);
        }
        (self.least_ids[lane], self.links[lane]) = (child.least_id, child.link.0);
    }
}

/// A k-d tree over one set of points. Node 0 is the root.
#[derive(Debug, Default)]
pub struct KdTree<T, const D: usize> {
    len: usize,
    blocks: Vec<PointBlock<T, D>>,
    nodes: Vec<KdNode<T, D>>,
}

/// The working memory for building a [`KdTree`]. The subtrees under the root are built
/// independently, so that they can run in parallel.
#[derive(Debug, Default)]
pub struct KdTreeBuilder<T, const D: usize> {
    records: Vec<PointRecord<T, D>>,
    branches: [SubtreeBuilder<T, D>; WIDTH],
}

#[derive(Debug, Default)]
struct SubtreeBuilder<T, const D: usize> {
    sorter: Sorter<T, D>,
    nodes: Vec<KdNode<T, D>>,
    top: Option<KdChild<T, D>>,
}

/// The points of one subtree, and the blocks that will store them.
struct SubtreePoints<'a, T, const D: usize> {
    records: &'a mut [PointRecord<T, D>],
    blocks: &'a mut [PointBlock<T, D>],
    first_block: usize,
}

impl<T: SimdScalar, const D: usize> KdTree<T, D> {
    #[inline(always)]
    pub fn blocks(&self) -> &[PointBlock<T, D>] {
        &self.blocks[..self.len.div_ceil(WIDTH)]
    }

    #[inline(always)]
    pub fn node(&self, link: KdLink) -> &KdNode<T, D> {
        &self.nodes[link.0 as usize]
    }

    #[inline(always)]
    pub fn prefetch(&self, link: KdLink) {
        let (first, size) = match link.block() {
            Some(number) => (
                self.blocks.as_ptr().wrapping_add(number).cast::<u8>(),
                size_of::<PointBlock<T, D>>(),
            ),
            None => (
                self.nodes.as_ptr().wrapping_add(link.0 as usize).cast(),
                size_of::<KdNode<T, D>>(),
            ),
        };
        (0..size.div_ceil(CACHE_LINE))
            .for_each(|line| prefetch_address(first.wrapping_add(line * CACHE_LINE)));
    }

    /// The numbers of the blocks within reach of a box, unless there are more than `most`. The
    /// traversal is breadth first, so that children are queued by a SIMD compress with no branch
    /// for each.
    #[inline(always)]
    pub fn blocks_near<'a, S: Simd>(
        &self,
        simd: S,
        space: &Space<T, D>,
        (bounds, reach_squared): (&PointBounds<T, D>, T),
        most: usize,
        [queue, found]: &'a mut [Vec<u32>; 2],
    ) -> Option<&'a [u32]> {
        let (queue, found) = (room(queue, most + WIDTH), room(found, most + WIDTH));
        queue[0] = KdLink::ROOT.0;
        let (mut next, mut queued, mut len) = (0, 1, 0);
        while next < queued {
            if queued.max(len) > most {
                return None;
            }
            let node = self.node(KdLink(queue[next]));
            let (mut lows, mut highs) = ([splat(simd, T::ZERO); D], [splat(simd, T::ZERO); D]);
            for axis in 0..D {
                (lows[axis], highs[axis]) =
                    (load(simd, &node.lows[axis]), load(simd, &node.highs[axis]));
            }
            let is_near = T::narrow_mask(
                space.gaps_squared(simd, bounds, &lows, &highs).simd_le(reach_squared),
            );
            let links = u32x8::load_array_ref(simd, &node.links);
            let is_leaf = links.cast_signed().simd_lt(0);
            queued += pack(links, is_near & !is_leaf, &mut queue[queued..]);
            len += pack(links ^ KdLink::LEAF, is_near & is_leaf, &mut found[len..]);
            next += 1;
        }
        Some(&found[..len])
    }
}

impl<T: SimdScalar, const D: usize> KdTreeBuilder<T, D> {
    /// The tree lacks points if the caller interrupts.
    pub fn build(&mut self, points: Points<'_, T, D>, tree: &mut KdTree<T, D>) {
        zone!("build");
        tree.len = points.len();
        tree.nodes.clear();
        tree.nodes.reserve(tree.len.div_ceil(WIDTH));
        tree.nodes.push(KdNode::EMPTY);
        if tree.len == 0 {
            return;
        }
        let records = room(&mut self.records, tree.len);
        records.iter_mut().enumerate().for_each(|(id, record)| *record = points.record(id));
        let blocks = room(&mut tree.blocks, tree.len.div_ceil(WIDTH));
        let parts = SubtreePoints { records, blocks, first_block: 0 }
            .split(&points.bounds, &mut self.branches[0].sorter);
        let branches = &mut self.branches[..parts.len()];
        let jobs = branches.iter_mut().zip(parts);
        let grow = |(branch, part): (&mut SubtreeBuilder<T, D>, SubtreePoints<'_, T, D>)| {
            branch.sorter.reserve(part.records.len());
            branch.nodes.clear();
            branch.nodes.reserve(part.blocks.len());
            branch.top = (!caller::should_stop()).then(|| branch.grow(part));
        };
        match parallel::task_count(tree.len, POINTS_PER_TASK) {
            1 => jobs.for_each(grow),
            _ => parallel::for_each_job(jobs, grow),
        }
        for (lane, branch) in branches.iter().enumerate() {
            let first = tree.nodes.len() as u32;
            let moved = |link: u32| if link < KdLink::LEAF { link + first } else { link };
            if let Some(top) = branch.top {
                tree.nodes[0].set_child(lane, KdChild { link: KdLink(moved(top.link.0)), ..top });
            }
            tree.nodes.extend(
                branch.nodes.iter().map(|node| KdNode { links: node.links.map(moved), ..*node }),
            );
        }
    }
}

impl<T: SimdScalar, const D: usize> SubtreeBuilder<T, D> {
    fn grow(&mut self, part: SubtreePoints<'_, T, D>) -> KdChild<T, D> {
        let bounds = bounds_of(part.records);
        if let [block] = part.blocks {
            block.fill(part.records);
            let least_id = block.ids.into_iter().fold(u32::MAX, u32::min);
            return KdChild {
                bounds,
                least_id,
                link: KdLink(KdLink::LEAF | part.first_block as u32),
            };
        }
        let number = self.nodes.len();
        self.nodes.push(KdNode::EMPTY);
        for (lane, part) in part.split(&bounds, &mut self.sorter).enumerate() {
            let child = self.grow(part);
            self.nodes[number].set_child(lane, child);
        }
        let least_id = self.nodes[number].least_ids.into_iter().fold(u32::MAX, u32::min);
        KdChild { bounds, least_id, link: KdLink(number as u32) }
    }
}

impl<'a, T: SimdScalar, const D: usize> SubtreePoints<'a, T, D> {
    /// Splits the points along their longest axis into equal numbers of full blocks. An approximate
    /// sort is enough, because the children's boxes may overlap.
    fn split(
        self,
        bounds: &PointBounds<T, D>,
        sorter: &mut Sorter<T, D>,
    ) -> impl ExactSizeIterator<Item = Self> + Send + use<'a, T, D> {
        let Self { mut records, mut blocks, first_block } = self;
        let lengths = bounds.map(Interval::length);
        let axis =
            (1..D).fold(0, |best, axis| if lengths[axis] > lengths[best] { axis } else { best });
        let (count, few) = (blocks.len(), (records.len() / 32).max(WIDTH));
        let children = fan_out(lengths.map(|length| length / lengths[axis]), count);
        sorter.sort(records, bounds[axis], Resolution { axis, width: 0.0, few }, None);
        (0..children).map(move |child| {
            let share = parallel::share(count, child, children);
            let len = records.len().min(share.len() * WIDTH);
            let (records, blocks) =
                (parallel::take(&mut records, len), parallel::take(&mut blocks, share.len()));
            Self { records, blocks, first_block: first_block + share.start }
        })
    }
}

/// Chooses a node's number of children so that the leaves come out about as long as they are wide.
/// `sides` are the sides of its box, as fractions of the longest.
fn fan_out<const D: usize>(sides: [f64; D], blocks: usize) -> usize {
    // The number of leaves that would lie along the longest side, raised to the dimension.
    let power = blocks as f64 / sides.iter().product::<f64>();
    let raised = |count: f64| (1..D).fold(count, |power, _| power * count);
    // For 9 to 64 leaves along that side, two levels of equal fan-out are better than a wide level
    // and a narrow one.
    let cuts_twice = raised(WIDTH as f64 + 0.5) < power && power < raised((WIDTH * WIDTH) as f64);
    let is_enough = |children: &usize| {
        let most = *children as f64 + 0.5;
        raised(if cuts_twice { most * most } else { most }) >= power
    };
    (2..WIDTH).find(is_enough).unwrap_or(WIDTH).min(blocks)
}

fn bounds_of<T: SimdScalar, const D: usize>(records: &[PointRecord<T, D>]) -> PointBounds<T, D> {
    // Two independent accumulators hide the latency of a comparison.
    let ([mut even, mut odd], (twos, rest)) =
        ([[Interval::empty(); D]; 2], records.as_chunks::<2>());
    for [first, second] in twos {
        (even, odd) =
            (union(even, first.at.map(Interval::at)), union(odd, second.at.map(Interval::at)));
    }
    rest.iter().fold(union(even, odd), |all, last| union(all, last.at.map(Interval::at)))
}
