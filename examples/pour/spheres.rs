//! The discrete element method in 3D: a spring and a dashpot along each contact's normal, and Cundall and
//! Strack's spring across it, which slips at the Coulomb limit. Lengths are in radii of the smallest
//! sphere, gravity is 1, and z is up. In `f32`, slow spheres would move by less than their coordinates can show.

use std::array::from_fn;

use hitgrid::{ContactHistory, Error, PointSearch, Reach};

/// The floor is a square of this side, with four walls around it.
pub const SIDE: f64 = 30.0;
pub const TIME_STEP: f64 = 0.002;
const LARGEST_RADIUS: f64 = 4.0;
const STIFFNESS: f64 = 40_000.0;
const DAMPING_RATIO: f64 = 0.4;
/// The torque that resists rolling, over the radius and the load. Without it, a heap would never stop creeping.
const ROLLING_FRICTION: f64 = 0.05;
/// The floor and the walls, each as its normal into the box and its place along that normal.
const WALLS: [(Vector, f64); 5] = [
    ([0.0, 0.0, 1.0], 0.0),
    ([1.0, 0.0, 0.0], 0.0),
    ([0.0, 1.0, 0.0], 0.0),
    ([-1.0, 0.0, 0.0], -SIDE),
    ([0.0, -1.0, 0.0], -SIDE),
];

pub type Vector = [f64; 3];

pub fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Vector, b: Vector) -> Vector {
    from_fn(|axis| a[(axis + 1) % 3] * b[(axis + 2) % 3] - a[(axis + 2) % 3] * b[(axis + 1) % 3])
}

fn add_scaled(a: Vector, b: Vector, scale: f64) -> Vector {
    from_fn(|axis| a[axis] + b[axis] * scale)
}

#[derive(Clone, Copy, Default)]
pub struct Motion {
    pub velocity: Vector,
    spin: Vector,
    force: Vector,
    torque: Vector,
    /// The sum of the normal forces on it.
    load: f64,
}

impl Motion {
    /// The velocity of the point that lies `arm` along `normal` from the center.
    fn velocity_at(&self, normal: Vector, arm: f64) -> Vector {
        add_scaled(self.velocity, cross(self.spin, normal), arm)
    }

    fn push(&mut self, force: Vector, normal: Vector, arm: f64) {
        self.force = add_scaled(self.force, force, 1.0);
        self.torque = add_scaled(self.torque, cross(normal, force), arm);
        self.load += dot(force, normal).abs();
    }
}

/// One contact, as the body that its normal points to sees it.
struct Touch {
    normal: Vector,
    depth: f64,
    relative_velocity: Vector,
    reduced_mass: f64,
}

impl Touch {
    /// The force on that body. `stretch` is the tangential spring, which is kept from step to step.
    fn force(&self, stretch: &mut Vector, friction: f64) -> Vector {
        let Self { normal, depth, relative_velocity, reduced_mass } = *self;
        let damping = 2.0 * DAMPING_RATIO * (STIFFNESS * reduced_mass).sqrt();
        let pressure = (STIFFNESS * depth - damping * dot(relative_velocity, normal)).max(0.0);
        let dragged = add_scaled(*stretch, relative_velocity, TIME_STEP);
        let across = add_scaled(dragged, normal, -dot(dragged, normal));
        let shear_stiffness = 2.0 / 7.0 * STIFFNESS;
        let (length, longest) = (dot(across, across).sqrt(), friction * pressure / shear_stiffness);
        *stretch =
            if length > longest { across.map(|part| part * longest / length) } else { across };
        add_scaled(normal.map(|part| part * pressure), *stretch, -shear_stiffness)
    }
}

struct WallContact {
    sphere: usize,
    wall: usize,
    depth: f64,
}

pub struct Spheres {
    pub centers: [Vec<f64>; 3],
    pub radii: Vec<f64>,
    pub motions: Vec<Motion>,
    pub friction: f64,
    /// The deepest overlap of two spheres in the last step.
    pub deepest: f64,
    search: PointSearch<3, f64>,
    stretches: ContactHistory<(usize, usize), Vector>,
    wall_stretches: ContactHistory<(usize, usize), Vector>,
}

pub fn mass(radius: f64) -> f64 {
    radius * radius * radius
}

impl Spheres {
    pub fn new(friction: f64) -> Self {
        Self {
            centers: Default::default(),
            radii: Vec::new(),
            motions: Vec::new(),
            friction,
            deepest: 0.0,
            search: PointSearch::new(),
            // A stretch is that of `b` against `a`, so it turns around when the two swap.
            stretches: ContactHistory::new()
                .on_swap(|stretch: &mut Vector| *stretch = stretch.map(|part| -part)),
            wall_stretches: ContactHistory::new(),
        }
    }

