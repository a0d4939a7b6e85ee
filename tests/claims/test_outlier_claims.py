"""What is said about outliers: which row, which cell, and when nothing at all."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import factor_data

import eigenlens as el
from eigenlens._core.limits.cell_faults import CellJudge
from eigenlens._model.model import state_of


@pytest.mark.parametrize("n_rows", [6, 9, 12])
def test_a_spoilt_sample_among_few_is_flagged_and_named(n_rows):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        values = rng.standard_normal((n_rows, 300))
        values[::2, :60] += 2
        names = ["spoilt" if at == 3 else f"good{at}" for at in range(n_rows)]
        assert "spoilt" not in el.fit(pd.DataFrame(values, names)).summary()
        values[3] += 2.5 * rng.standard_normal(300)
        model = el.fit(pd.DataFrame(values, names))
        assert el.outliers(model).loc["spoilt", "outlier"]
        assert "Row spoilt" in model.summary()


def test_the_mistyped_cell_comes_first_with_what_the_other_rows_predict(shared):
    table = pd.read_csv(shared / "tables/usarrests.csv", index_col=0)
    design = np.column_stack([np.ones(50), table.drop(columns="Murder")])
    expected = design[0] @ np.linalg.lstsq(design[1:], table["Murder"][1:])[0]
    table.loc["Alabama", "Murder"] = 132
    assert el.outliers(el.fit(table)).loc["Alabama", "reason"] == f"Murder 132, expected {expected:.1f}"


@given(st.integers(0, 1000), st.integers(3, 7), st.booleans())
def test_a_cell_is_predicted_by_regression_on_the_measured_others(seed, width, with_gap):
    rng = np.random.default_rng(seed)
    values, row = rng.standard_normal((40, width)) @ rng.standard_normal((width, width)), 9 * rng.standard_normal(width)
    fitted, gaps = state_of(el.fit(values, 1, scale=False)).decomposition, np.arange(width) < with_gap
    ((at, excess),) = CellJudge(fitted).faults(row, gaps, 0.0, 1).cells.items()
    others, centred = ~gaps & (np.arange(width) != at), values - values.mean(axis=0)
    assert row[at] - excess == pytest.approx(
        row[others] @ np.linalg.lstsq(centred[:, others], centred[:, at])[0], rel=1e-4
    )


@pytest.mark.parametrize(("n_rows", "width"), [(300, 8), (60, 100)])
def test_a_shift_of_four_deviations_is_placed(n_rows, width):
    table = pd.DataFrame(factor_data(n_rows + 300, width, noise=0.5), columns=[f"c{at}x" for at in range(width)])
    shifted, new = np.random.default_rng(0).integers(width, size=300), table[n_rows:].copy()
    new += 4 * table.std().to_numpy() * (np.arange(width) == shifted[:, None])
    found = el.outliers(el.fit(table[:n_rows]), new)
    placed = [reason.startswith(f"c{at}x") for reason, at in zip(found["reason"], shifted, strict=True) if reason]
    assert len(placed) > 200
    assert np.mean(placed) >= 0.98


def test_a_fault_between_two_twins_cannot_be_placed():
    z = np.random.default_rng(0).standard_normal((200, 4))
    table = pd.DataFrame({"north": z[:, 0], "south": z[:, 0] + 0.2 * z[:, 1], "depth": z[:, 2], "salt": z[:, 3]})
    (reason,) = el.outliers(el.fit(table, 3), pd.DataFrame([[0.8, -0.8, 0, 0]], columns=table.columns))["reason"]
    assert ("north" in reason, "south" in reason, "cannot be placed" in reason, "salt" in reason) == (
        True,
        True,
        True,
        False,
    )


@pytest.mark.parametrize("freedom", [np.inf, 4])
def test_a_count_that_chance_explains_is_not_given(freedom):
    def summary(seed, fault=0.0):
        sizes = 1 if freedom == np.inf else (freedom / np.random.default_rng(seed).chisquare(freedom, (300, 1))) ** 0.5
        values = factor_data(300, 8, seed=seed, noise=0.5)
        values = (values - values.mean(axis=0)) * sizes
        values[17, 2] += fault * values[:, 2].std()
        return el.fit(values).summary()

    assert np.mean(["an outlier" in text or "are outliers" in text for text in map(summary, range(30))]) <= 0.2
    assert "17" in next(line for line in summary(0, 40).splitlines() if "an outlier" in line or "are outliers" in line)


def test_a_robust_fit_of_few_samples_keeps_the_good_and_drops_the_spoilt():
    def set_aside(seed, fault):
        values = factor_data(8 + seed % 5, 100, seed=seed, noise=1)
        values[3] += fault * np.random.default_rng(seed).standard_normal(100)
        return np.flatnonzero(~el.outliers(el.fit(values, robust=True))["trusted"]).tolist()

    assert sum(bool(set_aside(seed, 0)) for seed in range(30)) <= 3
    assert sum(set_aside(seed, 12) == [3] for seed in range(15)) >= 13


def test_a_turn_of_three_degrees_is_not_steering(shared):
    assert "are steering" not in el.report(el.fit(shared / "treasury/fred_2022.csv", changes="relative")).html


@pytest.mark.parametrize("n_rows", [12, 16, 30])
def test_one_gross_cell_in_a_small_table_does_not_widen_the_limit_that_should_catch_it(n_rows):
    def caught(seed):
        rng = np.random.default_rng(seed)
        values = rng.standard_normal((n_rows, 6)) + rng.standard_normal((n_rows, 1))
        values[5, 3] = 1e6
        model = el.fit(values)
        return el.outliers(model)["outlier"].iloc[5], "Row 5 " in model.summary()

    assert np.mean([caught(seed) for seed in range(20)], axis=0).min() >= 0.9


def test_skewed_columns_get_no_count_of_outliers():
    summaries = [el.fit(np.random.default_rng(seed).lognormal(size=(100, 8))).summary() for seed in range(20)]
    assert sum("rows are outliers" in text for text in summaries) <= 2
