//! The targets for `PointSearch`: whole steps on a liquid with about 20 neighbors a point.

use std::f32::consts::{PI, TAU};
use std::hint::black_box;
use std::time::Duration;

use hitgrid::{Coordinate, Detector, NearPoints, PointSearch, SimdLevel};

use crate::figures::{grouped, milliseconds};
use crate::point_cells::PointCells;
use crate::race::{Lap, Race, Time, timed};
use crate::results::Results;
use crate::results::Target::{Faster, Within};
use crate::{Options, counting, turns};

const CUTOFF: f32 = 2.5;
const NEIGHBORS: f32 = 20.0;
const K: usize = 10;

/// Points that each swing about a site of a lattice, with their ids in random order.
struct Liquid<const D: usize> {
    side: f32,
    spacing: f32,
    across: usize,
    sites: Vec<usize>,
    time: f32,
    columns: [Vec<f32>; D],
    wide_columns: [Vec<f64>; D],
}

impl<const D: usize> Liquid<D> {
    fn new(points: usize) -> Self {
        let ball = [PI, 4.0 / 3.0 * PI][D - 2] * CUTOFF.powi(D as i32);
        let across = ((points as f32).powf(1.0 / D as f32).round() as usize).max(8);
        let spacing = (ball / NEIGHBORS).powf(1.0 / D as f32);
        let sites = turns::shuffled(across.pow(D as u32), 1);
        let (columns, wide_columns) = ([(); D].map(|()| Vec::new()), [(); D].map(|()| Vec::new()));
        let mut liquid = Self {
            side: spacing * across as f32,
            spacing,
            across,
            sites,
            time: 0.0,
            columns,
            wide_columns,
        };
        liquid.step();
        liquid
    }

