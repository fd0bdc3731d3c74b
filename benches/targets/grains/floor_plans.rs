//! Walls for a crowd that fills a square around the origin.

use std::f32::consts::TAU;

use hitgrid::{Vec2, Wall};

/// Takes half the side of the square.
type Plan = fn(f32) -> Vec<Wall>;

pub const ALL: [(&str, Plan); 3] = [("hall", hall), ("rooms", rooms), ("arena", arena)];

fn ring(center: Vec2, radius: f32, sides: usize) -> Wall {
    Wall::outline((0..sides).map(|corner| {
        let (sin, cos) = (TAU * corner as f32 / sides as f32).sin_cos();
        center + Vec2::new(cos, sin) * radius
    }))
}

/// The corner of each square of a lattice, and their side.
fn lattice(half_side: f32, per_side: usize) -> impl Iterator<Item = (Vec2, f32)> {
    let side = 2.0 * half_side / per_side as f32;
    let edge = move |at: usize| at as f32 * side - half_side;
    (0..per_side * per_side)
        .map(move |at| (Vec2::new(edge(at % per_side), edge(at / per_side)), side))
}

/// Four outer walls, and eight-sided pillars.
fn hall(half_side: f32) -> Vec<Wall> {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    let pillars = lattice(half_side, 5)
        .map(|(corner, side)| ring(corner + Vec2::new(side, side) / 2.0, side / 10.0, 8));
    pillars.chain([Wall::outline(corners.map(|corner| Vec2::from(corner) * half_side))]).collect()
}

/// Square rooms with a door in each wall.
fn rooms(half_side: f32) -> Vec<Wall> {
    let crosses = lattice(half_side, 32).flat_map(|(corner, side)| {
        [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y]
            .map(|way| Wall::segment(corner, corner + way * (0.4 * side)))
    });
    crosses.collect()
}

/// Finely divided rings, one within another.
fn arena(half_side: f32) -> Vec<Wall> {
    (1..=4).map(|at| ring(Vec2::ZERO, half_side * at as f32 / 4.0, 500)).collect()
}
