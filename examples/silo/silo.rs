//! One step of the simulation: everything that it asks of hitgrid.

use hitgrid::{ContactHistory, ContactTracker, Error, SegmentId, Vec2, Wall, Walls};

use super::grains::Grains;
use super::hopper::Hopper;

/// How far apart two grains may be and still be watched for a contact.
pub const SKIN: f32 = 0.6;

pub struct Silo {
    pub grains: Grains,
    pub walls: Walls,
    /// The stretch of each contact's friction spring.
    springs: ContactTracker<u32, f32>,
    wall_springs: ContactHistory<(u32, SegmentId), f32>,
}

/// The two sides, and a gate across the outlet unless it is open.
pub fn walls(hopper: Hopper, is_open: bool) -> Result<Walls, Error> {
    let right = hopper.right_side();
    let left = right.map(|point| Vec2::new(-point.x, point.y));
    let gate = (!is_open).then(|| Wall::segment(left[2], right[2]));
    Walls::new([Wall::polyline(left), Wall::polyline(right)].into_iter().chain(gate))
}

impl Silo {
    pub fn new(grains: Grains, walls: Walls) -> Result<Self, Error> {
        let (springs, wall_springs) = (ContactTracker::new(SKIN)?, ContactHistory::new());
        Ok(Self { grains, walls, springs, wall_springs })
    }

    /// Moves on by one time step, and returns the number of contacts.
    pub fn step(&mut self) -> Result<usize, Error> {
        let Self { grains, walls, springs, wall_springs } = self;

        let (contacts, stretches) =
            springs.circles(&grains.ids, &grains.xs, &grains.ys, &grains.radii)?;
        for (contact, stretch) in contacts.iter().zip(stretches) {
            let pair = [contact.a.get(), contact.b.get()];
            grains.collide(pair, contact.normal, contact.depth, stretch);
        }

        let on_walls = walls.contacts(&grains.xs, &grains.ys, &grains.radii)?;
        let ids = &grains.ids[..];
        let stretches =
            wall_springs.update_by_key(on_walls, |contact| (ids[contact.body], contact.face))?;
        for (contact, stretch) in on_walls.iter().zip(stretches) {
            grains.collide_with_wall(contact.body.get(), contact.normal, contact.depth, stretch);
        }

        grains.advance();
        Ok(contacts.len() + on_walls.len())
    }
}
