"""Fast neighbor search in 2D and 3D, and 2D collision detection.

For NumPy arrays there are `pairs_within`, `neighbor_list`, `nearest` and `contacts`. For games there is `World`.

>>> hitgrid.pairs_within([[0, 0], [1, 0], [9, 0]], 1.5).tolist()
[[0, 1]]
"""

from ._contacts import Detector, box_contacts, contacts
from ._functions import (
    clusters,
    count_within,
    distance_histogram,
    nearest,
    neighbor_list,
    neighbors_within,
    offsets_within,
    pairs_within,
)
from ._index import PointIndex
from ._native import Body, Character, Shape, TiledMap, TileKind, TileLayer, World, __version__, get_threads, set_threads
from ._points import PointSearch
from ._results import (
    BodyContacts,
    Contact,
    Contacts,
    Event,
    Histogram,
    Hit,
    Hits,
    Impact,
    Moved,
    MoveHit,
    NearBodies,
    NearBody,
    Nearest,
    NearWalls,
    NeighborList,
    NeighborLists,
    Offsets,
    Overlaps,
    PlatformMoved,
    Tile,
    TiledLayer,
    TiledObject,
    TiledTile,
    TileEvent,
    WallContacts,
)
from ._walls import Walls

__all__ = [
    "Body",
    "BodyContacts",
    "Character",
    "Contact",
    "Contacts",
    "Detector",
    "Event",
    "Histogram",
    "Hit",
    "Hits",
    "Impact",
    "MoveHit",
    "Moved",
    "NearBodies",
    "NearBody",
    "NearWalls",
    "Nearest",
    "NeighborList",
    "NeighborLists",
    "Offsets",
    "Overlaps",
    "PlatformMoved",
    "PointIndex",
    "PointSearch",
    "Shape",
    "Tile",
    "TileEvent",
    "TileKind",
    "TileLayer",
    "TiledLayer",
    "TiledMap",
    "TiledObject",
    "TiledTile",
    "WallContacts",
    "Walls",
    "World",
    "__version__",
    "box_contacts",
    "clusters",
    "contacts",
    "count_within",
    "distance_histogram",
    "get_threads",
    "nearest",
    "neighbor_list",
    "neighbors_within",
    "offsets_within",
    "pairs_within",
    "set_threads",
]
