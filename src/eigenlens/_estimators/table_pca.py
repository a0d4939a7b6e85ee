"""`fit` as a scikit-learn transformer."""

from __future__ import annotations

from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import _check_feature_names_in, check_array, check_is_fitted, validate_data

from eigenlens._arguments import listing_options
from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.fit.fit import fit
from eigenlens._model.model import Model, rows_of, state_of, without_rows
from eigenlens._model.noted_results import warn_of
from eigenlens._model.row_results import score_rows
from eigenlens._model.state import component_names
from eigenlens._options import DEFAULTS, OF_FIT
from eigenlens._sources.formats.dataframes import is_frame
from eigenlens._text.advice import option

_CHANGING_ROWS = (
    "changes", "every", "pivot", "transpose", "where", "drop_rows", "since", "until", "matrix", "n_observations",
)  # fmt: skip
# A pipeline is given rows with gaps as a matter of course.
_EXPECTED = ("imputed", "dropped_rows")


class TablePCA(TransformerMixin, BaseEstimator):
    """`fit` as a scikit-learn transformer, for frames with gaps, text and categories.

    Steps, categories, estimates of gaps and a robust fit are all learned from the rows given to `fit`, and so within
    each fold. Every row gets finite scores; one with no values lies at the centre. Options that would leave rows out or
    reshape them are refused. The fitted estimator holds no rows, and its Model is `model_`.
    """

    __module__ = "eigenlens"
    model_: Model

    @listing_options(OF_FIT)
    def __init__(self, n_components: int | Literal["all", "kaiser", "parallel"] | None = None, **options: Any) -> None:
        """The options are those of `fit`.

        Args:
        """
        if unknown := options.keys() - set(OF_FIT):
            raise TypeError(f"TablePCA() got an unexpected keyword argument {min(unknown)!r}")
        for name, value in (DEFAULTS | options | {"n_components": n_components}).items():
            setattr(self, name, value)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the preparation and the components."""
        options = {name: value for name, value in self.get_params(deep=False).items() if not _is_usual(name, value)}
        refused = [option(name) for name in _CHANGING_ROWS if options.get(name, False) is not False]
        if options.get("missing") == "drop":
            refused.append(option("missing", "drop"))
        if refused:
            raise DataError(
                f"{refused[0]} changes which rows there are, and a transformer gives one row for each that it is"
                " given.\nPrepare the rows before the pipeline, or use eigenlens.fit."
            )
        rows = self._checked(X, reset=True)
        if rows.shape[0] < 2:
            raise DataError(f"PCA needs at least 2 rows, and X has {rows.shape[0]} sample(s).")
        # A fold that happens to be square is still rows.
        self.model_ = without_rows(fit(rows, **options | ({"matrix": False} if _may_be_square(rows) else {})))
        self.n_components_ = self.model_.n_components
        return self

    def transform(self, X: Any) -> Any:
        """The scores, with one row for each of X."""
        check_is_fitted(self)
        given, state = self._checked(X, reset=False), state_of(self.model_)
        rows = rows_of(self.model_, given)
        scores = score_rows(rows, state.scoring).as_one_frame().to_numpy()
        if len(scores) != given.shape[0]:
            raise DataError("Some rows of X were read as totals or footnotes, and not as data. Remove them first.")
        warn_of((note for note in rows.all_notes if note.code not in _EXPECTED), new_rows=True, stacklevel=3)
        return np.where(np.isnan(scores), 0.0, scores)

    def inverse_transform(self, X: Any) -> Any:
        """The analysed columns, from scores."""
        check_is_fitted(self)
        return self.model_.inverse_transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """PC1, PC2 and so on."""
        check_is_fitted(self)
        _check_feature_names_in(self, input_features)
        return np.array(component_names(self.n_components_), dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan, tags.input_tags.sparse = self.get_params()["missing"] != "error", True
        return tags

    def _checked(self, X: Any, reset: bool) -> Any:
        """A frame keeps its text. Anything else is validated as scikit-learn would."""
        if is_frame(X):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        has_text = getattr(X, "dtype", np.dtype(float)).kind in "OU" and any(isinstance(cell, str) for cell in X.flat)
        rows = check_array(
            X,
            accept_sparse="csr",
            dtype=None if has_text else [np.float64, np.float32],
            ensure_all_finite=not has_text and "allow-nan",
        )
        validate_data(self, rows, reset=reset, skip_check_array=True)
        if not has_text:
            return rows
        import pandas as pd

        return pd.DataFrame(rows).infer_objects()


def _may_be_square(rows: Any) -> bool:
    """Once its labels, or a few rows such as the means, are set aside."""
    return bool(rows.shape[0] <= 2 * rows.shape[1] + 2)


def _is_usual(name: str, value: Any) -> bool:
    """By value, since a clone has copies."""
    return type(value) is type(DEFAULTS[name]) and bool(value == DEFAULTS[name])
