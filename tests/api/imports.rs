//! Modules import in one direction, as docs/architecture.md lists them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::{files, root};

/// A module may use those in earlier rows.
const ROWS: &[&[&str]] = &[
    &["caller", "fault", "hash", "ids", "lazy", "profile", "scratch", "sort"],
    &["error", "parallel"],
    &["saved"],
    &["geometry", "simd"],
    &["broad", "paged"],
    &["narrow"],
    &["points", "tiles"],
    &["detector"],
    &["bvh"],
    &["bodies"],
    &["query"],
    &["ccd"],
    &["contacts"],
    &["mover"],
    &["crowd"],
    &["world"],
    &["draw", "history", "scenes", "tiled", "walls"],
];
const OUTSIDE_THE_ROWS: &[&str] = &["bin", "lib", "manual"];

fn row(module: &str) -> Option<usize> {
    ROWS.iter().position(|row| row.contains(&module))
}

/// The lines outside comments and unit tests.
fn code(source: &str) -> impl Iterator<Item = &str> {
    source
        .lines()
        .take_while(|&line| line != "mod tests {")
        .filter(|line| !line.trim_start().starts_with("//"))
}

/// The name after each `crate::`. It is empty for `crate::{`.
fn imports(source: &str) -> impl Iterator<Item = &str> {
    code(source)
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

/// The paths that one file names, by the kind of statement that holds them.
#[derive(Default)]
struct Paths {
    /// In any `use`.
    imported: Vec<String>,
    /// Anywhere but in a `pub use`, which passes an item on without depending on it.
    needed: Vec<String>,
}

/// Finds each path in a file, and expands `a::{b, c}` to `a::b` and `a::c`.
fn paths(source: &str) -> Paths {
    let is_separator = |c: char| !c.is_alphanumeric() && c != '_' && c != ':';
    let mut found = Paths::default();
    let (mut prefixes, mut in_use, mut is_public) = (vec![String::new()], false, false);
    for line in code(source) {
        for piece in line.split_inclusive(is_separator) {
            let path = prefixes.last().unwrap().clone() + piece.trim_end_matches(is_separator);
            if piece == "use " {
                (in_use, is_public) = (true, line.starts_with("pub"));
            } else if in_use && piece.ends_with("::{") {
                prefixes.push(path);
            } else if path.contains("::") && !path.ends_with("::") {
                found.imported.extend(in_use.then(|| path.clone()));
                found.needed.extend((!is_public).then_some(path));
            }
            if in_use && piece.ends_with('}') && prefixes.len() > 1 {
                prefixes.pop();
            } else if piece.ends_with(';') {
                (in_use, is_public) = (false, false);
            }
        }
    }
    found
}

/// The module that defines what a path names, as seen from the module `from`.
fn resolve(modules: &BTreeMap<String, Paths>, from: &str, path: &str) -> String {
    let mut module = from.to_owned();
    for name in path.split("::").filter(|&name| name != "self") {
        let child = format!("{module}::{name}");
        let mut imported = modules.get(&module).into_iter().flat_map(|paths| &paths.imported);
        module = match name {
            "crate" => name.to_owned(),
            "super" => module.rsplit_once("::").unwrap().0.to_owned(),
            _ if modules.contains_key(&child) => child,
            _ => match imported.find(|path| path.rsplit("::").next() == Some(name)) {
                Some(path) => resolve(modules, &module, path),
                None => break,
            },
        };
    }
    module
}

#[test]
fn files_import_in_no_circle() {
    let src = root().join("src");
    let mut modules = BTreeMap::new();
    for (path, source) in files(&src, "rs") {
        let path = path.strip_prefix(&src).unwrap().with_extension("");
        if OUTSIDE_THE_ROWS.iter().any(|top| path.starts_with(top)) {
            continue;
        }
        let names = path.iter().map(|name| name.to_str().unwrap()).filter(|&name| name != "mod");
        modules.insert(format!("crate::{}", names.collect::<Vec<_>>().join("::")), paths(&source));
    }
    let mut edges = BTreeSet::new();
    for (from, paths) in &modules {
        let targets = paths.needed.iter().map(|path| resolve(&modules, from, path));
        edges.extend(targets.filter(|to| to != from).map(|to| (from.clone(), to)));
    }
    assert!(!edges.is_empty());
    // An edge of a circle has an edge before it and one after. Drop the others until none is left.
    loop {
        let (users, used): (BTreeSet<_>, BTreeSet<_>) = edges.iter().cloned().unzip();
        let count = edges.len();
        edges.retain(|(from, to)| used.contains(from) && users.contains(to));
        if edges.len() == count {
            break assert!(edges.is_empty(), "these import in a circle: {users:#?}");
        }
    }
}
