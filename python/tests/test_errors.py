"""Bad input gives a ValueError or a TypeError that names the argument, and the row if there is one."""

import contextlib
import inspect
import itertools
import pickle
import random

import numpy as np
import pytest

import hitgrid
from hitgrid import (
    Character,
    Detector,
    PointSearch,
    Shape,
    TileKind,
    Walls,
    World,
    contacts,
    nearest,
    neighbor_list,
    pairs_within,
)

GOOD = [[0, 0], [1, 0], [2, 0]]
NAN = [[0, 0], [1, 0], [2, np.nan]]
BALL = Shape.circle(1)


def peopled():
    world = World()
    world.insert_many(BALL, GOOD, fast=True, events=True)
    world.insert_tile_layer(["#.", "##"], (4, 4), origin=(0, 3))
    world.update()
    return world


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pairs_within(NAN, 1), "points: row 2: y is not a finite"),
        (lambda: pairs_within(GOOD, 1, others=NAN), "others: row 2"),
        (lambda: pairs_within([[0, 0, 0], [0, 0, 1e300]], 1), "points: row 1: z"),
        (lambda: pairs_within([[0, 0], [1]], 1), "points: row 1: its length is 1"),
        (lambda: pairs_within(np.ma.masked_invalid(NAN), 1), "points: row 2: a value is masked"),
        (lambda: pairs_within([1, 2], 1), r"points: expected the shape \(N, 2\) or \(N, 3\), not \(2,\)"),
        (lambda: pairs_within(np.zeros((2, 5)), 1), "points: expected the shape"),
        (lambda: pairs_within(np.broadcast_to(0.0, (1 << 40, 2)), 1), "points: .* limit"),
        (lambda: pairs_within(GOOD, 1, others=[[0, 0, 0]]), r"others: expected the shape \(N, 2\)"),
        (lambda: pairs_within(GOOD, -1), "distance: "),
        (lambda: pairs_within(GOOD, np.nan), "distance: "),
        (lambda: pairs_within(GOOD, 10**400), "distance: "),
        (lambda: pairs_within(GOOD, 1e6, box=5), "distance: .*images"),
        (lambda: pairs_within(GOOD, [1, -1, 1]), "distance: row 1: "),
        (lambda: pairs_within(GOOD, [1, 1]), r"distance: expected one number or the shape \(3,\)"),
        (lambda: pairs_within(GOOD, 1, box=[[1, 1], [2, 2]]), "box: .*flat"),
        (lambda: pairs_within(GOOD, 1, box=[[1, 1], [0, 0]]), "box: .*axis 1 is zero"),
        (lambda: pairs_within(GOOD, 1, box=[[1, 0], [0, np.nan]]), "box: .*finite"),
        (lambda: pairs_within([[0, 0, 0]], 1, box=[1, 1, 1, 120, 120, 120]), "box: .*angles"),
        (lambda: pairs_within(GOOD, 1, box=5, periodic=[True] * 3), "periodic: "),
        (lambda: pairs_within(GOOD, 5, pair_limit=2), "limit of 2.*pair_limit"),
        (lambda: hitgrid.neighbors_within(GOOD, 5, pair_limit=2), "limit of 2"),
        (lambda: neighbor_list(GOOD, 5, pair_limit=2), "limit of 2"),
        (lambda: neighbor_list(GOOD, 1, sizes=[1, 1]), "sizes: they add up to 2"),
        (lambda: neighbor_list(GOOD, 1, sizes=[4, -1]), "sizes: row 1"),
        (lambda: neighbor_list(GOOD, 1, sizes=[2, 1], box=[4, 5]), "box: it could be one for all"),
        (lambda: neighbor_list(GOOD, 1, sizes=[2, 1], box=4, periodic=[True, False]), "periodic: it could be"),
        (lambda: neighbor_list(GOOD, 1, sizes=[1] * 3, box=[4, 0, 4]), "box: system 1: "),
        (lambda: neighbor_list(GOOD, 1, sizes=[1] * 3, box=[4, 4, [[1, 1], [2, 2]]]), "box: system 2: .*flat"),
        (lambda: neighbor_list(GOOD, 1, sizes=[1] * 3, box=[4, 1e-6, 4]), "box: system 1: .*images"),
        (lambda: hitgrid.distance_histogram(GOOD, 1, 0), "bins: "),
        (lambda: hitgrid.distance_histogram(GOOD, 1, [0, 2]), "bins: "),
        (lambda: hitgrid.PointIndex(NAN), "points: row 2"),
        (lambda: hitgrid.PointIndex(GOOD).pairs_within(GOOD * 9 + NAN, 1), "queries: row 29"),
        (lambda: hitgrid.PointIndex(GOOD).pairs_within(GOOD, 5, pair_limit=8), "limit of 8"),
        (lambda: hitgrid.PointIndex(GOOD).nearest([[0, 0, 0]], 1), "queries: expected the shape"),
        (lambda: hitgrid.box_contacts(GOOD, GOOD, box=[[4, 0], [1, 4]]), "box: .*tilted"),
        (lambda: pairs_within(GOOD, 1, box=0), "box: .* None for an open axis"),
        (lambda: pairs_within(GOOD, 1, box=(5, 5, 5)), "box: expected 2 periods"),
        (lambda: pairs_within(GOOD, 1, box=np.eye(3)), "box: .* matrix"),
        (lambda: PointSearch(pair_limit=2).pairs_within(GOOD, 5), "limit of 2.*pair_limit"),
        (lambda: PointSearch(pair_limit=-1), "pair_limit: "),
        (lambda: PointSearch(skin=-1), "skin: "),
        (lambda: nearest(NAN, 1), "points: row 2"),
        (lambda: nearest(NAN, 1, queries=GOOD), "points: row 2"),
        (lambda: nearest(GOOD, 1, queries=NAN), "queries: row 2"),
        (lambda: nearest(GOOD, 0), "k: expected at least 1"),
        (lambda: nearest(GOOD, 10**12), "k: .* limit"),
        (lambda: nearest([], 2**62), "k: .* limit"),
        (lambda: nearest(GOOD, 10**30), "k: "),
        (lambda: nearest(GOOD, 1, max_distance=-1), "max_distance: "),
        (lambda: contacts(NAN, 1), "centers: row 2"),
        (lambda: contacts(GOOD, [1, -1, 1]), "radii: row 1: radius is negative"),
        (lambda: contacts(np.float32(GOOD), np.float32([1, np.inf, 1])), "radii: row 1"),
        (lambda: contacts(GOOD, [1, 1]), r"radii: expected one number or the shape \(3,\)"),
        (lambda: contacts([[0, 0, 0]], -1), "radii: row 0"),
        (lambda: hitgrid.box_contacts(GOOD, NAN), "maxs: row 2"),
        (lambda: hitgrid.box_contacts([[0, 1]], [[1, 0]]), "mins: row 0: min_y is above max_y"),
        (lambda: Detector().contacts(GOOD, 1, others=(GOOD, -1)), r"others\[1\]: row 0"),
        (lambda: Detector(strategy="octree"), "strategy: .*quadtree"),
        (lambda: Detector(pair_limit=1).contacts(GOOD, 5), "limit of 1"),
        (lambda: Walls([GOOD, NAN]), r"lines\[1\]: row 2"),
        (lambda: Walls([GOOD]).contacts(GOOD, [1, 1, -1]), "radii: row 2"),
        (lambda: Walls([GOOD]).nearest(NAN, 1), "points: row 2"),
        (lambda: hitgrid.set_threads(0), "count: "),
        (lambda: Shape.circle(-1), "radius: "),
        (lambda: Shape.polygon(GOOD), "points: .*no area"),
        (lambda: Shape.compound([(BALL, (0, 0)), (BALL, (np.nan, 0))]), "parts: row 1"),
        (lambda: Character((0, 0)), "up: "),
        (lambda: World().insert(BALL, (1, 2, 3)), "position: expected 2 values"),
        (lambda: World().insert(BALL, user_data=-1), "user_data: expected an integer from 0"),
        (lambda: World().insert(BALL, solid_sides="top"), "solid_sides: .*min_y"),
        (lambda: World().insert_many(BALL, NAN), "positions: row 2"),
        (lambda: World().insert_many([BALL], GOOD), "shapes: expected 3 rows"),
        (lambda: World().insert_many(BALL, GOOD, layers=[1, 1 << 40, 1]), "layers: row 1"),
        (lambda: World().insert_tile_layer(["#", "x"], (1, 1)), "tiles: row 1: 'x'"),
        (lambda: World().insert_tile_layer([[0], [-1]], (1, 1)), "tiles: row 1"),
        (lambda: World().insert_tile_layer(["#"], (0, 1)), "tile_size: "),
        (lambda: peopled().tile_layer(0).set((0, 0), 9), "id: "),
        (lambda: peopled().tile_layer("sky"), "layer: "),
        (lambda: peopled().body(7), "body: there is no body with the handle 7"),
        (lambda: peopled().move_body(7, (1, 1)), "body: "),
        (lambda: peopled().remove_many([0, 7]), "bodies: row 1"),
        (lambda: peopled().set_positions(GOOD[:2]), "positions: expected 3 rows"),
        (lambda: peopled().query_circles(GOOD, [1, -1, 1]), "radii: row 1"),
        (lambda: peopled().query_boxes([[0, 1]], [[1, 0]]), "mins: row 0"),
        (lambda: peopled().query_points(GOOD, ignore=[0]), "ignore: expected 3 rows"),
        (lambda: peopled().cast_rays(GOOD, NAN), "directions: row 2"),
        (lambda: peopled().cast_rays(GOOD, GOOD, max_t=[1, np.nan, 1]), "max_t: row 1"),
        (lambda: peopled().cast_shapes(BALL, GOOD, GOOD, angles=[1, np.nan, 1]), "angles: row 1"),
        (lambda: peopled().nearest_many(GOOD, 10**12), "k: .* limit"),
        (lambda: peopled().move_crowd(GOOD, bodies=[0, 1, 1]), "bodies: row 2"),
        (lambda: peopled().set_angles([0, np.inf, 0]), "angles: row 1"),
    ],
)
def test_a_bad_value(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pairs_within(None, 1), "points: .* not NoneType"),
        (lambda: pairs_within([[0, 0], [0, "1"]], 1), "points: row 1: .* not str"),
        (lambda: pairs_within([[0, 0], [0, None]], 1), "points: row 1"),
        (lambda: pairs_within(np.zeros((2, 2), complex), 1), "points: .*complex"),
        (lambda: pairs_within(GOOD, "1"), "distance: "),
        (lambda: pairs_within(GOOD, 1, box=5, periodic="xy"), "periodic: "),
        (lambda: pairs_within(GOOD, 1, box="5"), "box: "),
        (lambda: nearest(GOOD, 1.5), "k: "),
        (lambda: Detector().contacts(GOOD, 1, others=GOOD), "others: "),
        (lambda: World().insert((0, 0)), "shape: expected a Shape"),
        (lambda: World().insert(BALL, static=True), "static"),
        (lambda: World().query_point((0, 0), layers=1), "layers"),
        (lambda: World().insert_tile_layer("##", (1, 1)), "tiles: "),
        (lambda: peopled().remove_many([0.5]), "bodies: "),
    ],
)
def test_a_bad_type(call, message):
    with pytest.raises(TypeError, match=message):
        call()


