"""Plain answers to compare with."""

import numpy as np
from scipy.spatial import cKDTree


def in_order(pairs):
    return pairs[np.lexsort(pairs.T[::-1])]


def assert_same_pairs(found, expected):
    np.testing.assert_array_equal(in_order(found), in_order(np.asarray(expected).reshape(-1, 2)))


def periods_of(box, dimensions):
    """With zero for an open axis, as SciPy takes them."""
    return np.array([period or 0.0 for period in (box if isinstance(box, tuple) else [box] * dimensions)])


def wrapped(points, box):
    points, periods = np.asarray(points, np.float64), periods_of(box, np.shape(points)[1])
    return np.where(periods > 0, points % np.where(periods > 0, periods, 1), points)


def tree(points, box=None):
    return cKDTree(wrapped(points, box), boxsize=None if box is None else periods_of(box, np.shape(points)[1]))


def scipy_pairs(points, distance, box=None, others=None):
    if others is None:
        return tree(points, box).query_pairs(distance, output_type="ndarray")
    found = tree(points, box).sparse_distance_matrix(tree(others, box), distance, output_type="ndarray")
    return np.stack([found["i"], found["j"]], axis=1)


def nearest_image(offsets, box):
    periods = periods_of(box, offsets.shape[-1])
    return offsets - periods * np.round(offsets / np.where(periods > 0, periods, 1))
