import inspect
import pickle

import numpy as np
import pytest
import scipy.sparse
import scipy.spatial
import vesin
from oracle import assert_same_pairs, nearest_image, scipy_pairs, tree, wrapped

import hitgrid

SPACES = [(2, None), (2, 10), (2, 10.1), (2, (None, 10.0)), (3, None), (3, 10), (3, (10.0, None, 12.3))]
spaces = pytest.mark.parametrize(("dimensions", "box"), SPACES)
dtypes = pytest.mark.parametrize("dtype", [np.float32, np.float64])


def scatter(rng, count, dimensions, dtype=np.float64):
    return (rng.random((count, dimensions)) * 10).astype(dtype)


def test_the_signatures_are_fixed():
    def bare(function):
        parameters = inspect.signature(function).parameters.values()
        return str(inspect.Signature([it.replace(annotation=it.empty) for it in parameters]))

    cell, limit = "box=None, periodic=True", "pair_limit=500000000"
    assert bare(hitgrid.pairs_within) == f"(points, distance, *, {cell}, others=None, {limit})"
    assert bare(hitgrid.neighbor_list) == f"(points, distance, *, {cell}, full=False, sizes=None, {limit})"
    assert bare(hitgrid.nearest) == f"(points, k, *, queries=None, max_distance=inf, {cell})"
    assert bare(hitgrid.contacts) == f"(centers, radii, *, {cell}, {limit})"
    assert bare(hitgrid.PointIndex) == f"(points, *, {cell})"


@spaces
@dtypes
@pytest.mark.parametrize("distance", [0.5, 0.7])
@pytest.mark.parametrize("has_others", [False, True])
def test_every_form_of_the_pairs_matches_scipy(rng, dimensions, box, dtype, distance, has_others):
    points = scatter(rng, 2500, dimensions, dtype)
    others = scatter(rng, 700, dimensions, dtype) if has_others else None
    second = points if others is None else others
    expected = scipy_pairs(points, distance, box, others)

    pairs = hitgrid.pairs_within(points, distance, box=box, others=others)
    assert pairs.dtype == np.intp
    assert_same_pairs(pairs, expected)

    pairs, offsets, distances = hitgrid.offsets_within(points, distance, box=box, others=others)
    assert_same_pairs(pairs, expected)
    assert offsets.dtype == distances.dtype == dtype
    exact = nearest_image(second[pairs[:, 1]].astype(float) - points[pairs[:, 0]], box)
    np.testing.assert_allclose(offsets, exact, atol=30 * np.finfo(dtype).eps)
    np.testing.assert_allclose(distances, np.linalg.norm(exact, axis=1), atol=30 * np.finfo(dtype).eps)

    shape = (len(points), len(second))
    lists = scipy.sparse.csr_array(hitgrid.neighbors_within(points, distance, box=box, others=others), shape=shape)
    lists.check_format()
    half = scipy.sparse.csr_array((distances, pairs.T), shape=shape)
    assert lists.nnz == len(pairs) * (1 if has_others else 2)
    assert abs(lists - (half if has_others else half + half.T)).max() <= 30 * np.finfo(dtype).eps


@spaces
@dtypes
@pytest.mark.parametrize(("k", "max_distance"), [(1, np.inf), (8, np.inf), (8, 0.6), (40, 1.0)])
@pytest.mark.parametrize("has_queries", [False, True])
def test_the_nearest_match_scipy(rng, dimensions, box, dtype, k, max_distance, has_queries):
    points = scatter(rng, 600, dimensions, dtype)
    queries = scatter(rng, 200, dimensions, dtype) if has_queries else None
    ranks = range(1, k + 1) if has_queries else range(2, k + 2)
    origins = wrapped(points if queries is None else queries, box)
    expected = tree(points, box).query(origins, list(ranks), distance_upper_bound=max_distance)

    distances, indices = hitgrid.nearest(points, k, queries=queries, max_distance=max_distance, box=box)
    assert (distances.dtype, indices.dtype) == (dtype, np.intp)
    np.testing.assert_allclose(distances, expected[0], atol=30 * np.finfo(dtype).eps)
    np.testing.assert_array_equal(indices, expected[1])


