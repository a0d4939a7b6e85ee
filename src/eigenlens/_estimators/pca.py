"""scikit-learn's interface to the exact solvers."""

from __future__ import annotations

import copy
import numbers
import warnings
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from eigenlens._arguments import check_choice
from eigenlens._core.backend import EPS, EPS32, Array, is_float32, is_host, is_sparse, to_host
from eigenlens._core.blocks import Blocks, spans
from eigenlens._core.projection import Projection
from eigenlens._core.solvers.decomposition import HOLD_ALL_COLUMNS, Decomposition, SolverOptions, tolerance
from eigenlens._core.solvers.solve import signs, solve, solve_moments
from eigenlens._core.statistics.minka import minka_rank
from eigenlens._core.statistics.moments import Moments, moments_of
from eigenlens._core.statistics.scaling import NotFiniteError
from eigenlens._errors import DataError
from eigenlens._estimators.as_model import model_of
from eigenlens._memory import memory_limit
from eigenlens._model.model import Model
from eigenlens._model.row_results import RowResult
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.missing_counts import is_finite
from eigenlens._prepare.rows.solver_blocks import blocks_of
from eigenlens._prepare.rows.weights_and_groups import WeightTotals, weight_totals, with_weights
from eigenlens._sources.formats.arrays import check_array_like, is_lazy, numeric_array
from eigenlens._sources.open import open_source

_SOLVER_NAMES = ("auto", "full", "covariance_eigh", "arpack", "randomized")
_RESULTS = (
    "components_", "explained_variance_", "explained_variance_ratio_", "singular_values_", "noise_variance_",
    "n_components_", "n_samples_",
)  # fmt: skip
_NOT_FINITE = "Input X contains NaN or infinity, or values too large to square. eigenlens.fit can estimate gaps."


@dataclass(frozen=True)
class _Batch:
    blocks: Blocks
    single: bool  # results should be float32
    fractional: bool  # some weight is not a whole number
    weight_factor: float  # by which the blocks' weights have been multiplied


class PCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A replacement for `sklearn.decomposition.PCA` with exact solvers.

    It has the same parameters, attributes and methods. The solver options are accepted and change nothing.
    It adds `scale`, which standardises as `scale_` records, `sample_weight`, `partial_fit`, `error_estimate_`,
    `model_` and `to_sklearn`.
    """

    __module__ = "eigenlens"
    # scikit-learn's PCA takes no weights, so a pipeline that routes them to a later step must not stop at this one.
    __metadata_request__fit = {"sample_weight": False}  # noqa: RUF012
    __metadata_request__partial_fit = {"sample_weight": False}  # noqa: RUF012
    components_: Array
    mean_: Array

    def __init__(
        self,
        n_components: float | str | None = None,
        *,
        copy: bool = True,
        whiten: bool = False,
        svd_solver: str = "auto",
        tol: float = 0.0,
        iterated_power: int | str = "auto",
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: Any = None,
        scale: bool = False,
    ) -> None:
        self.n_components = n_components
        self.copy = copy
        self.whiten = whiten
        self.svd_solver = svd_solver
        self.tol = tol
        self.iterated_power = iterated_power
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state
        self.scale = scale

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the components. A whole-number weight equals repeating the row."""
        request = self._request()
        batch = self._batch(X, sample_weight, reset=True, rescale=True)
        blocks = batch.blocks
        width, whole = blocks.n_columns, blocks.whole
        if whole is not None:
            if len(whole) < 2:
                raise DataError("PCA needs at least 2 rows, and X has 1 sample.")
            most = min(round(whole.count), width)
            if self.n_components == "mle" and most < width:
                raise DataError("n_components='mle' is only supported if n_samples >= n_features")
            if (request.count or 0) > most:
                raise DataError(f"n_components={request.count} must be between 0 and min(n_samples, n_features)={most}")
            if request.share is None and (request.count or most) > len(whole) - 1:
                request = replace(request, count=min(request.count or most, len(whole)))
        try:
            fitted = solve(blocks, request)
        except NotFiniteError:
            raise DataError(_NOT_FINITE) from None
        self._adopt(fitted, batch.single)
        # partial_fit carries on from the weights as they were given.
        factor, moments = 1 / batch.weight_factor, fitted.moments and _about_mean(fitted.moments)
        self._fractional = batch.fractional
        self._moments = (
            moments
            if moments is None or factor == 1
            else replace(moments, count=moments.count * factor, scatter=moments.scatter * factor)
        )
        return self

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Add rows. The result equals `fit` on all the rows so far, whatever the batches and their order.

        It cannot read a row twice, so it warns if `fit` would have needed a second pass for its accuracy.
        """
        request, first = self._request(), not hasattr(self, "components_")
        earlier = None if first else self._moments
        if not first and earlier is None:
            raise DataError(
                "This fit did not form the covariance matrix, so it cannot be added to. Use partial_fit from the start."
            )
        batch = self._batch(X, sample_weight, reset=first, rescale=False)
        blocks, single, width = batch.blocks, batch.single, batch.blocks.n_columns
        if (request.count or 0) > width:
            raise DataError(f"n_components={request.count} must be between 0 and n_features={width}")
        if 48 * width**2 > request.memory:
            raise DataError(f"partial_fit keeps a {width:,} x {width:,} matrix, which does not fit in memory. Use fit.")
        moments = moments_of(blocks, allow_single=False)
        if not np.isfinite(moments.squares).all():
            raise DataError(_NOT_FINITE)
        if earlier is not None:
            moments, single = earlier.merge(moments), single and self.components_.dtype == np.float32
        self._fractional = (not first and self._fractional) or batch.fractional
        count = None if request.count is None else min(request.count, max(moments.n_rows, 2))
        fitted = solve_moments(_solvable(moments, self._fractional), replace(request, count=count), blocks.rounding)
        self._adopt(fitted, single)
        self._moments, self.n_samples_ = (
            _about_mean(moments),
            moments.n_rows if self._fractional else round(moments.count),
        )
        if fitted.error > tolerance(blocks.rounding) and moments.n_rows > 2 * width:
            warnings.warn(
                f"partial_fit sees each row once, so the smallest kept eigenvalue may be off by {fitted.error:.0e} of"
                " its size. fit recovers it.",
                stacklevel=2,
            )
        return self

    def transform(self, X: Any) -> Any:
        """The scores of X, in float32 if X is."""
        check_is_fitted(self)
        projection = self._projection(self.whiten)
        if is_lazy(X):
            dataset, names = self._lazy(X, reset=False), self.get_feature_names_out()
            return RowResult(dataset, lambda table: _finite(projection.scores(table.values, True)), names).collect()
        return _finite(projection.scores(self._checked(X, reset=False), single=True))

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        """`fit`, then `transform`."""
        return self.fit(X, sample_weight=sample_weight).transform(X)

    def inverse_transform(self, X: Any) -> Any:
        """Rows in the original units, from scores."""
        check_is_fitted(self)
        foreign = hasattr(X, "__dlpack__") and not isinstance(X, np.ndarray)
        scores = X if foreign else check_array(X, dtype=[np.float64, np.float32], ensure_min_features=0)
        if scores.shape[1] != self.n_components_:
            raise DataError(f"X has {scores.shape[1]} columns, but there are {self.n_components_} components.")
        rows = self._projection(self.whiten).restore(scores)
        return rows.astype(np.float32) if not foreign and is_float32(scores) and is_float32(self.components_) else rows

    def get_covariance(self) -> Array:
        """The covariance of the probabilistic model, in the original units."""
        components, variances, noise = self._gaussian()
        covariance = (components.T * (variances - noise)) @ components + noise * np.eye(self.n_features_in_)
        return (covariance * np.outer(self._scale, self._scale)).astype(self.components_.dtype)

    def get_precision(self) -> Array:
        """The inverse of `get_covariance`."""
        components, variances, noise = self._gaussian(invertible=True)
        rest = 1 / noise if noise else 0.0
        precision = (components.T * (1 / variances - rest)) @ components + rest * np.eye(self.n_features_in_)
        return (precision / np.outer(self._scale, self._scale)).astype(self.components_.dtype)

    def score_samples(self, X: Any) -> Array:
        """Each row's log-likelihood under probabilistic PCA (Tipping and Bishop, 1999)."""
        components, variances, noise = self._gaussian(invertible=True)
        rows, (kept, width) = self._checked(X, reset=False), components.shape
        distances = np.empty(rows.shape[0])
        for span in spans(len(distances), (1 << 20) // width + 1):
            centred = (to_host(rows[span, :]).astype(np.float64) - self.mean_ - self._remainder) / self._scale
            scores = centred @ components.T
            distances[span] = scores**2 @ (1 / variances)
            if noise:
                distances[span] += ((centred - scores @ components) ** 2).sum(axis=1) / noise
        volume = (
            np.log(variances).sum() + ((width - kept) * np.log(noise) if noise else 0.0) + 2 * np.log(self._scale).sum()
        )
        likelihood = -(_finite(distances) + volume + width * np.log(2 * np.pi)) / 2
        return likelihood.astype(np.float32) if is_float32(rows) and is_float32(self.components_) else likelihood

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log-likelihood of the rows."""
        return float(self.score_samples(X).mean())

    def to_sklearn(self) -> Any:
        """The same fit as scikit-learn's own `PCA`, or with `scale` as a pipeline of `StandardScaler` and `PCA`.

        The result needs no eigenlens, so it can be pickled for another machine or converted by skl2onnx.
        """
        from sklearn import decomposition, pipeline, preprocessing

        check_is_fitted(self)
        plain = decomposition.PCA(self.n_components_, whiten=self.whiten)
        first = plain if self.scale_ is None else preprocessing.StandardScaler()
        for target, names in ((plain, _RESULTS), (first, ("mean_", "n_features_in_", "feature_names_in_"))):
            vars(target).update({name: copy.copy(getattr(self, name)) for name in names if hasattr(self, name)})
        if self.whiten:  # a null direction scores 0 here, and scikit-learn would stretch its rounding
            plain.components_[self._rank :], plain.explained_variance_[self._rank :] = 0.0, 1.0
        if self.scale_ is None:
            return self._with_same_output(plain)
        first.scale_, first.var_, first.n_samples_seen_ = self.scale_.copy(), self.scale_**2, self.n_samples_
        plain.mean_, plain.n_features_in_ = np.zeros_like(self.mean_), self.n_features_in_
        return self._with_same_output(pipeline.make_pipeline(first, plain))

    def _with_same_output(self, estimator: Any) -> Any:
        wanted = getattr(self, "_sklearn_output_config", {}).get("transform")
        if hasattr(estimator, "steps") and wanted in ("pandas", "polars"):
            estimator[-1].feature_names_in_ = estimator[0].get_feature_names_out()  # the scaler now passes on a frame
        return estimator.set_output(transform=wanted)

    @property
    def model_(self) -> Model:
        """The fit as a Model without rows. Its `with_data` gives it some, for figures and the report."""
        check_is_fitted(self)
        names = list(getattr(self, "feature_names_in_", ())) or range(self.n_features_in_)
        return model_of(self._decomposition, names, bool(self.whiten), self.components_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "components_")

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def _request(self) -> SolverOptions:
        check_choice(self.svd_solver, _SOLVER_NAMES, "svd_solver")
        check_choice(self.scale, (True, False), "scale")
        check_choice(self.whiten, (True, False), "whiten")
        wanted, scale, memory = self.n_components, bool(self.scale), memory_limit(None)
        if wanted is None or wanted == "mle":
            return SolverOptions(scale=scale, memory=memory)
        if isinstance(wanted, numbers.Integral) and wanted >= 0:
            return SolverOptions(count=max(int(wanted), 1), scale=scale, memory=memory)
        if isinstance(wanted, numbers.Real) and 0 < float(wanted) < 1:
            return SolverOptions(share=float(wanted), scale=scale, memory=memory)
        raise DataError(f"n_components takes a count from 0, a share between 0 and 1, 'mle' or None, not {wanted!r}.")

    def _checked(self, X: Any, reset: bool) -> Any:
        """Validated as scikit-learn would, but neither converted nor searched for NaN."""
        plain = (
            type(X) is np.ndarray
            and X.dtype.kind == "f"
            and X.ndim == 2
            and X.size
            and not hasattr(self, "feature_names_in_")
        )
        if plain and (reset or X.shape[1] == self.n_features_in_):
            self.n_features_in_: int = X.shape[1]
        elif hasattr(X, "__dlpack__") and not is_host(X) and getattr(X, "ndim", 0) == 2:
            validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            check_array_like(X, "X")
            X = numeric_array(X) if isinstance(X, np.ma.MaskedArray) else X
            objects = getattr(getattr(X, "dtype", None), "kind", "") == "O"
            X = validate_data(
                self,
                X,
                reset=reset,
                accept_sparse="csr",
                dtype=np.float64 if objects else "numeric",
                ensure_all_finite=False,
            )
        return numeric_array(X)

    def _lazy(self, X: Any, reset: bool, weights: Any = None) -> Dataset:
        source = open_source(X)
        empty = X._meta if hasattr(X, "columns") else source.head.values
        if source.head.others:
            raise DataError("PCA takes numeric columns only. eigenlens.fit sets the others aside.")
        validate_data(self, empty, reset=reset, skip_check_array=True)
        rows = Dataset.of(source, memory_limit(None), training=reset)
        return rows if weights is None else with_weights(rows, weights)

    def _batch(self, X: Any, sample_weight: Any, reset: bool, rescale: bool) -> _Batch:
        """`rescale` brings fractional weights to mean 1."""
        if is_lazy(X):
            rows = self._lazy(X, reset, sample_weight)
            totals = weight_totals(rows)
            factor = totals.factor if rescale else 1.0
            blocks = blocks_of(replace(rows, weight_factor=factor))
            return _Batch(blocks, blocks.rounding == EPS32, totals.fractional, factor)
        values = self._checked(X, reset)
        single = values.dtype == np.float32 if is_host(values) else is_float32(values)
        if sample_weight is None:
            return _Batch(Blocks.of(values), single, fractional=False, weight_factor=1.0)
        weights = _checked_weights(sample_weight, values.shape[0], may_all_be_zero=not rescale)
        totals = WeightTotals.of(weights)
        factor = totals.factor if rescale else 1.0
        return _Batch(Blocks.of(values, weights * factor), single, totals.fractional, factor)

    def _adopt(self, fitted: Decomposition, single: bool) -> None:
        scaling, width, total = fitted.scaling, len(fitted.vectors), fitted.total
        most = min(round(scaling.count), width)
        if self.n_components == "mle":
            kept = minka_rank(np.pad(fitted.values, (0, width - len(fitted.values))), scaling.count, fitted.rank)
        elif self.n_components is None:
            kept = most
        else:
            kept = int(self.n_components) if isinstance(self.n_components, numbers.Integral) else fitted.kept
        values, vectors = fitted.values[:kept], fitted.vectors[:, :kept]
        if kept > len(values) or (kept > fitted.rank and width <= HOLD_ALL_COLUMNS):
            values, vectors = np.pad(values, (0, kept - len(values))), _completed(vectors[:, : fitted.rank], kept)
        rest = sum(fitted.values[kept:].tolist()) if width <= HOLD_ALL_COLUMNS else max(total - values.sum(), 0.0)
        dtype = np.float32 if single else np.float64
        self.n_samples_, self.n_components_ = round(scaling.count), kept
        self.components_ = np.ascontiguousarray(vectors.T, dtype)
        self.explained_variance_ = values.astype(dtype)
        self.explained_variance_ratio_ = (values / (total or 1.0)).astype(dtype)
        self.singular_values_ = np.sqrt(values * scaling.divisor).astype(dtype)
        self.noise_variance_ = dtype(rest / (most - kept) if most > kept else 0.0)
        self.mean_ = scaling.centre.astype(dtype)
        self._scale, self._spread, self._rank = scaling.scale, scaling.spread, fitted.rank
        self.scale_ = self._scale.astype(dtype) if scaling.scaled else None
        self.error_estimate_ = fitted.error
        held = max(kept, len(fitted.values) if width <= HOLD_ALL_COLUMNS else 0)
        later = fitted.vectors[:, kept:held].copy()  # the kept ones are `components_`
        spectrum = np.concatenate([values, fitted.values[kept:held]])
        self._decomposition = replace(
            fitted, values=spectrum, vectors=later, kept=kept, rank=min(fitted.rank, held), moments=None
        )
        self._remainder = (scaling.centre - self.mean_) + scaling.remainder

    def _projection(self, whiten: bool) -> Projection:
        """From the public attributes, since scikit-learn's users do edit them."""
        components = np.asarray(self.components_, dtype=np.float64)
        forward, backward = components.T, components
        if self.scale_ is not None:
            forward, backward = forward / self._scale[:, None], backward * self._scale
        plain = Projection(self.mean_.astype(np.float64), forward, backward, self._spread, self._remainder)
        return plain.whitened(self.explained_variance_, self._rank) if whiten else plain

    def _gaussian(self, invertible: bool = False) -> tuple[Array, Array, float]:
        """Components, the variance along each, and the variance in every other direction."""
        check_is_fitted(self)
        variances, noise = self.explained_variance_.astype(np.float64), float(self.noise_variance_)
        # A direction with no variance counts as having the least that rounding could hide.
        floor = EPS * max(variances.max(initial=noise), np.finfo(float).tiny / EPS) if invertible else 0.0
        noise = max(noise, floor) if len(variances) < self.n_features_in_ else 0.0
        return self.components_.astype(np.float64), np.maximum(variances, max(noise, floor)), noise


def _checked_weights(given: Any, n_rows: int, may_all_be_zero: bool) -> Array:
    try:
        weights = np.asarray(to_host(given) if hasattr(given, "__dlpack__") else given, dtype=np.float64)
    except (TypeError, ValueError):
        raise DataError("sample_weight takes one number for each row.") from None
    weights = np.full(n_rows, weights) if weights.ndim == 0 else weights
    if weights.shape != (n_rows,):
        raise DataError(f"sample_weight has the shape {weights.shape}, but X has {n_rows} rows.")
    if not np.isfinite(weights).all() or (weights < 0).any() or not (may_all_be_zero or weights.any()):
        raise DataError("Sample weights must be finite and not negative, and not all of them zero.")
    return weights


def _finite(result: Any) -> Any:
    """NaN in a row reaches all its scores, so checking them is cheaper than checking X."""
    if is_sparse(result) or is_finite(result):
        return result
    raise DataError(_NOT_FINITE)


def _about_mean(moments: Moments) -> Moments:
    """Their origin may be one of the rows, which an estimator must not keep."""
    origin = moments.origin + moments.offset
    return replace(moments, origin=origin, offset=(moments.origin - origin) + moments.offset)


def _solvable(moments: Moments, fractional: bool) -> Moments:
    """With fractional weights rescaled to mean 1, and a lone first row given a divisor."""
    factor = moments.n_rows / moments.count if fractional and moments.count else 1.0
    count, scatter = moments.count * factor, moments.scatter if factor == 1 else moments.scatter * factor
    return replace(moments, n_rows=max(moments.n_rows, 2), count=count if count > 1 else 1.25, scatter=scatter)


def _completed(vectors: Array, count: int) -> Array:
    """With null directions that depend only on the span of the others, and so not on rounding."""
    known = vectors.shape[1]
    guesses = np.random.default_rng(0).standard_normal((count - known, len(vectors))).T
    rest = np.linalg.qr(np.hstack([vectors, guesses]))[0][:, known:]
    return np.hstack([vectors, rest * signs(rest)])
