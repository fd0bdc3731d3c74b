import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hitgrid

POINTS = np.random.default_rng(3).random((30_000, 2)) * 100


def crowd(count=None):
    world = hitgrid.World()
    world.insert_many(hitgrid.Shape.circle(0.3), POINTS[:count])
    return world


def digest(_=None):
    world = crowd()
    world.update()
    found = [hitgrid.pairs_within(POINTS, 1), *hitgrid.nearest(POINTS, 2), *hitgrid.contacts(POINTS, 0.4)]
    found += [*world.contacts(), *hitgrid.Walls([POINTS[:9]]).contacts(POINTS, 1)]
    return [int(array.view(np.uint8).ravel() @ np.arange(array.nbytes)) for array in found]


def test_no_result_depends_on_the_threads():
    expected = digest()
    for count in (1, 2, 5):
        hitgrid.set_threads(count)
        assert hitgrid.get_threads() == count
        assert digest() == expected


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
@pytest.mark.parametrize("threads", [1, 3])
def test_workers_that_start_after_a_search(method, threads):
    hitgrid.set_threads(threads)
    expected = digest()
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.map_async(digest, range(2)).get(timeout=120) == [expected] * 2
    assert digest() == expected


@pytest.mark.parametrize(
    "search",
    [lambda: hitgrid.pairs_within(POINTS, 0.3), lambda: hitgrid.contacts(POINTS, 0.1), crowd().update],
    ids=["points", "contacts", "world"],
)
def test_the_gil_is_released_during_a_search(search):
    """With no forced switches, the watcher sees a native call under way only if that call lets go of the GIL."""
    state = {"native": False, "seen": False, "over": False}
    pause = threading.Event()

    def note(_frame, event, function):
        if event.startswith("c_"):
            owner = type(getattr(function, "__self__", None))
            state["native"] = event == "c_call" and owner.__module__.startswith("hitgrid")

    def watch():
        while not state["over"]:
            state["seen"] |= state["native"]
            pause.wait(1e-4)

    interval, watcher = sys.getswitchinterval(), threading.Thread(target=watch)
    sys.setswitchinterval(1000)
    watcher.start()
    sys.setprofile(note)
    try:
        for _ in range(500):
            if not state["seen"]:
                search()
    finally:
        sys.setprofile(None)
        state["over"] = True
        watcher.join()
        sys.setswitchinterval(interval)
    assert state["seen"]


@pytest.mark.parametrize("search", [hitgrid.pairs_within, hitgrid.PointSearch().pairs_within])
def test_threads_can_share_a_search(search):
    sizes = [100, 5000, 30_000] * 6
    with ThreadPoolExecutor(4) as pool:
        for size, found in zip(sizes, pool.map(lambda size: search(POINTS[:size], 1), sizes), strict=True):
            np.testing.assert_array_equal(found, hitgrid.pairs_within(POINTS[:size], 1))


def test_threads_can_share_worlds():
    worlds = [crowd(3000), crowd(3000)]

    def use(turn):
        world, other = worlds[turn % 2], worlds[1 - turn % 2]
        world.update()
        world.restore(other)
        return len(world.query_box((0, 0), (100, 100)))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(use, range(40))) == [3000] * 40


def test_another_thread_may_change_the_array():
    points, stop = POINTS.copy(), threading.Event()

    def scramble():
        while not stop.is_set():
            points[:] = points[::-1].copy()

    scrambler = threading.Thread(target=scramble)
    scrambler.start()
    try:
        for _ in range(5):
            pairs, _, distances = hitgrid.offsets_within(points, 1)
            assert pairs.max() < len(points)
            assert distances.max() < 1
    finally:
        stop.set()
        scrambler.join()
