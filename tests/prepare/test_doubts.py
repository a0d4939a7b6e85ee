"""What looks wrong is fitted as it stands, and comes with the flags that settle it. Tidy tables raise no doubt."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import by_svd, doubts, factor_data, note, small_batches

import eigenlens as el

NAMES = ["grain", "ore", "timber", "fish", "cloth"]
TIDY = pd.DataFrame(factor_data(40, 5) + 30, [f"land{row}" for row in range(40)], NAMES).round(2).rename_axis("land")
RNG = np.random.default_rng(0)


def with_row(label, cells, at=20, table=TIDY):
    row = pd.DataFrame([np.asarray(cells)], pd.Index([label], name=table.index.name), table.columns)
    return pd.concat([table[:at], row, table[at:]])


def assert_is_tidy(fit, values=TIDY):
    expected = by_svd(values, scale=True)[0]
    assert fit["n_rows"] == len(values)
    np.testing.assert_allclose(fit["eigenvalues"][:3], expected[:3], rtol=1e-9)


@pytest.mark.parametrize("kind", ["files", "columns"])
def test_every_known_layout_is_right_or_becomes_so(shared, following_advice, kind):
    faults = shared.parent / "faults"
    for name, case in json.loads((faults / f"{kind}.json").read_text()).items():

        def is_right(fit, case=case):
            size = (fit["n_rows"], len(fit["columns"]))
            return size == (case["n_rows"], case["n_columns"]) and np.allclose(fit["shares"][:3], case["shares"])

        fit, _ = following_advice(faults / kind / case["files"][0], *case["options"], done=is_right)
        assert is_right(fit), name


@pytest.mark.parametrize(
    "name",
    [
        *(f"tables/{name}.csv" for name in ("iris", "wine", "usarrests", "harman5", "hbk", "orange")),
        "tables/champions.tsv",
        *(f"treasury/{name}.csv" for name in ("fred_2022", "par_curve_2022", "par_curve_2023", "h15_1962_2024")),
        "treasury/fred_2015_2025",
        "process/d00_te.dat",
    ],
)
def test_tidy_files_raise_no_doubt(shared, name):
    assert doubts(el.fit(shared / name, missing="drop", strict=True)) == {}


def test_real_files_that_deserve_a_doubt(shared):
    untidy = shared / "untidy"
    assert doubts(el.fit(untidy / "AirQualityUCI.csv", missing="drop"))["gap_code"] == ["--missing-values=-200"]
    genes = el.fit(untidy / "GSE37704_featurecounts.csv", transpose=True)
    assert doubts(genes) == {"odd_column": ["--exclude", "length"]}
    assert doubts(el.fit(shared / "tables/gasoline_nir.csv")) == {"odd_column": ["--supplementary", "octane"]}
    assert doubts(el.fit(untidy / "temperat_france_latin1.csv"))["year_or_place"] == ["--supplementary", "Lati,Long"]


@given(
    seed=st.integers(0, 10**6),
    rows=st.integers(12, 300),
    columns=st.integers(2, 12),
    kind=st.sampled_from(["normal", "uniform", "ratings", "counts", "walks"]),
)
def test_ordinary_simulated_tables_raise_no_doubt(seed, rows, columns, kind):
    rng, shape = np.random.default_rng(seed), (rows, columns)
    values = {
        "normal": factor_data(rows, columns, seed=seed).round(2),
        "uniform": rng.uniform(0, 100, shape).round(1),
        "ratings": rng.integers(1, 6, shape),
        "counts": rng.poisson(rng.uniform(2, 50, columns), shape),
        "walks": (100 + rng.standard_normal(shape).cumsum(axis=0)).round(2),
    }[kind]
    assert doubts(el.fit(pd.DataFrame(values, columns=list("abcdefghijkl"[:columns])))) == {}


@pytest.mark.parametrize("code", [-999, -99.99, 9999, -200, -1, 1e30])
def test_a_gap_code(write, following_advice, code):
    coded = TIDY.copy()
    coded.iloc[[3, 9, 17], 1] = code
    assert_is_tidy(following_advice(write(coded.to_csv()), "--missing", "drop")[0], TIDY.drop(TIDY.index[[3, 9, 17]]))
    assert list(doubts(el.fit(coded.to_numpy(np.float32)))) == ["gap_code"]


def test_two_gap_codes_and_one_that_is_a_value_elsewhere():
    ratings = pd.DataFrame(RNG.integers(1, 6, (60, 3)), columns=list("abc")).assign(
        age=[99, *RNG.integers(60, 101, 59)]
    )
    ratings.loc[[1, 2], "a"], ratings.loc[5, "a"] = 99, 98
    model = el.fit(ratings)
    assert doubts(model) == {"gap_code": ["--missing-values", "98,99"]}
    assert "would empty cells of age too" in note(model, "gap_code")


ODD_ROWS = {
    "world": with_row("World", TIDY.sum().round(1)),
    "world and a region": with_row("Rich", TIDY[::3].sum(), 5, with_row("World", TIDY.sum())),
    "subtotal below its rows": with_row("North", TIDY[12:20].sum()),
    "subtotal above its rows": with_row("North", TIDY[20:23].sum()),
    "a total of more than is listed": with_row("Total", 1.3 * TIDY.sum(), 40),
    "an average": with_row("Average", TIDY.mean(), 0),
    "an unnamed mean and what follows": with_row("±", TIDY.std().round(2), 41, with_row("Ø", TIDY.mean().round(2), 40)),
    "a detection limit": with_row("Detection limit", [20.5, 21, 19, 22, 20], 0),
    "another size": with_row("factor", [1000, 1000.5, 0.001, 1e4, 500]),
    "codes": with_row("code", [28, 29, 30, 31, 32], 0),
}


@pytest.mark.parametrize("kind", ODD_ROWS)
def test_rows_that_are_no_observations(write, tmp_path, following_advice, kind):
    table = ODD_ROWS[kind]
    assert el.fit(table).n_rows == len(table)
    table.to_parquet(tmp_path / "t.parquet")
    for path, flag in ((write(table.to_csv()), "--skip-rows"), (tmp_path / "t.parquet", "--drop-rows")):
        fit, added = following_advice(path)
        assert_is_tidy(fit)
        assert added[0] == flag


def test_an_undated_row_among_dates_is_named_also_where_it_stops_the_fit(write, following_advice):
    dated = TIDY.set_axis(pd.date_range("2024-01-01", periods=40).strftime("%Y-%m-%d").rename("date"))
    path = write(with_row("Transform:", [29.5, 30, 31, 30, 29], 0, dated).to_csv())
    assert_is_tidy(following_advice(path)[0])
    assert_is_tidy(following_advice(path, "--changes", "diff")[0], TIDY.diff()[1:])


ODD_COLUMNS = {
    "class": {"kind": np.sort(RNG.integers(1, 4, 40))},
    "yes or no": {"treated": RNG.integers(0, 2, 40)},
    "year": {"SurveyYear": RNG.integers(1990, 2020, 40)},
    "place": {"lat": RNG.uniform(40, 50, 40), "long": RNG.uniform(0, 9, 40)},
    "code": {"zip_code": RNG.integers(10000, 99999, 40)},
    "leading zeros": {"area": [f"{number:05}" for number in RNG.integers(0, 20000, 40)]},
    "sum": {"all, together": TIDY.sum(axis=1).round(2)},
    "mean": {"Average": TIDY.mean(axis=1).round(2)},
    "calendar": {"YEAR": RNG.integers(2000, 2003, 40), "MO": RNG.integers(1, 13, 40), "DY": RNG.integers(1, 29, 40)},
    "several": {"Year": RNG.integers(1990, 2020, 40), "batch": np.arange(40) % 3, "site": ["x", "y"] * 20},
}


@pytest.mark.parametrize("kind", ODD_COLUMNS)
def test_columns_that_are_no_measurements(write, following_advice, kind):
    path = write(TIDY.assign(**ODD_COLUMNS[kind]).to_csv())
    assert len(el.fit(path).columns) > 5
    assert_is_tidy(following_advice(path)[0])
    assert doubts(el.fit(path, columns=el.fit(path).columns, strict=True)) == {}


def test_a_column_unlike_the_samples_whatever_they_are_called():
    depth = RNG.lognormal(5, 1.5, (200, 1))
    counts = pd.DataFrame(RNG.poisson(depth * RNG.uniform(0.5, 2, 5)), columns=NAMES).rename("gene{}".format)
    assert doubts(el.fit(counts, transpose=True)) == {}
    with_size = counts.assign(size=RNG.integers(100, 900, 200))
    assert doubts(el.fit(with_size, transpose=True)) == {"odd_column": ["--exclude", "size"]}


def test_a_row_of_class_numbers_under_transpose(write, following_advice):
    wide = pd.DataFrame(factor_data(40, 12) + 30).add_prefix("met")
    turned = pd.concat([pd.Series([1, 2] * 20, name="Label"), wide], axis=1).T.add_prefix("s")
    fit, added = following_advice(write(turned.to_csv()), "--transpose")
    assert_is_tidy(fit, wide)
    assert added == ["--groups", "Label"]


@pytest.mark.parametrize("dated", [False, True])
def test_a_long_table(write, following_advice, dated):
    wide = TIDY.set_axis(pd.date_range("2024-01-01", periods=40, name="day")) if dated else TIDY
    long = wide.melt(ignore_index=False, var_name="good", value_name="close")
    assert_is_tidy(following_advice(write(long.to_csv()))[0])
    assert doubts(el.fit(long)) == {"long_table": ["--pivot", "good"]}
    if dated:
        path = write(long.assign(volume=RNG.uniform(size=200)).to_csv())
        assert_is_tidy(following_advice(path, "--changes", "diff")[0], TIDY.diff()[1:])


def test_a_long_table_with_two_keys_and_further_numbers(write, following_advice, tmp_path):
    keyed = TIDY.set_axis(pd.MultiIndex.from_product([list("abcdefgh"), range(2016, 2021)], names=["land", "year"]))
    long = keyed.melt(ignore_index=False, var_name="indicator").assign(updated="2024-03-01", limit=0.5)
    fit, added = following_advice(write(long.to_csv()))
    assert_is_tidy(fit)
    assert added == ["--pivot", "indicator", "--index", "land,year", "--columns", "value"]
    assert_is_tidy(following_advice(write(long.to_csv()), "--pivot", "indicator", "--columns", "value")[0])
    el.fit(write(long.to_csv()), pivot="indicator", index="land,year", columns="value").save(tmp_path / "m.pca")
    assert el.load(tmp_path / "m.pca").transform(long.reset_index()).index[1] == "a 2017"


def test_codes_above_a_rating_scale_and_bounds_that_are_none():
    ratings = pd.DataFrame(RNG.integers(1, 6, (200, 3)), columns=list("abc"))
    ratings.loc[[3, 4], "a"], ratings.loc[7, "a"] = 9, 8
    assert doubts(el.fit(ratings)) == {"gap_code": ["--missing-values", "8,9"]}
    floor, share = TIDY["ore"].mask(np.arange(40) < 9, 0.25), (TIDY["fish"] / 300).mask(np.arange(40) > 30, 1)
    assert doubts(el.fit(TIDY.assign(ore=floor, fish=share))) == {}


def test_a_design_with_several_measurements_is_no_long_table():
    assert doubts(el.fit(TIDY.assign(site=np.repeat(list("abcdefghij"), 4), season=list("wxyz") * 10))) == {}


def test_ratings_in_words(write, following_advice):
    words = np.array(["Strongly disagree", "Somewhat disagree", "Neither agree nor disagree", "Agree"])
    ranks = RNG.integers(0, 4, (40, 3))
    answers = pd.DataFrame(words[ranks], columns=list("xyz"))
    assert_is_tidy(following_advice(write(answers.to_csv(index=False)))[0], ranks)
    assert list(doubts(el.fit(answers.assign(a=TIDY["ore"].to_numpy())))) == ["ratings"]


def test_units_that_touch_their_numbers(write, following_advice):
    assert_is_tidy(following_advice(write(TIDY.assign(ore=TIDY["ore"].map("{}kg".format)).to_csv()))[0])


@pytest.mark.parametrize(
    "second",
    [
        "\nLast year\n" + TIDY[:5].to_csv(),
        "\n" + TIDY[:6].set_axis(list("vwxyz"), axis=1).to_csv(),
        "Notes on prices\n" + TIDY[:6].assign(u=1, v=2).to_csv(),
        "\nLonger\n" + pd.concat([TIDY] * 3).iloc[:, :2].set_axis(["p", "q"], axis=1).to_csv(),
    ],
    ids=["same header", "other names", "wider", "narrower and longer"],
)
def test_a_second_table(write, following_advice, second):
    path = write(TIDY.to_csv() + second)
    assert_is_tidy(following_advice(path)[0])
    with small_batches():
        many = pd.concat([TIDY] * 12)
        assert_is_tidy(following_advice(write(many.to_csv() + second * 8))[0], many)


def test_doubts_come_first_and_are_saved(write, tmp_path):
    table = ODD_ROWS["world"].rename(index={"World": "<b>World"}).assign(**{"<i>year": RNG.integers(1990, 2020, 41)})
    model = el.fit(write(table.to_csv()))
    model.save(tmp_path / "m.pca")
    for same in (model, el.load(tmp_path / "m.pca"), pickle.loads(pickle.dumps(model))):
        assert [found.fix for found in same.notes[:3]] == [("--skip-rows", "22"), ("--supplementary", "<i>year"), ()]
        assert same.summary().startswith("Doubt: ")
        assert same.summary().splitlines()[3] == "  Try: supplementary=['<i>year']"
    page = el.report(model, tmp_path / "r.html").read_text()
    assert page.index("skip_rows=[22]") < page.index('class="headline"')
    assert "<i>year" not in page and "<b>World" not in page


def test_strict_makes_doubts_errors(write, cli):
    path = write(ODD_ROWS["world"].to_csv())
    for fit in (el.fit, lambda data, **options: el.rolling(data, 20, **options)):
        with pytest.raises(el.DataError, match=r"sum of other rows(.|\n)*\nTry: skip_rows=\[22\]$") as raised:
            fit(path, strict=True)
        assert pickle.loads(pickle.dumps(raised.value)).fix == raised.value.fix == ("--skip-rows", "22")
    assert (cli("fit", path, "--strict").code, cli("fit", path, "--strict", "--skip-rows", 22).code) == (2, 0)
    assert el.fit(path, strict=True, drop_rows="World").n_rows == 40
    assert el.DataError("No flag helps.").fix == ()


def test_a_doubt_about_a_large_array_survives_its_reuse_and_says_that_it_sampled():
    values = factor_data(200_000, 4)
    values[::50, 2] = -999
    model = el.fit(values)
    values[:] = 0
    assert "judged from" in note(model, "gap_code")
