//! The separating axis test (SAT) for two rounded convex polygons, and their contact points.
//!
//! Every convex shape is a core of one, two or more points, grown by a radius. The signed distance
//! is the widest gap along any axis. Only the face normals, and the line through the nearest two
//! corners, can be that axis. Contact points come from clipping the incident edge to the reference
//! face.
//!
//! Unlike GJK, SAT does not iterate to convergence, and it gives the depth of an overlap too. It
//! needs no branches except early exits, so the same code runs on SIMD vectors, with one pair of
//! shapes in each lane.

use super::real::{Real, Vector, step};

/// If the sine of the angle between the corner-to-corner axis and the best face's normal is below
/// this, the face is kept, because a face can give two contact points.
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
    /// Whether the axis runs through two corners. If so, `start` is `a`'s corner.
    pub at_corner: R::Mask,
    /// If the axis is a face's normal, whether that reference face belongs to `b`.
    on_b: R::Mask,
    /// Where the reference face starts.
    start: Vector<R>,
    /// The length of the reference face.
    length: R,
}

#[derive(Clone, Copy)]
struct ReferenceFace<R> {
    gap: R,
    start: Vector<R>,
    edge: Vector<R>,
    length: R,
}

/// Finds the axis of greatest separation. Returns `None` as soon as every lane's gap is known to be
/// at least `max_gap`.
///
/// The corner-to-corner axis is tried only in the lanes set in `with_corners`. In the others, the
/// gap is right if the cores overlap, and has the right sign if there is no radius.
#[inline(always)]
pub(crate) fn separation<R: Real>(
    a: Hull<R>,
    b: Hull<R>,
    with_corners: R::Mask,
    max_gap: R,
) -> Option<SatResult<R>> {
    let radius_sum = a.radius + b.radius;
    let of_a = step!(radius_sum, max_separation_face(a, b, radius_sum, max_gap))?;
    let of_b = step!(radius_sum, max_separation_face(b, a, radius_sum, max_gap))?;
    let on_b = of_a.gap.below(of_b.gap);
    let length = R::select(on_b, of_b.length, of_a.length);
    let mut found = SatResult {
        gap: of_b.gap.most(of_a.gap),
        normal: Vector::select(on_b, -of_b.edge, of_a.edge).outward() / length,
        at_corner: radius_sum.below(radius_sum),
        on_b,
        start: Vector::select(on_b, of_b.start, of_a.start),
        length,
    };
    // Two single points have no face. If they coincide, +x is as good as any direction.
    let faceless = !radius_sum.constant(f64::NEG_INFINITY).below(found.gap);
    found.gap = R::select(faceless, -radius_sum, found.gap);
    found.at_corner = faceless;
    if R::any(with_corners) {
        step!(radius_sum, try_corners(a, b, with_corners, &mut found));
    }
    Some(found)
}

/// The face of `own` that `other` lies farthest in front of.
#[inline(always)]
fn max_separation_face<R: Real>(
    own: Hull<R>,
    other: Hull<R>,
    radius_sum: R,
    max_gap: R,
) -> Option<ReferenceFace<R>> {
    let mut best = ReferenceFace {
        gap: radius_sum.constant(f64::NEG_INFINITY),
        start: own.points[0],
        edge: Vector::new(radius_sum.constant(0.0), radius_sum.constant(1.0)),
        length: radius_sum.constant(1.0),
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
        let gap = (height - radius_sum * length) / length;
        let wider = radius_sum.constant(R::TINY_SQUARE).below(length_squared) & best.gap.below(gap);
        best = ReferenceFace {
            gap: R::select(wider, gap, best.gap),
            start: Vector::select(wider, start, best.start),
            edge: Vector::select(wider, edge, best.edge),
            length: R::select(wider, length, best.length),
        };
        if !R::any(best.gap.below(max_gap)) {
            return None;
        }
    }
    Some(best)
}

/// Tries the axis through the nearest two corners, and updates `found` where its gap is wider.
#[inline(always)]
fn try_corners<R: Real>(a: Hull<R>, b: Hull<R>, lanes: R::Mask, found: &mut SatResult<R>) {
    let radius_sum = a.radius + b.radius;
    let zero = radius_sum.constant(0.0);
    let (mut corner_a, mut corner_b) = (a.points[0], b.points[0]);
    let mut nearest = radius_sum.constant(f64::INFINITY);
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
    let gap = distance - radius_sum;
    // The corners are the nearest points only if nothing reaches past either of them.
    let apart = radius_sum.constant(R::TINY_SQUARE).below(nearest) & !zero.below(overhang);
    let wider = lanes & apart & found.gap.below(gap);
    let off_normal =
        (distance * radius_sum.constant(PARALLEL)).below(found.normal.cross(axis).magnitude());
    let chosen = wider & (off_normal | found.at_corner | found.normal.dot(axis).below(zero));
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
    let mut incident = (a.points[0], a.edges[0]);
    if R::any(found.on_b) {
        incident = step!(zero, incident_edge(a, outward));
    }
    if R::any(!found.on_b) {
        let (start, edge) = step!(zero, incident_edge(b, outward));
        incident.0 = Vector::select(found.on_b, incident.0, start);
        incident.1 = Vector::select(found.on_b, incident.1, edge);
    }

    // Clip the incident edge to the reference face's width. The two point in opposite directions,
    // so `run` is negative.
    let (from, edge) = (incident.0 - found.start, incident.1);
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

/// The start and the vector of the edge that faces most directly against a direction. One of its
/// ends is the hull's lowest point along that direction. For a segment seen end on, the result is
/// that end and a zero vector.
#[inline(always)]
fn incident_edge<R: Real>(hull: Hull<R>, direction: Vector<R>) -> (Vector<R>, Vector<R>) {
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
