//! Worlds that each add a feature to a scene's circles, and their frames.

use std::hint::black_box;

use hitgrid::scenes::{Columns, Scene};
use hitgrid::{Body, BodyHandle, Rotation, Shape, Vec2, World};

use crate::race::{Lap, timed};

#[derive(Clone, Copy)]
pub struct Workload {
    pub name: &'static str,
    /// The shape in place of the scene's circle with this number.
    shape: fn(usize) -> Body,
    traits: fn(usize, Body) -> Body,
    replaces: bool,
    /// The most that a frame may take over the detector's, and the aim.
    pub goal: Option<(f64, f64)>,
}

const REPLACED_ONE_IN: usize = 20;

const PLAIN: Workload = Workload {
    name: "Plain circles",
    shape: |_| Body::new(Shape::circle(0.5)),
    traits: |_, body| body,
    replaces: false,
    goal: Some((1.3, 1.1)),
};

pub const WORKLOADS: [Workload; 11] = [
    PLAIN,
    PLAIN.with("All ask for events", (1.5, 1.3), |_, body| body.events()),
    Workload {
        name: "Unturned boxes",
        shape: |_| Body::new(Shape::rectangle([1.0, 1.0])),
        goal: Some((1.7, 1.3)),
        ..PLAIN
    },
    PLAIN.with("Eight teams, each meeting only the others", (1.5, 1.1), team),
    PLAIN
        .with("One in 100 is fixed", (1.5, 1.1), |at, body| when(at % 100 == 0, body, Body::fixed)),
    PLAIN.with("Half are fixed", (1.5, 1.1), |at, body| when(at % 2 == 0, body, Body::fixed)),
    PLAIN.with("One in 100 is fast", (2.0, 1.4), |at, body| when(at % 100 == 0, body, Body::fast)),
    PLAIN.with("All are fast", (8.0, 4.0), |_, body| body.fast()),
    Workload {
        name: "Circles, turned boxes, capsules and hexagons",
        shape: one_of_four,
        goal: Some((3.0, 2.0)),
        ..PLAIN
    },
    Workload { name: "One in 20 is replaced", replaces: true, goal: Some((2.2, 1.6)), ..PLAIN },
    Workload {
        name: "All at once: four shapes, events, teams, fixed, fast and replaced",
        shape: one_of_four,
        traits: |at, body| {
            let body = when(at % 101 == 0, team(at / 4, body.events()), Body::fixed);
            when(at % 101 == 1, body, Body::fast)
        },
        replaces: true,
        goal: None,
    },
];

fn when(condition: bool, body: Body, change: fn(Body) -> Body) -> Body {
    if condition { change(body) } else { body }
}

fn team(at: usize, body: Body) -> Body {
    let own = 1u32 << (at % 8);
    body.layers(own).mask(!own)
}

/// Each is about as wide as a circle of the scene.
fn one_of_four(at: usize) -> Body {
    thread_local!(static HEXAGON: Shape = {
        let corner = |at: u8| Rotation::from_degrees(60.0 * f32::from(at)).apply(Vec2::X * 0.5);
        Shape::convex_hull((0..6).map(corner)).expect("the hexagon has area")
    });
    let shape = match at % 4 {
        0 => Shape::circle(0.5),
        1 => Shape::rectangle([0.9, 0.6]),
        2 => Shape::capsule([-0.25, 0.0], [0.25, 0.0], 0.25),
        _ => HEXAGON.with(Shape::clone),
    };
    Body::new(shape).rotated(Rotation::from_radians(at as f32))
}

impl Workload {
    const fn with(
        self,
        name: &'static str,
        goal: (f64, f64),
        traits: fn(usize, Body) -> Body,
    ) -> Self {
        Self { name, goal: Some(goal), traits, ..self }
    }

    fn body(self, at: usize, [xs, ys]: [&[f32]; 2]) -> Body {
        (self.traits)(at, (self.shape)(at)).at([xs[at], ys[at]]).user_data(at as u64)
    }
}

fn positions(scene: &Scene) -> [&[f32]; 2] {
    let Columns::Circles([xs, ys, _]) = scene.columns() else {
        unreachable!("the scene has circles")
    };
    [xs, ys]
}

/// A workload's world, which follows a scene.
pub struct Player {
    workload: Workload,
    pub world: World,
    frames: usize,
    /// The scene's number for the body in each row, and its place.
    circles: Vec<usize>,
    places: [Vec<f32>; 2],
}

impl Player {
    pub fn new(workload: Workload, scene: &Scene) -> Self {
        let mut world = World::new();
        for at in 0..scene.columns().len() {
            world.insert(workload.body(at, positions(scene))).expect("the body is valid");
        }
        Self { workload, world, frames: 0, circles: Vec::new(), places: Default::default() }
    }

    /// Times a frame, and counts its contacts. Making its input is not timed.
    pub fn frame(&mut self, scene: &Scene) -> Lap {
        let Self { workload, world, circles, places, .. } = self;
        if circles.is_empty() || workload.replaces {
            let unfixed = world.bodies().take(world.handles().len());
            *circles = unfixed.map(|body| body.user_data() as usize).collect();
        }
        for (places, column) in places.iter_mut().zip(positions(scene)) {
            places.clear();
            places.extend(circles.iter().map(|&at| column[at]));
        }
        self.frames += 1;
        let rows = (self.frames % REPLACED_ONE_IN..circles.len()).step_by(REPLACED_ONE_IN);
        let (leaving, coming): (Vec<BodyHandle>, Vec<Body>) = rows
            .take(if workload.replaces { usize::MAX } else { 0 })
            .map(|row| (world.handles()[row], workload.body(circles[row], positions(scene))))
            .unzip();

        timed(|| {
            world.set_positions(&places[0], &places[1]).expect("the scene is valid");
            world.remove_many(&leaving).expect("the handles are fresh");
            world.insert_many(&coming).expect("the bodies are valid");
            world.update().expect("the pairs are few enough");
            let mut sum = (0u64, 0.0);
            for contact in world.contacts() {
                sum.0 = sum.0.wrapping_add(contact.a.to_bits() ^ contact.b.to_bits());
                sum.1 += contact.normal.x * contact.depth;
            }
            black_box(sum);
            world.contacts().len()
        })
    }
}
