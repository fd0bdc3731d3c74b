"""What calls return. Arrays come in named tuples, and single answers in frozen dataclasses."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol, SupportsFloat, TypeAlias

import numpy as np
from numpy.typing import NDArray


class Vector(Protocol):
    """Two numbers, such as a tuple, a list, an array or a pygame.Vector2."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: int, /) -> SupportsFloat: ...


Point: TypeAlias = tuple[float, float]
Side: TypeAlias = Literal["min_x", "max_x", "min_y", "max_y"]
Response: TypeAlias = Literal["slide", "bounce", "stick", "pass"]
Indices: TypeAlias = NDArray[np.intp]
Floats: TypeAlias = NDArray[np.floating[Any]]
Handles: TypeAlias = NDArray[np.int64]


class Offsets(NamedTuple):
    """M pairs of points.

    Attributes:
        pairs: (M, 2) indices.
        offsets: (M, D), from each pair's first point to the image of its second.
        distances: (M,), the offsets' lengths.
    """

    pairs: Indices
    offsets: Floats
    distances: Floats


class NeighborList(NamedTuple):
    """M pairs of a point and a periodic image.

    Attributes:
        pairs: (M, 2) indices.
        shifts: (M, D), how many of each of the cell's vectors take a pair's second point to its image.
        offsets: (M, D), from each pair's first point to that image.
        distances: (M,), the offsets' lengths.
    """

    pairs: Indices
    shifts: NDArray[np.int32]
    offsets: Floats
    distances: Floats


class Histogram(NamedTuple):
    """B bins of distance, as `numpy.histogram` gives them.

    Attributes:
        counts: (B,), the number of pairs in each.
        edges: (B + 1,), where each starts and where the last one ends.
    """

    counts: NDArray[np.int64]
    edges: NDArray[np.float64]


class NeighborLists(NamedTuple):
    """A list for each point, in the order that `scipy.sparse.csr_array` takes.

    Attributes:
        distances: The distance to each neighbor.
        indices: The neighbors of point i are `indices[indptr[i] : indptr[i + 1]]`, in no particular order.
        indptr: (N + 1,), where each list starts and where the last one ends.
    """

    distances: Floats
    indices: Indices
    indptr: Indices


class Nearest(NamedTuple):
    """The k nearest points of Q queries, nearest first.

    Attributes:
        distances: (Q, k), inf where there is no neighbor.
        indices: (Q, k), the number of points where there is no neighbor.
    """

    distances: Floats
    indices: Indices


class Contacts(NamedTuple):
    """M overlaps among circles, spheres or boxes.

    Attributes:
        pairs: (M, 2) indices, with the lower first, or with that of the first set.
        normals: (M, D) unit vectors from each pair's first body to its second.
        depths: (M,). Moving the second body by `normal * depth` is its shortest way out.
    """

    pairs: Indices
    normals: Floats
    depths: Floats


class WallContacts(NamedTuple):
    """M overlaps of circles with walls.

    Attributes:
        indices: (M,), which circle.
        walls: (M,), which of the lines.
        segments: (M,), which segment along that line.
        points: (M, 2), the point of the segment that is nearest to the circle's center.
        normals: (M, 2) unit vectors from that point toward the center.
        depths: (M,). Moving the circle by `normal * depth` is its shortest way out.
    """

    indices: Indices
    walls: Indices
    segments: Indices
    points: Floats
    normals: Floats
    depths: Floats


class NearWalls(NamedTuple):
    """The nearest point of the walls for M points. The fields are those of `WallContacts`, with distances."""

    indices: Indices
    walls: Indices
    segments: Indices
    points: Floats
    normals: Floats
    distances: Floats


class BodyContacts(NamedTuple):
    """M overlaps among a world's bodies.

    Attributes:
        pairs: (M, 2) handles.
        normals: (M, 2) unit vectors from each pair's first body to its second.
        depths: (M,). Moving the second body by `normal * depth` is its shortest way out.
        points: (M, 2), the deepest point of each contact, midway between the two surfaces.
        sensor: (M,), whether either body is a sensor.
        user_data: (M, 2), that of each body.
    """

    pairs: Handles
    normals: NDArray[np.float32]
    depths: NDArray[np.float32]
    points: NDArray[np.float32]
    sensor: NDArray[np.bool_]
    user_data: NDArray[np.uint64]


