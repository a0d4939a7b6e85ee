import json
import os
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
NO_SHARED = "the reference data is not in ../shared/data"


def pytest_configure():
    import matplotlib  # now, since the command line clears MPLBACKEND, and Windows would then open windows

    matplotlib.use("agg")


@pytest.fixture(autouse=True)
def _figures_closed():
    yield
    if (pyplot := sys.modules.get("matplotlib.pyplot")) is not None:
        pyplot.close("all")


@pytest.fixture(scope="session")
def needs():
    """Skip when something from outside the project is absent, unless EIGENLENS_NO_SKIPS is set."""

    def check(present, reason):
        if not present:
            (pytest.fail if os.environ.get("EIGENLENS_NO_SKIPS") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def shared(needs):
    needs(SHARED.is_dir(), NO_SHARED)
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
def reference(needs):
    """Another tool's answers. Those for the wine and iris data are in every clone."""

    def load(name):
        path = ROOT / "tests/references" / f"{name}.json"
        path = path if path.exists() else SHARED / "references" / path.name
        needs(path.exists(), NO_SHARED)
        return json.loads(path.read_text(encoding="utf-8"))

    return load


@pytest.fixture(scope="session")
def data_file(needs, tmp_path_factory):
    """A file of the reference data. The wine and iris tables are written from scikit-learn's copies."""

    from sklearn.datasets import load_iris, load_wine

    def find(name):
        if name not in ("tables/wine.csv", "tables/iris.csv"):
            needs(SHARED.is_dir(), NO_SHARED)
            return SHARED / name
        path = tmp_path_factory.mktemp("tables") / Path(name).name
        found, group = (load_wine, "cultivar") if path.stem == "wine" else (load_iris, "Species")
        data = found(as_frame=True)
        table = data.data.assign(**{group: data.target_names[data.target]})
        table.set_axis(table.index + 1).to_csv(path, index_label="id")
        return path

    return find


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

    from support import shell_words  # NumPy is to load after the settings above

    def run(*arguments, rounds=1, done=lambda fit: False):
        added = []
        for _ in range(rounds + 1):
            ran = cli("fit", *arguments, *added, "--json")
            if ran.code:
                assert ran.err.splitlines()[-1].startswith("Try: "), ran.err
                added += shell_words(ran.err.splitlines()[-1])[1:]
                continue
            fit = json.loads(ran.out)
            fix = [word for found in fit["notes"] for word in found["fix"]]
            if not fix or done(fit):
                return fit, added
            added += fix
        pytest.fail(f"Still not settled by {added}: {ran.err}")

    return run
