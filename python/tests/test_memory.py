"""A call needs little more memory than its result, and raises MemoryError if it cannot have that."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")

# The cap counts address space, so each call runs in a process of its own, with one arena for malloc.
PROGRAM = """
import resource, numpy as np, hitgrid

def status(name):
    return 1024 * int(next(line for line in open("/proc/self/status") if line.startswith(name)).split()[1])

hitgrid.set_threads({threads})
points = np.random.default_rng(1).random((5_000, 3)).astype(np.{dtype})
index = hitgrid.PointIndex(points)
hitgrid.pairs_within(points, 0.01)
before = status("VmRSS")
result = {call}
size = sum(array.nbytes for array in (result if isinstance(result, tuple) else [result]))
assert 40e6 < size and status("VmHWM") - before <= 1.5 * size, (size, status("VmHWM") - before)
del result

cap = status("VmSize") + size // 4
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
try:
    {call}
except MemoryError:
    assert len(hitgrid.pairs_within(points, 0.01)) > 0
else:
    raise AssertionError("there was no MemoryError")
"""


@pytest.mark.parametrize(("threads", "dtype"), [(1, "float32"), (2, "float64")])
@pytest.mark.parametrize(
    "call",
    [
        "hitgrid.pairs_within(points, 0.5)",
        "hitgrid.offsets_within(points, 0.45, box=1)",
        "hitgrid.neighbors_within(points, 0.45)",
        "hitgrid.neighbor_list(points, 0.45, box=1)",
        "hitgrid.neighbor_list(points, 0.7, box=1, sizes=[500] * 10, full=True)",
        "hitgrid.contacts(points, 0.25)",
        "hitgrid.contacts(points[:, :2], 0.15)",
        "hitgrid.box_contacts(points[:, :2], points[:, :2] + 0.25)",
        "hitgrid.nearest(points, 800)",
        "index.nearest(points, 800)",
        "index.pairs_within(points, 0.4)",
    ],
)
def test_memory_follows_the_result(call, threads, dtype):
    program = PROGRAM.format(call=call, threads=threads, dtype=dtype)
    environment = {**os.environ, "MALLOC_ARENA_MAX": "1"}
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, env=environment)
    assert run.returncode == 0, run.stderr
