//! The signed distance between two rounded convex polygons, and their contact points.
//!
//! Every convex shape is a core of one, two or more points, grown by a radius. The signed
//! distance is the widest gap along any axis, and the only axes that can give it are the faces'
//! normals and the line through the nearest two corners.
//!
//! The code is free of branches but for early exits, so that it runs on vectors of pairs too.

use super::real::{Real, Vector, step};

/// A corner axis within this sine of the best face's normal is that face, which has two points.
const PARALLEL: f64 = 1e-5;

/// A rounded convex polygon whose points turn from +x to +y.
///
/// Repeating the first point at the end changes no result, so short lanes can be padded.
#[derive(Clone, Copy)]
pub(crate) struct Hull<'a, R> {
    pub points: &'a [Vector<R>],
    /// From each point to the next.
    pub edges: &'a [Vector<R>],
    pub radius: R,
}

/// The axis along which two hulls, `a` and `b`, are farthest apart.
#[derive(Clone, Copy)]
pub(crate) struct SatResult<R: Real> {
    /// Between the surfaces; negative if they overlap.
    pub gap: R,
    /// From `a` to `b`.
    pub normal: Vector<R>,
    /// The axis runs through two corners, and `start` is `a`'s.
    pub at_corner: R::Mask,
    /// Otherwise it is the normal of a face, which may be `b`'s.
    on_b: R::Mask,
    start: Vector<R>,
    length: R,
}

#[derive(Clone, Copy)]
struct ReferenceFace<R> {
    gap: R,
    start: Vector<R>,
    edge: Vector<R>,
    length: R,
}

/// Finds the axis, or `None` once every lane's gap is known to reach `give_up`.
///
/// Corners are tried only in the lanes `with_corners`. Without them, the gap is right if the
/// cores overlap, and has the right sign if there is no radius.
#[inline(always)]
pub(crate) fn separation<R: Real>(
    a: Hull<R>,
    b: Hull<R>,
    with_corners: R::Mask,
    give_up: R,
) -> Option<SatResult<R>> {
    let reach = a.radius + b.radius;
    let of_a = step!(reach, widest_face(a, b, reach, give_up))?;
    let of_b = step!(reach, widest_face(b, a, reach, give_up))?;
    let on_b = of_a.gap.below(of_b.gap);
    let length = R::select(on_b, of_b.length, of_a.length);
    let mut found = SatResult {
        gap: of_b.gap.most(of_a.gap),
        normal: Vector::select(on_b, -of_b.edge, of_a.edge).outward() / length,
        at_corner: reach.below(reach),
        on_b,
        start: Vector::select(on_b, of_b.start, of_a.start),
        length,
    };
    // Two single points have no face. If they coincide, +x is as good as any direction.
    let faceless = !reach.constant(f64::NEG_INFINITY).below(found.gap);
    found.gap = R::select(faceless, -reach, found.gap);
    found.at_corner = faceless;
    if R::any(with_corners) {
        step!(reach, try_corners(a, b, with_corners, &mut found));
    }
    Some(found)
}

#[inline(always)]
fn widest_face<R: Real>(
    own: Hull<R>,
    other: Hull<R>,
    reach: R,
    give_up: R,
) -> Option<ReferenceFace<R>> {
    let mut best = ReferenceFace {
        gap: reach.constant(f64::NEG_INFINITY),
        start: own.points[0],
        edge: Vector::new(reach.constant(0.0), reach.constant(1.0)),
        length: reach.constant(1.0),
    };
    if own.points.len() == 1 {
        return Some(best);
    }
    for (&start, &edge) in own.points.iter().zip(own.edges) {
        let mut height = (other.points[0] - start).cross(edge);
        for &point in &other.points[1..] {
            height = (point - start).cross(edge).least(height);
        }
        let length_squared = edge.dot(edge);
        let length = length_squared.root();
        // Dividing last keeps the gap of shapes that touch at exactly zero.
        let gap = (height - reach * length) / length;
        let wider = reach.constant(R::TINY_SQUARE).below(length_squared) & best.gap.below(gap);
        best = ReferenceFace {
            gap: R::select(wider, gap, best.gap),
            start: Vector::select(wider, start, best.start),
            edge: Vector::select(wider, edge, best.edge),
            length: R::select(wider, length, best.length),
        };
        if !R::any(best.gap.below(give_up)) {
            return None;
        }
    }
    Some(best)
}