def test_large_results_match_scipy(rng):
    points = scatter(rng, 40_000, 2)
    assert_same_pairs(hitgrid.pairs_within(points, 0.06), scipy_pairs(points, 0.06))
    np.testing.assert_array_equal(hitgrid.nearest(points, 3).indices, tree(points).query(points, [2, 3, 4])[1])


def test_a_distance_equal_to_the_cutoff_is_not_a_pair():
    points = [[0, 0], [3, 4]]
    assert len(scipy_pairs(points, 5)) == 1
    assert hitgrid.pairs_within(points, 5).shape == (0, 2)
    assert len(hitgrid.pairs_within(points, np.nextafter(5, 6))) == 1
    assert hitgrid.nearest(points, 1, max_distance=5).indices.tolist() == [[2], [2]]


def test_float32_points_do_not_round_the_distance_or_the_box():
    assert float(np.float32(0.7)) < 0.7
    assert len(hitgrid.pairs_within(np.float32([[0, 0], [0.7, 0]]), 0.7)) == 1
    found = hitgrid.offsets_within(np.float32([[0, 0], [1000, 0]]), 1, box=1000.1)
    assert found.distances.tolist() == [np.float32(0.1)]


def test_points_on_one_spot_are_neighbors_but_not_their_own():
    distances, indices = hitgrid.nearest(np.ones((3, 2)), 4)
    assert indices.tolist() == [[1, 2, 3, 3], [0, 2, 3, 3], [0, 1, 3, 3]]
    assert distances[0].tolist() == [0, 0, np.inf, np.inf]


@pytest.mark.parametrize(("scale", "shift"), [(1e-10, 0), (1e-30, 0), (1, 5.4e6), (1e7, 0)])
def test_any_unit_and_origin(rng, scale, shift):
    points = scatter(rng, 1500, 3) * scale + shift
    assert_same_pairs(hitgrid.pairs_within(points, 0.8 * scale), scipy_pairs(points, 0.8 * scale))
    np.testing.assert_array_equal(hitgrid.nearest(points, 2).indices, tree(points).query(points, [2, 3])[1])


def test_points_may_lie_outside_the_box(rng):
    points = scatter(rng, 1000, 2) + 10 * rng.integers(-50, 50, (1000, 2))
    assert_same_pairs(hitgrid.pairs_within(points, 0.5, box=10), scipy_pairs(points, 0.5, 10))


def misaligned(points):
    copy = np.ndarray(points.shape, points.dtype, bytearray(points.nbytes + 1), offset=1)
    copy[:] = points
    assert not copy.flags.aligned
    return copy


def read_only(points):
    points.flags.writeable = False
    return points


@dtypes
@pytest.mark.parametrize(
    "layout",
    [
        np.asfortranarray,
        misaligned,
        read_only,
        lambda points: points[::-1, ::-1].copy()[::-1, ::-1],
        lambda points: np.repeat(np.repeat(points, 2, axis=0), 3, axis=1)[::2, ::3],
        lambda points: points.astype(points.dtype.newbyteorder()),
        np.ma.masked_invalid,
    ],
)
def test_every_layout_gives_the_same_bits(rng, dtype, layout):
    points = scatter(rng, 300, 2, dtype)
    for search in (hitgrid.offsets_within, hitgrid.nearest, hitgrid.contacts):
        for found, expected in zip(search(layout(points), 1), search(points, 1), strict=True):
            np.testing.assert_array_equal(found, expected, strict=True)


@pytest.mark.parametrize("dtype", [np.uint8, np.int64, np.float16, np.longdouble, object])
def test_other_numbers_become_float64(dtype):
    found = hitgrid.offsets_within(np.array([[3, 4], [0, 0]], dtype), 6)
    np.testing.assert_array_equal(found.offsets, np.array([[-3.0, -4.0]]), strict=True)


def test_mixed_dtypes_become_float64():
    found = hitgrid.nearest(np.float32([[0, 0]]), 1, queries=[[0.1, 0]])
    np.testing.assert_array_equal(found.distances, np.array([[0.1]]), strict=True)


