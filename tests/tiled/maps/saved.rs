//! Files as editors and other tools save them.

use super::sample::{TMJ, TMX, describe, files, load_sample};
use super::*;

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

type Save = fn(&str) -> Vec<u8>;

const WAYS: [(&str, Save); 7] = [
    ("byte-order mark", |text| format!("\u{feff}{text}").into()),
    ("UTF-16LE", |text| utf16(&format!("\u{feff}{text}"), u16::to_le_bytes)),
    ("UTF-16BE", |text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes)),
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("CR", |text| text.replace('\n', "\r").into()),
    ("blank lines around", |text| format!("\n  \n{text}\n\n").into()),
    ("padding", |text| format!("{text}\x1a\0\0").into()),
];

fn result_of(map: &[u8], files: &[(&str, Vec<u8>)]) -> String {
    describe(&load_sample(TileSolid::Shapes, map, files).unwrap())
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    for text in [TMX, TMJ] {
        for (way, save) in WAYS {
            let mut saved = files();
            for (_, bytes) in &mut saved {
                *bytes = str::from_utf8(bytes).map_or(bytes.clone(), save);
            }
            assert_eq!(
                result_of(&save(text), &saved),
                result_of(text.as_bytes(), &files()),
                "{way}"
            );
        }
    }
}

#[test]
fn errors_name_the_same_line_with_any_line_end() {
    let broken = [(TMX.replace("2147483659", "x"), 24), (TMJ.replace("1.25", "\"x\""), 20)];
    for (text, line) in broken {
        for (way, save) in &WAYS[..5] {
            let error = load_sample(TileSolid::Cell, &save(&text), &files()).unwrap_err();
            assert_eq!(error.line(), Some(line), "{way}: {error}");
        }
    }
}

#[test]
fn other_spellings_change_nothing() {
    for (text, from, to) in [
        (TMX, "\"", "'"),
        (TMX, "<group", "<!-- <layer> --><?tool on?><unknown a='1'><layer/></unknown><group"),
        (TMX, "<map", "<!DOCTYPE map SYSTEM \"map.dtd\">\n<map xmlns=\"urn:tiled\""),
        (TMX, "x=\"1.25\"", "x = \" +125e-2 \""),
        (TMX, "x=\"1.25\"", "x=\"1,25\""),
        (TMX, "tilewidth=\"16\"", "tilewidth=\"16.0\""),
        (TMX, "orthogonal", "Orthogonal"),
        (TMX, "é", "&#xe9;"),
        (TMX, "parts/", ".\\parts\\"),
        (TMX, "type=\"Hill\"", "class=\"Hill\""),
        (TMJ, "\"tilewidth\": 16", "\"tilewidth\": \"16\", \"class\": null"),
        (TMJ, "[12, 0,", "[12.0, 0,"),
        (TMJ, "\"name\"", "\"n\\u0061me\""),
    ] {
        assert!(text.contains(from));
        assert_eq!(
            result_of(text.replace(from, to).as_bytes(), &files()),
            result_of(text.as_bytes(), &files()),
            "{to}"
        );
    }
}

#[test]
fn a_comma_that_could_separate_thousands_is_not_guessed_at() {
    assert_refused(
        load(tmx(r#"<objectgroup><object x="1,250"/></objectgroup>"#)),
        &["line 2", "\"1,250\"", "1234.5"],
    );
}

#[test]
fn text_that_cannot_be_decoded_is_refused_with_its_cause() {
    assert_refused(load(b"\xef\xbb\xbf<map\r\n\rclass='\xe9'/>"), &["line 3", "not valid UTF-8"]);
    assert_refused(load(b"\xff\xfe\0\0<\0\0\0"), &["UTF-32"]);
    assert_refused(load(utf16(TMX, u16::to_le_bytes)), &["UTF-16 with no byte-order mark"]);
    let declared = b"<?xml version='1.0' encoding='windows-1251'?>\n<map class='\xec\xe8\xf0'/>";
    assert_refused(load(declared), &["line 2", "save it as UTF-8"]);
}