    pub fn center(&self, sphere: usize) -> Vector {
        self.centers.each_ref().map(|column| column[sphere])
    }

    /// Drops a sphere from this height, if there is room. `attempt` chooses its size and its place.
    pub fn drop_one(&mut self, attempt: u32, height: f64) {
        // Multiples of these three numbers cover the unit cube evenly.
        let [x, y, size] = [0.819_172_513, 0.671_043_607, 0.549_700_478]
            .map(|step| (f64::from(attempt) * step).fract());
        let radius = (1.0 - size * (1.0 - 1.0 / mass(LARGEST_RADIUS))).cbrt().recip();
        let [x, y] = [x, y].map(|share| radius + share * (SIDE - 2.0 * radius));
        let is_in_the_way = |other: usize| {
            let offset = add_scaled(self.center(other), [x, y, height], -1.0);
            dot(offset, offset) < (radius + self.radii[other]).powi(2)
        };
        if !(0..self.radii.len()).any(is_in_the_way) {
            self.centers
                .iter_mut()
                .zip([x, y, height])
                .for_each(|(column, along)| column.push(along));
            self.radii.push(radius);
            self.motions.push(Motion { velocity: [0.0, 0.0, -4.0], ..Motion::default() });
        }
    }

    pub fn step(&mut self) -> Result<(), Error> {
        self.push_apart()?;
        self.push_off_walls()?;
        for (sphere, (motion, &radius)) in self.motions.iter_mut().zip(&self.radii).enumerate() {
            let (mass, inertia) = (mass(radius), 0.4 * mass(radius) * radius * radius);
            let force = add_scaled(motion.force, [0.0, 0.0, -1.0], mass);
            let velocity = add_scaled(motion.velocity, force, TIME_STEP / mass);
            let spin = add_scaled(motion.spin, motion.torque, TIME_STEP / inertia);
            let braking = ROLLING_FRICTION * radius * motion.load * TIME_STEP / inertia;
            let kept = 1.0 - braking / dot(spin, spin).sqrt().max(braking).max(f64::MIN_POSITIVE);
            let spin = spin.map(|part| part * kept);
            *motion = Motion { velocity, spin, ..Motion::default() };
            for (column, speed) in self.centers.iter_mut().zip(velocity) {
                column[sphere] += speed * TIME_STEP;
            }
        }
        Ok(())
    }

    fn push_apart(&mut self) -> Result<(), Error> {
        let centers = self.centers.each_ref().map(Vec::as_slice);
        let mut near = self.search.within_reach(centers, Reach::Radii(&self.radii))?;
        let contacts = near.contacts()?;
        let stretches =
            self.stretches.update(contacts, |contact| (contact.a.get(), contact.b.get()))?;
        self.deepest = contacts.iter().map(|contact| contact.depth).fold(0.0, f64::max);
        for (contact, stretch) in contacts.iter().zip(stretches) {
            let (a, b, normal) = (contact.a.get(), contact.b.get(), contact.normal);
            let (arm_a, arm_b) = (self.radii[a], -self.radii[b]);
            let [at_a, at_b] =
                [(a, arm_a), (b, arm_b)].map(|(at, arm)| self.motions[at].velocity_at(normal, arm));
            let touch = Touch {
                normal,
                depth: contact.depth,
                relative_velocity: add_scaled(at_b, at_a, -1.0),
                reduced_mass: 1.0 / (1.0 / mass(self.radii[a]) + 1.0 / mass(self.radii[b])),
            };
            let force = touch.force(stretch, self.friction);
            self.motions[a].push(force.map(|part| -part), normal, arm_a);
            self.motions[b].push(force, normal, arm_b);
        }
        Ok(())
    }

    fn push_off_walls(&mut self) -> Result<(), Error> {
        let mut contacts = Vec::new();
        for (sphere, radius) in self.radii.iter().enumerate() {
            for (wall, (normal, place)) in WALLS.into_iter().enumerate() {
                let depth = place + radius - dot(self.center(sphere), normal);
                if depth > 0.0 {
                    contacts.push(WallContact { sphere, wall, depth });
                }
            }
        }
        let stretches = self
            .wall_stretches
            .update_by_key(&contacts, |contact| (contact.sphere, contact.wall))?;
        for (&WallContact { sphere, wall, depth }, stretch) in contacts.iter().zip(stretches) {
            let (normal, radius, motion) =
                (WALLS[wall].0, self.radii[sphere], &mut self.motions[sphere]);
            let relative_velocity = motion.velocity_at(normal, -radius);
            let touch = Touch { normal, depth, relative_velocity, reduced_mass: mass(radius) };
            motion.push(touch.force(stretch, self.friction), normal, -radius);
        }
        Ok(())
    }
}
