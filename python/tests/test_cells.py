"""Any cell, sizes, the index and the summaries, against vesin, ASE and SciPy."""

import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor

import ase
import ase.build
import ase.neighborlist
import numpy as np
import pytest
import vesin
from oracle import assert_same_pairs, scipy_pairs, tree
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

import hitgrid

seeds = pytest.mark.parametrize("seed", range(25))


def random_system(seed):
    """Points in and around a tilted cell, which may be left-handed and have open axes."""
    rng = np.random.default_rng(seed)
    cell = rng.permutation(np.diag(rng.uniform(2, 7, 3)) + np.tril(rng.uniform(-3, 3, (3, 3)), -1))
    return rng.uniform(-1, 2, (rng.integers(1, 30), 3)) @ cell, cell, rng.random(3) < 0.8


def rows_of(pairs, shifts):
    return sorted(np.column_stack([pairs.astype(int), shifts]).tolist())


def vesin_list(points, distance, cell, periodic):
    pairs, shifts, distances = vesin.NeighborList(cutoff=distance, full_list=True).compute(
        points, cell, periodic, "PSd"
    )
    return pairs.astype(int), shifts, distances


@seeds
def test_a_neighbor_list_matches_vesin_and_ase(seed):
    points, cell, periodic = random_system(seed)
    full = hitgrid.neighbor_list(points, 6.0, box=cell, periodic=periodic, full=True)
    i, j, shifts = ase.neighborlist.primitive_neighbor_list("ijS", periodic, cell, points, 6.0)
    assert (
        rows_of(*full[:2])
        == rows_of(np.stack([i, j], 1), shifts)
        == rows_of(*vesin_list(points, 6.0, cell, periodic)[:2])
    )
    offsets = points[full.pairs[:, 1]] - points[full.pairs[:, 0]] + full.shifts @ cell
    np.testing.assert_allclose(full.offsets, offsets, atol=1e-12)
    np.testing.assert_allclose(full.distances, np.linalg.norm(offsets, axis=1), atol=1e-12)

    # An open axis may have a zero vector.
    half = hitgrid.neighbor_list(points, 6.0, box=cell * periodic[:, None], periodic=periodic)
    assert (half.pairs[:, 0] <= half.pairs[:, 1]).all()
    for found, whole in zip(half, full, strict=True):
        np.testing.assert_array_equal(found, whole[::2])
    assert_same_pairs(hitgrid.pairs_within(points, 6.0, box=cell, periodic=periodic), half.pairs)
    counts = hitgrid.count_within(points, 6.0, box=cell, periodic=periodic)
    np.testing.assert_array_equal(counts, np.bincount(i, minlength=len(points)))
    np.testing.assert_array_equal(
        np.diff(hitgrid.neighbors_within(points, 6.0, box=cell, periodic=periodic).indptr), counts
    )


@seeds
def test_sizes_decide_as_the_manual_says(seed):
    points, cell, periodic = random_system(seed)
    sizes, space = np.random.default_rng(seed).uniform(0, 2.5, len(points)), {"box": cell, "periodic": periodic}
    pairs, shifts, distances = vesin_list(points, 5.0, cell, periodic)
    within = distances < sizes[pairs].max(axis=1)
    assert rows_of(*hitgrid.neighbor_list(points, sizes, full=True, **space)[:2]) == rows_of(
        pairs[within], shifts[within]
    )

    own = np.repeat(np.arange(len(points))[:, None], 2, axis=1)
    expected = np.vstack([own, pairs[distances < sizes[pairs[:, 0]]]])
    assert_same_pairs(hitgrid.pairs_within(points, sizes, others=points, **space), expected)
    assert_same_pairs(hitgrid.PointIndex(points, **space).pairs_within(points, sizes), expected)

    depths, contacts = sizes[pairs].sum(axis=1) - distances, hitgrid.contacts(points, sizes, **space)
    assert_same_pairs(np.vstack([contacts.pairs, contacts.pairs[:, ::-1]]), pairs[depths > 0])
    np.testing.assert_allclose(np.sort(np.repeat(contacts.depths, 2)), np.sort(depths[depths > 0]), atol=1e-12)
    np.testing.assert_allclose(np.linalg.norm(contacts.normals, axis=1), 1)


@seeds
def test_the_nearest_in_a_tilted_cell_match_all_images(seed):
    points, cell, periodic = random_system(seed)
    queries = np.random.default_rng(seed).uniform(-9, 9, (7, 3))
    # ASE's own minimum image misses some nearer ones where a tilted cell has an open axis.
    shifts = np.array(list(itertools.product(*(range(-14, 15) if flag else [0] for flag in periodic))))
    images = shifts @ cell
    distances = [cKDTree(point + images).query(queries)[0] for point in points]
    expected = np.sort(np.transpose(distances))[:, :4]
    index = pickle.loads(pickle.dumps(hitgrid.PointIndex(points, box=cell, periodic=periodic)))
    for found in (hitgrid.nearest(points, 4, queries=queries, box=cell, periodic=periodic), index.nearest(queries, 4)):
        np.testing.assert_allclose(found.distances[:, : len(points)], expected, atol=1e-9)
        assert (found.indices[:, len(points) :] == len(points)).all()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("count", [0, 1, 3, 300])