#[inline(always)]
fn try_corners<R: Real>(a: Hull<R>, b: Hull<R>, lanes: R::Mask, found: &mut SatResult<R>) {
    let reach = a.radius + b.radius;
    let zero = reach.constant(0.0);
    let (mut corner_a, mut corner_b) = (a.points[0], b.points[0]);
    let mut nearest = reach.constant(f64::INFINITY);
    for &from in a.points {
        for &to in b.points {
            let distance_squared = (to - from).dot(to - from);
            let nearer = distance_squared.below(nearest);
            nearest = distance_squared.least(nearest);
            corner_a = Vector::select(nearer, from, corner_a);
            corner_b = Vector::select(nearer, to, corner_b);
        }
    }
    let axis = corner_b - corner_a;
    let overhang = overhang(a.points, corner_a, axis) + overhang(b.points, corner_b, -axis);
    let distance = nearest.root();
    let gap = distance - reach;
    // The corners are the nearest points only if nothing reaches past either of them.
    let apart = reach.constant(R::TINY_SQUARE).below(nearest) & !zero.below(overhang);
    let wider = lanes & apart & found.gap.below(gap);
    let aslant = (distance * reach.constant(PARALLEL)).below(found.normal.cross(axis).magnitude());
    let chosen = wider & (aslant | found.at_corner | found.normal.dot(axis).below(zero));
    found.gap = R::select(wider, gap, found.gap);
    found.normal = Vector::select(chosen, axis / distance, found.normal);
    found.start = Vector::select(chosen, corner_a, found.start);
    found.at_corner = found.at_corner | chosen;
}

/// How far the points reach past one of them along an axis, times the axis's length.
#[inline(always)]
pub(super) fn overhang<R: Real>(points: &[Vector<R>], corner: Vector<R>, axis: Vector<R>) -> R {
    let mut most = axis.x.constant(0.0);
    for &point in points {
        most = (point - corner).dot(axis).most(most);
    }
    most
}

/// Points midway between the surfaces, deepest first. The second repeats the first unless its
/// gap is below `limit`.
#[inline(always)]
pub(crate) fn contact_points<R: Real>(
    a: Hull<R>,
    b: Hull<R>,
    found: &SatResult<R>,
    limit: R,
) -> [Vector<R>; 2] {
    let (zero, half) = (limit.constant(0.0), limit.constant(0.5));
    let between_corners = found.start + found.normal * (a.radius + found.gap * half);
    if !R::any(!found.at_corner) {
        return [between_corners; 2];
    }
    let outward = Vector::select(found.on_b, -found.normal, found.normal);
    let along = -outward.outward();
    let mut facing = (a.points[0], a.edges[0]);
    if R::any(found.on_b) {
        facing = step!(zero, facing_edge(a, outward));
    }
    if R::any(!found.on_b) {
        let (start, edge) = step!(zero, facing_edge(b, outward));
        facing.0 = Vector::select(found.on_b, facing.0, start);
        facing.1 = Vector::select(found.on_b, facing.1, edge);
    }

    // Clip the facing edge to the face's width. It runs against the face, so `run` is negative.
    let (from, edge) = (facing.0 - found.start, facing.1);
    let (first, run) = (from.dot(along), edge.dot(along));
    let slope = R::select(run.below(zero), edge.dot(outward) / run, zero);
    let near = first.least(found.length).most(zero);
    let far = (first + run).least(found.length).most(zero);
    let (lowest, highest) = (edge.dot(outward).least(zero), edge.dot(outward).most(zero));
    let base = from.dot(outward) - (a.radius + b.radius);
    let near_gap = base + ((near - first) * slope).least(highest).most(lowest);
    let far_gap = base + ((far - first) * slope).least(highest).most(lowest);

    let radius = R::select(found.on_b, b.radius, a.radius);
    let near = found.start + along * near + outward * (radius + near_gap * half);
    let far = found.start + along * far + outward * (radius + far_gap * half);
    let far_is_deeper = far_gap.below(near_gap);
    let deepest = Vector::select(far_is_deeper, far, near);
    let deepest = Vector::select(found.at_corner, between_corners, deepest);
    let both = near_gap.most(far_gap).below(limit) & !found.at_corner;
    [deepest, Vector::select(both, Vector::select(far_is_deeper, near, far), deepest)]
}

/// The start and the vector of the edge that faces most directly against a direction. An end of
/// it is the hull's lowest point along that direction. A segment seen end on gives that end alone.
#[inline(always)]
fn facing_edge<R: Real>(hull: Hull<R>, direction: Vector<R>) -> (Vector<R>, Vector<R>) {
    let zero = direction.x.constant(0.0);
    let mut lowest = hull.points[0];
    let mut height = lowest.dot(direction);
    for &point in &hull.points[1..] {
        lowest = Vector::select(point.dot(direction).below(height), point, lowest);
        height = point.dot(direction).least(height);
    }
    let mut best = (lowest, Vector::new(zero, zero));
    // Edges steeper than this would be clipped with a loss of precision.
    let mut best_facing = zero.constant(PARALLEL);
    for (&start, &edge) in hull.points.iter().zip(hull.edges) {
        let (run, length_squared) = (edge.cross(direction), edge.dot(edge));
        let facing = run * run.magnitude() / length_squared;
        let better =
            zero.constant(R::TINY_SQUARE).below(length_squared) & best_facing.below(facing);
        best_facing = R::select(better, facing, best_facing);
        best = (Vector::select(better, start, best.0), Vector::select(better, edge, best.1));
    }
    best
}
