//! The header in the repository is the one that cbindgen makes.

use std::path::Path;

#[test]
fn the_header_is_current() {
    let (folder, mut made) = (Path::new(env!("CARGO_MANIFEST_DIR")), Vec::new());
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(folder.join("src/lib.rs"))
        .generate()
        .unwrap()
        .write(&mut made);
    let path = folder.join("include/hitgrid.h");
    if std::env::var_os("HITGRID_WRITE_HEADER").is_some() {
        std::fs::write(&path, &made).unwrap();
    }
    assert!(
        std::fs::read(path).unwrap() == made,
        "the header is stale; run this test with HITGRID_WRITE_HEADER=1"
    );
}

#[test]
fn every_type_has_the_prefix() {
    let types =
        include_str!("../include/hitgrid.h").lines().filter(|line| line.starts_with("typedef"));
    let types = Vec::from_iter(types);
    assert!(!types.is_empty());
    assert!(types.iter().all(|line| line.contains(" Hitgrid")), "{types:#?}");
}