def test_a_refused_call_changes_nothing():
    world = peopled()
    before = world.state_hash()
    for call in (
        lambda: world.insert_many(BALL, GOOD, angle=[0, 0, np.nan]),
        lambda: world.remove_many([0, 7]),
        lambda: world.set_positions([[5, 5], [6, 6]], bodies=[0, 7]),
        lambda: world.set_angles([1, 1], bodies=[0, 7]),
    ):
        with pytest.raises(ValueError, match="row"):
            call()
        assert world.state_hash() == before


ODD = [
    *(None, True, "", "#", 0, 1, -1, 2**31, 2**63, 10**30, 0.5, 1e-45, 1e-300, 1e9, 1e39, np.inf, np.nan),
    *((0, 0), (1, 1), (1e-45, 1e-45), (1e9, -1e9), (2**31 - 1, -(2**31)), [], [[]], [0, 1], ["#"], {}, {1: None}),
    *(GOOD, NAN, [[1e9, 1e9], [-1e9, -1e9], [1e9, -1e9]], np.float32(GOOD), np.zeros((0, 2)), np.zeros((2, 2, 2))),
    *(BALL, Shape.circle(0), Shape.circle(1e9), Character((0, 1)), TileKind()),
]


def test_no_odd_argument_gives_a_panic():
    """A panic is not an Exception, so it fails this test. So does any error but the two that are promised."""
    choose = random.Random(1)
    owners = [lambda: hitgrid, lambda: Shape, peopled, lambda: peopled().tile_layer(0), lambda: Walls([GOOD])]
    owners.append(lambda: hitgrid.PointIndex(GOOD, box=[[4, 0], [1, 4]]))
    accepted = 0
    for make in owners:
        for name in dir(make()):
            if name.startswith(("_", "set_threads")) or not inspect.isroutine(getattr(make(), name)):
                continue
            parameters = inspect.signature(getattr(make(), name)).parameters.values()
            required = sum(it.default is it.empty and it.kind is it.POSITIONAL_OR_KEYWORD for it in parameters)
            optional = [it.name for it in parameters if it.default is not it.empty]
            cases = list(itertools.product(ODD, repeat=required))
            call = getattr(make(), name)
            for arguments in choose.sample(cases, min(len(cases), 250)):
                with contextlib.suppress(TypeError, ValueError):
                    call(*arguments)
                    accepted += 1
                    for keyword in optional:
                        with contextlib.suppress(TypeError, ValueError):
                            call(*arguments, **{keyword: choose.choice(ODD)})
                    call = getattr(make(), name)
    assert accepted > 100


@pytest.mark.parametrize("value", [peopled(), Shape.polygon([[0, 0], [4, 0], [1, 1], [0, 4]]), Character((0, 1))])
def test_a_damaged_pickle_is_refused_or_is_valid(value):
    load, (saved,) = value.__reduce__()
    for end in range(len(saved)):
        with pytest.raises(ValueError, match="damaged"):
            load(saved[:end])
    with pytest.raises(ValueError, match="damaged"):
        load(saved + b"\0")
    for place, byte in itertools.product(range(len(saved)), (0, 1, 0x7F, 0xFF)):
        with contextlib.suppress(ValueError):
            loaded = load(saved[:place] + bytes([byte]) + saved[place + 1 :])
            pickle.dumps(loaded)
            if isinstance(loaded, World):
                loaded.contacts(), loaded.events(), loaded.impacts(), loaded.update(), loaded.to_svg()
