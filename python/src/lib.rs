//! The compiled part of the Python package, `hitgrid._native`.
//!
//! The doc comments on what Python sees are its docstrings, and the Python tests run their examples.

#![expect(clippy::too_many_arguments, reason = "each keyword of a Python call is an argument")]

mod arguments;
mod arrays;
mod errors;
mod ids;
mod pickle;
mod records;
mod rounding;
mod search;
mod shared;
mod threads;
mod world;

use pyo3::prelude::*;

// The GIL is what keeps a fork from happening while the thread pool is being made.
#[pymodule(gil_used = true)]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::search::{
        ContactEngine, IndexEngine, PointEngine, WallEngine, cell_from_lengths_and_angles,
    };
    #[pymodule_export]
    use super::threads::{get_threads, set_threads};
    #[pymodule_export]
    use super::world::{
        PyBody, PyCharacter, PyShape, PyTileKind, PyTileLayer, PyTiledMap, PyWorld,
    };

    #[pymodule_export]
    #[expect(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        super::shared::count_forks(module.py())
    }
}
