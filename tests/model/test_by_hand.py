"""A model built from five numbers, so that what is derived from a fit is checked without a solver."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

import eigenlens as el
from eigenlens._core.chance.row_spectrum import RowSpectrum
from eigenlens._core.solvers.decomposition import Decomposition
from eigenlens._core.statistics.scaling import Scaling
from eigenlens._model.evidence import Evidence
from eigenlens._model.state import FittedState
from eigenlens._prepare.columns.layout import ColumnLayout
from eigenlens._prepare.recipe import Recipe
from eigenlens._prepare.steps.base import Step
from eigenlens._prepare.steps.reshape.choose_columns import ChooseColumns

ROOT_HALF = 0.5**0.5


def fit_by_hand(*steps, whiten=False):
    """Height is 170 ± 10 and weight 70 ± 5, with a correlation of 0.6."""
    scaling = Scaling(101, 101.0, 100.0, np.array([170.0, 70.0]), np.zeros(2), np.array([10.0, 5.0]), True, 0.0)
    directions = np.array([[ROOT_HALF, ROOT_HALF], [ROOT_HALF, -ROOT_HALF]])
    decomposition = Decomposition(scaling, np.array([1.6, 0.4]), directions, 1, 2, 0.0, "covariance", 0.0)
    evidence = Evidence(RowSpectrum.equal(100), n_significant=1)
    return FittedState(
        Recipe((ChooseColumns(["height", "weight"]), *steps)),
        ColumnLayout(["height", "weight"]),
        decomposition,
        later_evidence=evidence.itself,
        whiten=whiten,
    )


def test_what_is_derived():
    model, person = el.Model(fit_by_hand()), pd.DataFrame({"weight": [70.0], "height": [190.0]})
    assert model.variance["share"].tolist() == pytest.approx([0.8, 0.2])
    assert model.correlations["PC1"].tolist() == pytest.approx([0.8**0.5] * 2)
    assert model.transform(person).iloc[0, 0] == pytest.approx(2 * ROOT_HALF)
    assert model.reconstruct(person).iloc[0].tolist() == pytest.approx([180, 75])
    assert model.residuals(person).iloc[0].tolist() == pytest.approx([10, -5])
    assert el.outliers(model, person)[["t2", "q"]].iloc[0].tolist() == pytest.approx([2 / 1.6, 2])
    assert el.risk(model, {"height": 1, "weight": 1})["variance"].sum() == pytest.approx(100 + 25 + 2 * 0.6 * 50)
    assert el.Model(fit_by_hand(whiten=True)).transform(np.array([190.0, 70.0])) == pytest.approx([1.25**0.5])
    assert "1 component keeps 80.0 %" in model.summary()


@dataclass(frozen=True)
class Double(Step):
    def apply(self, rows):
        return rows.then(lambda table: replace(table, values=2 * table.values))

    def record(self):
        raise NotImplementedError


def test_the_one_row_route_cannot_skip_a_new_step():
    assert el.Model(fit_by_hand(Double())).transform(np.array([95.0, 35.0])) == pytest.approx([2 * ROOT_HALF])
