"""The docstrings, the manual, the examples and the benchmark all run."""

import doctest
import inspect
import os
import re
import subprocess
import sys

import pytest

import hitgrid

PUBLIC = {name: getattr(hitgrid, name) for name in hitgrid.__all__ if name != "__version__"}


def run(*arguments, cwd):
    environment = os.environ | {"SDL_VIDEODRIVER": "dummy", "NUMBA_CACHE_DIR": str(cwd)}
    done = subprocess.run([sys.executable, *arguments], cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def docstrings():
    yield "hitgrid", hitgrid.__doc__
    for name, value in PUBLIC.items():
        yield name, value.__doc__
        for member, attribute in vars(value).items() if inspect.isclass(value) else ():
            if not member.startswith("_") and not inspect.ismemberdescriptor(attribute):
                yield f"{name}.{member}", getattr(value, member).__doc__


def test_everything_has_a_docstring_whose_examples_hold():
    runner = doctest.DocTestRunner()
    for name, text in docstrings():
        assert text, name
        runner.run(doctest.DocTestParser().get_doctest(text, {"hitgrid": hitgrid}, name, None, 0))
    assert runner.failures == 0
    assert runner.tries > 50


@pytest.mark.parametrize("page", ["README.md", "python/README.md", "docs/python.md"])
def test_the_python_in_a_page_runs(repository, page, tmp_path):
    """A page's blocks make one script, since later ones use the names of earlier ones."""
    blocks = re.findall(r"^```python\n(.*?)^```", (repository / page).read_text(encoding="utf-8"), re.M | re.S)
    assert blocks
    (tmp_path / "page.py").write_text("\n".join(blocks), encoding="utf-8")
    for asset in ("level.tmx", "tiles.png"):
        (tmp_path / asset).write_bytes((repository / "examples/platformer" / asset).read_bytes())
    run("page.py", cwd=tmp_path)


def test_the_liquid_has_its_first_shell(repository, tmp_path):
    printed = run(repository / "python/examples/rdf.py", "--steps", "200", cwd=tmp_path)
    radius, height = map(float, re.search(r"g\((.*)\) = (\d+\.\d+)", printed).groups())
    assert 1.03 < radius < 1.15
    assert 2.3 < height < 3.1
    assert (tmp_path / "rdf.png").read_bytes().startswith(b"\x89PNG")


def test_the_structures_have_their_known_neighbors(repository, tmp_path):
    printed = run(repository / "python/examples/structures.py", cwd=tmp_path)
    for line in ("copper: 1 nodes, 12 edges", "silicon: 2 nodes, 8 edges", "a platinum slab: 12 nodes, 120 edges"):
        assert line in printed
    assert 2.5 < float(re.search(r"peak is at (\d+\.\d+)", printed)[1]) < 2.6
    assert (tmp_path / "structures.png").read_bytes().startswith(b"\x89PNG")


def test_the_platformer_can_be_won(repository, tmp_path):
    printed = run(repository / "python/examples/platformer.py", "--headless", "--screenshot", "shot.png", cwd=tmp_path)
    assert "won" in printed
    assert (tmp_path / "shot.png").exists()


def test_the_contenders_of_the_benchmark_agree(repository, tmp_path):
    printed = run(repository / "python/benches/targets.py", "--points", "2000", "--rounds", "1", cwd=tmp_path)
    assert len(printed.splitlines()) == 12


@pytest.mark.parametrize("call", [hitgrid.nearest, hitgrid.contacts, hitgrid.PointSearch, hitgrid.Walls.contacts])
def test_a_signature_is_short_enough_to_read(call):
    assert len(str(inspect.signature(call))) < 170
