//! Loading a map: reading its files, and then building it.

use std::io;
use std::path::Path;

use super::build::build;
use super::error::{LoadError, Location};
use super::files::{LoadContext, read_from_disk, read_limited, unreadable};
use super::loader::Loader;
use super::map::Map;
use super::read::read_map;

impl Loader {
    /// Loads a map, and the files that it refers to, from disk.
    ///
    /// # Errors
    /// If a file that is needed is missing or broken, the map is oblique, or it is past a
    /// [`Limit`](super::Limit).
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Map, LoadError> {
        let path = path.as_ref();
        let bytes = read_limited(path).map_err(|error| {
            unreadable(&error, &Location::whole(path)).within("cannot read the map")
        })?;
        self.load_bytes(&bytes, path, read_from_disk)
    }

    /// Loads a map from memory. `path` names it in errors, and its references start from that
    /// path's folder. `resolver` is asked once for each tileset, template and image that is
    /// needed; a reference may lead out of the folder.
    ///
    /// # Errors
    /// As for [`Self::load`].
    pub fn load_bytes(
        &self,
        bytes: &[u8],
        path: impl AsRef<Path>,
        mut resolver: impl FnMut(&Path) -> io::Result<Vec<u8>>,
    ) -> Result<Map, LoadError> {
        let file = Location::whole(path.as_ref());
        if self.curve_tolerance.is_nan() || self.curve_tolerance <= 0.0 {
            return Err(file.invalid("the curve tolerance must be above zero"));
        }
        let mut load = LoadContext::new(&mut resolver);
        let document = read_map(bytes, &file, &mut load)?;
        build(document, self, load)
    }
}
