"""Builds the graphs of ASE structures in one call, and plots the radial distribution of a tilted box.

    python python/examples/structures.py [--output structures.png]

It needs ase and matplotlib. Lengths are in angstroms.
"""

import argparse

import numpy as np
from ase import Atoms
from ase.build import bulk, fcc111, graphene, molecule
from matplotlib.figure import Figure
from numpy.typing import NDArray

import hitgrid

Floats = NDArray[np.float64]

GRAPH_CUTOFF = 3.0
PLOT_REACH = 8.0


def structures() -> dict[str, Atoms]:
    """Crystals whose cells are smaller than the cutoff, two slabs with an open axis, and a molecule with no cell."""
    return {
        "copper": bulk("Cu"),
        "silicon": bulk("Si"),
        "rock salt": bulk("NaCl", "rocksalt", a=5.64),
        "a platinum slab": fcc111("Pt", size=(2, 2, 3), vacuum=8.0),
        "graphene": graphene(),
        "benzene": molecule("C6H6"),
    }


def edge_counts(systems: list[Atoms]) -> NDArray[np.intp]:
    """The number of directed edges in each structure's graph, as a graph neural network would take them."""
    sizes = [len(atoms) for atoms in systems]
    graph = hitgrid.neighbor_list(
        np.concatenate([atoms.positions for atoms in systems]),
        GRAPH_CUTOFF,
        box=np.stack([atoms.cell.array for atoms in systems]),
        periodic=np.stack([atoms.pbc for atoms in systems]),
        sizes=sizes,
        full=True,
    )
    system_of_atom = np.repeat(np.arange(len(systems)), sizes)
    return np.bincount(system_of_atom[graph.pairs[:, 0]], minlength=len(systems))


def warm_copper() -> Atoms:
    """8,000 atoms in a box with angles of 60 degrees, each a little off its site."""
    atoms: Atoms = bulk("Cu") * (20, 20, 20)
    atoms.positions += np.random.default_rng(1).normal(scale=0.08, size=(len(atoms), 3))
    return atoms


def radial_distribution(atoms: Atoms) -> tuple[Floats, Floats]:
    """The middle of each bin, and the density of pairs there over that in an ideal gas."""
    counts, edges = hitgrid.distance_histogram(atoms.positions, PLOT_REACH, bins=200, box=atoms.cell.array)
    ideal = len(atoms) ** 2 / 2 * np.diff(4 / 3 * np.pi * edges**3) / atoms.cell.volume
    return (edges[1:] + edges[:-1]) / 2, counts / ideal


def main() -> None:
    parser = argparse.ArgumentParser(description="Builds graphs of structures, and plots a radial distribution.")
    parser.add_argument("--output", default="structures.png")
    options = parser.parse_args()

    named = structures()
    for (name, atoms), edges in zip(named.items(), edge_counts(list(named.values())), strict=True):
        print(f"{name}: {len(atoms)} nodes, {edges} edges")

    radii, g = radial_distribution(warm_copper())
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.axhline(1, color="gray", linewidth=0.8)
    axes.plot(radii, g)
    axes.set(xlabel="r, Å", ylabel="g(r)", xlim=(0, PLOT_REACH), title="Warm copper in a tilted box")
    figure.savefig(options.output, dpi=150)
    print(f"The first peak is at {radii[g.argmax()]:.2f}. The plot is in {options.output}.")


if __name__ == "__main__":
    main()
