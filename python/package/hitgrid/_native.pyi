from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from typing import Any, ClassVar, Literal, SupportsIndex, TypeAlias, TypedDict, TypeVar, final

import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import Self, Unpack

from ._contacts import Strategy
from ._results import (
    BodyContacts,
    Contact,
    Event,
    Handles,
    Hit,
    Hits,
    Impact,
    Moved,
    NearBodies,
    NearBody,
    Overlaps,
    PlatformMoved,
    Point,
    Response,
    Side,
    Tile,
    TiledLayer,
    TiledObject,
    TiledTile,
    TileEvent,
    Vector,
)

__all__ = [
    "Body",
    "Character",
    "ContactEngine",
    "PointEngine",
    "Shape",
    "TileKind",
    "TileLayer",
    "TiledMap",
    "WallEngine",
    "World",
    "__version__",
    "get_threads",
    "set_threads",
]
__version__: str

_Sides: TypeAlias = Side | Iterable[Side]
_Cell: TypeAlias = tuple[int, int]
_Solid: TypeAlias = Literal["cell", "shapes", "shapes_or_cell", "alpha"]
_Bodies: TypeAlias = ArrayLike | set[int] | frozenset[int]
_Arrays: TypeAlias = list[NDArray[Any]]
_TileId = TypeVar("_TileId", bound=int | str)

class _Options(TypedDict, total=False):
    angle: float
    fixed: bool
    sensor: bool
    events: bool
    fast: bool
    tile_events: bool
    stops_at_solids: bool
    swept_along_moves: bool
    swept_with_rotation: bool
    pushable: bool
    without_contacts: bool
    enabled: bool
    layers: int
    mask: int
    solid_sides: _Sides
    priority: int
    user_data: int

class _ManyOptions(TypedDict, total=False):
    angle: ArrayLike
    fixed: ArrayLike
    sensor: ArrayLike
    events: ArrayLike
    fast: ArrayLike
    tile_events: ArrayLike
    stops_at_solids: ArrayLike
    swept_along_moves: ArrayLike
    swept_with_rotation: ArrayLike
    pushable: ArrayLike
    without_contacts: ArrayLike
    enabled: ArrayLike
    layers: ArrayLike
    mask: ArrayLike
    solid_sides: _Sides
    priority: ArrayLike
    user_data: ArrayLike

class _Filter(TypedDict, total=False):
    mask: int | None
    ignore: SupportsIndex | None
    solid_only: bool

class _BatchFilter(TypedDict, total=False):
    mask: int | None
    ignore: ArrayLike | None
    solid_only: bool

def set_threads(count: int | None) -> None: ...
def get_threads() -> int: ...

@final
class PointEngine:
    def __new__(cls, skin: float, pair_limit: int) -> Self: ...
    @property
    def rebuilt(self) -> bool: ...
    @property
    def rows(self) -> int: ...
    def within(
        self,
        points: NDArray[Any],
        others: NDArray[Any] | None,
        periods: list[float | None],
        distance: float,
        output: str,
    ) -> _Arrays: ...
    def nearest(
        self,
        points: NDArray[Any],
        queries: NDArray[Any] | None,
        periods: list[float | None],
        k: int,
        max_distance: float | None,
    ) -> _Arrays: ...

@final
class ContactEngine:
    def __new__(cls, strategy: Strategy, pair_limit: int) -> Self: ...
    @property
    def rows(self) -> int: ...
    def contacts(self, first: NDArray[Any], second: NDArray[Any] | None, periods: list[float | None]) -> _Arrays: ...

@final
class WallEngine:
    def __new__(cls, lines: _Arrays, position: Vector, angle: float) -> Self: ...
    def contacts(self, circles: NDArray[Any], position: Vector, angle: float) -> _Arrays: ...
    def nearest(self, points: NDArray[Any], max_distance: float, position: Vector, angle: float) -> _Arrays: ...

@final
class Shape:
    __hash__: ClassVar[None]  # type: ignore[assignment]
    @staticmethod
    def circle(radius: float) -> Shape: ...
    @staticmethod
    def rectangle(size: Vector) -> Shape: ...
    @staticmethod
    def box(min: Vector, max: Vector) -> Shape: ...
    @staticmethod
    def capsule(a: Vector, b: Vector, radius: float) -> Shape: ...
    @staticmethod
    def segment(a: Vector, b: Vector) -> Shape: ...
    @staticmethod
    def polygon(points: ArrayLike) -> Shape: ...
    @staticmethod
    def convex_hull(points: ArrayLike) -> Shape: ...
    @staticmethod
    def polyline(points: ArrayLike) -> Shape: ...
    @staticmethod
    def compound(parts: Iterable[tuple[Shape, Vector] | tuple[Shape, Vector, float]]) -> Shape: ...
    @staticmethod
    def mask(pixels: ArrayLike, *, bounds: tuple[Vector, Vector] | None = ...) -> Shape: ...
    @property
    def bounds(self) -> tuple[Point, Point]: ...
    def __eq__(self, other: object, /) -> bool: ...

