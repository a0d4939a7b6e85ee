"""Tests and intervals for rows that are repeated, weighted, incomplete or autocorrelated. All data is simulated."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import codes, factor_data

import eigenlens as el


def trial(seed=0, subjects=12, effect=0.0):
    """Subjects who are each measured five times."""
    rng = np.random.default_rng(seed)
    own = rng.standard_normal((subjects, 1)) + effect * (np.arange(subjects) >= subjects // 2)[:, None]
    values = np.repeat(own + 0.5 * rng.standard_normal((subjects, 6)), 5, axis=0)
    table = pd.DataFrame(values + 0.3 * rng.standard_normal(values.shape), columns=list("abcdef"))
    return table.assign(
        patient=[f"P{at // 5}" for at in range(5 * subjects)], arm=np.repeat(["drug", "placebo"], 5 * subjects // 2)
    )


def p_value(model, column):
    return el.associations(model).loc[(column, "PC1"), "p_value"]


@pytest.mark.parametrize("subjects", [12, 80])
@pytest.mark.parametrize("way", ["guessed", "named", "numbered", "by row", "sample sheet"])
def test_an_arm_is_tested_on_the_subjects_means(tmp_path, subjects, way):
    table = trial(subjects=subjects).sample(frac=1, random_state=0).rename(index="row {}".format)
    model = {
        "guessed": lambda: el.fit(table),
        "named": lambda: el.fit(table, subject="patient"),
        "numbered": lambda: el.fit(table.assign(patient=table["patient"].str[1:].astype(int)), subject="patient"),
        "by row": lambda: el.fit(
            table.iloc[:, :6].to_numpy(), groups=table["arm"].to_numpy(), subject=list(table["patient"])
        ),
        "sample sheet": lambda: el.fit(table.iloc[:, :6], annotations=table.iloc[:, 6:]),
    }[way]()
    means = table.assign(score=np.asarray(model.scores)[:, 0]).groupby(["arm", "patient"])["score"].mean()
    model.save(tmp_path / "m.pca")
    for each in (model, el.load(tmp_path / "m.pca")):
        found = p_value(each, "group" if way == "by row" else "arm")
        assert found == pytest.approx(stats.ttest_ind(means["drug"], means["placebo"]).pvalue)
        assert f"the {subjects} subjects" in each.summary()
    assert (len(model.columns), "subject" in codes(model)) == (6, way in ("guessed", "sample sheet"))


def test_a_change_within_subjects_is_a_paired_test():
    table = trial().groupby("patient").head(2).assign(visit=["before", "after"] * 12)
    model = el.fit(table, subject="patient")
    first = model.scores["PC1"].to_numpy()
    assert p_value(model, "visit") == pytest.approx(stats.ttest_rel(first[::2], first[1::2]).pvalue)


def test_independent_is_the_way_back():
    model = el.fit(trial(), independent=True)
    first = model.scores["PC1"].to_numpy()
    assert p_value(model, "arm") == pytest.approx(stats.ttest_ind(first[:30], first[30:]).pvalue)


@pytest.mark.parametrize(
    "options",
    [
        {"subject": "patient", "independent": True},
        {"weighting": "relative"},
        {"subject": "a", "columns": ["a", "b"]},
        {"subject": "nobody"},
    ],
)
def test_options_that_cannot_act_are_refused(options):
    with pytest.raises(el.DataError):
        el.fit(trial(), **options)


def test_the_cells_of_a_factorial_design_are_no_subjects():
    table = pd.DataFrame(factor_data(12, 5)).assign(strain=np.repeat(["wild", "mutant"], 6), diet=["fat", "lean"] * 6)
    assert "subject" not in codes(el.fit(table.assign(condition=table["strain"] + table["diet"])))


def test_confounded_groups_are_pointed_out():
    table = pd.DataFrame(factor_data(20, 5)).assign(arm=np.repeat(["drug", "placebo"], 10))
    assert "arm is confounded with batch" in el.fit(table.assign(batch=np.repeat(["May", "June"], 10))).summary()
    assert "confounded" not in el.fit(table.assign(batch=["May", "June"] * 10)).summary()


def test_replicates_do_not_make_a_random_target_predictable():
    rng = np.random.default_rng(0)
    values = np.repeat(rng.standard_normal((20, 50)), 3, axis=0) + 0.05 * rng.standard_normal((60, 50))
    table = pd.DataFrame(values).assign(target=rng.standard_normal(20).repeat(3), sample=np.arange(60) // 3)

    def gain(**options):
        curve = el.choose_components(el.fit(table, supplementary="target", **options), predict="target").attrs["curves"]
        return min(curve["prediction"].values()) / curve["prediction"][0]

    assert gain(exclude="sample", independent=True) < 0.5 < 0.8 < gain(subject="sample")


def test_subjects_are_drawn_whole():
    widths = [
        el.stability(el.fit(trial(subjects=40), 1, **options), draws=100).shares.eval("high - low").iloc[0]
        for options in ({}, {"independent": True})
    ]
    assert widths[0] > 1.6 * widths[1]


def test_census_weights_raise_a_doubt_whose_advice_settles_it():
    rng = np.random.default_rng(0)
    values, people = rng.standard_normal((50, 6)), rng.integers(10_000, 5_000_000, 50)
    (doubt,) = [note for note in el.fit(values, weights=people).notes if note.options]
    settled, fractional = el.fit(values, weights=people, **doubt.options), el.fit(values, weights=people / 7.3)
    assert (settled.n_significant, [note for note in settled.notes if note.options]) == (0, [])
    assert el.adequacy(settled).p_value == pytest.approx(el.adequacy(fractional).p_value, rel=0.2)
    assert "large_weights" not in codes(el.fit(values, weights=people, weighting="repeats"))


@pytest.mark.parametrize("kind", ["halflife", "gaps", "gaps at a given count", "late starts"])
def test_unrelated_columns_stay_unrelated(kind):
    def rejected(seed):
        rng = np.random.default_rng(seed)
        values = rng.standard_normal((150, 8))
        values[rng.random(values.shape) < 0.25 * ("gaps" in kind)] = np.nan
        values[: 70 * (kind == "late starts"), :5] = np.nan
        model = el.fit(values, 2 if "count" in kind else None, halflife=15 if kind == "halflife" else None)
        return model.n_significant > 0, el.adequacy(model).p_value < 0.05

    assert np.mean([rejected(seed) for seed in range(50)], axis=0).max() <= 0.12


def test_kmo_has_no_verdict_where_bartlett_finds_nothing():
    assert "may be chance" in str(el.adequacy(el.fit(np.random.default_rng(0).standard_normal((100, 6)))))


@pytest.mark.parametrize("name", ["iris", "wine", "decathlon"])
def test_a_sorted_table_is_no_series(shared, name):
    table = pd.read_csv(shared / f"tables/{name}.csv", index_col=0).drop(columns="Rank", errors="ignore")
    for listed in (table, table.select_dtypes("number")) if name != "decathlon" else (table,):
        given, shuffled = el.fit(listed), el.fit(listed.sample(frac=1, random_state=0))
        assert given.n_significant == shuffled.n_significant
        assert el.adequacy(given).chi_square == pytest.approx(el.adequacy(shuffled).chi_square)


def test_the_interval_for_a_share_of_wide_data_allows_for_its_bias():
    def covers(seed):
        rng = np.random.default_rng(seed)
        values = 0.1**0.5 * rng.standard_normal((12, 1)) + 0.9**0.5 * rng.standard_normal((12, 100))
        low, high = el.stability(el.fit(values, 1), draws=60).shares.loc["PC1", ["low", "high"]]
        return low <= (1 + 99 * 0.1) / 100 <= high < low + 0.5

    assert np.mean([covers(seed) for seed in range(25)]) >= 0.88


@pytest.mark.parametrize("days", [15, 22, 60])
def test_value_at_risk_is_refused_for_a_few_weeks_of_levels(days):
    moves = pd.DataFrame(0.05 * factor_data(days, 4), pd.bdate_range("2024-01-01", periods=days))
    assert el.value_at_risk(el.fit(moves), [100] * 4)["var"]["normal"] > 0
    with pytest.raises(el.DataError, match="of levels"):
        el.value_at_risk(el.fit(4 + moves.cumsum()), [100] * 4)


def test_rows_with_no_subject_are_left_out_of_the_tests():
    table = trial()
    table.loc[::7, "patient"] = None
    model = el.fit(table, subject="patient")
    means = table.assign(score=model.scores["PC1"]).groupby(["arm", "patient"])["score"].mean()
    assert p_value(model, "arm") == pytest.approx(stats.ttest_ind(means["drug"], means["placebo"]).pvalue)
    assert "leave out 9 rows with no subject" in model.summary()


def test_one_slip_does_not_hide_the_subjects():
    table = trial()
    table.loc[0, "arm"] = "placebo"
    assert "subject" in codes(el.fit(table))


def test_changes_do_not_run_from_one_subject_into_the_next():
    with pytest.raises(el.DataError, match="into the next"):
        el.fit(trial(), subject="patient", changes="diff")


def test_subjects_may_be_a_key_of_a_long_table():
    wide = trial().assign(visit=list("vwxyz") * 12)
    long = wide.melt(["patient", "arm", "visit"], var_name="assay")
    model = el.fit(long, pivot="assay", index=["patient", "visit"], subject="patient")
    assert p_value(model, "arm") == pytest.approx(p_value(el.fit(wide), "arm"))


def test_periods_of_a_wandering_series_do_not_differ():
    def rejected(seed):
        walks = pd.DataFrame(np.random.default_rng(seed).standard_normal((200, 6)).cumsum(axis=0))
        model = el.fit(walks.assign(period=np.repeat(list("abcd"), 50)))
        return p_value(model, "period") < 0.05, model.n_significant > 0

    assert np.mean([rejected(seed) for seed in range(40)], axis=0).max() <= 0.15


@pytest.mark.parametrize(("clusters", "size"), [(2, 50), (6, 40), (10, 20)])
def test_clusters_that_are_listed_in_turn_are_no_series(clusters, size):
    rng = np.random.default_rng(0)
    values = np.repeat(3 * rng.standard_normal((clusters, 8)), size, axis=0) + rng.standard_normal((clusters * size, 8))
    assert el.fit(values).n_significant == el.fit(rng.permutation(values)).n_significant > 0
