//! Modules import in one direction, as docs/architecture.md lists them.

use std::path::Path;

use crate::{files, root};

/// A module may use those in earlier rows.
const ROWS: &[&[&str]] = &[
    &["fault", "hash", "ids", "profile", "scratch"],
    &["error", "parallel"],
    &["saved"],
    &["geometry", "simd"],
    &["broad"],
    &["narrow"],
    &["points", "tiles"],
    &["detector"],
    &["world"],
    &["draw", "history", "mover", "scenes", "tiled", "walls"],
    &["crowd"],
];
const OUTSIDE_THE_ROWS: &[&str] = &["bin", "lib", "manual"];

fn row(module: &str) -> Option<usize> {
    ROWS.iter().position(|row| row.contains(&module))
}

/// The name after each `crate::` outside comments and unit tests. It is empty for `crate::{`.
fn imports(source: &str) -> impl Iterator<Item = &str> {
    source
        .lines()
        .take_while(|&line| line != "mod tests {")
        .filter(|line| !line.trim_start().starts_with("//"))
        .flat_map(|line| line.split("crate::").skip(1))
        .filter_map(|path| path.split(|c: char| !c.is_alphanumeric() && c != '_').next())
}

#[test]
fn modules_import_only_from_earlier_rows() {
    let src = root().join("src");
    let (mut checked, mut wrong) = (0, Vec::new());
    for (path, source) in files(&src, "rs") {
        let top = path.strip_prefix(&src).unwrap().iter().next().unwrap();
        let module = Path::new(top).file_stem().unwrap().to_str().unwrap();
        if OUTSIDE_THE_ROWS.contains(&module) {
            continue;
        }
        let own_row = row(module).unwrap_or_else(|| panic!("{module} is in no row"));
        for used in imports(&source).filter(|&used| used != module) {
            checked += 1;
            // An item taken from the crate's root hides its module, so that is wrong too.
            if row(used).is_none_or(|row| row >= own_row) {
                wrong.push(format!("{} uses crate::{used}", path.display()));
            }
        }
    }
    assert!(checked > 0 && wrong.is_empty(), "{wrong:#?}");
}
