from pathlib import Path

import numpy as np
import pytest

import hitgrid


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def repository():
    return Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def _default_threads():
    yield
    hitgrid.set_threads(None)
