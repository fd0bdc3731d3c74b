import copy
import math
import pickle
from xml.etree import ElementTree

import numpy as np
import pytest
from oracle import assert_same_pairs, scipy_pairs

from hitgrid import Character, Contact, Event, Hit, NearBody, PlatformMoved, Shape, Tile, TiledMap, TileKind, World

BALL = Shape.circle(1)
SQUARE = [[0, 0], [4, 0], [4, 4], [0, 4]]


@pytest.fixture
def world():
    return World()


@pytest.mark.parametrize(
    ("shape", "inside", "outside"),
    [
        (Shape.circle(2), (1.9, 0), (1.5, 1.5)),
        (Shape.rectangle((4, 2)), (1.9, 0.9), (0, 1.1)),
        (Shape.box((1, 1), (2, 5)), (1.5, 4), (0, 0)),
        (Shape.capsule((0, 0), (5, 0), 1), (5.9, 0), (5.9, 0.9)),
        (Shape.polygon([[0, 0], [4, 0], [1, 1], [0, 4]]), (0.5, 0.5), (1.5, 1.5)),
        (Shape.convex_hull([[0, 0], [4, 0], [1, 1], [0, 4]]), (1.5, 1.5), (3, 3)),
        (Shape.compound([(BALL, (9, 0)), (Shape.rectangle((6, 1)), (0, 0), math.pi / 2)]), (0, 2), (2, 0)),
        (Shape.mask([[False, False, True], [False] * 3], bounds=((0, 0), (6, 4))), (5, 1), (1, 3)),
        (Shape.segment((0, 0), (4, 4)), (2, 2), (2, 3)),
        (Shape.polyline(SQUARE), (4, 2), (2, 2)),
    ],
)
def test_shapes(world, shape, inside, outside):
    body, probe = world.insert(shape), Shape.circle(0.01)
    assert world.query_shape(probe, inside) == [body]
    assert world.query_shape(probe, outside) == []
    assert pickle.loads(pickle.dumps(shape)) == shape == world.body(body).shape
    assert repr(shape).startswith("<Shape: a ")


OPTIONS = {
    **dict.fromkeys(["fixed", "sensor", "events", "tile_events", "fast", "pushable"], True),
    **{"enabled": False, "layers": 6, "mask": 9, "solid_sides": ["min_y"], "priority": -3, "user_data": 2**64 - 1},
    "angle": 0.5,
}


@pytest.mark.parametrize("name", OPTIONS)
def test_each_option_is_its_own_property(world, name):
    def read(handle):
        return {option: getattr(world.body(handle), option) for option in OPTIONS}

    plain, value = world.insert(BALL), OPTIONS[name]
    assert read(plain)[name] != value
    expected = read(plain) | {name: pytest.approx(value) if name == "angle" else value}
    setattr(world.body(plain), name, value)
    assert read(plain) == expected
    assert read(world.insert(BALL, **{name: value})) == expected
    assert read(world.insert_many(BALL, [[0, 0]], **{name: value})[0]) == expected


def test_handles_are_int64_and_go_stale(world):
    first, wall = world.insert(BALL), world.insert(BALL, fixed=True)
    view = world.body(first)
    world.remove(first)
    second = world.insert(BALL)
    assert np.array([first, second, wall]).dtype == np.int64
    assert (first in world, second in world, "text" in world, len(world)) == (False, True, False, 2)
    assert sorted(world) == sorted([second, wall])
    with pytest.raises(ValueError, match="no body"):
        view.position = (1, 1)


def test_bulk_reads_and_writes(world):
    bodies = world.insert_many([BALL] * 4, SQUARE, fixed=np.array([False, True, False, False]), user_data=range(4))
    assert world.handles().tolist() == bodies[[0, 2, 3]].tolist()
    world.set_positions(world.positions() + 1)
    world.set_positions([[9, 9]], bodies=bodies[1:2])
    assert world.positions(bodies=bodies).tolist() == [[1, 1], [9, 9], [5, 5], [1, 5]]
    world.set_angles([0.25, 0.5, 0.75])
    world.set_angles(1, bodies=bodies[1:2])
    assert [world.body(body).angle for body in bodies] == pytest.approx([0.25, 1, 0.5, 0.75])
    world.remove_many(set(bodies[:2].tolist()))
    assert sorted(world.body(body).user_data for body in world) == [2, 3]


