"""The steps that users list, against SciPy, pandas and R."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from scipy.signal import savgol_filter
from support import assert_same_up_to_sign, by_svd, codes, factor_data, note

import eigenlens as el

NAMES = list("abcdefgh")


def positive(rows=40, seed=0):
    return pd.DataFrame(np.exp(factor_data(rows, 8, seed=seed) / 2), columns=NAMES)


def counts(rows=120, columns=300, seed=0):
    rng = np.random.default_rng(seed)
    return rng.poisson(np.exp(factor_data(rows, columns, seed=seed) / 2 - 1.5) * rng.uniform(1, 5, (rows, 1)))


def median_of_ratios(values, train):
    return values / np.exp(np.median(np.log(values / stats.gmean(train)), axis=1, keepdims=True))


# Each takes some rows, and the training rows as they stood before the step.
BY_HAND = {
    "log": lambda x, _: np.log(x),
    "log2:1": lambda x, _: np.log2(x + 1),
    "log10:0.5": lambda x, _: np.log10(x + 0.5),
    "sqrt": lambda x, _: np.sqrt(x),
    "total:100": lambda x, _: 100 * x / x.sum(axis=1, keepdims=True),
    "length": lambda x, _: x / np.linalg.norm(x, axis=1, keepdims=True),
    "size-factors": median_of_ratios,
    "snv": lambda x, _: stats.zscore(x, axis=1, ddof=1),
    "clr": lambda x, _: np.log(x / stats.gmean(x, axis=1, keepdims=True)),
    "savgol:5:2:0": lambda x, _: savgol_filter(x, 5, 2),
    "savgol:5:3:1": lambda x, _: savgol_filter(x, 5, 3, 1),
    "top:6": lambda x, train: x[:, np.sort(np.argsort(-train.var(axis=0))[:6])],
}
KEEPS_POSITIVE = ["log2:1", "sqrt", "total:100", "length", "size-factors", "top:6"]


@given(st.lists(st.sampled_from(KEEPS_POSITIVE), max_size=3), st.sampled_from(list(BY_HAND)), st.integers(0, 99))
def test_any_chain_equals_the_steps_done_by_hand_for_fitted_and_new_rows(tmp_path, first, last, seed):
    frame, new_frame, steps = positive(seed=seed), positive(5, seed + 1), [*first, last]
    train, new = frame.to_numpy(), new_frame.to_numpy()
    for step in steps:
        train, new = BY_HAND[step](train, train), BY_HAND[step](new, train)
    eigenvalues, directions = by_svd(train)
    model = el.fit(frame, 2, steps=steps, scale=False)
    model.save(tmp_path / "m.pca")
    np.testing.assert_allclose(model.prepared(), train, atol=1e-11)
    np.testing.assert_allclose(model.variance["eigenvalue"][:2], eigenvalues[:2], rtol=1e-9)
    scores = (new - train.mean(axis=0)) @ directions[:, :2]
    for scorer in (model, el.load(tmp_path / "m.pca")):
        assert_same_up_to_sign(scorer.transform(new_frame[NAMES[::-1]]), scores)
        assert_same_up_to_sign(scorer.transform(new_frame.to_numpy()), scores)
        np.testing.assert_allclose(
            np.ravel(scorer.transform(new_frame.to_numpy()[0])), scorer.transform(new_frame).iloc[0]
        )


def test_counts_equal_deseq2(shared, reference):
    expected, path = reference("deseq2_gse37704"), shared / "untidy/GSE37704_featurecounts.csv"
    options = {"exclude": "length", "transpose": True, "scale": False}
    model = el.fit(path, "all", steps=["size-factors", "log2:1", "top:500"], **options)
    assert set(model.columns) == set(expected["genes"])
    np.testing.assert_allclose(model.variance["share"][:5], expected["shares"][:5], rtol=1e-8)
    scores = np.array(expected["scores"]["values"])
    assert_same_up_to_sign(model.scores.to_numpy()[:, :2], scores[:, :2], atol=1e-7)
    assert_same_up_to_sign(model.transform(path).to_numpy()[:, :2], scores[:, :2], atol=1e-7)
    factors = el.fit(path, 2, **options).prepared().sum(axis=1)
    factors /= el.fit(path, 2, steps="size-factors", **options).prepared().sum(axis=1)
    np.testing.assert_allclose(factors, list(expected["size_factors"].values()), rtol=1e-9)


def test_a_saved_model_of_spectra_takes_the_raw_file(shared, cli, tmp_path):
    path, saved = shared / "tables/gasoline_nir.csv", tmp_path / "nir.pca"
    steps = ["--step", "snv", "--step", "savgol:15:2:1"]
    ran = cli("fit", path, "--supplementary", "octane", *steps, "--scale", "pareto", "--save", saved)
    assert "Pareto-scaled" in ran.out and "snv and savgol:15:2:1" in ran.out
    raw = pd.read_csv(path).drop(columns=["id", "octane"]).to_numpy()
    treated = savgol_filter(stats.zscore(raw, axis=1, ddof=1), 15, 2, 1)
    treated = (treated - treated.mean(axis=0)) / np.sqrt(treated.std(axis=0, ddof=1))
    eigenvalues, directions = by_svd(treated)
    model = el.load(saved)
    np.testing.assert_allclose(model.variance["share"], eigenvalues[:3] / eigenvalues.sum())
    assert_same_up_to_sign(model.transform(path), treated @ directions[:, :3])
    assert el.outliers(model, path)["outlier"].sum() <= 3


@pytest.mark.parametrize("shape", [(300, 6), (30, 400), (700, 650)])
@pytest.mark.parametrize("ddof", [0, 1])
def test_pareto_scaling_in_every_solver(shape, ddof):
    values = factor_data(*shape) * np.geomspace(0.1, 100, shape[1]) + 7
    scaled = values / np.sqrt(values.std(axis=0, ddof=ddof))
    eigenvalues, directions = by_svd(scaled, ddof=ddof)
    model = el.fit(values, 3, scale="pareto", ddof=ddof)
    np.testing.assert_allclose(model.variance["share"][:3], eigenvalues[:3] / eigenvalues.sum())
    np.testing.assert_allclose(model.scale, np.sqrt(values.std(axis=0, ddof=ddof)))
    assert_same_up_to_sign(model.scores, (scaled - scaled.mean(axis=0)) @ directions[:, :3], atol=1e-7)
    correlations = np.corrcoef(values[:, :4].T, np.asarray(model.scores).T)[:4, 4:]
    np.testing.assert_allclose(model.correlations[:4], correlations, atol=1e-9)


def test_a_log_of_some_columns_leaves_the_others():
    frame = positive().rename(columns={"a": "Net income"}).assign(h=-1.0 * np.arange(40) ** 2)
    model = el.fit(frame, "all", steps="log@net_income,c")
    expected = frame.assign(**{name: np.log(frame[name]) for name in ("Net income", "c")})
    np.testing.assert_allclose(model.prepared(), expected)
    np.testing.assert_allclose(model.reconstruct(), frame, atol=1e-9)


def test_rolling_learns_its_steps_from_the_first_window():
    frame = positive(60)
    frame.loc[30:, "a"] *= np.arange(30) * 100 + 1
    frame.loc[:29, "a"] = 1 + np.arange(30) / 1e4
    found = el.rolling(frame, 20, 2, steps=["log", "top:7"], scale=False)
    np.testing.assert_allclose(found.shares, el.rolling(np.log(frame[NAMES[1:]]), 20, 2, scale=False).shares)


def test_steps_come_before_changes():
    frame = positive()
    by_steps, by_changes = el.fit(frame, steps="log", changes="diff"), el.fit(frame, changes="log")
    np.testing.assert_allclose(by_steps.variance, by_changes.variance)


@pytest.mark.parametrize("step", ["size-factors", "top:3"])
def test_a_whole_weight_repeats_a_row_for_a_step_that_learns(step):
    frame, weights = positive(), np.resize([1, 9, 0, 2], 40)
    repeated = el.fit(frame.loc[frame.index.repeat(weights)], 2, steps=step)
    np.testing.assert_allclose(el.fit(frame, 2, steps=step, weights=weights).directions, repeated.directions)


class TestGaps:
    @pytest.fixture
    def frame(self):
        frame = positive()
        frame.iloc[3, 2] = frame.iloc[9, 0] = np.nan
        return frame

    @pytest.mark.parametrize(
        ("step", "by_pandas"),
        [
            ("log", np.log),
            ("savgol:5:2:0", lambda x: x * 0 + savgol_filter(x.interpolate(axis=1, limit_direction="both"), 5, 2)),
            ("top:7", lambda x: x.drop(columns=x.var().idxmin())),
        ],
    )
    def test_a_step_works_from_the_present_cells_and_the_gaps_are_estimated_after(self, frame, step, by_pandas):
        model, expected = el.fit(frame, 2, steps=step), el.fit(by_pandas(frame), 2)
        np.testing.assert_allclose(model.scores, expected.scores, atol=1e-7)
        np.testing.assert_allclose(model.transform(frame), expected.transform(by_pandas(frame)), atol=1e-7)
        assert ("step_with_gaps" in codes(model)) == (step not in ("log", "top:7"))

    def test_dropped_rows_teach_a_step_nothing(self, frame):
        frame.iloc[3, 0] = 1e6
        steps = ["size-factors", "top:4"]
        dropped, complete = el.fit(frame, 2, steps=steps, missing="drop"), el.fit(frame.dropna(), 2, steps=steps)
        pd.testing.assert_frame_equal(dropped.loadings, complete.loadings)

    def test_estimates_come_back_in_the_datas_units(self, frame):
        filled = el.impute(el.fit(frame, 3, steps="log"))
        np.testing.assert_allclose(filled, np.exp(el.impute(el.fit(np.log(frame), 3))))


class TestSparse:
    @pytest.mark.parametrize("steps", [["total:10000", "log:1", "top:50"], ["sqrt", "length"], ["log2:1@3,7"]])
    def test_it_equals_dense(self, steps):
        values = counts()
        matrix = sparse.csr_matrix(values)
        model, dense = el.fit(matrix, 3, steps=steps, scale=False), el.fit(values, 3, steps=steps, scale=False)
        np.testing.assert_allclose(model.scores, dense.scores, atol=1e-8)
        np.testing.assert_allclose(model.transform(matrix[:5]), dense.scores[:5], atol=1e-8)
        assert (matrix.toarray() == values).all()

    def test_it_stays_sparse(self):
        matrix = sparse.random_array((6000, 9000), density=0.002, format="csr", rng=0) + sparse.eye_array(6000, 9000)
        steps = ["total:100", "log:1", "sqrt", "length", "top:8000"]
        el.fit(matrix[:300], 2, steps=steps, scale=False)  # so that imports are not counted
        tracemalloc.start()
        el.fit(matrix, 2, steps=steps, scale=False)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 8 * 6000 * 8000 / 10

    def test_a_step_that_fills_in_zeros_is_refused_if_they_do_not_fit(self):
        with pytest.raises(el.DataError, match="snv fills in the zeros"):
            el.fit(sparse.eye_array(3000, format="csr"), 2, steps="snv", memory="20MB")

    def test_columns_can_be_named(self, cli, tmp_path):
        values, names = counts(), [f"gene{number}" for number in range(300)]
        model = el.fit(el.read(sparse.csr_array(values), column_names=names), 2, steps="top:3")
        assert model.columns == [names[at] for at in np.sort(np.argsort(-values.var(axis=0))[:3])]
        sparse.save_npz(tmp_path / "counts.npz", sparse.csr_array(values))
        (tmp_path / "genes.txt").write_text("\n".join(names))
        ran = cli("fit", tmp_path / "counts.npz", "--column-names", tmp_path / "genes.txt", "--step", "top:3")
        assert model.columns[0] in ran.out
        with pytest.raises(el.DataError, match="299 names, but the data has 300"):
            el.read(sparse.csr_array(values), column_names=names[1:])


@pytest.mark.parametrize("steps", [["log"], ["total:1", "sqrt", "snv"]])
def test_row_wise_steps_do_not_copy_a_large_array(steps):
    values = np.exp(factor_data(600_000, 20) / 4)
    el.fit(values[:50], 2, steps=steps)  # so that imports are not counted
    tracemalloc.start()
    el.fit(values, 2, steps=steps)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes / 4


class TestUnits:
    @pytest.mark.parametrize("steps", [["log"], ["sqrt"], ["log10:2", "sqrt"], ["log2:1"]])
    def test_logs_and_roots_are_undone(self, steps):
        frame = positive()
        model = el.fit(frame, "all", steps=steps)
        np.testing.assert_allclose(model.reconstruct(), frame)
        np.testing.assert_allclose(model.inverse_transform(model.scores), frame)
        np.testing.assert_allclose(model.reconstruct(n_components=2) + model.residuals(n_components=2), frame)
        assert not model.reconstruct().attrs.get("notes")

    def test_the_error_of_a_log_is_measured_in_the_datas_units(self):
        frame = positive()
        rebuilt = np.exp(el.fit(np.log(frame), 2).reconstruct())
        errors = el.reconstruction_error(el.fit(frame, 2, steps="log"))
        assert errors.loc[2, "squared_error"] == pytest.approx(((frame - rebuilt) ** 2).sum().sum())

    def test_results_of_a_one_way_step_are_in_prepared_units_and_say_so(self):
        frame = positive()
        model = el.fit(frame, "all", steps=["log", "snv"])
        np.testing.assert_allclose(model.reconstruct(), stats.zscore(np.log(frame), axis=1, ddof=1), atol=1e-12)
        for result in (model.reconstruct(), model.residuals(), el.reconstruction_error(model), el.impute(model)):
            assert "prepared units" in " ".join(result.attrs["notes"])

    @pytest.mark.parametrize("scale", [True, False, "pareto"])
    @pytest.mark.parametrize("step", ["snv", "log"])
    def test_nothing_in_a_summary_or_report_claims_the_original_units(self, tmp_path, scale, step):
        model = el.fit(positive(), 2, steps=step, scale=scale)
        page = el.report(model, tmp_path / "r.html").read_text(encoding="utf-8").replace("&#39;", "'")
        for text in (model.summary(), page):
            assert "prepared units" in text
            assert [claim for claim in ("original units", "own units", "column's units") if claim in text] == []
        assert {"snv": "standard normal variate", "log": "replaced by ln(x)"}[step] in page


@pytest.mark.parametrize(
    ("step", "row", "message"),
    [
        ("log", "1,0,3", r'row 3, column "b" is 0.*\n.*steps=.log:1'),
        ("sqrt", "1,2,-3", r'row 3, column "c" is -3.*\n.*offset'),
        ("clr", "1,0,3", r'row 3, column "b" is 0.*\n.*clr:1'),
        ("total:1", "1,-5,1", r"row 3 sums to -3.*\n.*`drop_rows="),
        ("size-factors", "1,-2,3", r'row 3, column "b" is -2'),
        ("size-factors", "0,0,0", r"every column has a zero.*\n.*total"),
        ("savgol:5:2:0", "1,2,3", r"longer than the rows.*\n.*at most 3"),
        ("savgol:3:3:0", "1,2,3", "degree is below the window"),
        ("lg2", "1,2,3", "not a known step.\nDid you mean log2"),
        ("log@d", "1,2,3", 'no column "d"'),
        ("top:0", "1,2,3", "count from 1"),
        ("top:many", "1,2,3", "only numbers follow a colon"),
        ("snv@a", "1,2,3", "with nothing after it"),
    ],
)
def test_bad_input_names_the_cell_and_a_way_out(write, step, row, message):
    with pytest.raises(el.DataError, match=message):
        el.fit(write(f"a,b,c\n1,2,4\n{row}\n5,2,3\n2,7,1\n"), steps=step)


def test_a_bad_cell_in_new_rows_is_named_too():
    model, new = el.fit(positive(), 2, steps="log"), positive(3)
    new.iloc[1, 2] = 0
    for rows in (new, new.to_numpy(), new.to_numpy()[1]):
        with pytest.raises(el.DataError, match="is 0, and a log needs"):
            model.transform(rows)


class TestAdvice:
    def test_skewed_columns_are_pointed_to_a_log_that_settles_it(self):
        frame = pd.DataFrame(factor_data(200, 4), columns=["income", "area", "x", "y"])
        frame[["income", "area"]] = np.exp(frame[["income", "area"]] * 2)
        assert "`steps=['log@income,area']` " in note(el.fit(frame), "skewed_columns")
        assert "skewed_columns" not in codes(el.fit(frame, steps="log@income,area"))

    def test_counts_of_unlike_totals(self, shared):
        assert "steps=['total:10000'" in note(el.fit(counts() * 9, 2), "unlike_totals")
        assert "unlike_totals" not in codes(el.fit(np.random.default_rng(0).poisson(30, (50, 100)), 2))

    @pytest.mark.parametrize("name", ["iris.csv", "wine.csv", "usarrests.csv", "champions.tsv", "gasoline_nir.csv"])
    def test_tidy_tables_get_none(self, shared, name):
        assert not {"skewed_columns", "unlike_totals"} & set(codes(el.fit(shared / "tables" / name)))

    def test_log_changes_without_dates_point_to_the_step(self):
        assert "`steps='log'`" in note(el.fit(positive(), changes="log"), "undated_log_changes")
        dated = positive().set_index(pd.date_range("2024-01-01", periods=40))
        assert "undated_log_changes" not in codes(el.fit(dated, changes="log"))
