//! Pixel masks as shapes.

use hitgrid::{Aabb, PixelMask, Pose, Ray, Rotation, Shape, ShapeView, Vec2};

use crate::support::*;

/// A box for each solid pixel.
fn pixel_by_pixel(mask: &Shape) -> Shape {
    let ShapeView::Mask { pixels, area } = mask.view() else { unreachable!() };
    let (width, height) = (pixels.width(), pixels.height());
    let corner = |x: u32, y: u32| {
        let size = area.size();
        area.min + Vec2::new(size.x * x as f32 / width as f32, size.y * y as f32 / height as f32)
    };
    let all = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    let solid = all.filter(|&(x, y)| pixels.is_solid(x, y));
    compound(solid.map(|(x, y)| Shape::aabb(Aabb::new(corner(x, y), corner(x + 1, y + 1)))))
}

fn random_mask(random: &mut Random) -> Shape {
    let pixels = random.pixels(6);
    let scale = random.pick(&[[1.0, 1.0], [1.0, 1.0], [0.5, 2.0]]);
    let size = Vec2::new(pixels.width() as f32 * scale[0], pixels.height() as f32 * scale[1]);
    Shape::mask_in(pixels, Aabb::new([-2.0, -2.0], size - Vec2::new(2.0, 2.0)))
}

#[test]
fn a_mask_acts_as_its_pixels_and_its_contact_leads_out_of_all_of_them() {
    let (mut random, mut contacts) = (Random(10), 0);
    for _ in 0..4000 {
        let shape = random_mask(&mut random);
        let other =
            if random.below(2) == 0 { random_mask(&mut random) } else { random.lattice_shape() };
        let turns =
            [Rotation::IDENTITY, Rotation::IDENTITY, random.quarter_turn(), random.rotation()];
        let pose = Pose::new(random.lattice(2), random.pick(&turns));
        let oracle = pixel_by_pixel(&shape);
        let (mask, oracle, other) =
            (at(&shape, pose), at(&oracle, pose), at(&other, random.lattice(10) * 0.5));
        let context = || format!("{oracle:?} {other:?}");
        assert_eq!(mask.overlaps(other), oracle.overlaps(other), "{}", context());
        assert!((mask.distance(other).distance - oracle.distance(other).distance).abs() < 1e-5);
        let motion = random.lattice(8);
        let [found, expected] = [mask, oracle].map(|target| other.cast(motion, target).unwrap());
        assert!(
            (found.map_or(9.0, |hit| hit.t) - expected.map_or(9.0, |hit| hit.t)).abs() < 1e-5,
            "{}",
            context()
        );
        let ways_out = [mask.contact(other), other.contact(mask).map(|contact| contact.swapped())];
        for contact in ways_out {
            assert_eq!(contact.is_some(), oracle.overlaps(other), "{}", context());
            let Some(contact) = contact else { continue };
            contacts += 1;
            assert!(mask.bounds().overlaps(other.bounds()));
            let is_mask = matches!(other.shape().view(), ShapeView::Mask { .. });
            let parts = if is_mask { pixel_by_pixel(other.shape()) } else { other.shape().clone() };
            let out = shifted(at(&parts, other.pose()), contact.normal * contact.depth);
            assert!(
                oracle.contact(out).is_none_or(|left| left.depth < 1e-4),
                "{contact:?} {}",
                context()
            );
        }
    }
    assert!(contacts > 1000);
}

#[test]
fn a_body_sunk_in_a_mask_leaves_by_its_nearest_surface() {
    let hill = PixelMask::from_fn(200, 100, |x, y| y >= 50 && x + y >= 100).unwrap();
    let hill = Shape::mask_in(hill, Aabb::new([0.0, 0.0], [200.0, 100.0]));
    let block = Shape::mask(PixelMask::from_fn(8, 8, |_, _| true).unwrap());
    for body in [Shape::circle(4.0), Shape::rectangle([8.0, 8.0]), block] {
        let on_top = fixed(&hill).contact(at(&body, [150.25, 56.5])).unwrap();
        assert_eq!((on_top.normal, on_top.depth), (-Vec2::Y, 10.5));
        let in_slope = fixed(&hill).contact(at(&body, [30.0, 75.0])).unwrap();
        assert_near(in_slope.normal, Vec2::new(-1.0, -1.0) * 0.5f32.sqrt(), 1e-6);
    }
}

#[test]
fn a_long_ray_finds_a_lone_pixel() {
    let lone = |x, y| [(0, 900), (900, 0), (700, 700), (999, 999)].contains(&(x, y));
    let pixels = PixelMask::from_fn(1000, 1000, lone).unwrap();
    let mask = Shape::mask_in(pixels, Aabb::new([0.0, 0.0], [1000.0, 1000.0]));
    assert_eq!(outcome(ray(&mask, [-10.5, -10.0], [1.0, 1.0])), Some((710.5, [-1.0, 0.0])));
}

#[test]
fn an_empty_mask_meets_nothing() {
    let empty = Shape::mask(PixelMask::from_fn(4, 4, |_, _| false).unwrap());
    for other in [Shape::circle(9.0), Shape::rectangle([9.0, 9.0]), Shape::point(), empty.clone()] {
        let (empty, other) = (fixed(&empty), fixed(&other));
        assert_eq!((empty.overlaps(other), empty.contact(other)), (false, None));
        assert_eq!(empty.distance(other).distance, f32::INFINITY);
        assert_eq!(other.cast([5.0, 5.0], empty), Ok(None));
        assert_eq!(empty.cast_ray(Ray::new([-3.0, -3.0], [1.0, 1.0])), Ok(None));
    }
}
