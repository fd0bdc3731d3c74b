//! What the painter hands to a canvas, and the SVG writer.

use std::collections::BTreeSet;

use hitgrid::draw::{Canvas, Painter, Role, Svg};
use hitgrid::{
    Aabb, Bodies, Body, Detector, PixelMask, Shape, ShapeView, Side, Strategy, TileKind, TileLayer,
    Vec2, World,
};

const VIEW: Aabb = Aabb { min: Vec2::new(0.0, 0.0), max: Vec2::new(100.0, 100.0) };

#[derive(Default)]
struct Recording {
    lines: Vec<(Role, Vec2, Vec2)>,
    area: f32,
}

impl Canvas for Recording {
    fn line(&mut self, from: Vec2, to: Vec2, role: Role) {
        self.lines.push((role, from, to));
    }

    fn fill(&mut self, corners: &[Vec2], _: Role) {
        let turns =
            corners.windows(2).map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0]));
        self.area += turns.sum::<f32>().abs() / 2.0;
    }
}

impl Recording {
    fn of(view: Aabb, draw: impl FnOnce(&mut Painter<'_>)) -> Self {
        let mut recording = Self::default();
        draw(&mut Painter::new(&mut recording, view));
        recording
    }

    fn roles(&self) -> BTreeSet<Role> {
        self.lines.iter().map(|line| line.0).collect()
    }

    fn bounds(&self, role: Role) -> Option<Aabb> {
        let ends =
            self.lines.iter().filter(|line| line.0 == role).flat_map(|line| [line.1, line.2]);
        ends.map(|end| Aabb::new(end, end)).reduce(Aabb::union)
    }
}

fn busy_world() -> World {
    let mut world = World::new();
    let ball = |x| Body::new(Shape::circle(5.0)).at([x, 10.0]);
    let ledge =
        Body::new(Shape::rectangle([20.0, 4.0])).at([50.0, 50.0]).fixed().solid_sides(Side::MinY);
    for body in [
        ball(10.0),
        ball(16.0),
        ball(40.0),
        ball(44.0).sensor(),
        ball(80.0).disabled(),
        ball(500.0),
        ledge,
    ] {
        world.insert(body).unwrap();
    }
    world.update().unwrap();
    world
}

#[test]
fn a_worlds_bodies_are_drawn_by_role_and_culled_to_the_view() {
    let drawn = Recording::of(VIEW, |painter| _ = painter.world(&busy_world()));
    assert_eq!(drawn.bounds(Role::BodyInContact), Some(Aabb::new([5.0, 5.0], [21.0, 15.0])));
    assert_eq!(drawn.bounds(Role::Body), Some(Aabb::new([35.0, 5.0], [45.0, 15.0])));
    assert_eq!(drawn.bounds(Role::Sensor), Some(Aabb::new([39.0, 5.0], [49.0, 15.0])));
    assert_eq!(drawn.bounds(Role::FixedBody), Some(Aabb::new([40.0, 48.0], [60.0, 52.0])));
    assert_eq!(drawn.bounds(Role::SolidSide), Some(Aabb::new([40.0, 48.0], [60.0, 48.0])));
    assert_eq!(drawn.bounds(Role::Contact).unwrap().size().x, 4.0);
}

#[test]
fn roles_can_be_shown_and_hidden() {
    let usual = Recording::of(VIEW, |painter| _ = painter.world(&busy_world())).roles();
    let chosen = Recording::of(VIEW, |painter| {
        painter.show(Role::Bounds).show(Role::DisabledBody).hide(Role::Sensor).world(&busy_world());
    });
    assert_eq!(&usual ^ &chosen.roles(), [Role::Bounds, Role::DisabledBody, Role::Sensor].into());
}

#[test]
fn each_shape_is_drawn_to_its_bounds_and_area() {
    let notched =
        Shape::polygon([[0.0, 0.0], [10.0, 0.0], [10.0, 10.0], [5.0, 2.0], [0.0, 10.0]]).unwrap();
    for (shape, area) in [
        (Shape::circle(5.0), 78.5),
        (Shape::capsule([0.0, 0.0], [10.0, 0.0], 2.0), 52.6),
        (Shape::rectangle([4.0, 6.0]), 24.0),
        (Shape::segment([0.0, 0.0], [3.0, 4.0]), 0.0),
        (notched, 60.0),
        (Shape::mask(PixelMask::from_rows(&["#..", "###"]).unwrap()), 4.0),
    ] {
        let pose = hitgrid::Pose::new([50.0, 50.0], hitgrid::Rotation::from_degrees(90.0));
        let drawn = Recording::of(VIEW, |painter| _ = painter.shape(&shape, pose, Role::Body));
        assert_eq!(drawn.bounds(Role::Body), Some(shape.at(pose).unwrap().bounds()), "{shape:?}");
        assert!((drawn.area - area).abs() <= area * 0.01, "{shape:?}: {}", drawn.area);
    }
}

#[test]
fn a_mask_is_outlined_only_where_solid_meets_clear() {
    let ring = Shape::mask(PixelMask::from_rows(&["###", "#.#", "###"]).unwrap());
    let drawn = Recording::of(VIEW, |painter| _ = painter.shape(&ring, [50.0, 50.0], Role::Body));
    assert_eq!(drawn.lines.iter().map(|&(_, from, to)| (to - from).length()).sum::<f32>(), 16.0);
}

#[test]
fn a_large_mask_is_drawn_whole_wherever_it_is_in_view() {
    let is_solid = |x: u32, y: u32| (x * 7 + y * 13 + x * y).is_multiple_of(3);
    let shape = Shape::mask_in(
        PixelMask::from_fn(300, 300, is_solid).unwrap(),
        Aabb::new([0.0; 2], [300.0; 2]),
    );
    for corner in [0, 37, 150, 280] {
        let view = Aabb::new([corner as f32 + 0.5; 2], [corner as f32 + 19.5; 2]);
        let ShapeView::Mask { pixels, .. } = shape.view() else { unreachable!() };
        let in_view = pixels.rectangles().filter(|rectangle| rectangle.overlaps(view));
        let expected: f32 = in_view.map(|rectangle| rectangle.size().x * rectangle.size().y).sum();
        assert_eq!(
            Recording::of(view, |painter| _ = painter.shape(&shape, [0.0; 2], Role::Body)).area,
            expected
        );
    }
}

#[test]
fn tiles_are_drawn_flipped_with_their_sides_and_closed_edges() {
    let slab = TileKind::shape(Shape::aabb(Aabb::new([0.0, 0.0], [8.0, 4.0])))
        .flipped_diagonally()
        .flipped_horizontally();
    let kinds = [
        ('s', slab),
        ('~', TileKind::full().passable()),
        ('-', TileKind::full().solid_sides(Side::MaxY)),
    ];
    let mut layer = TileLayer::from_rows([16.0, 16.0], &["s~-......#"], kinds).unwrap();
    layer.set_closed_edges(Side::MinX).unwrap();
    let part = |left, right| {
        Recording::of(Aabb::new([left, 1.0], [right, 20.0]), |painter| {
            _ = painter.tile_layer(&layer)
        })
    };
    assert_eq!(part(0.0, 20.0).bounds(Role::Tile), Some(Aabb::new([12.0, 0.0], [16.0, 8.0])));
    assert_eq!(
        part(0.0, 20.0).bounds(Role::PassableTile),
        Some(Aabb::new([16.0, 0.0], [32.0, 16.0]))
    );
    assert_eq!(part(0.0, 20.0).bounds(Role::SolidSide), Some(Aabb::new([0.0, 0.0], [0.0, 16.0])));
    assert_eq!(
        part(33.0, 99.0).bounds(Role::SolidSide),
        Some(Aabb::new([32.0, 16.0], [48.0, 16.0]))
    );
    assert_eq!(part(33.0, 99.0).area, 256.0);
}

#[test]
fn plain_bodies_are_drawn_with_their_normals_and_regions() {
    let xs: Vec<f32> = (0..400).map(|index| (index % 20) as f32 * 5.0).collect();
    let mut ys: Vec<f32> = (0..400).map(|index| (index / 20) as f32 * 5.0).collect();
    ys[20] = 0.5;
    let bodies = Bodies::circles(&xs, &ys, &[1.0; 400]);
    for strategy in [Strategy::Grid, Strategy::Quadtree, Strategy::RTree] {
        let mut detector = Detector::new(strategy);
        let contacts = detector.contacts(bodies).unwrap().to_vec();
        let drawn =
            Recording::of(VIEW, |painter| _ = painter.regions(&detector).bodies(bodies, &contacts));
        assert_eq!(
            drawn.roles(),
            [Role::Region, Role::Body, Role::BodyInContact, Role::Contact].into()
        );
        assert!(drawn.lines.contains(&(Role::Contact, Vec2::new(0.0, -0.5), Vec2::new(0.0, 1.0))));
    }
}

#[test]
fn names_stay_text_in_svg() {
    let name = "</text><script>a&b\"\u{1}";
    let mut svg = Svg::new(VIEW).title(name);
    Painter::new(&mut svg, VIEW).marker([5.0, 5.0], name);
    let text = svg.to_string();
    assert_eq!(text.matches("&lt;/text&gt;&lt;script&gt;a&amp;b&quot;\u{fffd}<").count(), 2);
    assert!(!text.contains("<script"));
}

#[test]
fn svg_places_far_shapes_exactly() {
    let view = Aabb::new([8e6, 0.0], [8e6 + 100.0, 50.0]);
    let mut svg = Svg::new(view);
    Painter::new(&mut svg, view).shape(
        &Shape::rectangle([20.0, 10.0]),
        [8e6 + 11.0, 5.0],
        Role::Body,
    );
    assert!(svg.to_string().contains("M218 8 218 108 18 108 18 8Z"), "{svg}");
}

#[test]
fn a_crowd_of_specks_becomes_the_pixels_that_it_covers() {
    let svg_of = |count: usize| {
        let xs: Vec<f32> = (0..count).map(|index| 5.05 + (index % 10) as f32 * 0.1).collect();
        let (ys, radii) = (vec![5.05; count], vec![0.02; count]);
        let mut svg = Svg::new(VIEW);
        Painter::new(&mut svg, VIEW).bodies(Bodies::circles(&xs, &ys, &radii), &[]);
        svg.to_string()
    };
    assert_eq!(svg_of(999).matches('M').count(), 999);
    let crowd = svg_of(300_000);
    assert!(crowd.len() < 1000 && crowd.contains(r#"d="M58 58.5h10""#), "{crowd:.1000}");
}

#[test]
fn strange_views_give_pictures_with_only_finite_numbers() {
    let mut world = busy_world();
    world.insert_tile_layer(
        TileLayer::from_rows([8.0; 2], &["#"], [('~', TileKind::full())]).unwrap(),
        1,
    );
    for [min, max] in [
        [0.0, 0.0],
        [1e9, 1e9],
        [5.0, -5.0],
        [f32::NAN, 1.0],
        [f32::NEG_INFINITY, f32::INFINITY],
        [0.0, 1e-44],
    ] {
        let view = Aabb::new([min; 2], [max; 2]);
        let mut svg = Svg::new(view);
        Painter::new(&mut svg, view).world(&world).marker([f32::NAN, 0.0], "lost");
        let text = svg.to_string();
        assert!(!text.contains("NaN") && !text.contains("inf"), "{text}");
    }
}