    fn step(&mut self) {
        self.time += 0.05;
        for axis in 0..D {
            let along = |(id, site): (usize, &usize)| {
                let mixed = ((id * D + axis) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                let phase = ((mixed ^ mixed >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 48)
                    as f32
                    / 65_536.0;
                let place = (site / self.across.pow(axis as u32) % self.across) as f32;
                (place + 0.5 + 0.3 * (TAU * phase + self.time).sin()) * self.spacing
            };
            self.columns[axis] = self.sites.iter().enumerate().map(along).collect();
            self.wide_columns[axis] =
                self.columns[axis].iter().map(|&along| along.into()).collect();
        }
    }

    fn points(&self) -> [&[f32]; D] {
        self.columns.each_ref().map(Vec::as_slice)
    }

    fn wide_points(&self) -> [&[f64]; D] {
        self.wide_columns.each_ref().map(Vec::as_slice)
    }
}

/// The Lennard-Jones force, over the distance.
macro_rules! strength {
    ($square:expr) => {{
        let inverse = 1.0 / $square;
        let sixth = inverse * inverse * inverse;
        24.0 * sixth * (1.0 - 2.0 * sixth) * inverse
    }};
}

fn search<const D: usize, T: Coordinate + From<f32>>(
    side: Option<f32>,
    level: SimdLevel,
) -> PointSearch<D, T> {
    let mut search = PointSearch::new();
    search
        .set_periods([(); D].map(|()| side.map(|side| T::from(0.0)..T::from(side))))
        .expect("the side is valid");
    search.set_simd(level).expect("the level is available");
    search
}

/// Each job returns a count that the contenders must agree on.
#[derive(Clone, Copy)]
enum Job {
    Forces,
    Pairs,
    Nearest,
}

type Step<const D: usize> = Box<dyn FnMut(&Liquid<D>) -> usize + Send>;

fn sum_forces<const D: usize>(
    search: &mut PointSearch<D>,
    points: [&[f32]; D],
    forces: &mut Vec<[f32; D]>,
) {
    forces.resize(points[0].len(), [0.0; D]);
    let mut near = search.within(points, CUTOFF).expect("the points are valid");
    let force = |offset: [f32; D], square: f32| {
        let strength = strength!(square);
        offset.map(|along| along * strength)
    };
    near.sum(forces, force).expect("the lengths agree");
}

/// How many of a sample are pushed along x. Reading all would add the same time to every contender.
fn pushed<const D: usize, T: Copy + Into<f64>>(forces: &[[T; D]]) -> usize {
    black_box(forces).iter().step_by(101).filter(|force| force[0].into() > 1.0).count()
}

fn ours<const D: usize>(job: Job, side: Option<f32>, level: SimdLevel) -> Step<D> {
    let (mut search, mut forces) = (search::<D, f32>(side, level), Vec::new());
    Box::new(move |liquid| match job {
        Job::Forces => {
            sum_forces(&mut search, liquid.points(), &mut forces);
            pushed(&forces)
        }
        Job::Pairs => {
            let mut near = search.within(liquid.points(), CUTOFF).expect("the points are valid");
            near.pairs_with_offsets().expect("they are within the limit").len()
        }
        Job::Nearest => {
            let nearest =
                search.nearest(liquid.points(), K, Some(CUTOFF)).expect("the points are valid");
            (0..liquid.sites.len())
                .step_by(101)
                .map(|point| nearest.of(point)[K - 1].index.get() % 2)
                .sum()
        }
    })
}

fn ours_in_f64<const D: usize>(job: Job, side: f32) -> Step<D> {
    let (mut search, mut forces) = (search::<D, f64>(Some(side), SimdLevel::best()), Vec::new());
    Box::new(move |liquid| {
        let mut near =
            search.within(liquid.wide_points(), CUTOFF.into()).expect("the points are valid");
        let Job::Forces = job else {
            return near.pairs_with_offsets().expect("they are within the limit").len();
        };
        forces.resize(liquid.sites.len(), [0.0; D]);
        let force = |offset: [f64; D], square: f64| {
            let strength = strength!(square);
            offset.map(|along| along * strength)
        };
        near.sum(&mut forces, force).expect("the lengths agree");
        pushed(&forces)
    })
}

fn cell_list<const D: usize>(job: Job, side: f32) -> Step<D> {
    let (mut cells, mut forces, mut pairs, mut lists) =
        (PointCells::new(side, CUTOFF), Vec::new(), Vec::new(), Vec::new());
    Box::new(move |liquid| match job {
        Job::Forces => {
            forces.resize(liquid.sites.len(), [0.0; D]);
            cells.forces(liquid.points(), &mut forces, |square| strength!(square));
            pushed(&forces)
        }
        Job::Pairs => {
            cells.pairs(liquid.points(), &mut pairs);
            black_box(&pairs).len()
        }
        Job::Nearest => {
            lists.resize(liquid.sites.len(), (0, [(0, [0.0; D], 0.0); K]));
            cells.nearest(liquid.points(), &mut lists);
            black_box(&lists).iter().step_by(101).map(|(_, list)| list[K - 1].0 as usize % 2).sum()
        }
    })
}

fn on_two_threads<const D: usize>(mut step: Step<D>) -> impl FnMut(&Liquid<D>) -> Lap {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().expect("threads start");
    move |liquid| pool.install(|| timed(|| step(liquid)))
}

fn named(times: &[Time], name: &str) -> Option<Time> {
    times.iter().copied().find(|time| time.name == name)
}

fn jobs<const D: usize>(points: usize, results: &mut Results) {
    let best = SimdLevel::best();
    let levels = SimdLevel::available().filter(|&level| level == best || level == SimdLevel::Avx2);
    let levels: Vec<_> = levels.collect();
    for (job, name, target, wide_cost) in [
        (
            Job::Forces,
            "forces",
            ("Points: forces against the cell list", Faster(2.5, 5.0)),
            Some(2.0),
        ),
        (Job::Pairs, "pairs", ("Points: pairs against the cell list", Faster(2.5, 4.0)), Some(1.5)),
        (
            Job::Nearest,
            "10 nearest",
            ("Points: 10 nearest against the cell list", Faster(2.0, 4.0)),
            None,
        ),
    ] {
        let liquid = Liquid::<D>::new(points);
        let (side, case) = (liquid.side, format!("{D}D, {}", grouped(points)));
        let mut race = Race::new(liquid, Liquid::step)
            .with("cell list", cell_list(job, side))
            .with_own_clock("two", on_two_threads(ours(job, Some(side), best)));
        for &level in &levels {
            race = race.with(level.name(), ours(job, Some(side), level));
        }
        if wide_cost.is_some() {
            race = race.with("f64", ours_in_f64(job, side));
        }
        let times = race.run();
        for &ours in &times[2..2 + levels.len()] {
            results.compare(target.0, &case, ours, times[0], target.1);
        }
        let ours = times[1 + levels.len()];
        if matches!(job, Job::Forces) {
            results.program(format!("Lennard-Jones forces, {case} points"), ours, times[0]);
        }
        let case = format!("{name}, {case}");
        results.compare(
            "Points: two threads against one",
            &case,
            times[1],
            Time { name: "one", ..ours },
            Faster(1.5, 1.9),
        );
        if let Some((wide, most)) = named(&times, "f64").zip(wide_cost) {
            results.compare(
                "Points: `f64` against `f32`",
                &case,
                wide,
                Time { name: "f32", ..ours },
                Within(most, most),
            );
        }
    }
}

/// A force step in a periodic box, and with the points in other places, against one in open space.
fn layouts<const D: usize>(points: usize, results: &mut Results) {
    let liquid = Liquid::<D>::new(points);
    let (side, case) = (liquid.side, format!("{D}D, {}", grouped(points)));
    let rearranged = |place: fn(usize, f32, f32) -> f32| {
        let (mut search, mut forces) = (search::<D, f32>(None, SimdLevel::best()), Vec::new());
        move |liquid: &Liquid<D>| {
            let moved = |column: &Vec<f32>| {
                column.iter().enumerate().map(|(id, &along)| place(id, along, side)).collect()
            };
            let columns: [Vec<f32>; D] = liquid.columns.each_ref().map(moved);
            timed(|| {
                sum_forces(&mut search, columns.each_ref().map(Vec::as_slice), &mut forces);
                pushed(&forces)
            })
        }
    };
    let times = Race::new(liquid, Liquid::step)
        .unlike()
        .with("open", ours(Job::Forces, None, SimdLevel::best()))
        .with("periodic", ours(Job::Forces, Some(side), SimdLevel::best()))
        .with_own_clock(
            "one far point",
            rearranged(|id, along, _| if id == 7 { 1e9 } else { along }),
        )
        .with_own_clock(
            "islands",
            rearranged(|_, along, side| along + (4.0 * along / side).floor() * 20_000.0),
        )
        .run();
    results.compare("Points: periodic against open", &case, times[1], times[0], Within(1.15, 1.15));
    for &layout in &times[2..] {
        results.compare("Points: no cliffs", &case, layout, times[0], Within(1.5, 1.5));
    }
}

fn detector(points: usize, results: &mut Results) {
    let (mut for_pairs, mut for_lists) = (Detector::default(), Detector::default());
    let times = Race::new(Liquid::<2>::new(points), Liquid::step)
        .with("`neighbors`", |Liquid { columns: [xs, ys], .. }| {
            black_box(for_lists.neighbors(xs, ys, CUTOFF).expect("the points are valid"));
            for_lists.stats().contacts
        })
        .with("`pairs_within`", |Liquid { columns: [xs, ys], .. }| {
            for_pairs.pairs_within(xs, ys, CUTOFF).expect("the points are valid").len()
        })
        .run();
    results.compare(
        "Points: a detector's lists against its pairs",
        &grouped(points),
        times[0],
        times[1],
        Within(2.0, 2.0),
    );
}

fn lists(points: usize, results: &mut Results) {
    let liquid = Liquid::<3>::new(points);
    let side = Some(liquid.side);
    let job = |result: fn(&mut NearPoints<3>) -> Option<usize>| -> Step<3> {
        let mut search = search(side, SimdLevel::best());
        Box::new(move |liquid| {
            let mut near = search.within(liquid.points(), CUTOFF).expect("the points are valid");
            result(&mut near).expect("they are within the limit")
        })
    };
    let lists = || job(|near| Some(near.neighbors().ok()?.items().len() / 2));
    let times = Race::new(liquid, Liquid::step)
        .with("`neighbors`", lists())
        .with("`pairs`", job(|near| Some(near.pairs().ok()?.len())))
        .with_own_clock("two threads", on_two_threads(lists()))
        .run();
    let (name, case) = ("Points: a list for each, in 3D", grouped(points));
    results.compare(name, &case, times[0], times[1], Within(1.6, 1.2));
    results.compare(name, &case, times[2], times[0], Faster(1.4, 1.4));
}

/// The time of a warm step, and the most bytes for each point, of large searches in 3D.
fn large(points: usize, results: &mut Results) {
    let liquid = Liquid::<3>::new(points);
    let mut forces = vec![[0.0; 3]; liquid.sites.len()];
    for (job, skin, most_bytes) in
        [("forces", 0.0, 60.0), ("forces with a skin", 0.3, 300.0), ("pairs", 0.0, 180.0)]
    {
        let mut lap = Lap { time: Duration::ZERO, found: 0 };
        let bytes = counting::peak_bytes(|| {
            let mut search = search(Some(liquid.side), SimdLevel::best());
            search.set_skin(skin).expect("the skin is valid");
            for _ in 0..2 {
                lap = timed(|| {
                    if job == "pairs" {
                        let mut near =
                            search.within(liquid.points(), CUTOFF).expect("the points are valid");
                        return near.pairs().expect("they are within the limit").len();
                    }
                    sum_forces(&mut search, liquid.points(), &mut forces);
                    pushed(&forces)
                });
            }
        });
        let (case, each) =
            (format!("{job}, {}", grouped(points)), bytes as f64 / forces.len() as f64);
        let time = milliseconds(lap.time.as_secs_f64() * 1e3);
        results.judge(
            "Points: memory for each, in 3D",
            &case,
            &time,
            (each, " B"),
            Within(most_bytes, most_bytes),
        );
    }
}

fn memory(points: usize, results: &mut Results) {
    let liquid = Liquid::<2>::new(points);
    let mut forces = vec![[0.0; 2]; liquid.sites.len()];
    let bytes = counting::peak_bytes(|| {
        sum_forces(&mut search(Some(liquid.side), SimdLevel::best()), liquid.points(), &mut forces);
    });
    let each = (bytes as f64 / forces.len() as f64, " B");
    results.judge(
        "Points: memory for each, in a 2D sum",
        &grouped(points),
        "",
        each,
        Within(40.0, 40.0),
    );
}

pub fn points(options: &Options, results: &mut Results) {
    for points in [100_000, 1_000_000].map(|full| options.size(full)) {
        for part in [jobs::<2>, jobs::<3>, layouts::<2>, layouts::<3>, detector, lists, memory] {
            part(points, results);
        }
    }
    for points in [1_000_000, 10_000_000] {
        large(options.size(points), results);
    }
}
