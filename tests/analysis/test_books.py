"""A rates desk's questions, each checked against plain NumPy on the same yields."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import codes

import eigenlens as el
from eigenlens._datasets import simulated_curve

CURVE = simulated_curve(260)
MOVES = CURVE.diff().iloc[1:]
BOOK = {"2Y": -2000, "5Y": 4500, "10Y": 1200}
PROFITS = -100 * MOVES[list(BOOK)] @ pd.Series(BOOK)


@pytest.fixture(scope="module")
def model():
    return el.fit(CURVE, 3, changes="diff", scale=False)


@pytest.fixture
def saved(model, tmp_path):
    model.save(tmp_path / "curve.pca")
    CURVE.to_csv(tmp_path / "yields.csv")
    return tmp_path / "curve.pca", tmp_path / "yields.csv"


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("year", range(2016, 2026))
def test_named_components_keep_their_meaning(shared, year, scale):
    files = sorted((shared / "treasury/fred_2015_2025").glob("*.csv"))
    fitted = el.fit(files, 3, changes="diff", scale=scale, since=str(year), until=str(year))
    level, slope, curvature = (el.shock(fitted, {name: 1})["move"] for name in ("level", "slope", "curvature"))
    assert (level > 0).all()
    assert slope["DGS30"] > slope["DGS2"]
    assert curvature[["DGS2", "DGS5"]].max() > curvature[["DGS6MO", "DGS30"]].mean()
    np.testing.assert_array_equal(np.sign(el.shock(fitted, {"PC2": 1})["move"]), np.sign(fitted.directions["PC2"]))


def test_one_small_loading_does_not_rename_the_slope(shared):
    fitted = el.fit(
        [shared / f"treasury/par_curve_{year}.csv" for year in (2022, 2023)], 3, changes="diff", scale=False
    )
    scenario = el.shock(fitted, {"slope": 1})
    assert scenario["move"]["30 Yr"] > scenario["move"]["1 Yr"]
    assert "Positive slope means steeper" in " ".join(scenario.attrs["notes"])


@given(level=st.floats(0.8, 0.995), horizon=st.integers(1, 20), scale=st.booleans(), count=st.integers(1, 10))
def test_value_at_risk(level, horizon, scale, count):
    found = el.value_at_risk(el.fit(CURVE, count, changes="diff", scale=scale), dv01=BOOK, level=level, horizon=horizon)
    normal, worst = stats.norm(0, PROFITS.std()), np.quantile(-PROFITS, level)
    z = stats.norm.ppf(level)
    expected = [
        [normal.ppf(level), PROFITS.std() * stats.truncnorm(z, np.inf).mean()],
        [worst, -PROFITS[worst - 1e-6 <= -PROFITS].mean()],
    ]
    np.testing.assert_allclose(
        found.loc[["normal", "historical"], ["var", "expected_shortfall"]],
        np.sqrt(horizon) * np.array(expected),
        rtol=1e-9,
    )


def test_factor_exposures_are_the_profits_of_the_shocks(model):
    found = el.value_at_risk(model, dv01=BOOK).attrs
    assert (found["horizon"], found["unit"]) == ("1 day", "the currency of the DV01s")
    values, vectors = np.linalg.eigh(MOVES.cov())
    level, slope = (vectors[:, at] * np.sqrt(values[at]) for at in (-1, -2))
    exposures = -100 * pd.Series(BOOK).reindex(CURVE.columns, fill_value=0)
    assert found["factor_exposures"]["level"] == pytest.approx(exposures @ level * np.sign(level.sum()))
    assert found["factor_exposures"]["slope"] == pytest.approx(exposures @ slope * np.sign(slope[-1] - slope[0]))


def test_value_at_risk_refuses_trending_levels_but_takes_moves_as_they_are(tmp_path):
    levels = el.fit(CURVE, 3)
    levels.save(tmp_path / "levels.pca")
    for fitted in (levels, el.load(tmp_path / "levels.pca")):
        with pytest.raises(el.DataError, match="this model is of levels"):
            el.value_at_risk(fitted, {"5Y": 1})
    moves = CURVE.diff().dropna()
    found = el.value_at_risk(el.fit(moves, 3), {"5Y": 1})
    assert found.loc["historical", "var"] == pytest.approx(np.quantile(-moves["5Y"], 0.99))


def test_a_loaded_model_needs_rows_for_the_historical_figures(model, saved):
    loaded, expected = el.load(saved[0]), el.value_at_risk(model, dv01=BOOK)
    np.testing.assert_allclose(el.value_at_risk(loaded, dv01=BOOK, data=saved[1]), expected)
    alone = el.value_at_risk(loaded, dv01=BOOK)
    np.testing.assert_allclose(alone.loc["normal"], expected.loc["normal"])
    assert alone.loc["historical"].isna().all()


@pytest.mark.parametrize(
    "options", [{}, {"changes": "relative"}, {"changes": "log"}, {"changes": "diff", "steps": "log"}]
)
@pytest.mark.parametrize("question", [el.risk, el.value_at_risk])
def test_dv01_is_refused_where_it_means_nothing(question, options):
    with pytest.raises(el.DataError, match="`changes='diff'`"):
        question(el.fit(CURVE, 3, **options), dv01=BOOK)


@pytest.mark.parametrize("factor", [0.01, 100])
def test_yields_that_are_not_in_percent_get_a_warning(factor):
    with pytest.warns(UserWarning, match="not yields in percent"):
        el.risk(el.fit(CURVE * factor, 3, changes="diff"), dv01=BOOK)


def test_basis_points_and_key_rates(model):
    scenario = el.shock(model, given={"10Y": "25bp"}, dv01={"10Y": 100, "4Y": 1000})
    np.testing.assert_allclose(scenario["move"], 0.25 * MOVES.cov()["10Y"] / MOVES["10Y"].var())
    in_bp = 100 * scenario["move"]
    assert scenario["pnl"].sum() == pytest.approx(-100 * 25 - 500 * in_bp["3Y"] - 500 * in_bp["5Y"])
    between = el.shock(model, given={"8Y": "-10 bp"})["move"]
    assert np.interp(8, [7, 10], between[["7Y", "10Y"]]) == pytest.approx(-0.1)
    with pytest.raises(el.DataError, match="beyond the model's"):
        el.risk(model, dv01={"50Y": 1})


@pytest.mark.parametrize(
    "text",
    [
        "tenor,dv01\n2Y,-2000\n5Y,4500\n10Y,1200\n",
        "2Y,-2000\n5Y,4500\n10Y,1200\n",
        "2Y,5Y,10Y\n-2000,4500,1200\n",
        "years,DV01\n2,-2000\n5,4500\n10,1200\n",
        "Maturity;PV01\n2 Yr;-2000,0\n5 Yr;4500,0\n10 Yr;1200,0\n",
        'Rates book\n\nBucket,DV01\n2y,"-2,000"\n5y,"4,000"\n5y,500\n10y,"1,200"\n',
        "Maturity (months),dv01\n24,-2000\n60,4500\n120,1200\n",
        "dv01,tenor\n-2000,2Y\n4500,5Y\n1200,10Y\n3700,Gesamtbuch\n",
        "As of,tenor,dv01\n2024-12-30,2Y,-2000\n2024-12-30,5Y,4500\n2024-12-30,10Y,1200\n",
        ",2Y,5Y,10Y,Net\nDV01,-2000,4500,1200,3700\n",
        "desk,2Y,5Y,10Y\nA,-2500,4000,1000\nB,500,500,200\n,-2000,4500,1200\n",
        "tenor,dv01\n2Y,-2000\n5Y,4500\n10Y,1200\nTotal,3701\n",
        "desk,2Y,5Y,10Y\nA,-2500,4000,1000\nB,500,500,200\nAll,-2001,4500,1200\n",
        "desk,2Y,5Y,10Y\nFirm,-2000,4500,1200\nA,-2500,4000,1000\nB,500,500,200\n",
        "desk,2Y,5Y,10Y\nA,-2500,4000,1000\nB,500,500,200\nTotal,-2000,4500,1200\n",
        "tenor,dv01\n2Y,-2000\n5Y,4500\n10Y,1200\nTotal,3700\n",
    ],
)
def test_a_book_in_a_file(model, write, text):
    assert el.risk(model, dv01=write(text))["variance"].sum() == pytest.approx(PROFITS.var())


def test_a_file_of_dv01s_is_not_read_as_exposures(model, write):
    with pytest.raises(el.DataError, match="wrong units"):
        el.risk(model, write("tenor,dv01\n2Y,-2000\n5Y,4500\n"))


def test_a_hedge_says_what_remains_and_when_it_is_fragile(shared):
    path = shared / "treasury/fred_2022.csv"
    fitted, moves = el.fit(path, 3, changes="diff", scale=False), pd.read_csv(path, index_col=0).dropna().diff()
    for legs, fragile in ((["2Y", "10Y"], False), (["20Y", "30Y"], True)):
        weights = el.hedge(fitted, "5Y", legs)
        assert weights.attrs["remaining_risk"] == pytest.approx(
            (moves[weights.index] @ weights).std() / moves["DGS5"].std()
        )
        assert ("ill-conditioned" in " ".join(weights.attrs["notes"])) == fragile


@pytest.mark.parametrize("changes", [None, "diff"])
def test_history(changes):
    fitted = el.fit(CURVE.iloc[::-1], 3, changes=changes)
    weights = el.hedge(fitted, "5Y", ["2Y", "10Y"])
    found, level = el.history(fitted, weights), (CURVE[weights.index] @ weights).to_numpy()
    np.testing.assert_array_equal(found.index, CURVE.index)
    np.testing.assert_allclose(found["level"], level)
    np.testing.assert_allclose(found["change"].iloc[1:], np.diff(level), atol=1e-12)
    for day in (5, 100, len(level) - 1):
        assert found["z_score"].iloc[day] == pytest.approx(stats.zscore(level[: day + 1], ddof=1)[-1])


def test_a_past_date_is_replayed(model):
    day = MOVES.index[40]
    assert el.shock(model, replay=day, dv01=BOOK)["pnl"].sum() == pytest.approx(PROFITS[day])
    np.testing.assert_allclose(el.shock(el.fit(CURVE), replay=f"{day:%Y-%m-%d}")["move"], MOVES.loc[day], atol=1e-12)
    with pytest.raises(el.DataError, match="no move on 1999-01-04"):
        el.shock(model, replay="1999-01-04")


def test_tomorrows_file(shared):
    fitted = el.fit(shared / "treasury/fred_2022.csv", 3, changes="diff", scale=False)
    scores = fitted.transform(shared / "treasury/par_curve_2022.csv")
    np.testing.assert_allclose(scores, fitted.scores, atol=1e-12)
    assert "matched by maturity" in " ".join(scores.attrs["notes"])
    with pytest.raises(el.DataError, match="Pass the day before too"):
        fitted.transform(pd.read_csv(shared / "treasury/fred_2022.csv").tail(1))


@pytest.mark.parametrize("changes", [None, "diff"])
def test_halflife_counts_back_from_the_latest_date(changes, tmp_path):
    fitted = el.fit(CURVE.sample(frac=1, random_state=0), 3, changes=changes, scale=False, halflife=30)
    rows = MOVES if changes else CURVE
    weights = 0.5 ** (np.arange(len(rows))[::-1] / 30)
    covariance = np.cov(rows.T, aweights=weights, ddof=0) * len(rows) / (len(rows) - 1)
    np.testing.assert_allclose(fitted.variance["eigenvalue"][:3], np.linalg.eigvalsh(covariance)[::-1][:3], rtol=1e-9)
    assert "halflife" in codes(fitted)
    fitted.save(tmp_path / "faded.pca")
    np.testing.assert_allclose(el.load(tmp_path / "faded.pca").transform(CURVE), fitted.transform(CURVE))


def test_the_commands(cli, saved, tmp_path):
    curve, yields, fly = *saved, tmp_path / "fly.csv"
    answer = json.loads(cli("value-at-risk", curve, yields, "--dv01", "2Y=-2000,5Y=4500,10Y=1200", "--json").out)
    assert answer["var"]["historical"] == pytest.approx(np.quantile(-PROFITS, 0.99))
    assert "+25.0" in cli("shock", curve, "--given", "10Y=25bp").out
    assert cli("hedge", curve, "--target", "5Y", "--using", "2Y,10Y", "--dv01", 1000, "-o", fly).code == 0
    legs = pd.read_csv(fly, index_col=0)["dv01"]
    assert legs["5Y"] == 1000
    ran = cli("history", curve, yields, "--dv01", fly, "-o", tmp_path / "past.csv", "--plot", tmp_path / "past.png")
    assert ran.code == 0
    np.testing.assert_allclose(pd.read_csv(tmp_path / "past.csv")["level"], -100 * CURVE[legs.index] @ legs)
    assert (tmp_path / "past.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("flags", "words"), [([], {"rich", "cheap"}), (["--changes", "diff"], {"richened", "cheapened"})]
)
def test_levels_are_rich_and_changes_richen(cli, saved, flags, words):
    rows = [line.split() for line in cli("rolling", saved[1], "--window", 60, "--no-scale", *flags).out.splitlines()]
    table = {row[0]: row[1:] for row in rows if row and row[0] in CURVE.columns}
    assert {row[-1] for row in table.values()} == words
    assert all(row[-1].startswith("cheap") == (row[-2][0] == "+") for row in table.values())
    assert float(table["10Y"][0]) == pytest.approx((100 * MOVES if flags else CURVE)["10Y"].iloc[-1], abs=0.05)


DESKS = "Desk,Tenor,DV01\nA,2Y,-2000\nTotal Return Swaps,5Y,2000\nB,5Y,2500\n"


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (DESKS, {"exclude": "desk"}),
        (DESKS + "All,2Y,-2000\nAll,5Y,4500\n", {"exclude": "desk"}),
        (DESKS + "Everything,,2500\n", {"exclude": "desk"}),
        (DESKS + "C,2Y,70\n", {"where": "desk=A,B,Total Return Swaps"}),
        ("Desk,2Y,5Y,Total\nA,-2000,2000,0\nB,0,2500,2500\n", {"where": {"Desk": ["A", "B"]}}),
        ("Date,2Y,5Y\n2024-12-27,-1,2\n2024-12-30,-2000,4500\n", {"where": "date=2024-12-30"}),
        ("Tenor,Swaps,Cash,Total\n2Y,-1000,-1000,-2000\n5Y,4000,500,4500\n", {"amounts": "total"}),
        ("Tenor,Risk,DV01 limit\n2y,-2000,9000\n4Y12M,4500,9000\n", {"amounts": "Risk"}),
        ("Tenor,Notional\n2Y,-2000\n5Y,4500\n", {"amounts": "Notional"}),
        ("Ccy,Tenor,DV01\nUSD,2Y,-2000\nEUR,2Y,30\nUSD,5Y,4500\n", {"where": {"ccy": "usd"}}),
    ],
)
def test_a_further_column_is_refused_until_the_user_says_what_to_do(model, write, text, told):
    with pytest.raises(el.DataError, match=r"eigenlens.Portfolio"):
        el.risk(model, dv01=write(text))
    profits = -100 * (CURVE.diff()[["2Y", "5Y"]] @ [-2000, 4500])
    for data in (write(text), pd.read_csv(write(text))):
        assert el.risk(model, dv01=el.Portfolio(data, **told))["variance"].sum() == pytest.approx(profits.var())


@pytest.mark.parametrize(
    "text",
    [
        "desk,t,dv01\nA,5Y,100\nB,5Y,150\nC,5Y,250\n",
        "desk,2Y,5Y\nA,1,250\nB,1,250\n",
        "desk,2Y,5Y\nA,1,100\nB,2,150\nAB,3,250\nC,7,250\nAll,10,500\n",
    ],
)
def test_a_row_that_may_be_a_total_is_added_only_when_named(model, write, text):
    with pytest.raises(el.DataError, match="may be a total"):
        el.risk(model, dv01=el.Portfolio(write(text), exclude="desk"))
    named = el.Portfolio(write(text), where={"desk": [desk for desk in "ABC" if f"\n{desk}," in text]})
    assert el.shock(model, {"level": 1}, dv01=named)["exposure"]["5Y"] == -50_000


def test_a_position_that_happens_to_sum_the_others_stays(model, write):
    found = el.shock(model, {"level": 1}, dv01=write("tenor,dv01\n2Y,100\n5Y,200\n10Y,300\n"))
    assert found["exposure"][["2Y", "5Y", "10Y"]].tolist() == [-10_000, -20_000, -30_000]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Tenor,Side,DV01\n2Y,Short,2000\n5Y,Short,4500\n", 'further column "Side"'),
        ("Tenor,DV01\nUSD,\n2Y,100\nEUR,\n2Y,30\n", "may head a section"),
        ("Tenor,DV01\n2Y,$100\n5Y,€30\n", "mixes"),
        ("2Y,5Y\n1,2\n3,5\n", "nothing says that they add up"),
        ("day,2Y,5Y\nMon,1,2\nTue,5,6\nAverage,3,4\n", 'further column "day"'),
        ("Tenor,DV01\n12,100\n24,200\n", "in no unit"),
        ("Tenor,DV01\n2Y,100\n5Y,200\n,50\n", "without a name"),
        ("Tenor,DV01\n2Y,100\n5Y,200\nTotal,900\n", '"Total"'),
        ("Tenor,DV01\n2Y,-2000\n5Y,#REF!\n10Y,300\n", "#REF!"),
        ("Tenor;DV01\n2Y;-2.000\n5Y;4.500\n", "portfolio's file with `decimal="),
    ],
)
def test_a_book_that_could_mislead_is_refused(model, write, text, cause):
    with pytest.raises(el.DataError, match=cause):
        el.risk(model, dv01=write(text))


def test_the_flags_for_a_book(cli, saved, write):
    assert "--book-exclude Desk" in cli("risk", saved[0], "--dv01", write(DESKS)).err
    found = json.loads(cli("risk", saved[0], "--dv01", write(DESKS), "--book-where", "desk=B", "--json").out)
    assert sum(found["variance"].values()) == pytest.approx((250_000 * CURVE["5Y"].diff()).var())


def test_a_book_on_one_of_several_sheets(model, cli, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        for sheet, amounts in (("Swaps", [1000, 0]), ("Cash", [0, 500])):
            pd.DataFrame({"Tenor": ["2Y", "5Y"], "DV01": amounts}).to_excel(book, sheet_name=sheet, index=False)
    model.save(saved := tmp_path / "curve.pca")
    assert '"Cash" too; --book-sheet chooses' in cli("risk", saved, "--dv01", path).out
    found = json.loads(cli("risk", saved, "--dv01", path, "--book-sheet", "Cash", "--json").out)
    assert sum(found["variance"].values()) == pytest.approx((50_000 * CURVE["5Y"].diff()).var())


def test_one_publisher_continues_another(shared):
    fred, later = shared / "treasury/fred_2022.csv", shared / "treasury/par_curve_2023.csv"
    levels = el.history(el.fit(fred, 3, changes="diff"), {"5Y": 1}, [fred, later])["level"]
    assert levels.tolist() == [*pd.read_csv(fred)["DGS5"].dropna(), *pd.read_csv(later)["5 Yr"][::-1]]


def test_nominal_and_real_yields_stay_apart(write):
    files = [
        write(f"date,{name}\n2024-01-02,{first}\n2024-01-03,2\n2024-01-04,3.5\n", f"{name}.csv")
        for name, first in (("DGS10", 4), ("DFII10", 1))
    ]
    assert el.fit(files).columns == ["DGS10", "DFII10"]


def test_a_column_called_total_is_a_position(write):
    table = CURVE.rename(columns={"2Y": "Total phenols"})
    found = el.risk(el.fit(table, 3), write("name,weight\nTotal phenols,2\n5Y,1\nTotal,3\n"))
    assert found["variance"].sum() == pytest.approx((2 * table["Total phenols"] + table["5Y"]).var())
