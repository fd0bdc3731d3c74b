//! The targets for queries: 10,000 of each kind among the circles of `uniform`, with every index
//! already built. Each contender adds up a checksum of its answers.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;

use hitgrid::scenes::{Scene, SceneKind};
use hitgrid::{Aabb, QueryFilter, Ray, Rotation, Vec2, World};
use parry2d::math::Vector;
use parry2d::partitioning::Bvh;
use rstar::primitives::GeomWithData;
use rstar::{AABB, RTree, SelectionFunction};

use crate::Options;
use crate::detector::{BODIES, SEED, scene};
use crate::peers::{self, Bounds, Circles, Set};
use crate::race::{Race, fastest};
use crate::results::Results;
use crate::results::Target::Faster;
use crate::world::{bodies_of, circles, world_of};

const QUERIES: usize = 10_000;
const RAY_LENGTH: f32 = 20.0;
const BOX_SIDE: f32 = 8.0;
const NEAREST: usize = 8;
/// That of every circle in `uniform`. It lets rstar index bare centers, which is its fastest form.
const RADIUS: f32 = 0.5;

struct Indexes<'a> {
    set: Circles<'a>,
    world: World,
    parry: Bvh,
    rstar: RTree<GeomWithData<[f32; 2], u32>>,
}

pub fn queries(options: &Options, results: &mut Results) {
    let scene = scene(SceneKind::Uniform, options.size(BODIES));
    let set = circles(&scene);
    let center = |body| GeomWithData::new([set.get(body)[0], set.get(body)[1]], body);
    let indexes = Indexes {
        set,
        world: world_of(bodies_of(&scene)),
        parry: peers::parry::build(set),
        rstar: RTree::bulk_load((0..set.count()).map(center).collect()),
    };
    let places = Scene::new(SceneKind::Uniform, options.size(BODIES), SEED + 1)
        .expect("the size is allowed");
    let ray = |at: u32| {
        let [x, y, _] = circles(&places).get(at);
        Ray::new([x, y], Rotation::from_radians(at as f32).apply(Vec2::X)).with_max_t(RAY_LENGTH)
    };
    let rays: Vec<Ray> = (0..options.size(QUERIES) as u32).map(ray).collect();

    type Query = fn(&Indexes, Ray) -> usize;
    let kinds: [(&str, [Query; 3]); 3] = [
        ("first-hit rays", [our_ray, parry_ray, rstar_ray]),
        ("boxes", [our_box, parry_box, rstar_box]),
        ("8 nearest", [our_nearest, parry_nearest, rstar_nearest]),
    ];
    for (case, queries) in kinds {
        let mut race = Race::new(&indexes, |_| {});
        for (name, query) in ["world", "parry", "rstar"].into_iter().zip(queries) {
            let rays = &rays;
            race =
                race.with(name, move |indexes| rays.iter().map(|&ray| query(indexes, ray)).sum());
        }
        let times = race.run();
        let peer = fastest(&times, &["parry", "rstar"]).expect("both ran");
        results.compare("Queries against the faster tree", case, times[0], peer, Faster(1.0, 2.0));
    }
}

fn checksum(distance: Option<f32>) -> usize {
    distance.map_or(0, |distance| 1 + (16.0 * distance) as usize)
}

/// Where a ray of unit direction enters a circle, if that is before `limit`.
fn entry(ray: Ray, center: Vec2, limit: f32) -> Option<f32> {
    let offset = center - ray.origin();
    let (along, across) = (offset.dot(ray.direction()), offset.cross(ray.direction()));
    let half_chord_squared = RADIUS * RADIUS - across * across;
    let half_chord = (half_chord_squared > 0.0).then(|| half_chord_squared.sqrt())?;
    (along + half_chord > 0.0 && along - half_chord < limit).then(|| (along - half_chord).max(0.0))
}

fn center(set: Circles, body: u32) -> Vec2 {
    Vec2::new(set.0[0][body as usize], set.0[1][body as usize])
}

fn our_ray(indexes: &Indexes, ray: Ray) -> usize {
    checksum(indexes.world.cast_ray(ray, QueryFilter::default()).expect("valid").map(|hit| hit.t))
}

fn parry_ray(indexes: &Indexes, ray: Ray) -> usize {
    let [origin, direction] = [ray.origin(), ray.direction()].map(crate::rapier::vector);
    let test = |body, limit| entry(ray, center(indexes.set, body), limit);
    let hit =
        indexes.parry.cast_ray(&parry2d::query::Ray::new(origin, direction), RAY_LENGTH, test);
    checksum(hit.map(|(_, t)| t))
}

