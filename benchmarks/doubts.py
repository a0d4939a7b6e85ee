"""How often the rules about columns hit and miss on public tables, under their own headings and under nonsense."""

from pathlib import Path

import numpy as np
import pandas as pd
import sklearn.datasets
import statsmodels.api as sm

import eigenlens as el

DATA = Path(__file__).resolve().parents[2] / "shared/data"
# Model-labelled: the numeric columns that are no measurements. All others count as measurements.
NO_MEASUREMENTS = {
    "anes96": "vote",
    "ccard": "OWNRENT",
    "committee": "PRESTIGE",
    "copper": "TIME",
    "cpunish": "SOUTH",
    "elnino": "YEAR",
    "fair": "occupation occupation_husb",
    "grunfeld": "year",
    "heart": "censors",
    "interest_inflation": "year quarter",
    "longley": "YEAR",
    "macrodata": "year quarter",
    "modechoice": "individual mode choice",
    "nile": "year",
    "randhie": "idp hlthg hlthf hlthp",
    "spector": "PSI GRADE",
    "sunspots": "YEAR",
    "sklearn iris": "target",
    "sklearn wine": "target",
    "sklearn breast_cancer": "target",
    "sklearn diabetes": "sex",
    "sklearn digits": "target",
    "gasoline_nir": "octane",
    "temperat_france_latin1": "Lati Long Moye",
    "china_urban_consumption_gbk": "序号 s",
}


def tables():
    for name in dir(sm.datasets):
        if hasattr(module := getattr(sm.datasets, name), "load_pandas"):
            yield name, module.load_pandas().data
    for name in ("iris", "wine", "breast_cancer", "diabetes", "digits", "linnerud"):
        raw = {"scaled": False} if name == "diabetes" else {}
        yield f"sklearn {name}", getattr(sklearn.datasets, f"load_{name}")(as_frame=True, **raw).frame
    for path in sorted(DATA.glob("tables/*")):
        yield (
            path.stem,
            pd.read_csv(path, sep="\t" if path.suffix == ".tsv" else ",").drop(
                columns=["id", "Unnamed: 0"], errors="ignore"
            ),
        )
    yield "temperat_france_latin1", pd.read_csv(DATA / "untidy/temperat_france_latin1.csv", sep=";", encoding="latin-1")
    yield "china_urban_consumption_gbk", pd.read_csv(DATA / "untidy/china_urban_consumption_gbk.csv", encoding="gbk")
    yield "process", pd.read_csv(DATA / "process/d00_te.dat", sep=r"\s+", header=None).add_prefix("v")
    yield "treasury", pd.read_csv(DATA / "treasury/par_curve_2023.csv")


def set_aside(table):
    """The columns that a fit leaves out of its own accord or advises against, and its count of other doubts."""
    found = el.inspect(table)
    advised = {
        name
        for note in found.notes
        for key in ("groups", "supplementary", "exclude")
        for name in note.options.get(key, ())
    }
    unanalysed = set(found.columns.index[~found.columns["role"].isin(["analysed", "too empty"])])
    return advised | unanalysed, sum(note.code == "gap_code" and bool(note.options) for note in found.notes)


def run():
    rng, rows = np.random.default_rng(0), {"their own": [], "nonsense": []}
    for name, table in tables():
        table = table.select_dtypes("number").reset_index(drop=True).rename(columns=str)
        odd = set(NO_MEASUREMENTS.get(name, "").split())
        for headings, results in rows.items():
            names = (
                list(table)
                if headings == "their own"
                else ["".join(rng.choice(list("bcdfgkpqvwxz"), 7)) for _ in table]
            )
            found, codes = set_aside(table.set_axis(names, axis=1))
            found = {own for own, given in zip(table, names, strict=True) if given in found}
            results.append((name, table.shape[1] - len(odd), odd, found, codes))
    print(
        f"\n{len(rows['nonsense'])} tables\n\n| Headings | Hits | False doubts | Tables with a false code for gaps"
        " |\n|---|---|---|---|"
    )
    for headings, results in rows.items():
        _, sound, odd, found, codes = zip(*results, strict=True)
        hits, false = (sum(map(len, map(keep, found, odd))) for keep in (set.intersection, set.difference))
        print(
            f"| {headings.capitalize()} | {hits} of {sum(map(len, odd))} | {false} of {sum(sound):,} | {sum(codes)} |"
        )
    for headings, results in rows.items():
        for kind, wrong in (("missed", lambda odd, found: odd - found), ("false", lambda odd, found: found - odd)):
            listed = [
                f"{name}: {', '.join(sorted(own))}" for name, _, odd, found, _ in results if (own := wrong(odd, found))
            ]
            print(f"\n{headings}, {kind}: {'; '.join(listed)}")
    simulated(rng)


def simulated(rng, repeats=200):
    """Tables of measurements alone, so that every doubt is false."""
    kinds = {
        "Decimals with one count": lambda n: np.column_stack([rng.normal(20, 2, (n, 5)).round(2), rng.poisson(1.5, n)]),
        "Counts": lambda n: rng.poisson(rng.uniform(0.5, 30, 8), (n, 8)),
        "Ratings": lambda n: (3 + rng.normal(size=(n, 1)) + rng.normal(size=(n, 12))).round().clip(1, 5),
        "Genotypes": lambda n: rng.binomial(2, rng.uniform(0.05, 0.5, 50), (n, 50)),
        "Whole amounts": lambda n: rng.lognormal(rng.uniform(3, 14, 8), rng.uniform(0.1, 1, 8), (n, 8)).round(),
    }
    print("\n| Simulated table | 20 rows | 100 rows |\n|---|---|---|")
    for kind, make in kinds.items():
        shares = [np.mean([has_doubt(make(n)) for _ in range(repeats)]) for n in (20, 100)]
        print(f"| {kind} | {' | '.join(f'{100 * share:.1f} %' for share in shares)} |")


def has_doubt(values):
    return any(note.options for note in el.inspect(pd.DataFrame(values).add_prefix("v")).notes)
