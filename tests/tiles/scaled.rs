//! Scaled and mirrored layers.

use hitgrid::{PixelMask, Ray, Side, TileFilter, TileKind, TileLayer, Vec2};

use crate::support::{Random, Turn, ramp, v};

fn random_layer(random: &mut Random) -> TileLayer {
    let kinds = [
        TileKind::full(),
        TileKind::full().solid_sides(Side::MinY),
        TileKind::full().passable().user_data(7),
        ramp(8.0, 2.0, 6.0).at([1.0, 0.5]),
        TileKind::mask(PixelMask::from_rows(&["#..", "##."]).unwrap()).at([0.0, 1.0]),
    ];
    let ids = Vec::from_iter((0..36).map(|_| random.below(30).saturating_sub(18) as u32));
    let turns = Vec::from_iter(Turn::all());
    let mut layer =
        TileLayer::from_ids([8.0, 6.0], 6, &ids, |_| random.pick(&turns).kind(random.pick(&kinds)))
            .unwrap();
    layer.set_origin([-20.0, -15.0]).unwrap();
    layer.set_closed_edges(random.pick(&Side::ALL)).unwrap();
    layer
}

#[test]
fn a_scaled_ray_hits_the_scaled_layer_as_the_ray_hit_the_layer() {
    let (mut random, mut hits) = (Random(3), 0);
    for _ in 0..200 {
        let layer = random_layer(&mut random);
        let [x, y] = [(); 2].map(|()| random.pick(&[1.0, -1.0, 2.0, -0.5, 3.0]));
        let (scaled, image) =
            (layer.scaled([x, y]).unwrap(), |point: Vec2| v(point.x * x, point.y * y));
        for _ in 0..30 {
            let [from, to] =
                [(); 2].map(|()| v(random.between(-30.0, 30.0), random.between(-30.0, 30.0)));
            let before = layer.cast_ray(Ray::between(from, to), TileFilter::ALL).unwrap();
            let after =
                scaled.cast_ray(Ray::between(image(from), image(to)), TileFilter::ALL).unwrap();
            assert_eq!(before.is_some(), after.is_some(), "{from:?} to {to:?} by {x}, {y}");
            if let Some((before, after)) = before.zip(after).filter(|(before, _)| before.t > 0.0) {
                assert!((before.t - after.t).abs() < 1e-4, "{before:?}, {after:?}");
                hits += 1;
            }
        }
        for tile in layer.tiles() {
            let cell = scaled.cell_at(image(layer.cell_bounds(tile.cell).center()));
            assert_eq!(scaled.get(cell), tile.kind);
        }
    }
    assert!(hits > 1000, "{hits}");
}

#[test]
fn a_bad_scale_is_named() {
    let layer = TileLayer::from_rows([16.0, 16.0], &["#"], []).unwrap();
    for scale in [0.0, f32::NAN] {
        assert!(layer.scaled([1.0, scale]).unwrap_err().to_string().contains("scale"));
    }
    assert!(layer.scaled([1e9, 1.0]).unwrap_err().to_string().contains("limit"));
}
