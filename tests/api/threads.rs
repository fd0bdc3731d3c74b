//! A private field must not take `Send` or `Sync` away from a public type. Checked by compiling.

use hitgrid::draw::Svg;
use hitgrid::scenes::Scene;
use hitgrid::{
    Body, Character, ContactHistory, ContactTracker, Detector, Error, Hit, MatchLists, Matches,
    Moved, NearBody, Overlaps, PairList, PixelMask, PlatformMoved, PointSearch, Shape, TileKind,
    TileLayer, Walls, World,
};

const fn crosses_threads<T: Send + Sync + 'static>() {}

const _: () = {
    crosses_threads::<(Detector, PairList, Error)>();
    crosses_threads::<(PointSearch<2>, PointSearch<3, f64>)>();
    crosses_threads::<(Walls, ContactHistory<(u32, u32), f32>, ContactTracker<u32, f32>)>();
    crosses_threads::<(Shape, PixelMask, TileKind, TileLayer)>();
    crosses_threads::<(World, Body, Matches<Hit>, Character, Moved)>();
    crosses_threads::<(MatchLists<NearBody>, Overlaps, PlatformMoved)>();
    crosses_threads::<(Scene, Svg)>();
};

#[cfg(feature = "tiled")]
const _: () = {
    use hitgrid::tiled::{LoadError, Loader, Map};
    crosses_threads::<(Loader, Map, LoadError)>();
};
