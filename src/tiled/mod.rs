//! Reading Tiled maps.