@pytest.mark.parametrize("strategy", ["auto", "rtree"])
def test_contacts_match_scipy(rng, strategy):
    world, centers = World(strategy=strategy), (rng.random((3000, 2)) * 100).astype(np.float32)
    bodies = world.insert_many(BALL, centers, user_data=np.arange(3000))
    world.update()
    found = world.contacts()
    rows = found.user_data.astype(np.intp)
    assert_same_pairs(np.sort(rows, axis=1), scipy_pairs(centers, 2))
    np.testing.assert_array_equal(found.pairs, bodies[rows])
    first, second = centers[rows.T]
    np.testing.assert_allclose(found.normals * (2 - found.depths[:, None]), second - first, atol=1e-4)
    np.testing.assert_allclose(found.points, (first + second) / 2, atol=1e-4)
    assert not found.sensor.any()


def test_layers_contacts_and_events(world):
    player = world.insert(BALL, mask=~0b10, user_data=1)
    coin = world.insert(BALL, (1.5, 0), sensor=True, user_data=2)
    world.insert(BALL, (-1, 0), layers=0b10)
    world.update()
    assert world.contacts_of(coin) == [Contact(player, 1, (-1, 0), 0.5, [(0.75, 0)], True)]
    assert len(world.contacts_of(player)) == 1
    assert world.events() == [Event("began", (player, coin), (1, 2))]
    world.remove(coin)
    world.update()
    assert world.events() == [Event("ended", (player, coin), (1, 2))]
    assert [world.events()[0].other(body) for body in (player, coin, 99)] == [coin, player, None]


def test_a_fast_body_is_swept_unless_it_teleports(world):
    bullet, wall = world.insert(BALL, fast=True, user_data=4), world.insert(BALL, (12, 0), fixed=True, user_data=5)
    world.set_positions([[40, 0]])
    world.update()
    (impact,) = world.impacts()
    assert (impact.body, impact.user_data, impact.position) == (bullet, 4, (10, 0))
    assert impact.hit == Hit(wall, 5, 0.25, (11, 0), (-1, 0), "min_x", False)
    for teleport in (
        lambda: world.set_positions([[0, 0]], teleport=True),
        lambda: world.body(bullet).teleport((40, 0)),
    ):
        teleport()
        world.update()
        assert world.impacts() == []


@pytest.mark.parametrize("name", ["stops_at_solids", "swept_along_moves", "swept_with_rotation"])
def test_each_kind_of_sweep_is_a_property(world, name):
    body = world.body(world.insert(BALL, **{name: True}))
    assert (getattr(body, name), body.fast) == (True, True)
    setattr(body, name, False)
    assert not getattr(body, name)


def test_a_bullet_crosses_water_and_stops_at_a_wall(world):
    world.insert_tile_layer([".~.#"], (8, 8), kinds={"~": TileKind(passable=True)})
    bullet = world.insert(BALL, (2, 4), stops_at_solids=True, tile_events=True, user_data=6)
    world.body(bullet).position = (90, 4)
    world.update()
    events = [(event.kind, event.body, event.user_data, event.tile.cell) for event in world.tile_events()]
    assert events == [("entered", bullet, 6, (1, 0)), ("left", bullet, 6, (1, 0))]
    assert [impact.stopped for impact in world.impacts()] == [False, True]
    assert world.body(bullet).position == pytest.approx((23, 4))


def test_queries_and_their_filter(world):
    me, ghost = world.insert(BALL), world.insert(BALL, (5, 0), sensor=True, user_data=3)
    wall = world.insert(Shape.rectangle((2, 8)), (10, 0), fixed=True, layers=0b10)

    def first_hit(**keywords):
        hit = world.cast_ray((0, 0), (2, 0), **keywords)
        return hit and (hit.target, hit.t)

    assert first_hit() == (me, 0)
    assert first_hit(ignore=me) == (ghost, 2)
    assert first_hit(ignore=me, solid_only=True) == first_hit(mask=0b10) == (wall, 4.5)
    assert first_hit(ignore=me, max_t=1) is None
    assert [hit.target for hit in world.cast_ray_all((0, 0), (1, 0))] == [me, ghost, wall]
    assert world.query_box((3, -1), (20, 1)) == [ghost, wall]
    assert world.cast_shape(BALL, (0, 3), (16, 0)).t == 0.5
    assert world.nearest((3, 0), 2) == [NearBody(ghost, 3, 1), NearBody(me, 0, 2)]
    plank = Shape.rectangle((10, 1))
    assert (world.fits(plank, (5, 0)), world.fits(plank, (5, 0), angle=math.pi / 2)) == (False, True)


