//! The silo's step with no engine: a cell list, springs kept in the order of its contacts, and
//! walls written for this one shape. The physics is the example's own.

use hitgrid::Vec2;

use super::cell_list::CellList;
use super::grains::{Grains, RADII};
use super::hopper::Hopper;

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
    cell_list: CellList,
    springs: [Springs; 2],
    /// By id. Only the grains near a wall touch it.
    wall_springs: Vec<WallSprings>,
    steps: u32,
}

impl HandSilo {
    /// An open silo.
    pub fn new(grains: Grains, hopper: Hopper) -> Self {
        let springs = [(); 2].map(|()| Springs { list: Vec::new(), last: vec![0; grains.len()] });
        let wall_springs = vec![WallSprings::default(); grains.len()];
        Self { grains, hopper, cell_list: CellList::default(), springs, wall_springs, steps: 0 }
    }

    pub fn step(&mut self) -> usize {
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
        let count = contacts.len() + self.collide_with_walls();
        self.grains.advance();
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
