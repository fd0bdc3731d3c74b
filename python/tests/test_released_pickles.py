"""The pickles of each release, which every later one must load. They are never made again.

To add a release's sample, run this file with that release installed: `python test_released_pickles.py`.
"""

import pickle
from pathlib import Path

import numpy as np
import pytest

import hitgrid
from hitgrid import Character, Shape, TileKind, World

SAMPLES = Path(__file__).with_name("samples")
POINTS = np.array([[0.5, 1.0], [9.75, 1.0], [5.0, 5.0]])


def one_of_each():
    world = World()
    layer = world.insert_tile_layer(["..~~...#", "########"], tile_size=(16, 16), kinds={"~": TileKind(passable=True)})
    player = world.insert(Shape.rectangle((8, 12)), (8, 0), user_data=7)
    world.insert(Shape.circle(3), (10, 10), fixed=True, sensor=True)
    walker = Character(up=(0, -1), step_height=4)
    world.move_character(player, walker, (0, 30))
    world.update()
    objects = {
        "world": world,
        "player": world.body(player),
        "layer": world.tile_layer(layer),
        "walker": walker,
        "shape": Shape.polygon([(0, 0), (4, 0), (4, 4), (2, 1), (0, 4)]),
        "search": hitgrid.PointSearch(box=(10, None), skin=0.5, pair_limit=9),
        "detector": hitgrid.Detector(box=10, strategy="quadtree", pair_limit=99),
        "walls": hitgrid.Walls([[(0, 0), (10, 0)]], position=(0, 0.75)),
    }
    if hasattr(hitgrid, "PointIndex"):
        objects["index"] = hitgrid.PointIndex(POINTS, box=10)
    return objects


def behavior(objects):
    world, player = objects["world"], objects["player"].handle
    before = world.events(), objects["walker"].on_ground
    moved = world.move_character(player, objects["walker"], (200, 1)).position
    world.update()
    return [
        before,
        (moved, objects["player"].position, objects["player"].user_data),
        world.events(),
        objects["shape"],
        [repr(objects[name]) for name in ("layer", "search", "detector")],
        objects["search"].pairs_within(POINTS, 1.0).tolist(),
        objects["detector"].contacts(POINTS, 0.5).depths.tolist(),
        objects["walls"].contacts(POINTS, 0.5).depths.tolist(),
    ]


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_releases_pickles_behave_as_new_objects_do(release):
    loaded, new = pickle.loads((SAMPLES / f"{release}.pickle").read_bytes()), one_of_each()
    assert behavior(loaded) == behavior(new)
    if release != "0.1.0":
        assert pickle.dumps(loaded["index"]) == pickle.dumps(new["index"])


if __name__ == "__main__":
    with (SAMPLES / f"{hitgrid.__version__}.pickle").open("xb") as sample:
        pickle.dump(one_of_each(), sample)