@final
class Body:
    shape: Shape
    angle: float
    fixed: bool
    sensor: bool
    events: bool
    fast: bool
    tile_events: bool
    stops_at_solids: bool
    swept_along_moves: bool
    swept_with_rotation: bool
    pushable: bool
    without_contacts: bool
    enabled: bool
    layers: int
    mask: int
    priority: int
    user_data: int
    @property
    def handle(self) -> int: ...
    @property
    def bounds(self) -> tuple[Point, Point]: ...
    @property
    def position(self) -> Point: ...
    @position.setter
    def position(self, position: Vector) -> None: ...
    @property
    def solid_sides(self) -> list[Side]: ...
    @solid_sides.setter
    def solid_sides(self, solid_sides: _Sides) -> None: ...
    def teleport(self, position: Vector) -> None: ...
    def set_pose(self, position: Vector, angle: float) -> None: ...

@final
class Character:
    def __new__(
        cls, up: Vector, *, max_slope_degrees: float = 50.0, step_height: float = 0.0, corner_correction: float = 0.0
    ) -> Self: ...
    @property
    def up(self) -> Point: ...
    @up.setter
    def up(self, up: Vector) -> None: ...
    @property
    def on_ground(self) -> bool: ...
    @property
    def on_wall(self) -> bool: ...
    @property
    def on_ceiling(self) -> bool: ...
    @property
    def ground(self) -> int | Tile | None: ...
    @property
    def ground_normal(self) -> Point | None: ...
    @property
    def ground_velocity(self) -> Point: ...
    @property
    def wall_normal(self) -> Point | None: ...
    def drop_through(self) -> None: ...
    def reset(self) -> None: ...

@final
class TileKind:
    def __new__(
        cls, shape: Shape | None = ..., *, solid_sides: _Sides = ..., passable: bool = False, user_data: int = ...
    ) -> Self: ...

@final
class TileLayer:
    layers: int
    @property
    def id(self) -> int: ...
    @property
    def name(self) -> str: ...
    @property
    def tile_size(self) -> Point: ...
    @property
    def origin(self) -> Point: ...
    @origin.setter
    def origin(self, origin: Vector) -> None: ...
    @property
    def closed_edges(self) -> list[Side]: ...
    @closed_edges.setter
    def closed_edges(self, closed_edges: _Sides) -> None: ...
    def get(self, cell: _Cell) -> int: ...
    def set(self, cell: _Cell, id: int | str) -> None: ...
    def define(self, id: int | str, kind: TileKind | None) -> None: ...
    def cell_at(self, point: Vector) -> _Cell: ...
    def cell_bounds(self, cell: _Cell) -> tuple[Point, Point]: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Tile]: ...

@final
class TiledMap:
    def __new__(
        cls,
        path: str | PathLike[str],
        *,
        solid: _Solid = "cell",
        layer_solids: Mapping[str, _Solid] | None = None,
        alpha_threshold: int = 128,
    ) -> Self: ...
    @property
    def tile_size(self) -> tuple[int, int]: ...
    @property
    def size(self) -> tuple[int, int] | None: ...
    @property
    def properties(self) -> dict[str, Any]: ...
    @property
    def tile_layers(self) -> list[TiledLayer]: ...
    @property
    def object_layers(self) -> list[TiledLayer]: ...
    @property
    def objects(self) -> list[TiledObject]: ...
    def tile(self, id: int) -> TiledTile | None: ...
    def tiled_cell(self, layer: str, cell: _Cell) -> _Cell: ...
    def layer_cell(self, layer: str, cell: _Cell) -> _Cell: ...

