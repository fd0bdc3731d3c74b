//! The silo's step with no engine: a cell list, springs kept in the order of its contacts, and
//! walls written for this one shape. The physics is the example's own.

use hitgrid::Vec2;

use super::grains::{Grains, RADII};
use super::hopper::Hopper;
use super::silo::SKIN;
use crate::peers::cell_list::CellList;

/// When the cell list runs.
#[derive(Clone, Copy)]
pub enum Search {
    EveryStep,
    /// Only to remake a Verlet list, as in the large granular codes.
    Verlet,
}

#[derive(Clone, Copy)]
struct Spring {
    a: u32,
    b: u32,
    stretch: f32,
}

/// One step's springs. Those with one `a` lie together, as the cell list finds them.
#[derive(Default)]
struct Springs {
    list: Vec<Spring>,
    /// For each grain, the last spring that has it as `a`. A stale entry leads to another's.
    last: Vec<u32>,
}

impl Springs {
    fn find(&self, a: u32, b: u32) -> Option<usize> {
        let up_to_last = self.list.get(..=self.last[a as usize] as usize)?;
        let own = up_to_last.iter().enumerate().rev().take_while(|(_, spring)| spring.a == a);
        own.filter(|(_, spring)| spring.b == b).map(|(at, _)| at).next()
    }

    /// Most contacts follow the same one as in the last step, so `next` is tried first.
    #[inline]
    fn stretch(&self, a: u32, b: u32, next: &mut usize) -> f32 {
        let is_next = self.list.get(*next).is_some_and(|spring| (spring.a, spring.b) == (a, b));
        if let Some(at) = is_next.then_some(*next).or_else(|| self.find(a, b)) {
            *next = at + 1;
            return self.list[at].stretch;
        }
        self.find(b, a).map_or(0.0, |at| self.list[at].stretch)
    }
}

/// The springs of a grain against the upright side and the funnel, and the step that set them.
#[derive(Clone, Copy, Default)]
struct WallSprings {
    stretches: [f32; 2],
    step: u32,
}

pub struct HandSilo {
    pub grains: Grains,
    hopper: Hopper,
    search: Search,
    cell_list: CellList,
    /// The circles that the Verlet list was made from.
    listed: [Vec<f32>; 3],
    springs: [Springs; 2],
    /// By id. Only the grains near a wall touch it.
    wall_springs: Vec<WallSprings>,
    steps: u32,
}

impl HandSilo {
    /// An open silo.
    pub fn new(grains: Grains, hopper: Hopper, search: Search) -> Self {
        let springs = [(); 2].map(|()| Springs { list: Vec::new(), last: vec![0; grains.len()] });
        let wall_springs = vec![WallSprings::default(); grains.len()];
        let (cell_list, listed) = Default::default();
        Self { grains, hopper, search, cell_list, listed, springs, wall_springs, steps: 0 }
    }

    pub fn step(&mut self) -> usize {
        let among_grains = match self.search {
            Search::EveryStep => self.collide_by_cell_list(),
            Search::Verlet => self.collide_by_verlet_list(),
        };
        let on_walls = self.collide_with_walls();
        self.grains.advance();
        among_grains + on_walls
    }

    fn collide_by_cell_list(&mut self) -> usize {
        let Self { grains, cell_list, springs: [old, new], .. } = self;
        std::mem::swap(old, new);
        let contacts = cell_list.contacts(&grains.xs, &grains.ys, &grains.radii);
        let mut next = 0;
        new.list.clear();
        new.list.extend(contacts.iter().enumerate().map(|(at, contact)| {
            let (a, b) = (contact.a, contact.b);
            let mut stretch = old.stretch(a, b, &mut next);
            grains.collide([a as usize, b as usize], contact.normal, contact.depth, &mut stretch);
            new.last[a as usize] = at as u32;
            Spring { a, b, stretch }
        }));
        contacts.len()
    }