class Hits(NamedTuple):
    """The first hit of each of N rays or moving shapes.

    Attributes:
        t: (N,), as in `Hit`, or inf for a miss.
        points: (N, 2), NaN for a miss.
        normals: (N, 2) unit vectors out of what was hit, NaN for a miss.
        bodies: (N,) handles, or -1 for a tile or a miss.
        tile_layers: (N,), the id of the tile's layer, or -1 for a body or a miss.
        cells: (N, 2), the tile's column and row, or else zeros.
        user_data: (N,), that of the body or of the tile's kind, or 0 for a miss.
    """

    t: NDArray[np.float32]
    points: NDArray[np.float32]
    normals: NDArray[np.float32]
    bodies: Handles
    tile_layers: NDArray[np.int64]
    cells: NDArray[np.int32]
    user_data: NDArray[np.uint64]


class Overlaps(NamedTuple):
    """The M bodies and tiles that a batch of queries found, in the order of the queries.

    Attributes:
        queries: (M,), which query found it.
        bodies: (M,) handles, or -1 for a tile.
        tile_layers: (M,), the id of the tile's layer, or -1 for a body.
        cells: (M, 2), the tile's column and row, or else zeros.
        user_data: (M,), that of the body or of the tile's kind.
    """

    queries: Indices
    bodies: Handles
    tile_layers: NDArray[np.int64]
    cells: NDArray[np.int32]
    user_data: NDArray[np.uint64]


class NearBodies(NamedTuple):
    """The k nearest bodies of N points, nearest first.

    Attributes:
        distances: (N, k), from the point to the body's surface, or inf where there is no body.
        bodies: (N, k) handles, or -1 where there is no body.
        user_data: (N, k), that of the body, or 0 where there is none.
    """

    distances: NDArray[np.float32]
    bodies: Handles
    user_data: NDArray[np.uint64]


@dataclass(frozen=True, slots=True)
class Tile:
    """A tile in its place.

    Attributes:
        layer: The id of its tile layer.
        cell: Its column and row.
        id: The id of its kind. For a character that is `ord(character)`, and for a layer's closed edge it is 0.
        user_data: That of its kind.
        passable: Whether its kind is reported without blocking.
    """

    layer: int
    cell: tuple[int, int]
    id: int
    user_data: int
    passable: bool


@dataclass(frozen=True, slots=True)
class Contact:
    """One body's overlap with another.

    Attributes:
        other: The handle of the other body.
        user_data: That of the other body.
        normal: A unit vector toward the other body.
        depth: Moving the other body by `normal * depth` is its shortest way out.
        points: One or two points midway between the surfaces, deepest first.
        sensor: Whether either body is a sensor.
    """

    other: int
    user_data: int
    normal: Point
    depth: float
    points: Sequence[Point]
    sensor: bool


@dataclass(frozen=True, slots=True)
class Event:
    """A change in whether two bodies overlap, where one is a sensor or asks for events.

    Attributes:
        kind: "began" or "ended". Every contact that began also ends, if only because a body was removed.
        bodies: The two handles.
        user_data: That of each body, even of one that was removed.
    """

    kind: Literal["began", "ended"]
    bodies: tuple[int, int]
    user_data: tuple[int, int]

    def other(self, body: int) -> int | None:
        """The body that `body` met or left, or None if the event is not about `body`."""
        first, second = self.bodies
        return second if body == first else first if body == second else None


@dataclass(frozen=True, slots=True)
class TileEvent:
    """A body entered or left a kind of passable tile.

    Attributes:
        kind: "entered" or "left". Whatever was entered is also left.
        body: The body's handle.
        user_data: That of the body.
        tile: A tile of that kind.
    """

    kind: Literal["entered", "left"]
    body: int
    user_data: int
    tile: Tile