@final
class World:
    def __new__(cls, *, strategy: Strategy = "auto", pair_limit: int = 50_000_000) -> Self: ...
    def copy(self) -> World: ...
    def restore(self, snapshot: World) -> None: ...
    def state_hash(self) -> int: ...
    def to_svg(self, *, bounds: tuple[Vector, Vector] | None = ..., pixels: int = ...) -> str: ...
    def _repr_svg_(self) -> str: ...
    def __copy__(self) -> World: ...
    def __deepcopy__(self, memo: object, /) -> World: ...

    # Bodies
    def insert(self, shape: Shape, position: Vector = ..., **options: Unpack[_Options]) -> int: ...
    def insert_many(
        self, shapes: Shape | Iterable[Shape], positions: ArrayLike, **options: Unpack[_ManyOptions]
    ) -> Handles: ...
    def remove(self, body: SupportsIndex) -> None: ...
    def remove_many(self, bodies: _Bodies) -> None: ...
    def body(self, body: SupportsIndex) -> Body: ...
    def handles(self) -> Handles: ...
    def positions(self, *, bodies: _Bodies | None = None) -> NDArray[np.float32]: ...
    def set_positions(self, positions: ArrayLike, *, bodies: _Bodies | None = None, teleport: bool = False) -> None: ...
    def set_angles(self, angles: ArrayLike, *, bodies: _Bodies | None = None) -> None: ...
    def __len__(self) -> int: ...
    def __contains__(self, body: object, /) -> bool: ...
    def __iter__(self) -> Iterator[int]: ...

    # Tiles
    def insert_tile_layer(
        self,
        tiles: Sequence[str] | ArrayLike,
        tile_size: Vector,
        *,
        kinds: Mapping[_TileId, TileKind | None] | None = ...,
        origin: Vector = ...,
        name: str = "",
        layers: int = ...,
        closed_edges: _Sides = ...,
    ) -> int: ...
    def insert_map(
        self, map: TiledMap, *, only: Iterable[str] | None = ..., layers: int = ...
    ) -> dict[int, TiledObject]: ...
    def remove_tile_layer(self, layer: int) -> None: ...
    def tile_layer(self, layer: int | str) -> TileLayer: ...
    def tile_layers(self) -> list[int]: ...

    # An update
    def update(self) -> None: ...
    def contacts(self) -> BodyContacts: ...
    def contacts_of(self, body: SupportsIndex) -> list[Contact]: ...
    def events(self) -> list[Event]: ...
    def tile_events(self) -> list[TileEvent]: ...
    def impacts(self) -> list[Impact]: ...

    # Queries
    def query_point(self, point: Vector, **filter: Unpack[_Filter]) -> list[int | Tile]: ...
    def query_box(self, min: Vector, max: Vector, **filter: Unpack[_Filter]) -> list[int | Tile]: ...
    def query_shape(
        self, shape: Shape, position: Vector, *, angle: float = ..., **filter: Unpack[_Filter]
    ) -> list[int | Tile]: ...
    def fits(self, shape: Shape, position: Vector, *, angle: float = ..., **filter: Unpack[_Filter]) -> bool: ...
    def cast_ray(
        self, origin: Vector, direction: Vector, *, max_t: float = ..., **filter: Unpack[_Filter]
    ) -> Hit | None: ...
    def cast_ray_all(
        self, origin: Vector, direction: Vector, *, max_t: float = ..., **filter: Unpack[_Filter]
    ) -> list[Hit]: ...
    def cast_shape(
        self, shape: Shape, position: Vector, motion: Vector, *, angle: float = ..., **filter: Unpack[_Filter]
    ) -> Hit | None: ...
    def nearest(
        self, point: Vector, k: int, *, max_distance: float = ..., **filter: Unpack[_Filter]
    ) -> list[NearBody]: ...

    # Batches of queries
    def query_points(self, points: ArrayLike, **filter: Unpack[_BatchFilter]) -> Overlaps: ...
    def query_boxes(self, mins: ArrayLike, maxs: ArrayLike, **filter: Unpack[_BatchFilter]) -> Overlaps: ...
    def query_circles(self, centers: ArrayLike, radii: ArrayLike, **filter: Unpack[_BatchFilter]) -> Overlaps: ...
    def cast_rays(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        max_t: ArrayLike | None = None,
        **filter: Unpack[_BatchFilter],
    ) -> Hits: ...
    def cast_shapes(
        self,
        shapes: Shape | Iterable[Shape],
        positions: ArrayLike,
        motions: ArrayLike,
        *,
        angles: ArrayLike | None = None,
        **filter: Unpack[_BatchFilter],
    ) -> Hits: ...
    def nearest_many(
        self, points: ArrayLike, k: int, *, max_distance: float = ..., **filter: Unpack[_BatchFilter]
    ) -> NearBodies: ...

    # Moving
    def move_body(
        self,
        body: SupportsIndex,
        displacement: Vector,
        *,
        response: Response = ...,
        responses: Mapping[int, Response] | None = ...,
        restitution: float = ...,
        velocity: Vector | None = ...,
        push_limit: int = ...,
        preview: bool = False,
    ) -> Moved: ...
    def move_character(
        self,
        body: SupportsIndex,
        character: Character,
        displacement: Vector,
        *,
        responses: Mapping[int, Response] | None = ...,
        velocity: Vector | None = ...,
        push_limit: int = ...,
    ) -> Moved: ...
    def try_set_shape(self, body: SupportsIndex, shape: Shape, position: Vector) -> bool: ...
    def move_platform(self, body: SupportsIndex, displacement: Vector, *, up: Vector) -> PlatformMoved: ...
    def move_tile_platform(self, layer: int, displacement: Vector, *, up: Vector) -> PlatformMoved: ...
    crowd_softness: float
    def move_crowd(
        self, displacements: ArrayLike, *, bodies: _Bodies | None = None
    ) -> NDArray[np.float32]: ...
    def separate(self, max_rounds: int) -> float: ...
