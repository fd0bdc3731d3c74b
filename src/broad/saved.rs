//! The saved forms of the built-in broad phases.

use serde::{Deserialize, Serialize};

use super::{BruteForce, Grid, Method, Quadtree, RTree, Strategy};
use crate::saved::{saturated, saved_as};

saved_as!(Strategy => String,
    save: |strategy| strategy.name().to_owned(),
    load: |name| name.parse()?,
);

#[derive(Serialize, Deserialize)]
#[serde(rename = "Grid", deny_unknown_fields)]
struct SavedGrid {
    cell_size: Option<f32>,
}

saved_as!(Grid => SavedGrid,
    save: |grid| SavedGrid { cell_size: grid.cell_size },
    load: |grid| grid.cell_size.map_or(Ok(Grid::new()), Grid::with_cell_size)?,
);

#[derive(Serialize, Deserialize)]
#[serde(rename = "Tree", deny_unknown_fields)]
struct SavedTree {
    leaf_size: u64,
}

saved_as!(Quadtree => SavedTree,
    save: |tree| SavedTree { leaf_size: tree.leaf_size as u64 },
    load: |tree| Quadtree::with_leaf_size(saturated(tree.leaf_size))?,
);

saved_as!(RTree => SavedTree,
    save: |tree| SavedTree { leaf_size: tree.leaf_size as u64 },
    load: |tree| RTree::with_leaf_size(saturated(tree.leaf_size))?,
);

#[derive(Serialize, Deserialize)]
#[serde(rename = "BroadPhase", rename_all = "lowercase")]
enum SavedMethod {
    Auto,
    Grid(Grid),
    Quadtree(Quadtree),
    RTree(RTree),
    Brute,
}

saved_as!(Method => SavedMethod,
    save: |&method| match method {
        Method::Auto => SavedMethod::Auto,
        Method::Grid(grid) => SavedMethod::Grid(grid),
        Method::Quadtree(tree) => SavedMethod::Quadtree(tree),
        Method::RTree(tree) => SavedMethod::RTree(tree),
        Method::BruteForce(_) => SavedMethod::Brute,
    },
    load: |method| match method {
        SavedMethod::Auto => Method::Auto,
        SavedMethod::Grid(grid) => Method::Grid(grid),
        SavedMethod::Quadtree(tree) => Method::Quadtree(tree),
        SavedMethod::RTree(tree) => Method::RTree(tree),
        SavedMethod::Brute => Method::BruteForce(BruteForce),
    },
);
