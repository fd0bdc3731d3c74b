//! rapier's collision detection, without its dynamics.

use std::collections::HashMap;

use hitgrid::{Rotation, Shape, ShapeView, Vec2};
use rapier2d::parry::query::distance;
use rapier2d::prelude::*;

pub fn vector(point: Vec2) -> Vector {
    Vector::new(point.x, point.y)
}

/// A shape as rapier holds it, and where it lies in its body.
fn convert(shape: &Shape) -> (Pose, SharedShape) {
    let at = |center| Pose::from_translation(vector(center));
    let in_place = |shape| (Pose::IDENTITY, shape);
    match shape.view() {
        ShapeView::Circle { center, radius } => (at(center), SharedShape::ball(radius)),
        ShapeView::Box(edges) => {
            let half = edges.size() / 2.0;
            (at(edges.center()), SharedShape::cuboid(half.x, half.y))
        }
        ShapeView::Capsule { ends: [a, b], radius } => {
            in_place(SharedShape::capsule(vector(a), vector(b), radius))
        }
        ShapeView::Segment([a, b]) => in_place(SharedShape::segment(vector(a), vector(b))),
        ShapeView::Polygon(corners) => {
            let corners = corners.iter().copied().map(vector).collect();
            in_place(SharedShape::convex_polyline(corners).expect("the polygon is convex"))
        }
        ShapeView::Compound(parts) => {
            in_place(SharedShape::compound(parts.iter().map(convert).collect()))
        }
        _ => unreachable!("the scene has no other kinds"),
    }
}

pub struct Rapier {
    world: PhysicsWorld,
    colliders: Vec<ColliderHandle>,
}

impl Rapier {
    /// Colliders without rigid bodies, which spares rapier the upkeep of those. Each shape must
    /// be centered on its body.
    pub fn new<'a>(bodies: impl Iterator<Item = (&'a Shape, hitgrid::Pose)>) -> Self {
        let mut world = PhysicsWorld::new();
        world.integration_parameters.normalized_prediction_distance = 0.0;
        let insert = |(shape, placed): (_, hitgrid::Pose)| {
            let collider = ColliderBuilder::new(convert(shape).1)
                .position(pose(placed.position, placed.rotation))
                .active_collision_types(ActiveCollisionTypes::all());
            world.colliders.insert(collider)
        };
        let colliders = bodies.map(insert).collect();
        Self { world, colliders }
    }

    pub fn detect(&mut self, (xs, ys): (&[f32], &[f32]), rotations: &[Rotation]) {
        for (body, &handle) in self.colliders.iter().enumerate() {
            self.world.colliders[handle]
                .set_position(pose(Vec2::new(xs[body], ys[body]), rotations[body]));
        }
        self.world.detect_collisions(&(), &());
    }

    /// Panics unless the world has the same contacts. Now and then rapier invents or misses one,
    /// so where the two differ, its own distance test must side with the world.
    pub fn assert_agrees(&self, world: &hitgrid::World) {
        /// rapier's iterative tests work in `f32`, at coordinates in the hundreds.
        const ALL_BUT_TOUCHING: f32 = 2e-3;
        let row = |body| world.index_of(body).expect("the body moves");
        let ours: HashMap<_, _> = world
            .contacts()
            .map(|contact| ([row(contact.a), row(contact.b)], contact.depth))
            .collect();
        let their_contact = |pair: &ContactPair| {
            let mut rows = [pair.collider1, pair.collider2]
                .map(|collider| collider.into_raw_parts().0 as usize);
            rows.sort_unstable();
            Some((rows, -pair.find_deepest_contact()?.1.dist))
        };
        let theirs: HashMap<_, _> = self.world.contact_pairs().filter_map(their_contact).collect();
        for (rows, &depth) in ours
            .iter()
            .chain(&theirs)
            .filter(|(rows, _)| ours.contains_key(*rows) != theirs.contains_key(*rows))
        {
            let [a, b] = rows.map(|row| &self.world.colliders[self.colliders[row]]);
            let gap = distance(a.position(), a.shape(), b.position(), b.shape())
                .expect("the kinds are supported");
            let is_settled =
                depth < ALL_BUT_TOUCHING || (gap.distance <= 0.0) == ours.contains_key(rows);
            assert!(is_settled, "the world and rapier differ on {rows:?}, {depth} deep");
        }
    }
}

fn pose(position: Vec2, rotation: Rotation) -> Pose {
    let rotation = rapier2d::math::Rotation::from_cos_sin_unchecked(rotation.cos(), rotation.sin());
    Pose::from_parts(vector(position), rotation)
}
