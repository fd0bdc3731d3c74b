//! The targets for queries among the circles of `uniform`: single ones with every index already
//! built, batches after every body has moved, and a game's frame. Each contender adds up a checksum
//! of its answers. The peers do so as they go, and neither store nor sort them.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;

use hitgrid::scenes::{Scene, SceneKind};
use hitgrid::{
    Aabb, BodyHandle, Hit, MatchLists, NearBody, Overlaps, QueryFilter, Ray, Rotation, TileKind,
    TileLayer, Vec2, World,
};
use parry2d::math::Vector;
use parry2d::partitioning::{Bvh, BvhWorkspace};
use rstar::primitives::GeomWithData;
use rstar::{AABB, RTree, SelectionFunction};

use crate::Options;
use crate::detector::{BODIES, SEED, scene};
use crate::figures::{grouped, milliseconds};
use crate::peers::{self, Bounds, Circles, Set};
use crate::race::{Race, fastest};
use crate::results::Results;
use crate::results::Target::{Faster, Within};
use crate::world::{bodies_of, circles, world_of};

const SINGLE_QUERIES: usize = 10_000;
const RAY_LENGTH: f32 = 20.0;
const BOX_SIDE: f32 = 8.0;
const NEAREST: usize = 8;
/// That of every circle in `uniform`. It lets rstar index bare centers, which is its fastest form.
const RADIUS: f32 = 0.5;
/// A refitted tree decays, so parry's is built anew this often. The median leaves those frames out.
const FRAMES_PER_REBUILD: usize = 16;
const ALL: QueryFilter = QueryFilter::new();

type Centers = RTree<GeomWithData<[f32; 2], u32>>;

/// One kind of query, as each contender puts it. A box or a point starts at the ray's origin.
#[derive(Clone, Copy)]
struct Kind {
    name: &'static str,
    single: fn(&World, Ray) -> usize,
    batch: fn(&World, &mut Batch) -> usize,
    parry: fn(&Bvh, Circles, Ray) -> usize,
    rstar: fn(&Centers, Ray) -> usize,
}

const RAYS: Kind = Kind {
    name: "first-hit rays",
    single: our_ray,
    batch: our_rays,
    parry: parry_ray,
    rstar: rstar_ray,
};
const BOXES: Kind =
    Kind { name: "boxes", single: our_box, batch: our_boxes, parry: parry_box, rstar: rstar_box };
const NEAREST_BODIES: Kind = Kind {
    name: "8 nearest",
    single: our_nearest,
    batch: our_nearest_many,
    parry: parry_nearest,
    rstar: rstar_nearest,
};

/// The queries of a batch in each form, and the buffers for their answers.
#[derive(Default)]
struct Batch {
    rays: Vec<Ray>,
    boxes: Vec<Aabb>,
    points: Vec<Vec2>,
    hits: Vec<Option<Hit>>,
    overlaps: Overlaps,
    nearest: MatchLists<NearBody>,
}

impl Batch {
    fn new(rays: &[Ray]) -> Self {
        let boxes = rays.iter().copied().map(area_at).collect();
        let points = rays.iter().map(|ray| ray.origin()).collect();
        Self { rays: rays.to_vec(), boxes, points, ..Self::default() }
    }
}

pub fn queries(options: &Options, results: &mut Results) {
    singles(options, results);
    batches(options, results);
    game_frame(options, results);
}

/// Rays in all directions, from random places in a `uniform` scene of this many bodies.
fn rays(bodies: usize, count: usize) -> Vec<Ray> {
    let places = Scene::new(SceneKind::Uniform, bodies, SEED + 1).expect("the size is allowed");
    let ray = |at: u32| {
        let direction = Rotation::from_radians(at as f32).apply(Vec2::X);
        Ray::new(center(circles(&places), at), direction).with_max_t(RAY_LENGTH)
    };
    (0..count as u32).map(ray).collect()
}

fn centers(set: Circles) -> Centers {
    let leaf = |body| GeomWithData::new(center(set, body).into(), body);
    RTree::bulk_load((0..set.count()).map(leaf).collect())
}

fn total(rays: &[Ray], query: impl Fn(Ray) -> usize) -> usize {
    rays.iter().copied().map(query).sum()
}

fn singles(options: &Options, results: &mut Results) {
    let scene = scene(SceneKind::Uniform, options.size(BODIES));
    let (set, rays) = (circles(&scene), &rays(options.size(BODIES), options.size(SINGLE_QUERIES)));
    let (world, parry, rstar) =
        (world_of(bodies_of(&scene)), peers::parry::build(set), centers(set));
    for kind in [RAYS, BOXES, NEAREST_BODIES] {
        let times = Race::new((), |()| {})
            .with("world", |()| total(rays, |ray| (kind.single)(&world, ray)))
            .with("parry", |()| total(rays, |ray| (kind.parry)(&parry, set, ray)))
            .with("rstar", |()| total(rays, |ray| (kind.rstar)(&rstar, ray)))
            .run();
        let peer = fastest(&times, &["parry", "rstar"]).expect("both ran");
        let name = "Single queries against the faster tree";
        results.compare(name, kind.name, times[0], peer, Faster(1.0, 2.0));
    }
}

