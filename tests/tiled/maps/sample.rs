//! One map that uses most of the format, written as XML and as JSON.

use hitgrid::tiled::Property;

use super::*;

pub const TMX: &str = include_str!("sample/level.tmx");
pub const TMJ: &str = include_str!("sample/level.tmj");

/// Each map uses the files of the other format.
pub fn files() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("parts/ground.tsx", include_bytes!("sample/parts/ground.tsx").into()),
        ("parts/ground.tsj", include_bytes!("sample/parts/ground.tsj").into()),
        ("parts/chest.tx", include_bytes!("sample/parts/chest.tx").into()),
        ("parts/chest.tj", include_bytes!("sample/parts/chest.tj").into()),
        ("ground.png", png_with([32, 16], &[aabb([0, 16], [6, 16]), aabb([20, 30], [2, 9])])),
    ]
}

pub fn load_sample(
    choice: TileSolid,
    map: &[u8],
    files: &[(&str, Vec<u8>)],
) -> Result<Map, LoadError> {
    let files: Vec<_> = files.iter().map(|(name, bytes)| (*name, &**bytes)).collect();
    load_with(&solid(choice), map, &files)
}

/// Everything that a map gives, as text to compare.
pub fn describe(map: &Map) -> String {
    let layers = map.tile_layers().iter().map(|layer| {
        let tiles: Vec<_> = layer.tiles().tiles().map(|tile| map.tile(tile.kind)).collect();
        format!(
            "{} {:?} {} {tiles:?}\n",
            layer.name(),
            layer.properties(),
            layer.tiles().state_hash()
        )
    });
    let objects: Vec<_> = map.objects().collect();
    format!(
        "{:?} {:?}\n{}{objects:#?}",
        map.tile_size(),
        map.properties(),
        layers.collect::<String>()
    )
}

#[test]
fn both_formats_give_the_same_map() {
    for choice in [TileSolid::Cell, TileSolid::Shapes, TileSolid::Alpha] {
        let [xml, json] =
            [TMX, TMJ].map(|text| load_sample(choice, text.as_bytes(), &files()).unwrap());
        assert_eq!(describe(&xml), describe(&json));
        assert_eq!(
            (first_layer(&xml).len(), xml.objects().count(), xml.warnings()),
            (4, 7, &[][..])
        );
    }
}

#[test]
fn properties_keep_their_types() {
    let map = load_sample(TileSolid::Cell, TMJ.as_bytes(), &files()).unwrap();
    let get = |name| map.properties().get(name).unwrap();
    assert_eq!(get("title").as_str(), Some("Café\nlevel"));
    assert_eq!((get("gravity").as_f64(), get("boss")), (Some(9.5), &Property::Object(2)));
    assert_eq!(
        get("waves"),
        &Property::List(vec![Property::Int(3), Property::Color("#ff102030".into())])
    );
    let Property::Class(wind) = get("wind") else { panic!("expected a class") };
    assert_eq!(
        wind.iter().collect::<Vec<_>>(),
        [("gusts", &Property::Bool(true)), ("speed", &Property::Int(4))]
    );
}

#[test]
fn an_object_overrides_its_template_which_overrides_its_tile() {
    let map = load_sample(TileSolid::Cell, TMX.as_bytes(), &files()).unwrap();
    let chests = map.objects().filter(|object| object.class() == "Chest").map(|chest| {
        let number = |name| chest.properties().get(name).and_then(Property::as_i64).unwrap();
        (chest.name(), number("gold"), number("weight"), bounds_of(chest))
    });
    let expected =
        [("chest", 5, 2, aabb([10, 18], [32, 40])), ("big", 50, 2, aabb([30, 54], [20, 40]))];
    assert_eq!(chests.collect::<Vec<_>>(), expected);
}

#[test]
fn json_from_before_typed_properties_is_read() {
    let text = r#"{"tilewidth": 16, "tileheight": 16, "width": 1, "height": 1, "properties": {"a": "b"},
        "tilesets": [{"firstgid": 1, "tileproperties": {"1": {"passable": true}},
                      "tiles": {"1": {"objectgroup": {"objects": [{"width": 2, "height": 3}]}}}}],
        "layers": [{"type": "tilelayer", "data": [2]}]}"#;
    let map = load_with(&solid(TileSolid::Shapes), text, &[]).unwrap();
    assert_eq!(map.properties().get("a").and_then(Property::as_str), Some("b"));
    assert!(first_layer(&map).tiles().next().unwrap().passable);
    assert_eq!(solid_box(first_layer(&map)), Some(aabb([0, 2], [0, 3])));
}
