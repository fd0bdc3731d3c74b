//! A long run with every kind of shape and feature, and its hash.
//!
//! This file needs only `support/random.rs` and the library with its default features off, so that
//! any platform can include it and compare [`run`] with [`PINNED_HASH`].

use hitgrid::{
    Aabb, Body, BodyHandle, EventKind, Hit, PixelMask, QueryFilter, Ray, Rotation, Shape, Side,
    SimdLevel, Strategy, Target, TileKind, TileLayer, Vec2, World,
};

pub use crate::random::Random;

/// What [`run`] gives everywhere. It moves only when a result's bits are meant to change.
pub const PINNED_HASH: u64 = 0x4d03_06bf_267d_e021;

const FRAMES: usize = 120;
const BODIES: usize = 400;
/// For a few frames there are enough bodies for every phase to be shared among threads.
const CROWD: usize = 12_000;
const SIDE: f32 = 60.0;

impl Random {
    /// Often a multiple of a half, so that things touch and coincide exactly.
    pub fn within(&mut self, reach: f32) -> f32 {
        let value = (self.below(1 << 24) as f32 / (1 << 23) as f32 - 1.0) * reach;
        if self.one_in(2) { (value * 2.0) as i64 as f32 * 0.5 } else { value }
    }

    pub fn point(&mut self, reach: f32) -> Vec2 {
        Vec2::new(self.within(reach), self.within(reach))
    }

    pub fn rotation(&mut self) -> Rotation {
        let degrees = if self.one_in(2) { self.below(4) as f32 * 90.0 } else { self.within(180.0) };
        Rotation::from_degrees(degrees)
    }

    pub fn shape(&mut self) -> Shape {
        let (size, other) = (self.within(1.5).abs() + 0.5, self.within(1.5).abs());
        let notched = [[-size, -1.0], [size, -1.0], [size, 1.0], [0.0, 0.0], [-size, 1.0]];
        match self.below(10) {
            0 | 1 => Shape::circle(other),
            2 => Shape::rectangle([size, other]),
            3 => Shape::aabb(Aabb::new([0.0, -other], [size, 0.5])),
            4 => Shape::capsule(self.point(1.5), self.point(1.5), size * 0.5),
            5 => Shape::segment(self.point(3.0), self.point(3.0)),
            6 => {
                let extra: Vec<_> = (0..self.below(12)).map(|_| self.point(1.5)).collect();
                Shape::convex_hull(extra.into_iter().chain([Vec2::ZERO, Vec2::X, Vec2::Y])).unwrap()
            }
            7 => Shape::polygon(notched).unwrap(),
            8 => {
                let parts = [Shape::circle(size * 0.5), Shape::rectangle([size, 1.0])];
                Shape::compound(parts.map(|part| (part, self.point(1.0)))).unwrap()
            }
            _ => {
                let bits: Vec<_> = (0..6).map(|_| !self.one_in(3)).collect();
                Shape::mask(PixelMask::from_bits(3, 2, &bits).unwrap())
            }
        }
    }

    /// Layers and masks use the lowest `layer_bits` bits, and are left alone if that is zero.
    pub fn body(&mut self, shape: Shape, reach: f32, layer_bits: u32) -> Body {
        let mut body = Body::new(shape).at(self.point(reach)).rotated(self.rotation());
        if layer_bits > 0 {
            let layers = 1 << self.below(layer_bits as usize) | u32::from(self.one_in(8));
            body = body.layers(layers).mask(self.below(1 << layer_bits) as u32);
        }
        let options: [fn(Body) -> Body; 6] = [
            Body::fixed,
            Body::sensor,
            Body::events,
            Body::fast,
            |body| body.priority(1),
            |body| body.solid_sides(Side::MinY | Side::MaxX),
        ];
        options.iter().fold(body, |body, option| if self.one_in(6) { option(body) } else { body })
    }
}

/// A world with the random numbers that drive it, and a hash of all that it has reported.
#[derive(Clone)]
pub struct Game {
    pub world: World,
    pub random: Random,
    pub hash: u64,
}

impl Game {
    pub fn new(mut world: World) -> Self {
        let slope = Shape::polygon([[0.0, 4.0], [4.0, 0.0], [4.0, 4.0]]).unwrap();
        let legend = [('/', TileKind::shape(slope)), ('~', TileKind::full().passable())];
        let tiles =
            TileLayer::from_rows([4.0, 4.0], &["#..~~.", "#./##.", "######"], legend).unwrap();
        world.insert_tile_layer(tiles, 1);
        let mut game = Self { world, random: Random(7), hash: 0 };
        game.spawn(BODIES, SIDE / 2.0, 0);
        game
    }

    fn spawn(&mut self, count: usize, reach: f32, layer_bits: u32) -> Vec<BodyHandle> {
        let mut body = |_| {
            let shape = self.random.shape();
            self.random.body(shape, reach, layer_bits)
        };
        let bodies: Vec<_> = (0..count).map(&mut body).collect();
        self.world.insert_many(&bodies).unwrap()
    }