fn batches(options: &Options, results: &mut Results) {
    for (kind, count, target) in [
        (RAYS, 1000, Faster(2.0, 2.0)),
        (RAYS, BODIES, Faster(4.0, 8.0)),
        (BOXES, BODIES, Faster(4.0, 8.0)),
        (NEAREST_BODIES, BODIES, Faster(4.0, 8.0)),
    ] {
        let scene = scene(SceneKind::Uniform, options.size(BODIES));
        let rays = &rays(options.size(BODIES), options.size(count));
        let (mut world, mut batch) = (world_of(bodies_of(&scene)), Batch::new(rays));
        let parry = |refit: fn(&mut Bvh, &mut BvhWorkspace), frames_per_rebuild: usize| {
            let (mut tree, mut workspace, mut frames) = (Bvh::new(), BvhWorkspace::default(), 0);
            move |scene: &Scene| {
                let set = circles(scene);
                if frames % frames_per_rebuild == 0 {
                    tree = peers::parry::build(set);
                } else {
                    for (body, bounds) in set.all_bounds() {
                        tree.insert_or_update_partially(peers::parry::aabb(bounds), body, 0.0);
                    }
                    refit(&mut tree, &mut workspace);
                }
                frames += 1;
                total(rays, |ray| (kind.parry)(&tree, set, ray))
            }
        };
        let times = Race::new(scene, Scene::step)
            .with("world", |scene| {
                move_bodies(&mut world, scene);
                (kind.batch)(&world, &mut batch)
            })
            .with("parry refitted", parry(Bvh::refit, FRAMES_PER_REBUILD))
            .with(
                "parry refitted in place",
                parry(|tree, _| tree.refit_without_opt(), FRAMES_PER_REBUILD),
            )
            .with("parry rebuilt", parry(Bvh::refit, 1))
            .with("rstar", |scene| {
                let tree = centers(circles(scene));
                total(rays, |ray| (kind.rstar)(&tree, ray))
            })
            .run();
        let peer = times[1..].iter().min_by(|a, b| a.ms.total_cmp(&b.ms)).expect("the peers ran");
        let case = format!("{} × {}", grouped(rays.len()), kind.name);
        results.compare("A batch after every body has moved", &case, times[0], *peer, target);
    }
}

/// A crowd of two teams moves on a tile map. Some look ahead, past themselves, and some seek the
/// nearest of the other team.
fn game_frame(options: &Options, results: &mut Results) {
    const TILE: f32 = 2.0;
    /// One cell in this many is a wall.
    const CELLS_PER_WALL: usize = 20;
    let [enemies, looking, seeking] = [20_000, 5000, 1000].map(|count| options.size(count));
    let scene = scene(SceneKind::Uniform, enemies);
    let teams = [1, 2].into_iter().cycle();
    let mut world = world_of(bodies_of(&scene).zip(teams).map(|(body, team)| body.layers(team)));
    let mut map = TileLayer::new([TILE, TILE]).expect("the size is valid");
    map.define('#', TileKind::full()).expect("the kind is valid");
    // The scene has as many cells as bodies.
    for wall in rays(enemies, enemies / CELLS_PER_WALL) {
        map.set(map.cell_at(wall.origin()), '#').expect("the kind is defined");
    }
    world.insert_tile_layer(map, 4);

    let (handles, mut batch) = (world.handles().to_vec(), Batch::new(&rays(enemies, looking)));
    let is_other = |query: usize, target: hitgrid::Target| target.body() != Some(handles[query]);
    let frame = |scene: &Scene| {
        move_bodies(&mut world, scene);
        let Batch { rays, points, hits, nearest, .. } = &mut batch;
        for ((ray, point), body) in rays.iter_mut().zip(&mut *points).zip(0..) {
            *point = center(circles(scene), body);
            *ray = Ray::new(*point, ray.direction()).with_max_t(RAY_LENGTH);
        }
        world.cast_rays(rays, ALL.batch_predicate(&is_other), hits).expect("valid");
        let filter = ALL.mask(2).batch_predicate(&is_other);
        world.nearest_many(&points[..seeking], 1, f32::INFINITY, filter, nearest).expect("valid");
        hits.iter().flatten().count() + nearest.items().len()
    };
    let ms = Race::new(scene, Scene::step).with("world", frame).run()[0].ms;
    let case = format!("{} rays and {} nearest", grouped(looking), grouped(seeking));
    let name = "A game's queries among 20,000 bodies and tiles";
    results.judge(name, &case, &milliseconds(ms), (ms, " ms"), Within(1.0, 1.0));
}

fn move_bodies(world: &mut World, scene: &Scene) {
    let Circles([xs, ys, _]) = circles(scene);
    world.set_positions(xs, ys).expect("the scene is valid");
}