@pytest.mark.parametrize("nothing", [[], np.empty((0, 3)), np.empty((0, 3), int)])
def test_empty_sets(nothing):
    one = [[1, 2, 3]]
    assert hitgrid.pairs_within(nothing, 1).shape == (0, 2)
    assert hitgrid.offsets_within(nothing, 1, box=(5, 5, None)).offsets.shape == (0, 3)
    assert hitgrid.neighbors_within(nothing, 1, others=one).indptr.tolist() == [0]
    assert hitgrid.neighbors_within(one, 1, others=nothing).indptr.tolist() == [0, 0]
    assert hitgrid.nearest(nothing, 2).indices.shape == (0, 2)
    assert hitgrid.nearest(one, 2, queries=nothing).indices.shape == (0, 2)
    assert [it.tolist() for it in hitgrid.nearest(nothing, 2, queries=one)] == [[[np.inf, np.inf]], [[0, 0]]]


def test_results_own_their_memory_and_outlive_the_next_call(rng):
    search = hitgrid.PointSearch()

    def ask(points):
        lists = search.neighbors_within(points, 1)
        return [search.pairs_within(points, 1), *search.offsets_within(points, 1), *search.nearest(points, 3), *lists]

    results = ask(scatter(rng, 300, 2))
    copies = [result.copy() for result in results]
    ask(scatter(rng, 300, 2))
    for result, copy in zip(results, copies, strict=True):
        assert (result.flags.owndata, result.flags.writeable, result.flags.c_contiguous) == (True, True, True)
        np.testing.assert_array_equal(result, copy)


def test_a_skin_spares_sorts_and_changes_no_pair(rng):
    search, points, rebuilds = hitgrid.PointSearch(box=10, skin=0.3), scatter(rng, 1000, 3), 0
    for _ in range(30):
        points += rng.uniform(-0.02, 0.02, points.shape)
        assert_same_pairs(search.pairs_within(points, 1), scipy_pairs(points, 1, 10))
        rebuilds += search.rebuilt
    assert 1 < rebuilds < 10


def test_one_search_follows_changes_of_box_dimension_dtype_and_question(rng):
    search = hitgrid.PointSearch(skin=0.25)
    for dimensions, box in SPACES:
        for dtype in (np.float32, np.float64):
            search.box, points = box, scatter(rng, 400, dimensions, dtype)
            for distance in (1, 0.5, 0.5):
                assert_same_pairs(search.pairs_within(points, distance), scipy_pairs(points, distance, box))
                search.nearest(points[::-1] / 2, 2)


def test_a_search_pickles_with_its_settings():
    search = pickle.loads(pickle.dumps(hitgrid.PointSearch(box=(4, None), skin=0.5, pair_limit=9)))
    assert repr(search) == "PointSearch(box=(4, None), skin=0.5, pair_limit=9)"
    assert search.pairs_within([[0, 0], [3.5, 0]], 1).tolist() == [[0, 1]]


@pytest.mark.parametrize("cutoff", [0, 1, np.sqrt(3)])
def test_a_cutoff_just_past_a_shell_gives_scipys_pairs(cutoff):
    lattice = np.vstack([np.indices((6, 6, 6)).reshape(3, -1).T, [0, 0, 0]])
    pairs = hitgrid.pairs_within(lattice, cutoff + 1e-9)
    assert set(map(tuple, pairs.tolist())) == scipy.spatial.cKDTree(lattice).query_pairs(cutoff + 1e-9) != set()


def test_vesins_half_list_is_ours_with_the_lower_index_first():
    points = np.random.default_rng(1).random((300, 3)) * 10
    pairs, offsets = vesin.NeighborList(cutoff=2, full_list=False).compute(points, np.eye(3) * 10, True, "PD")
    offsets = np.where(pairs[:, :1] < pairs[:, 1:], offsets, -offsets)
    pairs = np.sort(pairs, axis=1)
    ours = hitgrid.offsets_within(points, 2, box=10)
    order, our_order = np.lexsort(pairs.T), np.lexsort(ours.pairs.T)
    np.testing.assert_array_equal(ours.pairs[our_order], pairs[order])
    np.testing.assert_allclose(ours.offsets[our_order], offsets[order], atol=1e-12)
