//! NumPy's `.npy`.

use crate::support::{pairs, pairs_with};

pub fn npy(dtype: &str, order: &str, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header = format!("{{'descr': {dtype}, 'fortran_order': {order}, 'shape': ({shape}), }}\n");
    let start = b"\x93NUMPY\x01\0".iter().copied().chain((header.len() as u16).to_le_bytes());
    start.chain(header.bytes()).chain(data).collect()
}

fn doubles(shape: &str, values: &[f64]) -> Vec<u8> {
    npy("'<f8'", "False", shape, values.iter().flat_map(|value| value.to_le_bytes()))
}

/// Two frames of three points. In the first, 0 and 1 are near; in the second, 1 and 2.
const FRAMES: [i16; 12] = [0, 0, -1, 0, 9, 9, 0, 0, 9, 8, 9, 9];

#[test]
fn any_type_byte_order_and_axis_order() {
    let fortran = Vec::from_iter((0..12).map(|at| FRAMES[at % 2 * 6 + at / 2 % 3 * 2 + at / 6]));
    for (order, values) in [("False", &FRAMES[..]), ("True", &fortran)] {
        let with = |dtype: &str, bytes: fn(i16) -> Vec<u8>| {
            npy(dtype, order, "2, 3, 2", values.iter().flat_map(|&it| bytes(it)))
        };
        for file in [
            with("'<f8'", |it| f64::from(it).to_le_bytes().into()),
            with("'>f4'", |it| f32::from(it).to_be_bytes().into()),
            with("'<i2'", |it| it.to_le_bytes().into()),
        ] {
            assert_eq!(pairs_with("--within 2", file).quiet_success(), "frame,a,b\n0,0,1\n1,1,2\n");
        }
    }
}

#[test]
fn three_columns_are_coordinates_unless_they_are_named() {
    let file = doubles("2, 3", &[0.0, 0.0, 1.0, 1.0, 0.0, 5.0]);
    assert_eq!(pairs_with("--within 2", &file).quiet_success(), "a,b\n");
    assert_eq!(pairs_with("--within 2 --2d", &file).quiet_success(), "a,b\n0,1\n");
    assert_eq!(pairs_with("--columns x,y,radius", &file).quiet_success(), "a,b\n0,1\n");
    pairs(&file).refusal(&["no names", "--columns"]);
    pairs_with("--columns x,y,z,radius", &file).refusal(&["names 4 fields"]);
    let table = doubles("3, 4", &[2.0, 7.0, 0.0, 0.0, 1.0, 7.0, 0.0, 0.0, 2.0, 5.0, 1.0, 0.0]);
    assert_eq!(
        pairs_with("--columns frame,id,x,y --radius 1", table).quiet_success(),
        "frame,a,b\n2,5,7\n"
    );
}

#[test]
fn a_structured_array_names_its_columns() {
    let row = |id: u64, x: f32| [&id.to_le_bytes()[..], b"Ar", &x.to_le_bytes(), &[0, 1]].concat();
    let dtype = "[('id', '<u8'), ('kind', '|S2'), ('x', '<f4'), ('y', '|i1'), ('r', '|u1')]";
    let file = npy(dtype, "False", "2,", [row(u64::MAX, 0.0), row(4, 1.5)].concat());
    assert_eq!(pairs(file).quiet_success(), format!("a,b\n4,{}\n", u64::MAX));
    let file = npy(
        "[('r', '|u1'), ('pos', '|i1', (3,))]",
        "False",
        "3,",
        [1, 0, 0, 0, 1, 0, 0, 5, 1, 0, 1, 5],
    );
    assert_eq!(pairs(file).quiet_success(), "a,b\n1,2\n");
}

#[test]
fn a_damaged_array_is_refused() {
    let files = [
        (doubles("2, 2", &[0.0; 3]), "row 1: the file ends"),
        (doubles("1, 2", &[0.0; 3]), "more follows the array"),
        (doubles("2, 2", &[0.0, 0.0, f64::NAN, 0.0]), "row 1: x is NaN"),
        (doubles("4,", &[0.0; 4]), "expected the shape"),
        (doubles("99999999999, 99999999999, 2", &[]), ""),
        (npy("'<f8'", "True", "9999999, 2", []), "the file ends"),
        (npy("'<c8'", "False", "1, 2", [0; 16]), "not an integer, a float32"),
        (npy("'|O'", "False", "1, 2", []), "Python objects"),
        (b"\x93NUMPY\x01\0\x09\0{".into(), "bad header"),
    ];
    for (file, cause) in files {
        pairs_with("--within 1", file).refusal(&["standard input", cause]);
    }
}
