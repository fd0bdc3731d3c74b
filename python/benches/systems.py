"""Times crystals and a tilted box against vesin, and an index against SciPy's built tree, on one thread.

    python python/benches/systems.py [--rounds N]

The contenders take turns, each time is the median over the rounds, and all answers are compared first.
"""

import argparse
import itertools
from collections.abc import Iterator
from functools import partial
from typing import Any

import ase
import ase.build
import numpy as np
import vesin
from numpy.typing import NDArray
from scipy.spatial import cKDTree
from targets import Contenders, measure, report

import hitgrid

Row = tuple[str, Contenders, dict[str, float]]


def structures(count: int) -> Iterator[ase.Atoms]:
    """Rattled crystals of 1 to 54 atoms, and slabs."""
    rng = np.random.default_rng(1)
    for number, element in zip(range(count), itertools.cycle(["Cu", "Si", "Fe", "Mg", "Al", "Ti", "Pt"]), strict=False):
        repeats = tuple(rng.integers(1, 4, 3).tolist())
        is_slab = number % 5 == 0
        atoms = ase.build.fcc111("Pt", repeats, vacuum=8) if is_slab else ase.build.bulk(element).repeat(repeats)
        atoms.rattle(0.05, seed=number)
        yield atoms


def crystals() -> Iterator[Row]:
    """Both sides give a full list with shifts, offsets and distances, in arrays that outlast the next call."""
    systems = [(atoms.positions, atoms.cell.array, atoms.pbc) for atoms in structures(2_000)]
    positions, cells, flags = zip(*systems, strict=True)
    points, boxes, periodic, sizes = np.vstack(positions), np.array(cells), np.array(flags), list(map(len, positions))
    lists = vesin.NeighborList(cutoff=5, full_list=True, n_threads=1)

    def with_vesin() -> list[NDArray[Any]]:
        return [lists.compute(*system, quantities="PSDd")[3] for system in systems]

    def one_at_a_time() -> list[NDArray[Any]]:
        return [hitgrid.neighbor_list(at, 5.0, box=cell, periodic=pbc, full=True)[3] for at, cell, pbc in systems]

    def in_one_call() -> list[NDArray[Any]]:
        return [hitgrid.neighbor_list(points, 5.0, box=boxes, periodic=periodic, full=True, sizes=sizes)[3]]

    yield "2,000 crystals, in one call", {"hitgrid": in_one_call, "vesin": with_vesin}, {"vesin": 2}
    yield "2,000 crystals, one at a time", {"hitgrid": one_at_a_time, "vesin": with_vesin}, {"vesin": 1.2}


def dodecahedron() -> Iterator[Row]:
    """Water's density of atoms, with about 50 neighbors each. vesin returns a view of memory that it reuses."""
    cell = 11.2 * np.array([[1, 0, 0], [0, 1, 0], [0.5, 0.5, 0.5**0.5]])
    points = np.random.default_rng(1).random((100_000, 3)) @ cell
    lists = vesin.NeighborList(cutoff=0.5, full_list=False, n_threads=1)
    for row, ours, quantities in (
        ("pairs in a dodecahedron", lambda: [hitgrid.pairs_within(points, 0.5, box=cell)], "P"),
        ("the same, with shifts and offsets", lambda: hitgrid.neighbor_list(points, 0.5, box=cell), "PSDd"),
    ):
        theirs = partial(lists.compute, points, cell, True, quantities=quantities, copy=False)
        yield row, {"hitgrid": ours, "vesin": theirs}, {"vesin": 3}


def surface() -> Iterator[Row]:
    """The 10 nearest of a million points on a wavy sphere, for 10,000 queries near it."""
    rng = np.random.default_rng(1)
    points = rng.normal(size=(1_010_000, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    points *= 1 + 0.1 * np.sin(5 * points[:, :1]) * np.cos(4 * points[:, 1:2])
    points, queries = points[:1_000_000], points[1_000_000:] + rng.normal(size=(10_000, 3)) * 0.002
    index, tree = hitgrid.PointIndex(points), cKDTree(points)

    def contenders(batches: list[NDArray[Any]]) -> Contenders:
        return {
            "hitgrid": lambda: [index.nearest(batch, 10)[0] for batch in batches],
            "SciPy": lambda: [tree.query(batch, 10)[0] for batch in batches],
        }

    for size, target in ((1, 1), (100, 1.5), (10_000, 2)):
        yield f"10 nearest, in batches of {size:,}", contenders(np.split(queries, 10_000 // size)), {"SciPy": target}


def summary(arrays: list[NDArray[Any]]) -> list[float]:
    """The count and the sum of the distances, or else of the indices. No order of the pairs changes those."""
    last = [array for array in arrays if array.dtype.kind == "f" and array.shape[1:] != (3,)] or arrays[:1]
    return [sum(array.size for array in last), float(f"{sum(array.sum() for array in last):.9g}")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=9)
    rounds = parser.parse_args().rounds
    hitgrid.set_threads(1)
    for row, contenders, targets in itertools.chain(crystals(), dodecahedron(), surface()):
        report(row, measure(contenders, summary, rounds), targets)


if __name__ == "__main__":
    main()
