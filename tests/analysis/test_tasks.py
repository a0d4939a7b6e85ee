"""The rules that choose the number of components by a task, against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import factor_data

import eigenlens as el


def folds(rows):
    return PredefinedSplit(np.random.default_rng(0).permutation(rows) * 10 // rows)


def test_four_components_predict_the_octane_where_three_do_not(shared):
    table = pd.read_csv(shared / "tables/gasoline_nir.csv")
    model = el.fit(shared / "tables/gasoline_nir.csv", supplementary="octane", scale=False)
    rules = el.choose_components(model, predict="octane")
    curve, spectra = rules.attrs["curves"]["prediction"], table[model.columns].to_numpy()
    losses = {}
    for count in range(1, 21):
        pipeline = make_pipeline(PCA(count, svd_solver="full"), LinearRegression())
        losses[count] = (cross_val_predict(pipeline, spectra, table["octane"], cv=folds(60)) - table["octane"]) ** 2
        assert curve[count] == pytest.approx(np.sqrt(losses[count].mean()), rel=1e-6)
    assert curve[3] > 1.2 > 0.3 > curve[4]
    assert rules.loc["90 %", "n_components"] == 3
    least = min(losses.values(), key=np.mean)
    close = [count for count in losses if losses[count].mean() <= least.mean() + least.std(ddof=0) / np.sqrt(60)]
    assert rules.loc["prediction", "n_components"] == close[0]


def test_groups_are_predicted_by_discriminant_analysis(data_file):
    table = pd.read_csv(data_file("tables/iris.csv"))
    model = el.fit(data_file("tables/iris.csv"))
    curve = el.choose_components(model, predict="Species").attrs["curves"]["prediction"]
    for count in (1, 2, 3, 4):
        pipeline = make_pipeline(StandardScaler(), PCA(count), LinearDiscriminantAnalysis())
        guesses = cross_val_predict(pipeline, table[model.columns], table["Species"], cv=folds(150))
        assert curve[count] == pytest.approx((guesses != table["Species"]).mean())


def test_a_column_that_nothing_predicts_needs_no_component():
    table = pd.DataFrame(factor_data(200, 8)).add_prefix("x").assign(y=np.random.default_rng(5).random(200))
    assert el.choose_components(el.fit(table, supplementary="y"), predict="y").loc["prediction", "n_components"] == 0


def test_the_recall_of_neighbours():
    values = np.random.default_rng(0).standard_normal((600, 40)) / np.arange(1, 41)
    rules = el.choose_components(el.fit(values, scale=False), recall=0.9)
    count, curve = rules.loc["neighbours", "n_components"], rules.attrs["curves"]["neighbours"]
    asking = np.random.default_rng(0).permutation(600) < 120

    def nearest(points):
        return NearestNeighbors(n_neighbors=10).fit(points[~asking]).kneighbors(points[asking])[1]

    for tried in (1, count - 1, count):
        scores = PCA(tried, svd_solver="full").fit(values[~asking]).transform(values)
        kept = [len({*true} & {*found}) for true, found in zip(nearest(values), nearest(scores), strict=True)]
        assert curve[tried] == pytest.approx(np.mean(kept) / 10)
    assert curve[count - 1] < 0.9 <= curve[count]


def test_whitening_can_put_the_recall_out_of_reach():
    values = np.random.default_rng(0).standard_normal((300, 30)) / np.arange(1, 31)
    rules = el.choose_components(el.fit(values, scale=False, whiten=True), recall=0.95)
    assert "neighbours" not in rules.index
    assert "No count reaches 95 %" in rules.attrs["notes"][0]


def test_the_command_line(cli, shared, tmp_path):
    source, page = shared / "tables/gasoline_nir.csv", tmp_path / "r.html"
    assert cli("fit", source, "--predict", "octane").err.endswith("Try: --supplementary octane\n")
    task = ("--supplementary", "octane", "--predict", "octane")
    assert "cross-validated RMSE of octane" in cli("fit", source, *task, "--recall", 0.9, "--report", page).out
    assert "figure-choice-prediction" in page.read_text()
    assert "figure-choice-neighbours" in page.read_text()
    assert cli("plot", "choice", source, *task, "-o", tmp_path / "c.png").code == 0
    assert "either --predict" in cli("plot", "choice", source, "-o", tmp_path / "c.png").err