@dataclass(frozen=True, slots=True)
class Hit:
    """Where a ray or a moving shape meets something.

    Attributes:
        target: The handle of a body, or a tile.
        user_data: That of the body or of the tile's kind.
        t: How many times the ray's direction, or the shape's motion, lies before the hit.
        point: Where they meet.
        normal: A unit vector out of the target. After a start inside, it is the shortest way out.
        side: The side of the target that faces most nearly along the normal.
        started_inside: Whether they overlapped from the start. Then `t` is zero.
    """

    target: int | Tile
    user_data: int
    t: float
    point: Point
    normal: Point
    side: Side
    started_inside: bool


@dataclass(frozen=True, slots=True)
class Impact:
    """Something that a fast body met between two updates.

    Attributes:
        body: The handle of the fast body.
        user_data: That of the fast body.
        position: Where it was at that moment.
        hit: What it met. `t` is the fraction of the time between the updates.
        stopped: Whether the body stops at solids, and the update moved it back to here.
    """

    body: int
    user_data: int
    position: Point
    hit: Hit
    stopped: bool


@dataclass(frozen=True, slots=True)
class NearBody:
    """A body near a point.

    Attributes:
        body: Its handle.
        user_data: Its user data.
        distance: From the point to its surface: zero on or inside it.
    """

    body: int
    user_data: int
    distance: float


@dataclass(frozen=True, slots=True)
class MoveHit:
    """Something that a move met.

    Attributes:
        target: The handle of a body, or a tile.
        user_data: That of the body or of the tile's kind.
        response: What the mover did about it. Sensors and passable tiles are always passed.
        position: Where the mover was.
        point: Where they touched.
        normal: A unit vector out of the target.
        side: The side of the target that was struck.
        started_inside: Whether they overlapped from the start. Then the normal is the way out.
    """

    target: int | Tile
    user_data: int
    response: Response
    position: Point
    point: Point
    normal: Point
    side: Side
    started_inside: bool


@dataclass(frozen=True, slots=True)
class Moved:
    """The outcome of a move.

    Attributes:
        position: Where the body ends.
        velocity: What the hits have left of the velocity.
        blocked_x: Whether something stopped or turned the motion along x.
        blocked_y: The same for y.
        crushed: Whether the body started inside something and had no way out. Then it has not moved.
        hits: Everything that it met, in order.
        pushed: The handles of the bodies that it pushed.
    """

    position: Point
    velocity: Point
    blocked_x: bool
    blocked_y: bool
    crushed: bool
    hits: Sequence[MoveHit]
    pushed: Sequence[int]


@dataclass(frozen=True, slots=True)
class PlatformMoved:
    """What moving a platform did to other bodies, as lists of handles.

    Attributes:
        carried: Those that rode on it, or on others that it moved.
        pushed: Those that were in its way, or in theirs.
        crushed: Those that had no room. Each overlaps the platform, or another crushed body.
    """

    carried: Sequence[int]
    pushed: Sequence[int]
    crushed: Sequence[int]


@dataclass(frozen=True, slots=True)
class TiledObject:
    """An object in a Tiled map.

    Attributes:
        id: The id that Tiled gave it, which is also its body's user data.
        name: Its name, or an empty string.
        class_name: Its class, or that of its template or tile, or an empty string.
        layer: The name of its object layer.
        position: Where Tiled puts it: the top left of a rectangle, and by default the bottom left of a tile.
        size: Its width and height. Points, polygons and polylines have none.
        angle: Its turn about its position, in radians.
        properties: Its custom properties, over those of its template, tile and tileset.
    """

    id: int
    name: str
    class_name: str
    layer: str
    position: Point
    size: Point
    angle: float
    properties: dict[str, Any]


@dataclass(frozen=True, slots=True)
class TiledLayer:
    """A layer in a Tiled map.

    Attributes:
        name: Its name, which need not be unique.
        class_name: Its class, or an empty string.
        visible: Whether it is shown in the editor. A hidden layer is solid too.
        properties: Its custom properties.
    """

    name: str
    class_name: str
    visible: bool
    properties: dict[str, Any]


@dataclass(frozen=True, slots=True)
class TiledTile:
    """What a Tiled tileset says about a tile.

    Attributes:
        tileset: The name of the tileset.
        index: The tile's number within it.
        class_name: Its class, or an empty string.
        properties: Its custom properties, over those of its tileset.
    """

    tileset: str
    index: int
    class_name: str
    properties: dict[str, Any]
