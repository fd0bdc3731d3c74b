//! Convex decomposition of a concave outline, by ear clipping and greedy merging.
//!
//! As in the Hertel-Mehlhorn algorithm, each triangle is merged with the pieces across its edges as
//! long as the result stays convex. The method adds no new points, so neighboring pieces share
//! their edges exactly.

use std::mem;

use super::polygon::MAX_CORNERS;
use super::polygon::{Polygon, turn};
use super::real::DVec2;
use super::{Aabb, Fault, Vec2};

/// The convex pieces inside an outline of valid points. It may touch itself, but not cross.
pub(super) fn split(points: Vec<Vec2>) -> Result<Vec<Polygon>, Fault> {
    let mut points = without_straight_points(points);
    if points.len() < 3 {
        return Err(Fault::NoArea);
    }
    if !turns_once(&points) || crosses_itself(&points) {
        return Err(Fault::CrossesItself);
    }
    // Normalize the winding and the starting point, so that the pieces do not depend on either.
    let area: f64 = points.windows(2).map(|edge| turn(points[0], edge[0], edge[1])).sum();
    if area < 0.0 {
        points.reverse();
    }
    let key = |index: usize| (points[index].x, points[index].y);
    let first = (0..points.len()).fold(0, |best, i| if key(i) < key(best) { i } else { best });
    points.rotate_left(first);
    let pieces = clip_ears(&points)?;
    if pieces.is_empty() {
        return Err(Fault::NoArea);
    }
    pieces.into_iter().map(Polygon::around).collect()
}

/// Drops repeated and collinear points, and spikes of no width.
fn without_straight_points(points: Vec<Vec2>) -> Vec<Vec2> {
    let mut kept: Vec<Vec2> = Vec::new();
    for point in points {
        while matches!(kept[..], [.., a, b] if turn(a, b, point) == 0.0) {
            kept.pop();
        }
        kept.push(point);
    }
    let mut ring = &kept[..];
    loop {
        ring = match *ring {
            [first, .., a, b] if turn(a, b, first) == 0.0 => &ring[..ring.len() - 1],
            [a, b, .., last] if turn(last, a, b) == 0.0 => &ring[1..],
            _ => return ring.to_vec(),
        };
    }
}

/// Whether the outline's turning number is ±1. This rejects a loop or a figure of eight, even one
/// that crosses at a corner or along a shared edge, which `crosses_itself` would miss.
fn turns_once(points: &[Vec2]) -> bool {
    let rises = |from: Vec2, to: Vec2| (to.y, to.x) > (from.y, from.x);
    let half_turns = (0..points.len()).map(|index| {
        let [a, b, c] = [0, 1, 2].map(|step| points[(index + step) % points.len()]);
        i32::from(rises(a, b) != rises(b, c)) * if turn(a, b, c) > 0.0 { 1 } else { -1 }
    });
    half_turns.sum::<i32>().abs() == 2
}

fn crosses_itself(points: &[Vec2]) -> bool {
    let ends = points.iter().zip(points.iter().cycle().skip(1));
    let edges: Vec<_> =
        ends.map(|(&a, &b)| (Aabb::new(a, a).union(Aabb::new(b, b)), [a, b])).collect();
    let straddles = |[a, b]: [Vec2; 2], [c, d]: [Vec2; 2]| turn(a, b, c) * turn(a, b, d) < 0.0;
    edges.iter().enumerate().any(|(index, &(bounds, edge))| {
        edges[..index].iter().any(|&(other_bounds, other)| {
            bounds.overlaps(other_bounds) && straddles(edge, other) && straddles(other, edge)
        })
    })
}

/// A vertex of the part of the outline that has not been clipped yet.
struct RingVertex {
    point: Vec2,
    /// The piece already clipped on the far side of the edge to the next vertex. Its points run
    /// from this vertex to that one.
    behind: Vec<Vec2>,
    /// Found not to be an ear since its neighbors last changed.
    rejected: bool,
}

