import pickle

import numpy as np
import pytest
from oracle import assert_same_pairs, nearest_image, scipy_pairs

import hitgrid

boxes = pytest.mark.parametrize("box", [None, 30, 30.1, (None, 30.1)])
dtypes = pytest.mark.parametrize("dtype", [np.float32, np.float64])


def circles(rng, count, dtype=np.float64):
    return (rng.random((count, 2)) * 30).astype(dtype), rng.uniform(0.1, 0.8, count).astype(dtype)


def check_circles(found, first, second=None, box=None, tolerance=1e-6):
    (centers, radii), (other_centers, other_radii) = first, second or first

    def measure(pairs):
        offsets = nearest_image(other_centers[pairs[:, 1]].astype(float) - centers[pairs[:, 0]], box)
        distances = np.linalg.norm(offsets, axis=1)
        return offsets / distances[:, None], radii[pairs[:, 0]].astype(float) + other_radii[pairs[:, 1]] - distances

    candidates = scipy_pairs(centers, 1.6, box, second and other_centers)
    assert_same_pairs(found.pairs, candidates[measure(candidates)[1] > 0])
    assert len(found.pairs) > 50
    normals, depths = measure(found.pairs)
    np.testing.assert_allclose(found.normals, normals, atol=100 * tolerance)
    np.testing.assert_allclose(found.depths, depths, atol=tolerance)


@boxes
@dtypes
def test_circles_match_scipy(rng, box, dtype):
    given = circles(rng, 2500, dtype)
    found = hitgrid.contacts(*given, box=box)
    assert [array.dtype for array in found] == [np.intp, dtype, dtype]
    check_circles(found, given, box=box, tolerance=4e-6)


@pytest.mark.parametrize("strategy", ["auto", "grid", "quadtree", "rtree", "brute"])
def test_every_strategy_within_and_between_sets(rng, strategy):
    detector = pickle.loads(pickle.dumps(hitgrid.Detector(box=30, strategy=strategy)))
    assert strategy in repr(detector)
    first, second = circles(rng, 500), circles(rng, 300, np.float32)
    check_circles(detector.contacts(*first), first, box=30)
    check_circles(detector.contacts(*first, others=second), first, second, box=30)


def test_float64_holds_far_from_the_origin(rng):
    centers, radii = circles(rng, 1000)
    centers += [500_000, 5_400_000]
    check_circles(hitgrid.contacts(centers, radii), (centers, radii))


@pytest.mark.parametrize("periods_away", [0, 100])
def test_a_period_is_not_rounded_to_float32(periods_away):
    period = 100_000.1
    found = hitgrid.contacts([[0.25, 0], [(periods_away + 1) * period - 0.25, 0]], 0.5, box=period)
    np.testing.assert_allclose(found.depths, [0.5], atol=1e-6)


def test_touching_is_not_overlapping():
    assert hitgrid.contacts([[0, 0], [3, 4]], [2, 3]).pairs.shape == (0, 2)
    assert hitgrid.box_contacts([[0, 0], [1, 0]], [[1, 1], [2, 1]]).pairs.shape == (0, 2)
    assert [array.shape for array in hitgrid.contacts([], [])] == [(0, 2), (0, 2), (0,)]


@boxes
@dtypes
def test_boxes_match_a_double_loop(rng, box, dtype):
    mins = (rng.random((400, 2)) * 30).astype(dtype)
    maxs = mins + rng.uniform(0.2, 2, mins.shape).astype(dtype)
    centers, halves = (mins.astype(float) + maxs) / 2, (maxs.astype(float) - mins) / 2
    offsets = nearest_image(centers[None] - centers[:, None], box)
    depths = (halves[None] + halves[:, None] - abs(offsets)).min(axis=2)

    found = hitgrid.box_contacts(mins, maxs, box=box)
    assert_same_pairs(found.pairs, np.argwhere(np.triu(depths > 0, 1)))
    np.testing.assert_allclose(found.depths, depths[tuple(found.pairs.T)], atol=1e-5)
    between = hitgrid.Detector(box=box).box_contacts(mins[:100], maxs[:100], others=(mins[100:], maxs[100:]))
    assert_same_pairs(between.pairs, np.argwhere(depths[:100, 100:] > 0))


def test_the_walls_of_a_room_match_the_distances_to_its_sides(rng):
    room = hitgrid.Walls([[[0, 0], [30, 0], [30, 30], [0, 30], [0, 0]]])
    centers, radii = circles(rng, 5000)
    gaps = np.stack([centers[:, 1], 30 - centers[:, 0], 30 - centers[:, 1], centers[:, 0]], axis=1)
    inward = np.array([[0, 1], [-1, 0], [0, -1], [1, 0]])

    found = room.contacts(centers, radii)
    np.testing.assert_array_equal(np.stack([found.indices, found.segments], 1), np.argwhere(gaps < radii[:, None]))
    np.testing.assert_allclose(found.depths, radii[found.indices] - gaps[found.indices, found.segments], atol=1e-5)
    np.testing.assert_allclose(found.normals, inward[found.segments], atol=1e-5)

    near = room.nearest(centers, 2)
    np.testing.assert_array_equal(near.indices, np.flatnonzero(gaps.min(axis=1) < 2))
    np.testing.assert_allclose(near.distances, gaps[near.indices].min(axis=1), atol=1e-5)
    np.testing.assert_allclose(near.points + near.normals * near.distances[:, None], centers[near.indices], atol=1e-5)


def test_walls_move_turn_and_pickle():
    walls = hitgrid.Walls([[[50, 50], [60, 50]], [[0, 0], [4, 0]]])
    walls.position, walls.angle = (10, 0), np.pi / 2
    for copy in (walls, pickle.loads(pickle.dumps(walls))):
        found = copy.contacts([[10.5, 3]], 1)
        assert found.walls.tolist() == [1]
        np.testing.assert_allclose(found.points, [[10, 3]], atol=1e-5)


def test_the_joint_that_closes_a_wall_gives_one_contact():
    block = hitgrid.Walls([[[0, 0], [4, 0], [4, 4], [0, 4], [0, 0]]])
    assert len(block.contacts([[-0.5, -0.5]], 1).depths) == 1


def test_walls_round_nothing():
    walls = hitgrid.Walls([[[500_000, 5_400_000.2], [500_010, 5_400_000.2]]])
    center = np.array([[500_005, 5_400_000.4]])
    found = walls.contacts(center, 0.25)
    assert found.depths == pytest.approx([0.05], abs=1e-8)
    assert found.points.tolist() == [[500_005, 5_400_000.2]]
    assert walls.nearest(center, 1).distances == pytest.approx([0.2], abs=1e-8)

    moved = hitgrid.Walls([[[0, 0], [0, -10]]], position=(500_000, 5_400_000.2), angle=np.pi / 2)
    assert moved.contacts(center, 0.25).depths == pytest.approx([0.05], abs=1e-8)