def test_many_systems_give_what_each_gives_alone(dtype, count):
    systems = [random_system(seed) for seed in range(count)]
    sizes = [len(points) for points, _, _ in systems]
    points = np.vstack([np.empty((0, 3))] + [points for points, _, _ in systems]).astype(dtype)
    cells, flags = (np.array([system[at] for system in systems]) for at in (1, 2))
    found, start, row = hitgrid.neighbor_list(points, 4, box=cells, periodic=flags, sizes=sizes, full=True), 0, 0
    assert found.offsets.dtype == found.distances.dtype == dtype
    for size, cell, periodic in zip(sizes, cells, flags, strict=True):
        alone = hitgrid.neighbor_list(points[start : start + size], 4, box=cell, periodic=periodic, full=True)
        own = slice(row, row + len(alone.pairs))
        assert rows_of(found.pairs[own] - start, found.shifts[own]) == rows_of(*alone[:2])
        np.testing.assert_array_equal(np.sort(found.distances[own]), np.sort(alone.distances))
        start, row = start + size, own.stop
    assert row == len(found.pairs)


def test_systems_may_share_a_box_or_have_one_in_any_form(rng):
    points, matrix = rng.random((30, 3)) * 4, np.diag([4, 5, 6])
    expected = rows_of(*hitgrid.neighbor_list(points, 3, box=[matrix] * 3, sizes=[10] * 3)[:2])
    for box in (matrix, [[4, 5, 6, 90, 90, 90]] * 3, [4, 5, 6, 90, 90, 90], [matrix, (4, 5, 6), [4, 5, 6, 90, 90, 90]]):
        assert rows_of(*hitgrid.neighbor_list(points, 3, box=box, sizes=[10] * 3)[:2]) == expected


def test_ases_cells_and_their_lengths_and_angles():
    slab = ase.build.fcc111("Al", (2, 2, 3))
    for atoms in (ase.build.bulk("Mg"), slab, ase.build.molecule("C6H6")):
        expected = np.sort(ase.neighborlist.neighbor_list("d", atoms, 6.0))
        for box in (atoms.cell, atoms.cell.cellpar()):
            found = hitgrid.neighbor_list(atoms.positions, 6, box=box, periodic=atoms.pbc, full=True)
            np.testing.assert_allclose(np.sort(found.distances), expected, atol=1e-12)


@pytest.mark.parametrize(("dimensions", "box"), [(2, None), (3, 10)])
def test_an_index_matches_scipy_from_several_threads(rng, dimensions, box):
    points, queries = rng.random((2, 20_000, dimensions)) * 10
    index, expected = hitgrid.PointIndex(points, box=box), tree(points, box).query(queries, 10)
    points_as_given, points[:] = points.copy(), 0
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda batch: index.nearest(batch, 10).indices, np.split(queries, [1, 101, 1000])))
    np.testing.assert_array_equal(np.vstack(found), expected[1])
    assert_same_pairs(index.pairs_within(queries, 0.2), scipy_pairs(queries, 0.2, box, points_as_given))


def test_an_index_of_float32_points_rounds_no_query():
    index = hitgrid.PointIndex(np.float32([[0, 0]]))
    np.testing.assert_array_equal(index.nearest([[0.1, 0]], 1).distances, np.array([[0.1]]), strict=True)
    assert index.nearest(np.float32([[1, 0]]), 1).distances.dtype == np.float32


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("bins", [1, 50, [0.1, 0.1, 0.25, 0.5], np.geomspace(1e-6, 0.5, 40)])
def test_a_histogram_counts_the_distances(rng, dtype, bins):
    points = np.round(rng.random((5000, 2)) * 200).astype(dtype) / 20
    for others in (None, points[:900]):
        distances = hitgrid.offsets_within(points, 0.5, box=10, others=others).distances.astype(float)
        found = hitgrid.distance_histogram(points, 0.5, bins, box=10, others=others)
        for ours, numpys in zip(found, np.histogram(distances, bins, (0, 0.5)), strict=True):
            np.testing.assert_array_equal(ours, numpys)


@pytest.mark.parametrize("distance", [0, 0.05, 0.085, 0.2])
def test_clusters_match_scipy(rng, distance):
    points = rng.random((20_000, 2)) * 10
    pairs = scipy_pairs(points, distance, 10)
    graph = csr_array((np.ones(len(pairs)), pairs.T), shape=(20_000, 20_000))
    np.testing.assert_array_equal(hitgrid.clusters(points, distance, box=10), connected_components(graph, False)[1])


def test_a_skin_outlasts_a_box_that_breathes(rng):
    search, shares, rebuilds = hitgrid.PointSearch(skin=0.3), rng.random((500, 3)), 0
    for step in range(20):
        search.box = cell = np.array([[8, 0, 0], [2, 8, 0], [1, 3, 8]]) * (1 + 0.001 * step)
        found = search.neighbor_list(shares @ cell, 1.5, full=True)
        assert rows_of(*found[:2]) == rows_of(*vesin_list(shares @ cell, 1.5, cell, True)[:2])
        rebuilds += search.rebuilt
    assert rebuilds == 1
