//! One step of the simulation: everything that it asks of hitgrid.

use hitgrid::{ContactHistory, Detector, Error, SegmentId, Vec2, Wall, Walls};

use super::grains::Grains;
use super::hopper::Hopper;

pub struct Silo {
    pub grains: Grains,
    pub walls: Walls,
    detector: Detector,
    /// The stretch of each contact's friction spring.
    springs: ContactHistory<(u32, u32), f32>,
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
    pub fn new(grains: Grains, walls: Walls) -> Self {
        let (springs, wall_springs) = (ContactHistory::new(), ContactHistory::new());
        Self { grains, walls, detector: Detector::default(), springs, wall_springs }
    }

    /// Moves on by one time step, and returns the number of contacts.
    pub fn step(&mut self) -> Result<usize, Error> {
        let Self { grains, walls, detector, springs, wall_springs } = self;

        let contacts = detector.circles(&grains.xs, &grains.ys, &grains.radii)?;
        let ids = &grains.ids[..];
        let stretches = springs.update(contacts, |contact| (ids[contact.a], ids[contact.b]))?;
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