def test_tile_layers_from_text_and_from_ids(world):
    kinds = {"~": TileKind(passable=True, user_data=7), "f": None}
    text = world.insert_tile_layer(["f~", "#"], (4, 2), kinds=kinds, name="pond")
    ids = world.insert_tile_layer(np.array([[0, 0, 5], [9, 0, 0]]), (4, 2), kinds={9: None}, origin=(100, 0), layers=2)
    assert world.tile_layers() == [text, ids]
    assert world.query_box((0, 0), (8, 2)) == [Tile(text, (1, 0), ord("~"), 7, True)]
    assert world.query_box((0, 0), (200, 9), mask=2) == [Tile(ids, (2, 0), 5, 0, False)]
    assert {tile.layer for tile in world.tile_layer(ids)} == {ids}

    pond = world.tile_layer("pond")
    assert (pond.id, pond.name, pond.tile_size, len(pond), pond.get((0, 1))) == (text, "pond", (4, 2), 3, ord("#"))
    pond.define(3, TileKind(user_data=8))
    pond.set((-1, 0), 3)
    pond.set((0, 1), ".")
    pond.origin, pond.closed_edges, pond.layers = (0, 10), "max_y", 4
    assert (pond.closed_edges, pond.layers, pond.cell_bounds((-1, 0))) == (["max_y"], 4, ((-4, 10), (0, 12)))
    assert world.cast_ray((-2, 0), (0, 1)).user_data == 8
    assert world.cast_ray((2, 0), (0, 1)).t == 14
    world.remove_tile_layer(text)
    assert world.tile_layers() == [ids]


def test_responses_and_pushing(world):
    ball = world.insert(BALL)
    glass = world.insert(Shape.box((3, -9), (4, 9)), fixed=True, user_data=1)
    wall = world.insert(Shape.box((7, -9), (8, 9)), fixed=True)

    def end(**keywords):
        return world.move_body(ball, (8, 4), preview=True, **keywords).position

    assert [end(), end(response="stick"), end(response="pass")] == [(2, 4), (2, 1), (8, 4)]
    assert end(response="bounce", restitution=0.5) == (-1, 4)
    moved = world.move_body(ball, (8, 4), responses={1: "pass"}, velocity=(80, 40))
    assert [(hit.target, hit.response) for hit in moved.hits] == [(glass, "pass"), (wall, "slide")]
    assert (moved.position, moved.velocity, moved.blocked_x, moved.blocked_y) == ((6, 4), (0, 40), True, False)

    pusher, crate = world.insert_many(Shape.rectangle((2, 2)), [[0, 50], [3, 50]], pushable=True)
    assert world.move_body(pusher, (5, 0), push_limit=0).pushed == []
    assert world.move_body(pusher, (5, 0)).pushed == [crate]
    assert world.body(crate).position == (8, 50)


def test_a_character_rides_and_drops_through_a_plank(world):
    plank = world.insert(Shape.box((-20, 0), (20, 2)), solid_sides="min_y")
    world.insert_tile_layer(["..#", "###"], (16, 16), origin=(-16, 16))
    player, walker = world.insert(Shape.rectangle((8, 12)), (0, -10)), Character((0, -1))
    world.move_character(player, walker, (0, 9))
    assert (walker.ground, walker.ground_normal) == (plank, (0, -1))
    world.body(plank).position = (3, 0)
    assert world.move_character(player, walker, (0, 1)).position == (3, -6)
    assert walker.ground_velocity == (3, 0)
    walker.drop_through()
    for _ in range(10):
        moved = world.move_character(player, walker, (1.5, 5))
    assert (moved.position, walker.ground.cell, walker.wall_normal) == ((12, 26), (1, 1), (-1, 0))
    assert (walker.on_ground, walker.on_wall, walker.on_ceiling) == (True, True, False)
    assert pickle.loads(pickle.dumps(walker)).ground == walker.ground
    walker.reset()
    assert walker.ground is None