/// rstar has no ray cast. This opens the nodes that the ray enters before its best hit so far.
struct AlongRay<'a> {
    ray: Ray,
    inverse: Vec2,
    best: &'a Cell<f32>,
}

impl SelectionFunction<GeomWithData<[f32; 2], u32>> for AlongRay<'_> {
    fn should_unpack_parent(&self, node: &AABB<[f32; 2]>) -> bool {
        let slab = |axis: usize, origin: f32, inverse: f32| {
            let edges = [node.lower()[axis] - RADIUS, node.upper()[axis] + RADIUS];
            let [a, b] = edges.map(|edge| (edge - origin) * inverse);
            (a.min(b), a.max(b))
        };
        let origin = self.ray.origin();
        let (x, y) = (slab(0, origin.x, self.inverse.x), slab(1, origin.y, self.inverse.y));
        x.0.max(y.0).max(0.0) <= x.1.min(y.1).min(self.best.get())
    }
}

fn rstar_ray(indexes: &Indexes, ray: Ray) -> usize {
    let best = Cell::new(RAY_LENGTH);
    let inverse = Vec2::new(ray.direction().x.recip(), ray.direction().y.recip());
    for leaf in indexes.rstar.locate_with_selection_function(AlongRay { ray, inverse, best: &best })
    {
        best.set(entry(ray, (*leaf.geom()).into(), best.get()).unwrap_or(best.get()));
    }
    checksum(Some(best.get()).filter(|&t| t < RAY_LENGTH))
}

fn box_at(ray: Ray) -> Bounds {
    let Vec2 { x, y } = ray.origin();
    [x, y, x + BOX_SIDE, y + BOX_SIDE]
}

fn reaches([min_x, min_y, max_x, max_y]: Bounds, center: Vec2) -> bool {
    let gap = center - Vec2::new(center.x.max(min_x).min(max_x), center.y.max(min_y).min(max_y));
    gap.dot(gap) < RADIUS * RADIUS
}

fn our_box(indexes: &Indexes, ray: Ray) -> usize {
    let [min_x, min_y, max_x, max_y] = box_at(ray);
    let area = Aabb::new([min_x, min_y], [max_x, max_y]);
    indexes.world.query_box(area, QueryFilter::default()).expect("valid").len()
}

fn parry_box(indexes: &Indexes, ray: Ray) -> usize {
    let (area, aabb) = (box_at(ray), peers::parry::aabb(box_at(ray)));
    indexes
        .parry
        .intersect_aabb(&aabb)
        .filter(|&body| reaches(area, center(indexes.set, body)))
        .count()
}

fn rstar_box(indexes: &Indexes, ray: Ray) -> usize {
    let (area, mut count) = (box_at(ray), 0);
    let grown = [area[0] - RADIUS, area[1] - RADIUS, area[2] + RADIUS, area[3] + RADIUS];
    let _ = indexes.rstar.locate_in_envelope_int(peers::rstar::envelope(grown), |leaf| {
        count += usize::from(reaches(area, (*leaf.geom()).into()));
        ControlFlow::<()>::Continue(())
    });
    count
}

fn our_nearest(indexes: &Indexes, ray: Ray) -> usize {
    let found =
        indexes.world.nearest(ray.origin(), NEAREST, QueryFilter::default()).expect("valid");
    checksum(found.last().map(|near| near.distance))
}

/// parry finds only the nearest, so the cost that it minimizes is the k-th distance so far.
fn parry_nearest(indexes: &Indexes, ray: Ray) -> usize {
    let (point, nearest) = (ray.origin(), RefCell::new([(f32::MAX, 0); NEAREST]));
    let from = crate::rapier::vector(point);
    indexes.parry.find_best(
        f32::MAX,
        // The bounds reach a radius beyond the centers.
        |node, _| {
            ((node.mins() - from).max(from - node.maxs()) + RADIUS)
                .max(Vector::ZERO)
                .length_squared()
        },
        |body, _| {
            let (offset, mut nearest) = (center(indexes.set, body) - point, nearest.borrow_mut());
            let place = nearest.iter().position(|near| offset.dot(offset) < near.0)?;
            nearest.copy_within(place..NEAREST - 1, place + 1);
            nearest[place] = (offset.dot(offset), body);
            Some(nearest[NEAREST - 1].0)
        },
    );
    checksum(Some(nearest.into_inner()[NEAREST - 1].0.sqrt() - RADIUS))
}

fn rstar_nearest(indexes: &Indexes, ray: Ray) -> usize {
    let last =
        indexes.rstar.nearest_neighbor_iter_with_distance_2(ray.origin().into()).nth(NEAREST - 1);
    checksum(last.map(|(_, squared)| squared.sqrt() - RADIUS))
}
