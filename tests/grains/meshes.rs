//! A grain's push and the name of its contact do not depend on how a smooth wall was cut up.

use std::f64::consts::{FRAC_PI_2, TAU};

use hitgrid::{SegmentId, Vec2, Wall, WallContact, Walls};

use crate::support::{Circles, Random};

const RADIUS: f64 = 0.5;
const DEPTH: f64 = 0.02;

/// A line or an arc, walked from 0 to `length`. It bends left by `curvature` for each unit.
#[derive(Clone, Copy, Debug)]
struct Curve {
    start: [f64; 2],
    heading: f64,
    curvature: f64,
    length: f64,
}

impl Curve {
    fn circle(radius: f64) -> Self {
        Self {
            start: [radius, 0.0],
            heading: FRAC_PI_2,
            curvature: 1.0 / radius,
            length: TAU * radius,
        }
    }

    /// The point at `along`, moved to the left by `aside`.
    fn at(self, along: f64, aside: f64) -> Vec2 {
        let half_turn = self.curvature * along / 2.0;
        let chord = if half_turn == 0.0 { along } else { along * half_turn.sin() / half_turn };
        let (to, left) = (self.heading + half_turn, self.heading + 2.0 * half_turn + FRAC_PI_2);
        let x = self.start[0] + chord * to.cos() + aside * left.cos();
        Vec2::new(x as f32, (self.start[1] + chord * to.sin() + aside * left.sin()) as f32)
    }

    fn evenly_cut(self, pieces: u32) -> Wall {
        Wall::polyline(
            (0..=pieces).map(|at| self.at(self.length * f64::from(at) / f64::from(pieces), 0.0)),
        )
    }

    /// Separate segments of up to `longest`, in any order and direction, whose ends miss by `flaw`.
    fn randomly_cut(self, longest: f64, flaw: f32, random: &mut Random) -> Vec<Wall> {
        let (mut walls, mut from) = (Vec::new(), 0.0);
        while from < self.length {
            let to = from + longest * f64::from(random.between(0.02, 1.0));
            let to = if to + 0.02 * longest > self.length { self.length } else { to };
            let [a, b] = [from, to].map(|along| self.at(along, 0.0) + random.point(flaw));
            walls.push(if random.one_in(2) { Wall::segment(a, b) } else { Wall::segment(b, a) });
            from = to;
        }
        random.shuffle(&mut walls);
        walls
    }

    /// Rolls a grain along one side, pressed in by `DEPTH`. It must have one contact, with one face.
    #[track_caller]
    fn check(self, walls: Vec<Wall>, side: f64, tolerance: f64) {
        const STOPS: usize = 4_000;
        let grain = |stop: usize| {
            let along = self.length * (stop as f64 + 0.5) / STOPS as f64;
            (self.at(along, side * (RADIUS - DEPTH)), RADIUS as f32)
        };
        let Circles { xs, ys, radii } = (0..STOPS).map(grain).collect();
        let mut walls = Walls::new(walls).unwrap();
        let contacts = walls.contacts(&xs, &ys, &radii).unwrap();
        assert!(contacts.iter().map(|one| one.body.get()).eq(0..STOPS), "{self:?} {side}");
        for contact in contacts {
            assert_eq!(contact.face, contacts[0].face, "{self:?} {side}");
            assert!((f64::from(contact.depth) - DEPTH).abs() < tolerance, "{self:?} {contact:?}");
        }
    }
}

#[test]
fn a_faceted_drum_is_one_face_inside_and_out() {
    let drum = Curve::circle(10.0);
    for side in [1.0, -1.0] {
        drum.check(vec![drum.evenly_cut(360)], side, 5e-4);
        drum.check(vec![drum.evenly_cut(60)], side, 0.015);
    }
}

#[test]
fn a_floor_with_a_small_gap_is_one_face() {
    let floor = Curve { start: [0.0; 2], heading: 0.0, curvature: 0.0, length: 10.0 };
    for start in [5.0001, 5.004, 4.9999, 4.0] {
        let halves = [[0.0, 5.0], [start, 10.0]].map(|[a, b]| Wall::segment([a, 0.0], [b, 0.0]));
        floor.check(halves.to_vec(), 1.0, 1e-5);
    }
}