    pub fn step(&mut self, frame: usize) {
        self.change(frame);
        if frame.is_multiple_of(10) {
            let deepest = self.world.separate(2).unwrap().deepest;
            self.note([], [deepest]);
        }
        if frame % 10 >= 8 {
            let walkers = self.world.handles().to_vec();
            let [dxs, dys] =
                [(); 2].map(|()| Vec::from_iter(walkers.iter().map(|_| self.random.within(0.6))));
            self.world.move_crowd(&walkers, &dxs, &dys).unwrap();
        }
        self.world.update().unwrap();
        self.note_results();
        self.ask();
        self.note([self.world.state_hash()], []);
    }

    fn change(&mut self, frame: usize) {
        let Self { world, random, .. } = self;
        let (xs, ys) = world.positions();
        let mut drift =
            |column: &[f32]| Vec::from_iter(column.iter().map(|v| v + random.within(0.6)));
        let (xs, ys) = (drift(xs), drift(ys));
        world.set_positions(&xs, &ys).unwrap();
        let handles: Vec<_> = world.bodies().map(|body| body.handle()).collect();
        for action in 0..7 {
            let body = handles[random.below(handles.len())];
            match action {
                0 => world.set_position(body, random.point(SIDE / 2.0)).unwrap(),
                1 => world.teleport(body, random.point(SIDE / 2.0)).unwrap(),
                2 | 3 => world.set_rotation(body, random.rotation()).unwrap(),
                4 => world.set_shape(body, random.shape()).unwrap(),
                5 => _ = world.body_mut(body).unwrap().set_enabled(random.one_in(2)),
                _ => _ = world.remove(body).unwrap(),
            }
        }
        let tiles = world.tile_layers().next().unwrap().0;
        let cell = [random.below(12) as i32 - 6, random.below(12) as i32 - 6];
        world.tile_layer_mut(tiles).unwrap().set(cell, ['#', '.', '.'][frame % 3]).unwrap();
        self.spawn(1, SIDE / 2.0, frame as u32 / 20);
    }

    fn note(&mut self, words: impl AsRef<[u64]>, numbers: impl AsRef<[f32]>) {
        let numbers = numbers.as_ref().iter().map(|number| u64::from(number.to_bits()));
        for word in words.as_ref().iter().copied().chain(numbers) {
            self.hash = (self.hash.rotate_left(23) ^ word).wrapping_mul(0x100_0000_01b3) ^ 1;
        }
    }

    fn note_target(&mut self, target: Target) {
        let cell = target.tile().map(|tile| [tile.cell.column as f32, tile.cell.row as f32]);
        self.note([target.body().map_or(0, BodyHandle::to_bits)], cell.unwrap_or_default());
    }

    fn note_hit(&mut self, Hit { target, t, point, normal, part, started_inside, .. }: Hit) {
        self.note_target(target);
        self.note([part as u64, started_inside.into()], [t, point.x, point.y, normal.x, normal.y]);
    }

    fn note_results(&mut self) {
        // Their order is the one thing that depends on the strategy.
        let mut contacts: Vec<_> = self.world.contacts().collect();
        contacts.sort_by_key(|contact| (contact.a, contact.b));
        for c in contacts {
            let words = [c.a.to_bits(), c.b.to_bits(), c.part_a() as u64, c.part_b() as u64];
            self.note(words, [c.normal.x, c.normal.y, c.depth]);
            c.points().iter().for_each(|point| self.note([], [point.x, point.y]));
        }
        for event in self.world.events().to_vec() {
            let began = event.kind == EventKind::Began;
            self.note([began.into(), event.a.to_bits(), event.b.to_bits()], []);
        }
        for impact in self.world.impacts().to_vec() {
            self.note([impact.body.to_bits()], [impact.position.x, impact.position.y]);
            self.note_hit(impact.hit);
        }
    }

    fn ask(&mut self) {
        let Self { world, random, .. } = self;
        let (all, at, shape) = (QueryFilter::new(), random.point(SIDE / 2.0), random.shape());
        let count = world.len().min(if world.len() > CROWD { 1000 } else { 20 });
        let rays =
            Vec::from_iter((0..count).map(|_| Ray::new(random.point(SIDE), random.point(1.0))));
        let mut hits = Vec::new();
        world.cast_rays(&rays, all, &mut hits).unwrap();
        hits.push(world.cast_shape(&shape, at, random.point(SIDE), all).unwrap());
        hits.extend(world.cast_ray_all(rays[0], all).unwrap().map(Some));
        let (under, nearest) = (world.query_shape(&shape, at, all), world.nearest(at, 5, all));
        hits.into_iter().flatten().for_each(|hit| self.note_hit(hit));
        under.unwrap().for_each(|target| self.note_target(target));
        nearest.unwrap().for_each(|near| self.note([near.body.to_bits()], [near.distance]));
    }
}

/// Plays the whole run, and hashes every result and every state on the way.
pub fn run(strategy: Strategy, simd: SimdLevel) -> u64 {
    let mut game = Game::new(World::with_strategy(strategy));
    game.world.set_simd(simd).unwrap();
    (0..FRAMES).for_each(|frame| game.step(frame));
    game.spawn(CROWD, SIDE * 2.0, 0);
    (1..3).for_each(|frame| game.step(frame));
    game.hash
}
