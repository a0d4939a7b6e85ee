import json
import os
import shlex
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

# Idle BLAS threads spin by default, which makes parallel test workers several times slower.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
os.environ["MPLBACKEND"] = "agg"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared" / "data"


@pytest.fixture(autouse=True)
def _figures_closed():
    yield
    if (pyplot := sys.modules.get("matplotlib.pyplot")) is not None:
        pyplot.close("all")


@pytest.fixture(scope="session")
def needs():
    """Skip when something from outside the project is absent, except in CI, where that is a failure."""

    def check(present, reason):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def shared(needs):
    needs(SHARED.is_dir(), "the reference data is not in ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def compiled(needs):
    from eigenlens._core import kernels

    needs(kernels.compiled, "the kernels were not built, for want of a C compiler")
    return kernels.compiled


@pytest.fixture(params=["kernels", "numpy"])
def either_path(request, monkeypatch):
    """Runs a test with the compiled kernels, and again as if they had not been built."""
    module = request.getfixturevalue("compiled") if request.param == "kernels" else None
    monkeypatch.setattr("eigenlens._core.kernels.compiled", module)
    return module


@pytest.fixture(scope="session")
def reference(shared):
    return lambda name: json.loads((shared / "references" / f"{name}.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="session")
def treasury(shared):
    import eigenlens as el

    return el.fit(shared / "treasury/fred_2022.csv", changes="relative")


@pytest.fixture(scope="session")
def lab():
    import eigenlens as el

    return el.fit(ROOT / "examples/lab.csv")


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs the command line in this process, and returns its exit code and both streams."""
    from eigenlens._cli import main

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["eigenlens", *map(str, arguments)])
        monkeypatch.setattr("signal.signal", lambda *_: None)
        with pytest.raises(SystemExit) as ended:
            main()
        return SimpleNamespace(code=ended.value.code or 0, **capsys.readouterr()._asdict())

    return run


@pytest.fixture
def write(tmp_path):
    def to_file(content, name="table.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return to_file


@pytest.fixture
def following_advice(cli):
    """Fits with the flags that errors and doubts offer, until `done` or none is offered. Returns the JSON and flags."""

    def run(*arguments, rounds=1, done=lambda fit: False):
        added = []
        for _ in range(rounds + 1):
            ran = cli("fit", *arguments, *added, "--json")
            if ran.code:
                assert ran.err.splitlines()[-1].startswith("Try: "), ran.err
                added += shlex.split(ran.err.splitlines()[-1])[1:]
                continue
            fit = json.loads(ran.out)
            fix = [word for found in fit["notes"] for word in found["fix"]]
            if not fix or done(fit):
                return fit, added
            added += fix
        pytest.fail(f"Still not settled by {added}: {ran.err}")

    return run