/// It is small, so that a pair within rounding of touching stays within what a race allows.
fn body_checksum(body: u32) -> usize {
    1 + body as usize % 4
}

/// The bodies were inserted in the order of the scene.
fn handle_checksum(handle: BodyHandle) -> usize {
    body_checksum((handle.to_bits() >> 32) as u32)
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

fn our_ray(world: &World, ray: Ray) -> usize {
    checksum(world.cast_ray(ray, ALL).expect("valid").map(|hit| hit.t))
}

fn our_rays(world: &World, batch: &mut Batch) -> usize {
    world.cast_rays(&batch.rays, ALL, &mut batch.hits).expect("valid");
    batch.hits.iter().map(|hit| checksum(hit.map(|hit| hit.t))).sum()
}

fn parry_ray(tree: &Bvh, set: Circles, ray: Ray) -> usize {
    let [origin, direction] = [ray.origin(), ray.direction()].map(crate::rapier::vector);
    let test = |body, limit| entry(ray, center(set, body), limit);
    let hit = tree.cast_ray(&parry2d::query::Ray::new(origin, direction), RAY_LENGTH, test);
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

fn rstar_ray(tree: &Centers, ray: Ray) -> usize {
    let best = Cell::new(RAY_LENGTH);
    let inverse = Vec2::new(ray.direction().x.recip(), ray.direction().y.recip());
    for leaf in tree.locate_with_selection_function(AlongRay { ray, inverse, best: &best }) {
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

fn area_at(ray: Ray) -> Aabb {
    let [min_x, min_y, max_x, max_y] = box_at(ray);
    Aabb::new([min_x, min_y], [max_x, max_y])
}

fn our_box(world: &World, ray: Ray) -> usize {
    let found = world.query_box(area_at(ray), ALL).expect("valid");
    found.iter().filter_map(|target| target.body()).map(handle_checksum).sum()
}

fn our_boxes(world: &World, batch: &mut Batch) -> usize {
    world.query_boxes(&batch.boxes, ALL, &mut batch.overlaps).expect("valid");
    batch.overlaps.bodies.items().iter().copied().map(handle_checksum).sum()
}

fn parry_box(tree: &Bvh, set: Circles, ray: Ray) -> usize {
    let (area, aabb) = (box_at(ray), peers::parry::aabb(box_at(ray)));
    tree.intersect_aabb(&aabb)
        .filter(|&body| reaches(area, center(set, body)))
        .map(body_checksum)
        .sum()
}

fn rstar_box(tree: &Centers, ray: Ray) -> usize {
    let (area, mut sum) = (box_at(ray), 0);
    let grown = [area[0] - RADIUS, area[1] - RADIUS, area[2] + RADIUS, area[3] + RADIUS];
    let _ = tree.locate_in_envelope_int(peers::rstar::envelope(grown), |leaf| {
        sum += usize::from(reaches(area, (*leaf.geom()).into())) * body_checksum(leaf.data);
        ControlFlow::<()>::Continue(())
    });
    sum
}

fn our_nearest(world: &World, ray: Ray) -> usize {
    let found = world.nearest(ray.origin(), NEAREST, ALL).expect("valid");
    found.iter().map(|near| checksum(Some(near.distance))).sum()
}

fn our_nearest_many(world: &World, Batch { points, nearest, .. }: &mut Batch) -> usize {
    world.nearest_many(points, NEAREST, f32::INFINITY, ALL, nearest).expect("valid");
    nearest.items().iter().map(|near| checksum(Some(near.distance))).sum()
}

/// parry finds only the nearest, so the cost that it minimizes is the k-th distance so far.
fn parry_nearest(tree: &Bvh, set: Circles, ray: Ray) -> usize {
    let (point, nearest) = (ray.origin(), RefCell::new([(f32::MAX, 0); NEAREST]));
    let from = crate::rapier::vector(point);
    tree.find_best(
        f32::MAX,
        // The bounds reach a radius beyond the centers.
        |node, _| {
            ((node.mins() - from).max(from - node.maxs()) + RADIUS)
                .max(Vector::ZERO)
                .length_squared()
        },
        |body, _| {
            let (offset, mut nearest) = (center(set, body) - point, nearest.borrow_mut());
            let place = nearest.iter().position(|near| offset.dot(offset) < near.0)?;
            nearest.copy_within(place..NEAREST - 1, place + 1);
            nearest[place] = (offset.dot(offset), body);
            Some(nearest[NEAREST - 1].0)
        },
    );
    nearest.into_inner().iter().map(|near| checksum(Some(near.0.sqrt() - RADIUS))).sum()
}

fn rstar_nearest(tree: &Centers, ray: Ray) -> usize {
    let nearest = tree.nearest_neighbor_iter_with_distance_2(ray.origin().into()).take(NEAREST);
    nearest.map(|(_, squared)| checksum(Some(squared.sqrt() - RADIUS))).sum()
}