    /// Keeps a spring for each pair within the skin, until a grain has moved by half of that.
    fn refresh_verlet_list(&mut self) {
        let Self { grains, cell_list, springs: [old, new], listed: [xs, ys, radii], .. } = self;
        let moves = grains.xs.iter().zip(&*xs).zip(grains.ys.iter().zip(&*ys));
        let is_stale = moves.fold(xs.is_empty(), |is_stale, ((x, old_x), (y, old_y))| {
            is_stale | ((x - old_x).powi(2) + (y - old_y).powi(2) > SKIN * SKIN / 4.0)
        });
        if !is_stale {
            return;
        }
        xs.clone_from(&grains.xs);
        ys.clone_from(&grains.ys);
        radii.clear();
        radii.extend(grains.radii.iter().map(|radius| radius + SKIN / 2.0));
        std::mem::swap(old, new);
        let mut next = 0;
        new.list.clear();
        new.list.extend(cell_list.pairs([xs, ys, radii]).enumerate().map(|(at, [a, b])| {
            new.last[a as usize] = at as u32;
            Spring { a, b, stretch: old.stretch(a, b, &mut next) }
        }));
    }

    /// A block at a time, picks the pairs that touch with no branch, and then adds their forces.
    fn collide_by_verlet_list(&mut self) -> usize {
        const BLOCK: usize = u64::BITS as usize;
        self.refresh_verlet_list();
        let (grains, mut count) = (&mut self.grains, 0);
        let (mut normals, mut depths) = ([Vec2::ZERO; BLOCK], [0.0; BLOCK]);
        for springs in self.springs[1].list.chunks_mut(BLOCK) {
            let (xs, ys, radii) = (&grains.xs[..], &grains.ys[..], &grains.radii[..]);
            for ((spring, offset), reach) in springs.iter().zip(&mut normals).zip(&mut depths) {
                let (a, b) = (spring.a as usize, spring.b as usize);
                (*offset, *reach) = (Vec2::new(xs[b] - xs[a], ys[b] - ys[a]), radii[a] + radii[b]);
            }
            for (normal, depth) in normals.iter_mut().zip(&mut depths) {
                let distance = normal.dot(*normal).sqrt();
                (*normal, *depth) = (*normal / distance, *depth - distance);
            }
            let mut touching = 0u64;
            for (spring, &depth) in springs.iter_mut().zip(&depths).rev() {
                touching = touching << 1 | u64::from(depth > 0.0);
                spring.stretch *= f32::from(depth > 0.0);
            }
            count += touching.count_ones() as usize;
            while touching != 0 {
                let at = touching.trailing_zeros() as usize;
                let Spring { a, b, stretch } = &mut springs[at];
                grains.collide([*a as usize, *b as usize], normals[at], depths[at], stretch);
                touching &= touching - 1;
            }
        }
        count
    }

    /// Folds the silo about its axis, and tests only the grains near its side. The knee is concave,
    /// so only the two faces count there, and the funnel ends in a lip.
    fn collide_with_walls(&mut self) -> usize {
        let (grains, hopper) = (&mut self.grains, self.hopper);
        let [_, knee, lip] = hopper.right_side();
        let (slope, mut count) = (lip - knee, 0);
        let inverse_length_squared = 1.0 / slope.dot(slope);
        self.steps += 1;
        for at in 0..grains.len() {
            let center = Vec2::new(grains.xs[at].abs(), grains.ys[at]);
            if center.x < hopper.half_width_at(center.y) - 1.5 * RADII.end || center.y > RADII.end {
                continue;
            }
            let along = (center - knee).dot(slope) * inverse_length_squared;
            let offsets = [
                (center.y < knee.y).then(|| Vec2::new(center.x - knee.x, 0.0)),
                (along > 0.0).then(|| center - knee - slope * along.min(1.0)),
            ];
            let springs = &mut self.wall_springs[grains.ids[at] as usize];
            let old = if springs.step + 1 == self.steps { springs.stretches } else { [0.0; 2] };
            *springs = WallSprings { stretches: [0.0; 2], step: self.steps };
            for (face, offset) in offsets.into_iter().enumerate() {
                let Some(offset) = offset else { continue };
                let distance = offset.dot(offset).sqrt();
                let depth = grains.radii[at] - distance;
                if depth > 0.0 {
                    let normal = Vec2::new(offset.x * grains.xs[at].signum(), offset.y) / distance;
                    springs.stretches[face] = old[face];
                    grains.collide_with_wall(at, normal, depth, &mut springs.stretches[face]);
                    count += 1;
                }
            }
        }
        count
    }
}