#[test]
fn random_cuts_of_lines_and_arcs_change_nothing() {
    for seed in 0..120 {
        let mut random = Random(seed);
        let curvature =
            if random.one_in(3) { 0.0 } else { 1.0 / f64::from(random.between(1.5, 40.0)) };
        let curve = Curve {
            start: [(); 2].map(|()| random.between(-100.0, 100.0).into()),
            heading: random.between(0.0, 7.0).into(),
            curvature,
            length: if curvature > 0.2 { TAU / curvature } else { 20.0 },
        };
        // A facet then lies at most half the depth inside its arc.
        let longest =
            (4.0 * DEPTH / curvature).sqrt().min(2.0) * f64::from(random.between(0.4, 1.0));
        let flaw = random.pick(&[0.0, 1e-5, 1e-4]);
        let tolerance = longest * longest * curvature / 8.0 + 2e-4;
        for side in [1.0, -1.0] {
            curve.check(curve.randomly_cut(longest, flaw, &mut random), side, tolerance);
        }
    }
}

#[test]
fn a_fillet_that_is_tighter_than_the_grain_is_a_corner_however_it_is_cut() {
    for (fillet, pieces) in [(0.2, 8), (0.2, 500), (0.01, 20)] {
        let bend = Curve {
            start: [-fillet, 0.0],
            heading: 0.0,
            curvature: 1.0 / fillet,
            length: fillet * FRAC_PI_2,
        };
        let floor = (1..=20)
            .map(|at| Wall::segment([-0.25 * at as f32, 0.0], [-0.25 * at as f32 - 0.25, 0.0]));
        let start = Wall::segment([-0.25, 0.0], bend.at(0.0, 0.0));
        let side = Wall::segment(bend.at(bend.length, 0.0), [0.0, 5.0]);
        let mut walls =
            Walls::new([side, bend.evenly_cut(pieces), start].into_iter().chain(floor)).unwrap();
        let mut faces = |at: [f32; 2]| -> Vec<SegmentId> {
            let contacts = walls.contacts(&[at[0]], &[at[1]], &[0.5]).unwrap();
            contacts.iter().map(|one: &WallContact| one.face).collect()
        };
        let (on_floor, on_side) = (faces([-3.0, 0.49]), faces([-0.49, 3.0]));
        assert_ne!(on_floor, on_side);
        assert_eq!(faces([-0.49, 0.49]), [on_side, on_floor].concat());
        assert_eq!(faces([-3.0, -0.49]), faces([0.49, 3.0]), "outside, it is one smooth face");
    }
}

#[test]
fn each_side_of_a_neck_keeps_a_face_of_its_own() {
    let on_circle = |angle: f64| Vec2::new(5.0 * angle.cos() as f32, 5.0 * angle.sin() as f32);
    let drum = |facets: u32| {
        let outlet = TAU / 24.0;
        let angle = |at| outlet / 2.0 + (TAU - outlet) * f64::from(at) / f64::from(facets);
        Wall::polyline((0..=facets).map(|at| on_circle(angle(at))))
    };
    let hourglass = |facets: u32| {
        let point = |angle: f64| {
            let (x, y) = (9.0 * angle.cos(), angle.sin() * (0.7 + 7.0 * angle.cos().powi(2)));
            Vec2::new(x as f32, y as f32)
        };
        Wall::outline((0..facets).map(|at| point(TAU * f64::from(at) / f64::from(facets))))
    };
    let cases = [(drum(23), 4.7), (drum(301), 4.7), (hourglass(200), 0.0), (hourglass(999), 0.0)];
    for (wall, x) in cases {
        let mut walls = Walls::new([wall]).unwrap();
        let (mut faces, mut most) = ([None; 2], 0);
        for step in -50..=50 {
            let contacts = walls.contacts(&[x], &[step as f32 * 0.001], &[0.71]).unwrap();
            most = most.max(contacts.len());
            for contact in contacts {
                let side = &mut faces[usize::from(contact.point.y > 0.0)];
                assert_eq!(*side.get_or_insert(contact.face), contact.face, "step {step}");
            }
        }
        assert!(most == 2 && faces[0] != faces[1]);
    }
}