def test_a_tile_layer_as_a_platform_carries_and_crushes(world):
    lift = world.insert_tile_layer(["##"], (8, 8))
    rider = world.insert(Shape.rectangle((4, 4)), (8, -2))
    world.insert(Shape.box((-50, -20), (50, -10)), fixed=True)
    assert world.move_tile_platform(lift, (1, -2), up=(0, -1)) == PlatformMoved([rider], [], [])
    assert world.body(rider).position == (9, -4)
    assert world.move_tile_platform(lift, (0, -6), up=(0, -1)).crushed == [rider]


def test_standing_up_and_corner_correction(world):
    tall, player = Shape.rectangle((4, 12)), world.insert(Shape.rectangle((4, 4)))
    world.insert(Shape.box((1, -9), (50, -5)), fixed=True)
    assert not world.try_set_shape(player, tall, (0, -4))
    moved = world.move_character(player, Character((0, -1), corner_correction=2), (0, -6))
    assert moved.position == (-1, -6)
    assert world.try_set_shape(player, tall, moved.position)
    assert world.body(player).shape == tall


def test_separation(world):
    world.insert_many(BALL, [[0, 0], [1, 0]], priority=[1, 0])
    assert world.separate(8) == 0
    np.testing.assert_allclose(world.positions(), [[0, 0], [2, 0]], atol=0.05)


def test_only_the_listed_bodies_of_a_crowd_move(world):
    bodies = world.insert_many(BALL, [[0, 0], [0, 10], [0, 20]])
    world.insert(Shape.box((4, 15), (5, 25)), fixed=True)
    world.move_crowd([[6, 0], [6, 1]], bodies=bodies[[2, 0]])
    np.testing.assert_allclose(world.positions(), [[6, 1], [0, 10], [3, 20]], atol=1e-3)


def restored(world):
    other = World()
    other.restore(world)
    other.restore(other)
    return other


@pytest.mark.parametrize(
    "duplicate", [World.copy, copy.copy, copy.deepcopy, restored, lambda world: pickle.loads(pickle.dumps(world))]
)
def test_a_copy_is_independent_and_replays(world, rng, duplicate):
    world.insert_many(BALL, rng.random((200, 2)) * 30, events=True)
    world.insert_tile_layer(["#"], (4, 4))
    world.update()
    other, moves = duplicate(world), rng.random((200, 2))
    for each in (world, other):
        assert (world.state_hash() == other.state_hash()) == (each is world)
        each.set_positions(each.positions() + moves)
        each.update()
    assert other.state_hash() == world.state_hash()
    assert other.events() == world.events() != []


def test_views_are_copied_with_their_world(world):
    state = (world, world.body(world.insert(BALL)), world.tile_layer(world.insert_tile_layer(["#"], (4, 4))))
    for other, body, layer in (copy.deepcopy(state), pickle.loads(pickle.dumps(state))):
        body.position, layer.origin = (50, 50), (49, 49)
        assert len(other.query_point((50, 50))) == 2
        assert world.query_point((50, 50)) == []


def test_a_world_shows_itself_as_svg(world):
    def legend(svg):
        return " ".join(ElementTree.fromstring(svg).itertext()).lower()

    assert "sensor" not in legend(world._repr_svg_())
    world.insert(BALL, (1000, 1000), sensor=True)
    world.insert_tile_layer(["#"], (40, 40))
    assert "sensor" in legend(world._repr_svg_())
    assert "tile" in legend(world._repr_svg_())
    assert "sensor" not in legend(world.to_svg(bounds=((0, 0), (50, 50))))


MAP = """<map orientation="orthogonal" width="2" height="2" tilewidth="16" tileheight="8">
 <properties><property name="gravity" type="float" value="9.5"/></properties>
 <tileset firstgid="1" name="rocks" tilewidth="16" tileheight="8" tilecount="2" columns="2">
  <image source="rocks.png" width="32" height="8"/>
  <tile id="1" type="ice"><properties><property name="slippery" type="bool" value="true"/></properties></tile>
 </tileset>
 <layer name="Sky" width="2" height="2" visible="0"><data encoding="csv">1,1,0,0</data></layer>
 <layer name="Ground" width="2" height="2"><data encoding="csv">0,0,1,2</data></layer>
 <objectgroup name="Things">
  <object id="4" name="start" x="3" y="2"><point/></object>
  <object id="5" type="chest" x="40" y="0" width="6" height="4">
   <properties><property name="gold" type="int" value="30"/></properties>
  </object>
 </objectgroup>
</map>"""


