//! Objects as bodies and markers.

use hitgrid::tiled::ObjectKind;
use hitgrid::{Body, ShapeView, Side, World};

use super::*;

fn objects(content: &str) -> String {
    tmx(&format!("{SHEET}<objectgroup>{content}</objectgroup>"))
}

fn object(content: &str) -> Object {
    load(objects(content)).unwrap().objects().next().unwrap().clone()
}

fn contains(object: &Object, point: [f32; 2]) -> bool {
    let (shape, pose) = object.shape().unwrap();
    shape.at(pose).unwrap().contains(point).unwrap()
}

#[test]
fn tile_objects_hang_from_their_anchor_and_turn_about_it() {
    let image = png_with([48, 48], &[aabb([0, 48], [0, 48])]);
    for (attributes, alignment, xs, ys) in [
        (r#"gid="1""#, "unspecified", [40, 72], [84, 100]),
        (r#"gid="1" rotation="90""#, "unspecified", [40, 56], [100, 132]),
        ("", "unspecified", [40, 72], [100, 116]),
        (r#"rotation="90""#, "unspecified", [24, 40], [100, 132]),
        (r#"gid="1""#, "topleft", [40, 72], [100, 116]),
        (r#"gid="1" rotation="-90""#, "center", [32, 48], [84, 116]),
        (r#"gid="2147483649""#, "bottomright", [8, 40], [84, 100]),
    ] {
        let text =
            objects(&format!(r#"<object x="40" y="100" width="32" height="16" {attributes}/>"#));
        let text = text.replace("columns", &format!(r#"objectalignment="{alignment}" columns"#));
        for choice in [TileSolid::Cell, TileSolid::ShapesOrCell, TileSolid::Alpha] {
            let map = load_with(&solid(choice), &text, &[("sheet.png", &image)]).unwrap();
            assert_eq!(
                bounds_of(map.objects().next().unwrap()),
                aabb(xs, ys),
                "{attributes} {alignment}"
            );
        }
    }
}

#[test]
fn a_tile_objects_shapes_and_mask_stretch_and_flip_with_it() {
    let text = objects(r#"<object gid="2147483649" x="40" y="100" width="32" height="48"/>"#);
    let shapes = r#"<tile id="0"><objectgroup><object width="8" height="4"/></objectgroup></tile></tileset>"#;
    let image = png_with([48, 48], &[aabb([0, 8], [0, 4])]);
    for choice in [TileSolid::Shapes, TileSolid::Alpha] {
        let map =
            load_with(&solid(choice), text.replace("</tileset>", shapes), &[("sheet.png", &image)])
                .unwrap();
        assert_eq!(bounds_of(map.objects().next().unwrap()), aabb([56, 72], [52, 64]));
    }
}

#[test]
fn a_tile_object_without_a_size_has_its_tiles() {
    assert_eq!(bounds_of(&object(r#"<object gid="1" y="16"/>"#)), aabb([0, 16], [0, 16]));
}

#[test]
fn an_ellipse_is_a_polygon_within_the_tolerance() {
    for (a, b, tolerance) in
        [(50.0, 20.0, 0.1), (3.0, 400.0, 0.5), (4000.0, 3000.0, 0.1), (9.0, 8.0, 0.01)]
    {
        let (width, height) = (2.0 * a, 2.0 * b);
        let text = objects(&format!(
            r#"<object x="{}" y="{}" width="{width}" height="{height}"><ellipse/></object>"#,
            -a, -b
        ));
        let map = load_with(&Loader::new().curve_tolerance(tolerance), text, &[]).unwrap();
        let (shape, pose) = map.objects().next().unwrap().shape().unwrap();
        let (polygon, point) = (shape.at(pose).unwrap(), Shape::point());
        for step in 0..1000 {
            let (sin, cos) = (step as f32 * 0.00629).sin_cos();
            let gap = polygon.distance(point.at([a * cos, b * sin]).unwrap()).distance;
            assert!(gap <= tolerance * 1.01, "{a} by {b}: {gap}");
            assert!(!polygon.contains([a * cos * 1.001, b * sin * 1.001]).unwrap());
        }
    }
    assert_refused(
        load_with(&Loader::new().curve_tolerance(0.0), objects(""), &[]),
        &["tolerance"],
    );
}

#[test]
fn round_figures_stay_round() {
    let circle =
        object(r#"<object x="10" y="10" width="8" height="8" rotation="90"><ellipse/></object>"#);
    assert_eq!(
        circle.shape().map(|(shape, pose)| (shape.clone(), pose.position)),
        Some((Shape::circle(4.0), [6.0, 14.0].into()))
    );
    let capsule = object(r#"<object width="8" height="20"><capsule/></object>"#);
    assert!(matches!(capsule.shape().unwrap().0.view(), ShapeView::Capsule { radius: 4.0, .. }));
    assert!(contains(&capsule, [4.0, 19.9]) && !contains(&capsule, [0.5, 19.5]));
}

#[test]
fn a_polygon_may_be_concave_and_a_polyline_is_hollow() {
    let points = r#"points="0,0 10 , 0  10,10 5, 2 0,10""#;
    let polygon = object(&format!(r#"<object x="100"><polygon {points}/></object>"#));
    assert!(contains(&polygon, [105.0, 1.0]) && !contains(&polygon, [105.0, 6.0]));
    let polyline = object(&format!(r#"<object x="100"><polyline {points}/></object>"#));
    assert!(!contains(&polyline, [105.0, 1.0]));
    assert_eq!(bounds_of(&polyline), aabb([100, 110], [0, 10]));
}

#[test]
fn a_polygon_that_has_no_inside_keeps_its_outline_with_a_warning() {
    for points in ["0,0 10,10 10,0 0,10", "0,0 5,5 10,10"] {
        let map =
            load(objects(&format!(r#"<object><polygon points="{points}"/></object>"#))).unwrap();
        assert_eq!(bounds_of(map.objects().next().unwrap()), aabb([0, 10], [0, 10]));
        assert!(map.warnings()[0].to_string().starts_with("map.tmx, line 2: polygon"));
    }
}

#[test]
fn markers_are_counted_but_only_solids_enter_a_world() {
    let map = load(objects(
        r#"<object id="1" name="spawn" x="3" y="4"><point/></object>
        <object id="2" width="9" height="9"><text>a &amp; b</text></object><object id="3"/>
        <object id="4" name="door" class="Trigger" width="5" height="5"><properties><property name="passable" type="bool" value="true"/></properties></object>
        <object id="5" type="Ledge" width="5" height="5" rotation="90"><properties><property name="one_way" type="bool" value="true"/></properties></object>"#,
    ))
    .unwrap();
    let all: Vec<_> = map.objects().collect();
    assert_eq!(
        (all.len(), all[0].kind(), all[0].position()),
        (5, ObjectKind::Point, [3.0, 4.0].into())
    );
    assert_eq!(all[1].text(), Some("a & b"));

    let mut world = World::new();
    let inserted = map.insert_into(&mut world).unwrap();
    let bodies = inserted.bodies.iter().map(|&(handle, object)| {
        let body = world.body(handle).unwrap();
        assert!(body.is_fixed());
        (body.user_data(), object.class(), body.is_sensor(), body.solid_sides())
    });
    let expected =
        [(4, "Trigger", true, hitgrid::Sides::ALL), (5, "Ledge", false, Side::MaxX.into())];
    assert_eq!(bodies.collect::<Vec<_>>(), expected);
    assert_eq!(world.len(), 2);
}

#[test]
fn a_negative_side_runs_the_other_way() {
    for figure in ["", "<ellipse/>", "<capsule/>"] {
        let text = format!(r#"<object x="30" y="14" width="-20" height="10">{figure}</object>"#);
        assert_eq!(bounds_of(&object(&text)), aabb([10, 30], [14, 24]), "{figure}");
    }
    let text = objects(r#"<object gid="1" x="40" y="16" width="-32" height="16"/>"#);
    let image = png_with([48, 48], &[aabb([0, 4], [0, 16])]);
    let map = load_with(&solid(TileSolid::Alpha), text, &[("sheet.png", &image)]).unwrap();
    assert_eq!(bounds_of(map.objects().next().unwrap()), aabb([32, 40], [0, 16]));
}

#[test]
fn only_a_whole_size_overrides_that_of_a_template() {
    let template = br#"<template><object width="40" height="20"/></template>"#;
    for (size, expected) in [
        (r#"width="10""#, [40.0, 20.0]),
        (r#"width="10" height="-5""#, [40.0, 20.0]),
        (r#"width="10" height="5""#, [10.0, 5.0]),
    ] {
        let text = objects(&format!(r#"<object template="box.tx" {size}/>"#));
        let map = load_with(&Loader::new(), text, &[("box.tx", template)]).unwrap();
        assert_eq!(map.objects().next().unwrap().size(), expected.into());
    }
}

#[test]
fn a_picture_keeps_its_aspect_within_the_objects_whole_box() {
    let text = objects(r#"<object gid="1" y="16" width="64" height="16"/>"#)
        .replace("columns", r#"fillmode="preserve-aspect-fit" columns"#);
    let image = png_with([48, 48], &[aabb([0, 48], [0, 48])]);
    for (choice, xs) in [(TileSolid::Cell, [0, 64]), (TileSolid::Alpha, [24, 40])] {
        let map = load_with(&solid(choice), &text, &[("sheet.png", &image)]).unwrap();
        assert_eq!(bounds_of(map.objects().next().unwrap()), aabb(xs, [0, 16]));
    }
}

#[test]
fn the_caller_chooses_each_body_as_a_map_is_inserted() {
    let map = load(objects(
        r#"<object id="1" type="spawn" width="8" height="8"/>
           <object id="2" type="coin" width="8" height="8"/>
           <object id="3" type="bat" x="5" y="6"><point/></object>
           <object id="4" width="8" height="8"/>"#,
    ))
    .unwrap();
    let with_bats_of = |radius: f32| {
        move |object: &Object| match object.class() {
            "spawn" => None,
            "coin" => object.body().map(Body::sensor),
            "bat" => Some(Body::new(Shape::circle(radius)).at(object.position())),
            _ => object.body(),
        }
    };
    let mut world = World::new();
    assert!(map.insert_into_with(&mut world, with_bats_of(-1.0)).is_err() && world.is_empty());
    let inserted = map.insert_into_with(&mut world, with_bats_of(1.0)).unwrap();
    let found = inserted.bodies.iter().map(|&(handle, object)| {
        let body = world.body(handle).unwrap();
        (object.id(), body.is_sensor(), body.is_fixed())
    });
    assert!(found.eq([(2, true, true), (3, false, false), (4, false, true)]));
}
