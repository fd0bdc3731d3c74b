//! Errors name the file, the line and the cause.

use hitgrid::tiled::LoadErrorKind;

use super::sample::{TMJ, TMX, files, load_sample};
use super::*;

#[test]
fn other_orientations_are_refused_by_name() {
    for orientation in ["oblique", "spherical"] {
        for text in [TMX, TMJ] {
            let error =
                assert_refused(load(text.replace("orthogonal", orientation)), &[orientation]);
            assert_eq!(error.kind(), LoadErrorKind::Unsupported);
        }
    }
}

#[test]
fn a_missing_file_is_named_with_the_line_that_needs_it() {
    for (missing, place) in [
        ("parts/ground.tsj", "map.tmx, line 19"),
        ("parts/chest.tj", "map.tmx, line 29"),
        ("ground.png", "parts/ground.tsj, line 2"),
    ] {
        let mut files = files();
        files.retain(|(name, _)| *name != missing);
        let outcome = load_sample(TileSolid::Alpha, TMX.as_bytes(), &files);
        assert_eq!(assert_refused(outcome, &[missing, place]).kind(), LoadErrorKind::Unreadable);
    }
    assert_refused(Loader::new().load("no/such.tmx"), &["no/such.tmx", "cannot read"]);
}

#[test]
fn a_file_that_is_cut_short_anywhere_is_refused() {
    for text in [TMX, TMJ] {
        for length in 0..text.trim_end().len() {
            assert_refused(
                load_sample(TileSolid::Cell, &text.as_bytes()[..length], &files()),
                &["map.tmx"],
            );
        }
    }
}

#[test]
fn a_bad_image_is_named() {
    let whole = png_with([48, 48], &[]);
    for (image, cause) in [
        (&whole[..whole.len() / 2], "broken PNG"),
        (b"GIF89a", "only PNG"),
        (&png_with([48, 16], &[]), "outside its image"),
    ] {
        let text = tmx(&format!("{SHEET}{}", csv_layer("9,0,0,0,0,0")));
        assert_refused(
            load_with(&solid(TileSolid::Alpha), text, &[("sheet.png", image)]),
            &[cause, "line 2"],
        );
    }
}

#[test]
fn bad_values_are_named() {
    let object =
        |attributes: &str| tmx(&format!("<objectgroup><object\n{attributes}</objectgroup>"));
    for (text, words) in [
        (String::new(), &["empty"][..]),
        ("id,x,y".into(), &["expected XML or JSON"]),
        (SHEET.into(), &["expected a Tiled map", "tileset"]),
        (r#"{"type": "tileset"}"#.into(), &["expected a Tiled map"]),
        ("{\n\"width\": 3,\n}".into(), &["line 3", "trailing comma"]),
        (tmx("<layer></group>"), &["line 2", "broken XML"]),
        (tmx("").replace("tilewidth=\"16\"", "tilewidth=\"0\""), &["line 1", "tilewidth"]),
        (tmx("").replace("tileheight=\"16\"", ""), &["no tileheight"]),
        (tmx(&csv_layer("0,0,0,0,7,0")), &["line 2", "cell (1, 1)", "gid 7 is in no tileset"]),
        (tmx(&format!("{SHEET}{}", csv_layer("10,0,0,0,0,0"))), &["tile 9 of tileset \"sheet\""]),
        (format!("\n\n{}", tmx("<layer></group>")), &["line 4", "broken XML"]),
        (tmx("").replace("</map>", ""), &["line 3", "broken XML"]),
        (object(&(0..257).map(|n| format!("a{n}='>' ")).collect::<String>()), &["256 attributes"]),
        (
            tmx(&(0..33).map(|n| format!("<a xmlns:p{n}='u'/>")).collect::<String>()),
            &["32 namespace"],
        ),
        (object("x=\"NaN\"/>"), &["line 3", "object x", "finite"]),
        (object("x=\"1\" x=\"2\"/>"), &["duplicate"]),
        (object("width=\"wide\"/>"), &["line 3", "object width"]),
        (object("id=\"8\" x=\"2e9\"/>"), &["object 8", "coordinate limit"]),
        (object("><polygon points=\"0,0 1,1 2\"/></object>"), &["line 3", "point 3"]),
        (object("><polygon points=\"0,5,1,5 2,5,3,5\"/></object>"), &["point 1"]),
    ] {
        assert_refused(load(text), words);
    }
}

#[test]
fn files_that_refer_to_themselves_are_refused() {
    let instance = r#"<object template="self.tx"/>"#;
    let template = format!("<template>{instance}</template>");
    let text = tmx(&format!("<objectgroup>{instance}</objectgroup>"));
    assert_refused(
        load_with(&Loader::new(), text, &[("self.tx", template.as_bytes())]),
        &["circle"],
    );
}

#[test]
fn entities_are_never_expanded() {
    let text = format!("<!DOCTYPE map [<!ENTITY a \"aaaa\">]>{}", tmx("<layer name=\"&a;\"/>"));
    assert_refused(load(text), &["broken XML"]);
}

#[test]
fn an_error_far_down_a_file_has_its_line() {
    let xml = format!("<objectgroup>{}<object x='?'/></objectgroup>", "<object/>\n".repeat(999));
    let objects = format!("{}{{\"x\": \"?\"}}", "{\"name\": \"]}\\\"\"},\n".repeat(1000));
    let json = format!(
        r#"{{"tilewidth": 1, "tileheight": 1, "layers": [{{"type": "objectgroup", "objects": [{objects}]}}]}}"#
    );
    for text in [tmx(&xml), json] {
        assert_refused(load(text), &["line 1001", "object x"]);
    }
}
