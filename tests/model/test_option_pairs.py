"""Every pair of options gives the answer that pandas and NumPy give, or is refused; also streamed, and once saved."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.signal import savgol_filter
from support import factor_data, small_batches

import eigenlens as el

MEASURED = list("abcdefg")
FAULTY_ROWS = [100, 205]
OPTIONS = {
    "where": {"where": {"site": ["A", "B"]}},
    "drop_rows": {"drop_rows": ["2020-01-04", "2020-02-01"]},
    "since": {"since": "2020-01-20"},
    "every": {"every": "week"},
    "log": {"steps": ["log"]},
    "savgol": {"steps": ["savgol:5:3:0"]},
    "top": {"steps": ["top:5"]},
    "changes": {"changes": "diff"},
    "halflife": {"halflife": 150},
    "weights": {"weights": "count"},
    "robust": {"robust": True},
    "gaps": {},
    "drop": {"missing": "drop"},
    "categorical": {"categorical": "kind"},
    "pareto": {"scale": "pareto"},
    "uncentred": {"center": False},
    "whiten": {"whiten": True},
}
REFUSED = [{"categorical", other} for other in ("savgol", "top", "changes", "robust", "pareto", "uncentred")]


def table(with_gaps):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(factor_data(400, 7) * np.linspace(1, 3, 7) + 60, columns=MEASURED)
    frame.loc[FAULTY_ROWS, "b"] += 40
    if with_gaps:
        frame.loc[rng.choice(400, 12), "c"] = np.nan
    return frame.assign(
        date=pd.date_range("2020-01-01", periods=400),
        site=rng.choice(list("ABC"), 400),
        kind=rng.choice(["x", "y", "z"], 400),
        count=rng.integers(1, 4, 400),
    )


def arguments(pair):
    given = {name: value for option in pair for name, value in OPTIONS[option].items()}
    steps = [step for option in pair for step in OPTIONS[option].get("steps", [])]
    return given | {"steps": steps, "columns": MEASURED}


def prepared_by_pandas(frame, pair):
    """The rows and their weights, in the order that the manual gives."""
    rows = frame.set_index("date")
    rows = rows[rows["site"] != "C"] if "where" in pair else rows
    rows = (
        rows.drop(pd.to_datetime(OPTIONS["drop_rows"]["drop_rows"]), errors="ignore") if "drop_rows" in pair else rows
    )
    rows = rows["2020-01-20":] if "since" in pair else rows
    rows = rows.dropna() if "drop" in pair else rows
    rows = rows.groupby(rows.index.to_period("W")).tail(1) if "every" in pair else rows
    values = np.log(rows[MEASURED]) if "log" in pair else rows[MEASURED]
    weights = rows["count"] if "weights" in pair else pd.Series(1, rows.index)
    if "savgol" in pair:
        values = pd.DataFrame(savgol_filter(values.interpolate(axis=1), 5, 3), rows.index, MEASURED).where(
            values.notna()
        )
    if "top" in pair:
        values = values.loc[:, values.loc[values.index.repeat(weights)].var().rank(ascending=False) <= 5]
    if "changes" in pair:
        values, weights = values.diff().iloc[1:], weights.iloc[1:]
    if "categorical" in pair:
        values = values.join(pd.get_dummies(rows["kind"], prefix="kind", prefix_sep="=", dtype=float))
    return values, weights * (0.5 ** (np.arange(len(values))[::-1] / 150) if "halflife" in pair else 1)


def shares_by_numpy(values, weights, pair):
    mean = np.average(values, axis=0, weights=weights)
    rows = (values - (0 if "uncentred" in pair else mean)).to_numpy()
    covariance = np.average(rows[:, :, None] * rows[:, None, :], axis=0, weights=weights)
    scale = np.diag(covariance) ** (0.25 if "pareto" in pair else 0.5)
    coded = values.columns.str.startswith("kind=")
    scale[coded] = np.sqrt(mean[coded])
    eigenvalues = np.linalg.eigvalsh(covariance / np.outer(scale, scale))[::-1]
    return eigenvalues / eigenvalues.sum()


@pytest.mark.parametrize("pair", combinations(OPTIONS, 2), ids="+".join)
def test_a_pair_of_options(pair, tmp_path):
    frame, path = table("gaps" in pair or "drop" in pair), tmp_path / "table.csv"
    frame.to_csv(path, index=False)
    if set(pair) in REFUSED:
        with pytest.raises(el.DataError, match="categor"):
            el.fit(path, 3, **arguments(pair))
        return
    model = el.fit(path, 3, **arguments(pair))
    values, weights = prepared_by_pandas(frame, pair)
    completed = model.prepared()
    np.testing.assert_allclose(completed[values.columns].where(values.notna()), values, rtol=1e-9, atol=1e-9)
    if "robust" in pair:
        trusted = el.outliers(model)["trusted"]
        assert trusted.mean() > 0.85
        assert not trusted[trusted.index.isin(frame["date"][FAULTY_ROWS])].any()
        weights = weights * trusted
    np.testing.assert_allclose(model.variance["share"][:3], shares_by_numpy(completed, weights, pair)[:3], rtol=1e-8)

    with small_batches():
        streamed = el.fit(path, 3, **arguments(pair))
        np.testing.assert_allclose(streamed.scores, model.scores, atol=1e-6)

    model.save(tmp_path / "model.pca")
    loaded = el.load(tmp_path / "model.pca")
    assert loaded.summary() == model.summary()
    pd.testing.assert_frame_equal(el.outliers(loaded, path), el.outliers(model, path))
    pd.testing.assert_frame_equal(loaded.reconstruct(path), model.reconstruct(path))
    if not {"changes", "every"} & set(pair):  # with these a row depends on its neighbours, which new data keeps
        np.testing.assert_allclose(loaded.transform(path).loc[model.scores.index], model.scores, atol=1e-6)
