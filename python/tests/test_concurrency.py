import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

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


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("threads", [1, 2])
def test_a_child_never_waits_for_a_thread_of_its_parent(threads):
    hitgrid.set_threads(threads)
    world, search, stop = crowd(), hitgrid.PointSearch(), threading.Event()
    calls = [world.update, lambda: search.pairs_within(POINTS, 1)]

    def repeat(call):
        while not stop.is_set():
            call()

    def in_child():
        for call in calls:
            with contextlib.suppress(RuntimeError):
                call()
        assert len(hitgrid.pairs_within(POINTS, 1)) > 0

    users = [threading.Thread(target=repeat, args=[call]) for call in calls]
    for user in users:
        user.start()
    try:
        for _ in range(8):
            child = multiprocessing.get_context("fork").Process(target=in_child)
            child.start()
            child.join(120)
            child.kill()
            assert child.exitcode == 0
    finally:
        stop.set()
        for user in users:
            user.join()


@contextlib.contextmanager
def alarm(handler):
    previous = signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def packed_room():
    """Its bodies can never be parted, so `separate` takes all the rounds that it is given."""
    world = crowd()
    world.insert(hitgrid.Shape.polyline([[-1, -1], [101, -1], [101, 101], [-1, 101], [-1, -1]]), fixed=True)
    world.insert_many(hitgrid.Shape.circle(0.4), POINTS[:, ::-1])
    return world


@pytest.mark.skipif(not hasattr(signal, "SIGALRM"), reason="needs alarms")
@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_ends_a_call_and_undoes_it(threads):
    hitgrid.set_threads(threads)
    world = packed_room()
    before = world.state_hash()
    with alarm(signal.default_int_handler), pytest.raises(KeyboardInterrupt):
        world.separate(2**31)
    assert world.state_hash() == before
    with alarm(lambda *_: len(world)), pytest.raises(RuntimeError, match="handler"):
        world.separate(2**31)
    assert world.separate(1) > 0

    detector = hitgrid.Detector(strategy="brute")
    with alarm(signal.default_int_handler), pytest.raises(KeyboardInterrupt):
        detector.contacts(np.random.default_rng(1).random((3_000_000, 2)), 1e-6)
    assert detector.contacts([[0, 0], [1, 0]], 1).pairs.tolist() == [[0, 1]]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_thread_that_has_ended_leaves_no_memory_behind():
    def resident_after(threads):
        for _ in range(threads):
            thread = threading.Thread(target=lambda: len(hitgrid.World()) + len(hitgrid.pairs_within(POINTS[:9], 1)))
            thread.start()
            thread.join()
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    before = resident_after(500)
    assert resident_after(4000) - before < 4000 * 500
