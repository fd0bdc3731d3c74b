"""A batch gives what the single queries give."""

import numpy as np
import pytest

from hitgrid import Shape, Tile, TileKind, World

COUNT = 150


@pytest.fixture
def world(rng):
    world = World()
    shapes = [Shape.circle(2), Shape.rectangle((5, 2))] * (COUNT // 2)
    world.insert_many(shapes, rng.random((COUNT, 2)) * 90, layers=rng.integers(1, 4, COUNT), user_data=range(COUNT))
    world.insert_tile_layer([], (1, 1))
    world.insert_tile_layer(rng.random((15, 15)) < 0.1, (6, 6), kinds={1: TileKind(user_data=999)}, layers=2)
    return world


@pytest.fixture(params=["nothing", "mask", "one body", "each its own body"])
def filters(request, world):
    """The keywords of the batch, and those of each single query."""
    if request.param == "each its own body":
        return {"ignore": world.handles()}, [{"ignore": body} for body in world.handles()]
    shared = {"nothing": {}, "mask": {"mask": 2}, "one body": {"ignore": world.handles()[3]}}[request.param]
    return shared, [shared] * COUNT


def as_columns(world, target):
    if isinstance(target, Tile):
        return -1, target.layer, list(target.cell), target.user_data
    return target, -1, [0, 0], world.body(target).user_data


def rows_of(arrays):
    return list(zip(*(array.tolist() for array in arrays), strict=True))


def test_overlaps(world, filters, rng):
    shared, each = filters
    points, radii = world.positions(), rng.random(COUNT) * 4
    for found, single in (
        (world.query_points(points, **shared), lambda row: world.query_point(points[row], **each[row])),
        (
            world.query_boxes(points, points + 3, **shared),
            lambda row: world.query_box(points[row], points[row] + 3, **each[row]),
        ),
        (
            world.query_circles(points, radii, **shared),
            lambda row: world.query_shape(Shape.circle(radii[row]), points[row], **each[row]),
        ),
    ):
        assert rows_of(found) == [(row, *as_columns(world, it)) for row in range(COUNT) for it in single(row)]
        assert set(found.tile_layers) == {-1, 1}


def test_casts(world, filters, rng):
    shared, each = filters
    starts, motions = world.positions() + np.float32([0, 1.5]), rng.normal(size=(COUNT, 2)) * 5
    limits, plank = rng.random(COUNT) * 3, Shape.rectangle((1, 0.25))
    for found, single in (
        (
            world.cast_rays(starts, motions, max_t=limits, **shared),
            lambda row: world.cast_ray(starts[row], motions[row], max_t=limits[row], **each[row]),
        ),
        (
            world.cast_shapes(plank, starts, motions, angles=limits, **shared),
            lambda row: world.cast_shape(plank, starts[row], motions[row], angle=limits[row], **each[row]),
        ),
    ):
        miss = (np.inf, [np.nan] * 2, [np.nan] * 2, -1, -1, [0, 0], 0)
        hits = map(single, range(COUNT))
        expected = [(it.t, [*it.point], [*it.normal], *as_columns(world, it.target)) if it else miss for it in hits]
        np.testing.assert_equal(rows_of(found), expected)
        assert 0 < np.isinf(found.t).sum() < COUNT


def test_the_nearest(world, filters):
    shared, each = filters
    found = world.nearest_many(world.positions(), 3, max_distance=4, **shared)
    for point, keywords, row in zip(world.positions(), each, rows_of(found), strict=True):
        near = [(it.distance, it.body, it.user_data) for it in world.nearest(point, 3, max_distance=4, **keywords)]
        assert list(zip(*row, strict=True)) == near + [(np.inf, -1, 0)] * (3 - len(near))
    assert 0 < np.isinf(found.distances).sum() < 3 * COUNT
