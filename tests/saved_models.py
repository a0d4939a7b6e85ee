"""One simulated model of each kind, and the answers that a saved copy of it must keep giving.

To freeze a format version, run this file with the release that writes it:

    python tests/saved_models.py tests/fixtures/version2
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import eigenlens as el


def factors(rows, columns, seed):
    # RandomState's stream is the same in every NumPy release.
    loadings, rng = np.random.RandomState(0).standard_normal((3, columns)), np.random.RandomState(seed)
    return (rng.standard_normal((rows, 3)) @ loadings + 0.3 * rng.standard_normal((rows, columns)) + 20).round(4)


def table(rows, seed):
    return pd.DataFrame(factors(rows, 6, seed), columns=list("abcdef"))


def curve(rows, seed):
    levels = (factors(rows, 5, seed) - 20).cumsum(axis=0) / 50 + 4
    dates = pd.bdate_range("2024-01-01", periods=rows).strftime("%Y-%m-%d")
    return pd.DataFrame(levels, columns=["10Y", "1Y", "2Y", "30Y", "5Y"]).assign(date=dates).iloc[::-1]


def genes(samples, seed):
    upright = pd.DataFrame(factors(samples, 12, seed).T, columns=[f"s{number}" for number in range(samples)])
    return upright.assign(gene=[f"g{number}" for number in range(12)], length=np.arange(12) ** 2 + 300.5)


def gappy(rows, seed):
    values = table(rows, seed)
    return values.mask(np.random.RandomState(seed).random_sample(values.shape) < 0.08).assign(rare=np.nan)


def coded(rows, seed):
    return gappy(rows, seed).drop(columns="rare").fillna(-999)


def sites(rows, seed):
    ids = [f"S{number:03}" for number in range(rows)]
    return table(rows, seed).assign(id=ids, site=np.resize(["x", "y", "z"], rows), batch=np.resize([1, 2], rows))


def images(count, seed):
    return factors(count, 48, seed).reshape(count, 4, 4, 3)


def counts(samples, seed):
    upright = genes(samples, seed).drop(columns="length").set_index("gene")
    return np.exp(upright / 4).round().reset_index()


def long_prices(days, seed):
    wide = table(days, seed).set_axis(pd.bdate_range("2024-01-01", periods=days, name="date"))
    return wide.melt(ignore_index=False, var_name="ticker", value_name="close").reset_index()


def with_subjects():
    """It keeps more components than it screens with."""
    rows = table(12, 1).iloc[np.arange(48) // 4].reset_index(drop=True).select_dtypes("number")
    rows += rows.std().to_numpy() * 0.5 * np.random.default_rng(0).standard_normal(rows.shape)
    rows.iloc[::7, 1] = np.nan
    return el.fit(
        rows.assign(
            mouse=[f"m{at // 4}" for at in range(48)],
            diet=np.repeat(["fat", "lean"], 24),
            age=np.arange(48) // 4 % 5 + 0.5,
        ),
        supplementary="age",
    )


def with_sample_sheet():
    rows = sites(60, 1)
    choices = {"where": {"site": ["x", "y"]}, "drop_rows": "S003"}
    return el.fit(rows[["id", *"abcde"]], 2, annotations=rows[["id", "site", "f"]].iloc[::-1], **choices)


def survey(rows, seed):
    """With a row to skip, ratings in words, bounds, units, and a gap code that is left as a doubt."""
    values = table(rows, seed).round(2)
    values = values.assign(a=pd.qcut(values["a"], 3, labels=LEVELS), b=values["b"].map("{} mg".format))
    values = values.assign(c=values["c"].astype(str).mask(values["c"] < 19.5, "<19.5"))
    values.loc[: rows // 20, "d"] = -999
    header, body = values.to_csv(index=False).split("\n", 1)
    path = Path(SCRATCH.name) / f"survey{seed}.csv"
    path.write_text(f"{header}\nQ1,Q2,Q3,Q4,Q5,Q6\n1,2,3,4,5,6\n{body}", newline="")
    return path


def read_survey():
    reading = {"levels": LEVELS, "below_limit": "half", "strip_suffixes": True}
    return el.fit(el.read(survey(60, 1), header_row=[1, 2], skip_rows=3, **reading), 2)


def spoiled(rows, seed):
    values = table(rows, seed)
    values.iloc[::10, :2] += 25
    return values


def field(months, seed):
    import xarray as xr

    places = {"time": pd.date_range("2000", periods=months, freq="MS"), "lat": [60.0, 30, 0], "lon": [0, 10, 20, 30]}
    maps = xr.DataArray(factors(months, 12, seed).reshape(months, 3, 4), places, attrs={"units": "K"})
    return maps.where((maps["lon"] < 30) | (maps["lat"] > 0))


SCRATCH = tempfile.TemporaryDirectory()
LEVELS = ["low", "medium", "high"]
COUNT_STEPS = ["size-factors", "log2:1", "top:8"]
SPECTRUM_STEPS = ["sqrt", "total:100", "length", "clr", "snv", "savgol:5:2:1"]

# Each kind's fit, and new rows for it.
KINDS = {
    "changes": (lambda: el.fit(curve(60, 1), 3, changes="diff", scale=False), lambda: curve(6, 2)),
    "transposed": (lambda: el.fit(genes(20, 1), 3, transpose=True, exclude="length"), lambda: genes(4, 2)),
    "images": (lambda: el.fit(images(30, 1), 4), lambda: images(3, 2)),
    "gaps": (lambda: el.fit(gappy(80, 1), 3), lambda: gappy(8, 2)),
    "dropped": (lambda: el.fit(gappy(80, 1), 3, missing="drop"), lambda: gappy(8, 2)),
    "groups": (lambda: el.fit(sites(60, 1), 2, groups=["site", "batch"], supplementary="f"), lambda: sites(5, 2)),
    "weights": (lambda: el.fit(table(60, 1).assign(w=np.linspace(0.5, 2, 60)), 2, weights="w"), lambda: table(5, 2)),
    "missing_values": (lambda: el.fit(el.read(coded(80, 1), missing_values=-999), 3), lambda: coded(8, 2)),
    "wide": (lambda: el.fit(factors(25, 210, 1), 3), lambda: factors(4, 210, 2)),
    "whitened": (lambda: el.fit(table(60, 1), variance=0.95, whiten=True, ddof=0), lambda: table(5, 2)),
    "positions": (lambda: el.fit(factors(60, 6, 1), 2, columns=[5, 2, 0], center=False), lambda: factors(4, 6, 2)),
    "counts": (lambda: el.fit(counts(20, 1), 3, transpose=True, steps=COUNT_STEPS), lambda: counts(4, 2)),
    "spectra": (lambda: el.fit(factors(30, 20, 1), 3, steps=SPECTRUM_STEPS, scale="pareto"), lambda: factors(4, 20, 2)),
    "logs": (lambda: el.fit(table(60, 1), 2, steps=["log@a,b", "log10:1@c"]), lambda: table(5, 2)),
    "long": (
        lambda: el.fit(long_prices(200, 1), 2, pivot="ticker", since="2024-02", every="week", changes="log"),
        lambda: long_prices(25, 2),
    ),
    "survey": (read_survey, lambda: survey(9, 2)),
    "robust": (lambda: el.fit(spoiled(80, 1), 3, robust=True), lambda: spoiled(5, 2)),
    "categories": (lambda: el.fit(sites(60, 1), 3, categorical=["site", "batch"], steps="log"), lambda: sites(5, 2)),
    "halflife": (lambda: el.fit(curve(60, 1), 3, changes="diff", halflife=20), lambda: curve(6, 2)),
    "subjects": (with_subjects, lambda: table(5, 2)),
    "field": (lambda: el.fit(field(48, 1), 2, steps="anomaly,detrend"), lambda: field(5, 2)),
    "column_weights": (lambda: el.fit(table(60, 1), 2, column_weights={"a": 2, "f": 0}), lambda: table(5, 2)),
    "sample_sheet": (with_sample_sheet, lambda: table(5, 2)),
}


def numbers_of(rows):
    return rows.select_dtypes("float") if isinstance(rows, pd.DataFrame) else rows


def answers(model, new):
    judged = el.outliers(model, new)
    scored = judged["t2"].notna().to_numpy()  # the releases left out the other rows, which are now empty
    judged = judged[scored]
    found = {
        "eigenvalues": model.variance["eigenvalue"],
        "scores": np.asarray(model.transform(new))[scored],
        "first_rebuilt_row": np.asarray(numbers_of(model.reconstruct(new)))[scored][0].ravel()[:12],
        "t2_and_q": judged[["t2", "q"]],
        "limits": judged[["t2_limit", "q_limit"]].iloc[0],
    }
    if "grouped by" in model.summary():
        found |= {"v_test": el.describe_groups(model).v_test, "supplementary": el.supplementary(model)}
    numbers = {name: np.asarray(values).tolist() for name, values in found.items()}
    return {"numbers": numbers, "columns": model.columns[:12], "notes": model.to_dict()["notes"]}


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    for kind, (fit, new) in KINDS.items():
        model = fit()
        model.save(folder / f"{kind}.pca")
        (folder / f"{kind}.json").write_text(json.dumps(answers(model, new())) + "\n", encoding="utf-8")
