"""Times hitgrid against SciPy, vesin and a numba cell list, on one thread, from float64 arrays to result arrays.

    python python/benches/targets.py [--points N] [--rounds N] [WORD ...]

Only the rows that contain every WORD run. The contenders take turns, each time is the median over the rounds, and all
answers are compared first.
"""

import argparse
import itertools
import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import vesin
from cell_list import CellList
from numpy.typing import NDArray
from scipy.spatial import cKDTree

import hitgrid

CUTOFF = 1.0
K = 8
# How many times as fast as each peer hitgrid should be.
PAIR_TARGETS = {"vesin": 3, "numba": 1.2}
NEAREST_TARGETS = {"SciPy": 4.0}

Contenders = dict[str, Callable[[], Any]]


@dataclass(frozen=True)
class Scene:
    """Uniformly random points in a square or cube, with this many neighbors each within the cutoff."""

    count: int
    dimensions: int
    neighbors: int
    periodic: bool

    @property
    def side(self) -> float:
        ball = math.pi * CUTOFF**2 if self.dimensions == 2 else 4 / 3 * math.pi * CUTOFF**3
        return float((self.count * ball / self.neighbors) ** (1 / self.dimensions))

    @property
    def box(self) -> float | None:
        return self.side if self.periodic else None

    def points(self) -> NDArray[np.float64]:
        return np.random.default_rng(1).random((self.count, self.dimensions)) * self.side


def scipy_tree(points: NDArray[np.float64], box: float | None) -> "cKDTree[Any, Any]":
    """These options make SciPy's build and query together fastest on even points."""
    periods: Any = None if box is None else np.full(points.shape[1], box)
    return cKDTree(points, boxsize=periods, balanced_tree=False, compact_nodes=False)


def pair_contenders(scene: Scene) -> Contenders:
    points = scene.points()
    cell_list = CellList(scene.side, scene.periodic)
    # vesin is 3D only. Its padded copy is made outside the timing, and it returns views of memory that it reuses.
    padded = np.pad(points, ((0, 0), (0, 3 - scene.dimensions)))
    cell = np.diag([scene.side] * scene.dimensions + [CUTOFF] * (3 - scene.dimensions))
    periodic = [scene.periodic and axis < scene.dimensions for axis in range(3)]
    lists = vesin.NeighborList(cutoff=CUTOFF, full_list=False, n_threads=1)
    return {
        "hitgrid": lambda: hitgrid.pairs_within(points, CUTOFF, box=scene.box),
        "SciPy": lambda: scipy_tree(points, scene.box).query_pairs(CUTOFF, output_type="ndarray"),
        "vesin": lambda: lists.compute(padded, cell, periodic, quantities="P", copy=False)[0],
        "numba": lambda: cell_list.pairs(points, CUTOFF),
    }


def pair_keys(pairs: NDArray[Any]) -> NDArray[np.int64]:
    first, second = pairs.astype(np.int64).T
    return np.sort(np.minimum(first, second) << 32 | np.maximum(first, second))


def scipy_nearest(points: NDArray[np.float64], box: float | None) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """Queries in the tree's own order find its nodes in the cache, which repays putting the rows back."""
    tree = scipy_tree(points, box)
    distances, indices = np.empty((len(points), K)), np.empty((len(points), K), np.intp)
    # The first neighbor is the point itself.
    distances[tree.indices], indices[tree.indices] = tree.query(points[tree.indices], np.arange(2, K + 2))
    return distances, indices


def nearest_contenders(scene: Scene) -> Contenders:
    points = scene.points()
    return {
        "hitgrid": lambda: hitgrid.nearest(points, K, box=scene.box)[1],
        "SciPy": lambda: scipy_nearest(points, scene.box)[1],
    }


def measure(contenders: Contenders, normal_form: Callable[[Any], Any], rounds: int) -> dict[str, float]:
    """Each contender's median time in milliseconds."""
    expected = normal_form(contenders["hitgrid"]())
    for name, run in contenders.items():
        if not np.array_equal(normal_form(run()), expected):
            raise SystemExit(f"{name} and hitgrid disagree")
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _, (name, run) in itertools.product(range(rounds), contenders.items()):
        start = time.perf_counter()
        run()
        times[name].append(1e3 * (time.perf_counter() - start))
    return {name: statistics.median(all_rounds) for name, all_rounds in times.items()}


def report(row: str, times: dict[str, float], targets: dict[str, float]) -> None:
    cells = [f"{row:<36} hitgrid {times['hitgrid']:5.1f} ms"]
    for peer, milliseconds in times.items():
        if peer != "hitgrid":
            ratio = milliseconds / times["hitgrid"]
            verdict = f" {'meets' if ratio >= targets[peer] else 'MISSES'} {targets[peer]}x" if peer in targets else ""
            cells.append(f"{peer} {milliseconds:5.1f} ms, {ratio:4.1f}x{verdict}")
    print(" | ".join(cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*", metavar="WORD")
    parser.add_argument("--points", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    hitgrid.set_threads(1)

    # The k nearest do not depend on the density, so they have one row where the pairs have two.
    for neighbors, dimensions, periodic in itertools.product((3, 20, None), (2, 3), (False, True)):
        scene = Scene(options.points, dimensions, neighbors or 20, periodic)
        space = f"{dimensions}D, {'periodic' if periodic else 'open'}"
        row = f"pairs, {neighbors} neighbors, {space}" if neighbors else f"{K} nearest, {space}"
        if not all(word in row for word in options.words):
            continue
        if neighbors:
            report(row, measure(pair_contenders(scene), pair_keys, options.rounds), PAIR_TARGETS)
        else:
            report(row, measure(nearest_contenders(scene), np.asarray, options.rounds), NEAREST_TARGETS)


if __name__ == "__main__":
    main()