fn clip_ears(points: &[Vec2]) -> Result<Vec<Vec<Vec2>>, Fault> {
    let corner = |&point| RingVertex { point, behind: Vec::new(), rejected: false };
    let mut ring: Vec<RingVertex> = points.iter().map(corner).collect();
    let mut pieces = Vec::new();
    let mut at = 0;
    while ring.len() > 2 {
        at = next_ear(&mut ring, at)
            .or_else(|| {
                // Where the outline touches itself, a cut far away can free an ear.
                ring.iter_mut().for_each(|corner| corner.rejected = false);
                next_ear(&mut ring, at)
            })
            .ok_or(Fault::CrossesItself)?;
        let [a, b, c] = triangle(&ring, at);
        let tip = ring.remove(at);
        let (before, after) = ((at + ring.len() - 1) % ring.len(), at % ring.len());
        let mut piece = if turn(a, b, c) > 0.0 { vec![a, b, c] } else { Vec::new() };
        for neighbor in [mem::take(&mut ring[before].behind), tip.behind] {
            join_or_keep(&mut piece, neighbor, &mut pieces);
        }
        ring[before].behind = piece;
        ring[before].rejected = false;
        ring[after].rejected = false;
        at = before;
    }
    let [mut piece, neighbor] = [0, 1].map(|index| mem::take(&mut ring[index].behind));
    piece.extend(piece.first().copied());
    join_or_keep(&mut piece, neighbor, &mut pieces);
    pieces.extend(Some(piece).filter(|piece| !piece.is_empty()));
    Ok(pieces)
}

/// Merges a neighbor into the piece across their shared edge. If the result would be concave or
/// have too many corners, adds the neighbor to `pieces` instead.
fn join_or_keep(piece: &mut Vec<Vec2>, neighbor: Vec<Vec2>, pieces: &mut Vec<Vec<Vec2>>) {
    let &[start, .., end] = &neighbor[..] else { return };
    if let Some(edge) = piece.windows(2).position(|edge| edge == [start, end]) {
        let joined = [&piece[..edge], &neighbor, &piece[edge + 2..]].concat();
        let corners = joined.strip_suffix(&joined[..1]).unwrap_or(&joined);
        let at = |index: usize| corners[index % corners.len()];
        if corners.len() <= MAX_CORNERS
            && (0..corners.len()).all(|i| turn(at(i), at(i + 1), at(i + 2)) >= 0.0)
        {
            *piece = joined;
            return;
        }
    }
    pieces.push(neighbor);
}

fn triangle(ring: &[RingVertex], at: usize) -> [Vec2; 3] {
    let before = at.checked_sub(1).unwrap_or(ring.len() - 1);
    [before, at, if at + 1 < ring.len() { at + 1 } else { 0 }].map(|index| ring[index].point)
}

fn next_ear(ring: &mut [RingVertex], from: usize) -> Option<usize> {
    (from..ring.len()).chain(0..from).find(|&at| {
        ring[at].rejected = ring[at].rejected || !is_ear(ring, at);
        !ring[at].rejected
    })
}

/// Whether a corner can be cut off: it is straight, or convex with nothing in its triangle.
fn is_ear(ring: &[RingVertex], at: usize) -> bool {
    let ear @ [a, b, c] = triangle(ring, at);
    let bend = turn(a, b, c);
    if bend <= 0.0 {
        return bend == 0.0;
    }
    let Aabb { min, max } = Aabb::new(a, a).union(Aabb::new(b, b)).union(Aabb::new(c, c));
    let near = |p: Vec2| (min.x <= p.x) & (p.x <= max.x) & (min.y <= p.y) & (p.y <= max.y);
    !(0..ring.len()).filter(|&other| near(ring[other].point)).any(|other| {
        let [before, point, after] = triangle(ring, other);
        let sides = [[a, b], [b, c], [c, a]];
        if !ear.contains(&point) {
            return sides.iter().all(|&[from, to]| turn(from, to, point) >= 0.0);
        }
        // Where the outline comes back to a corner of the ear, its edges must stay outside.
        [before, after].into_iter().any(|end| {
            let mut here = sides.iter().filter(|side| side.contains(&point));
            let edge = DVec2::from(end) - point.into();
            here.all(|&[from, to]| (DVec2::from(to) - from.into()).cross(edge) > 0.0)
        })
    })
}