def test_a_tiled_map(world, tmp_path):
    (tmp_path / "level.tmx").write_text(MAP)
    level = TiledMap(tmp_path / "level.tmx")
    assert (level.size, level.tile_size, level.properties) == ((2, 2), (16, 8), {"gravity": 9.5})
    assert [(layer.name, layer.visible) for layer in level.tile_layers] == [("Sky", False), ("Ground", True)]
    assert [(it.name, it.layer, it.position) for it in level.objects[:1]] == [("start", "Things", (3, 2))]

    ((body, chest),) = world.insert_map(level, only=["Ground", "Things"], layers=2).items()
    assert (chest.id, chest.class_name, chest.size, chest.properties) == (5, "chest", (6, 4), {"gold": 30})
    assert world.query_point((41, 1), mask=2) == [body]
    tile = world.cast_ray((20, -5), (0, 1), mask=2).target
    assert (tile.layer, level.tiled_cell("Ground", tile.cell)) == (world.tile_layer("Ground").id, (1, 1))
    assert (level.tile(tile.id).class_name, level.tile(tile.id).properties) == ("ice", {"slippery": True})

    shapes = World()
    shapes.insert_map(TiledMap(tmp_path / "level.tmx", solid="shapes", layer_solids={"Ground": "cell"}))
    assert shapes.cast_ray((20, -5), (0, 1)).t == 13
    with pytest.raises(ValueError, match=r"only: .*Sea"):
        world.insert_map(level, only=["Sea"])


def test_trouble_with_a_tiled_map(tmp_path):
    path = tmp_path / "level.tmx"
    with pytest.raises(FileNotFoundError):
        TiledMap(path)
    path.write_text(MAP.replace("0,0,1,2", "0,0,1"))
    with pytest.raises(ValueError, match=r"level\.tmx, line 8"):
        TiledMap(path)
    path.write_text(MAP.replace("<point/>", '<polygon points="0,0 1,1 2,2"/>'))
    with pytest.warns(UserWarning, match="line 10"):
        TiledMap(path)


def test_a_world_says_when_float32_visibly_rounds_a_position():
    world, ball = World(), Shape.circle(0.25)
    with pytest.warns(RuntimeWarning, match="float32"):
        world.insert(ball, (500_005, 5_400_000.4))
    with pytest.warns(RuntimeWarning, match="float32"):
        world.set_positions([[500_005, 5_400_000.4]])
    # The suite makes errors of these warnings, and none is due here.
    world.set_positions([[30_000.123456, 5_400_000.5]])
    world.set_positions(np.array([[500_005, 5_400_000.4]], np.float32))


def test_an_angle_of_many_turns_keeps_its_digits():
    world = World()
    body = world.insert(Shape.rectangle((2, 1)), angle=2e6 * np.pi + 0.01)
    assert world.body(body).angle == pytest.approx(0.01, abs=1e-8)
    world.set_angles(2e6 * np.pi)
    assert world.body(body).angle == 0


def test_a_crowd_reports_its_progress_and_needs_no_contacts():
    world = World()
    crowd = world.insert_many(Shape.circle(5), [[0, 0], [0, 50], [0, 59]], without_contacts=True)
    world.insert(Shape.rectangle((2, 20)), (7, 0), fixed=True)
    world.update()
    assert len(world.contacts().pairs) == 0
    assert world.body(crowd[0]).without_contacts
    world.crowd_softness = 0.5
    assert world.copy().crowd_softness == 0.5
    with pytest.raises(ValueError, match="crowd_softness"):
        world.crowd_softness = 2
    assert world.move_crowd([[2, 0]] * 3).tolist() == [0.5, 1, 1]
    body = world.body(crowd[0])
    body.set_pose((3, 4), 0.5)
    assert body.position == (3, 4)
    assert body.angle == pytest.approx(0.5)
