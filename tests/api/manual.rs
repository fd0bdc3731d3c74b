//! No page's code escapes the doctests.

use crate::{files, root};

#[test]
fn every_page_with_rust_code_is_a_doctest() {
    let doctests =
        concat!(include_str!("../../src/manual.rs"), include_str!("../../bevy/src/lib.rs"));
    let mut pages = files(&root().join("docs"), "md");
    pages.retain(|(_, text)| text.contains("```rust"));
    assert!(!pages.is_empty());
    for (path, _) in pages {
        let page = format!("docs/{}", path.file_name().unwrap().display());
        assert!(doctests.contains(&page), "add {page} to src/manual.rs");
    }
}
