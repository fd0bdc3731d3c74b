//! Every pair of kinds against parry2d, on shapes a few units across.
//!
//! parry is asked about each pair of convex parts, and the answers are combined here.

use hitgrid::{Pose, Ray, Shape, ShapeView, Vec2};
use parry2d::math::{Pose as ParryPose, Vector};
use parry2d::query::{self, ShapeCastOptions};
use parry2d::shape::SharedShape;

use crate::support::*;

/// For depths, distances and the length of a cast, in units.
const TOLERANCE: f32 = 2e-3;
/// For unit normals; parry finds those of round shapes by iteration.
const NORMAL_TOLERANCE: f32 = 0.05;
const TRIALS: usize = 100;

fn vector(point: Vec2) -> Vector {
    Vector::new(point.x, point.y)
}

/// The convex parts, in world coordinates.
fn parts(shape: &Shape, pose: Pose) -> Vec<SharedShape> {
    let place = |point: Vec2| vector(pose.to_world(point));
    let polygon = |points: &[Vec2]| {
        SharedShape::convex_polyline(points.iter().copied().map(place).collect()).unwrap()
    };
    vec![match shape.view() {
        ShapeView::Circle { center, radius } => {
            SharedShape::capsule(place(center), place(center), radius)
        }
        ShapeView::Box(b) => {
            polygon(&[b.min, Vec2::new(b.max.x, b.min.y), b.max, Vec2::new(b.min.x, b.max.y)])
        }
        ShapeView::Capsule { ends: [a, b], radius } => {
            SharedShape::capsule(place(a), place(b), radius)
        }
        ShapeView::Segment([a, b]) => SharedShape::segment(place(a), place(b)),
        ShapeView::Polygon(points) => polygon(points),
        ShapeView::Compound(all) => return all.iter().flat_map(|part| parts(part, pose)).collect(),
        ShapeView::Mask { pixels, area } => {
            let pose = Pose::new(pose.to_world(area.min), pose.rotation);
            return pixels.rectangles().flat_map(|edges| parts(&edges.into(), pose)).collect();
        }
        other => panic!("{other:?}"),
    }]
}

/// The answer with the least value, over all pairs of parts.
fn least(
    [a, b]: &[(Shape, Pose); 2],
    ask: impl Fn(&SharedShape, &SharedShape) -> Option<(f32, Vector)>,
) -> Option<(f32, Vec2)> {
    let (a, b) = (parts(&a.0, a.1), parts(&b.0, b.1));
    let answers = a.iter().flat_map(|a| b.iter().filter_map(|b| ask(a, b)));
    answers.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(value, n)| (value, Vec2::new(n.x, n.y)))
}

const HERE: &ParryPose = &ParryPose::IDENTITY;

/// parry only approximates the depth between round shapes, so it is asked about their cores.
fn signed_distance(a: &SharedShape, b: &SharedShape) -> (f32, Vector) {
    let [(a, radius_a), (b, radius_b)] = [a, b].map(|shape| match shape.as_capsule() {
        Some(capsule) => (SharedShape::new(capsule.segment), capsule.radius),
        None => (shape.clone(), 0.0),
    });
    let contact = query::contact(HERE, &*a, HERE, &*b, 100.0).unwrap().unwrap();
    (contact.dist - radius_a - radius_b, contact.normal1)
}

#[test]
fn contacts_and_distances_agree() {
    let mut random = Random(16);
    for kinds in Kind::pairs() {
        let (mut contacts, mut other_normals) = (0, 0);
        for _ in 0..TRIALS {
            let pair = kinds.map(|kind| random.posed(kind, 1.7));
            let (a, b) = (at(&pair[0].0, pair[0].1), at(&pair[1].0, pair[1].1));
            let (gap, normal) = least(&pair, |a, b| Some(signed_distance(a, b))).unwrap();
            assert!((a.distance(b).distance - gap.max(0.0)).abs() < TOLERANCE, "{gap} {pair:?}");
            let Some(contact) = a.contact(b) else {
                assert!(gap > -TOLERANCE, "{gap} {pair:?}");
                continue;
            };
            contacts += 1;
            if kinds.contains(&Kind::Mask) {
                // The way out of a whole mask is no shorter than that out of any part.
                assert!(gap < TOLERANCE && contact.depth > -gap - TOLERANCE, "{gap} {pair:?}");
            } else {
                assert!((contact.depth + gap).abs() < TOLERANCE, "{gap} {contact:?} {pair:?}");
                other_normals += usize::from((contact.normal - normal).length() > NORMAL_TOLERANCE);
            }
        }
        // Two ways out may be as short as each other, within the tolerance.
        assert!(contacts >= 5 && other_normals <= 1, "{kinds:?} {contacts} {other_normals}");
    }
}

#[test]
fn shape_casts_agree() {
    let mut random = Random(17);
    for kinds in Kind::pairs() {
        let (mut hits, mut other_normals) = (0, 0);
        for _ in 0..TRIALS {
            let pair = kinds.map(|kind| random.posed(kind, 5.0));
            let (a, b) = (at(&pair[0].0, pair[0].1), at(&pair[1].0, pair[1].1));
            let drift = random.point(2.0);
            let closing = b.pose().position - a.pose().position + random.point(2.0);
            let motion = closing + drift;
            let expected = least(&pair, |a, b| {
                let options = ShapeCastOptions::with_max_time_of_impact(1.0);
                let hit = query::cast_shapes(
                    HERE,
                    vector(motion),
                    &**a,
                    HERE,
                    vector(drift),
                    &**b,
                    options,
                );
                hit.unwrap().map(|hit| (hit.time_of_impact, hit.normal2))
            });
            let found = a.cast_both(motion, b, drift).unwrap();
            assert_eq!(
                found.is_some(),
                expected.is_some(),
                "{found:?} {expected:?} {motion:?} {drift:?} {pair:?}"
            );
            if let (Some(hit), Some((t, normal))) = (found, expected) {
                assert!(
                    ((hit.t - t) * closing.dot(hit.normal)).abs() < TOLERANCE,
                    "{hit:?} {t} {pair:?}"
                );
                hits += usize::from(!hit.started_inside);
                other_normals += usize::from(
                    !hit.started_inside && (hit.normal - normal).length() > NORMAL_TOLERANCE,
                );
            }
        }
        assert!(hits >= 10 && other_normals <= 1, "{kinds:?} {hits} {other_normals}");
    }
}

#[test]
fn rays_and_points_agree() {
    let (mut random, mut hits) = (Random(18), 0);
    for kind in Kind::ALL.into_iter().flat_map(|kind| [kind; 3 * TRIALS]) {
        let (shape, pose) = random.posed(kind, 1.0);
        let origin = random.point(4.0);
        let direction = (random.point(2.0) - origin).normalized().unwrap();
        let (placed, parts) = (at(&shape, pose), parts(&shape, pose));
        let inside = parts.iter().any(|part| part.contains_local_point(vector(origin)));
        assert_eq!(placed.contains(origin), Ok(inside));
        let theirs = query::Ray::new(vector(origin), vector(direction));
        let times = parts.iter().filter_map(|part| part.cast_local_ray(&theirs, 100.0, true));
        let expected = times.min_by(f32::total_cmp);
        let found = placed.cast_ray(Ray::new(origin, direction)).unwrap().map(|hit| hit.t);
        let difference = found.unwrap_or(-1.0) - expected.unwrap_or(-1.0);
        assert!(difference.abs() < TOLERANCE, "{found:?} {expected:?} {shape:?}");
        hits += usize::from(found.is_some());
    }
    assert!(hits > 1000);
}
