"""Simulates a Lennard-Jones liquid, and plots its radial distribution function g(r).

    python python/examples/rdf.py [--steps N] [--output rdf.png]

It needs matplotlib. Lengths and energies are in the potential's own units.
"""

import argparse
import itertools
from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

import hitgrid

Floats = NDArray[np.float64]

CELLS = 6
DENSITY = 0.8
TEMPERATURE = 1.0
CUTOFF = 2.5
TIME_STEP = 0.005
STEPS_PER_FRAME = 10
SIDE = (4 * CELLS**3 / DENSITY) ** (1 / 3)


def crystal() -> Floats:
    """A face-centered cubic lattice that fills the box."""
    corners = np.array(list(itertools.product(range(CELLS), repeat=3)))
    basis = np.array([[0, 0, 0], [0, 0.5, 0.5], [0.5, 0, 0.5], [0.5, 0.5, 0]])
    return np.asarray((corners[:, None] + basis).reshape(-1, 3) * (SIDE / CELLS), np.float64)


def forces(search: hitgrid.PointSearch, positions: Floats) -> Floats:
    pairs, offsets, distances = search.offsets_within(positions, CUTOFF)
    inverse_square = 1 / (distances * distances)
    inverse_sixth = inverse_square * inverse_square * inverse_square
    pulls = offsets.T * (24 * inverse_sixth * (1 - 2 * inverse_sixth) * inverse_square)
    first, second, count = *pairs.T, len(positions)
    return np.stack([np.bincount(first, pull, count) - np.bincount(second, pull, count) for pull in pulls], axis=1)


def trajectory(steps: int) -> Iterator[Floats]:
    """Melts the crystal in the first half of the steps, and yields frames of the liquid from the second."""
    search = hitgrid.PointSearch(box=SIDE, skin=0.3)
    positions = crystal()
    velocities = np.random.default_rng(1).normal(size=positions.shape)
    for step in range(steps):
        velocities += forces(search, positions) * TIME_STEP
        temperature = 3 * TEMPERATURE if step < steps // 4 else TEMPERATURE
        velocities *= np.sqrt(temperature / np.mean(velocities**2))
        # Atoms may drift out of the box: the search wraps them.
        positions = positions + velocities * TIME_STEP
        if step >= steps // 2 and (steps - 1 - step) % STEPS_PER_FRAME == 0:
            yield positions


def radial_distribution(frames: list[Floats], side: float, bins: int = 150) -> tuple[Floats, Floats]:
    """The middle of each bin, and the density of pairs there over that in an ideal gas."""
    reach = side / 2
    search = hitgrid.PointSearch(box=side)
    counts = np.zeros(bins)
    for positions in frames:
        counts += np.histogram(search.offsets_within(positions, reach).distances, bins, (0, reach))[0]
    edges, atoms = np.linspace(0, reach, bins + 1), len(frames[0])
    ideal = len(frames) * atoms * (atoms - 1) / 2 * np.diff(4 / 3 * np.pi * edges**3) / side**3
    return (edges[1:] + edges[:-1]) / 2, counts / ideal


def main() -> None:
    parser = argparse.ArgumentParser(description="Plots the radial distribution function of a Lennard-Jones liquid.")
    parser.add_argument("--steps", type=int, default=600)
    parser.add_argument("--output", default="rdf.png")
    options = parser.parse_args()
    if options.steps < 1:
        parser.error("--steps must be at least 1")

    radii, g = radial_distribution(list(trajectory(options.steps)), SIDE)
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.axhline(1, color="gray", linewidth=0.8)
    axes.plot(radii, g)
    title = f"A Lennard-Jones liquid at density {DENSITY} and temperature {TEMPERATURE}"
    axes.set(xlabel="r", ylabel="g(r)", xlim=(0, SIDE / 2), title=title)
    figure.savefig(options.output, dpi=150)
    print(f"The first peak is g({radii[g.argmax()]:.2f}) = {g.max():.2f}. The plot is in {options.output}.")


if __name__ == "__main__":
    main()
