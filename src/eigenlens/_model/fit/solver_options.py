"""What the user's options ask of the solver."""

from __future__ import annotations

import numbers
from collections.abc import Mapping
from typing import Any

from eigenlens._arguments import checked_options, is_count
from eigenlens._core.backend import Backend, named_backend
from eigenlens._core.solvers.decomposition import SolverOptions
from eigenlens._errors import DataError
from eigenlens._model.fit.count_rules import RULES
from eigenlens._model.fit.famd import check_options_for_categories
from eigenlens._model.model import state_of
from eigenlens._options import OF_FIT, Options
from eigenlens._prepare.rules.builder import RecipeBuilder
from eigenlens._table.column_names import are_numbered
from eigenlens._text.advice import option
from eigenlens._text.wording import as_list, counted, quoted

DEFAULT_SHARE = 0.9


def checked_fit_options(given: Mapping[str, Any], function: str) -> Options:
    """Whatever can be refused before the data is read, is."""
    options = checked_options(given, OF_FIT, function)
    how_many(options.n_components, options.variance)
    if options.align_to is not None:
        state_of(options.align_to)
    device_of(options)
    if options.weighting is not None and options.weights is None:
        raise DataError(f"{option('weighting')} says what the weights are, and needs {option('weights')}.")
    if options.changes is not None and options.subject is not None:
        raise DataError(
            f"{option('changes')} compares each row with the one before, and would run from one {option('subject')}"
            f" into the next.\nWork out each subject's changes first, or fit one subject with {option('where')}."
        )
    if options.independent and options.subject is not None:
        raise DataError(f"Give either {option('subject')} or {option('independent')}, not both.")
    if as_list(options.categorical):
        check_options_for_categories(options)
    return options


def device_of(options: Options) -> Backend | None:
    return None if options.device is None else named_backend(str(options.device))


def solver_options(prepared: RecipeBuilder) -> SolverOptions:
    options, rows, layout = prepared.options, prepared.rows, prepared.layout
    count, share, fewest = how_many(options.n_components, options.variance)
    dimensions = len(layout.names) - len(layout.categories)
    if (count or 0) > dimensions > 0 and layout.categories:
        raise DataError(
            f"{counted(count or 0, 'component')} were asked for, but these numbers and categories have at most"
            f" {dimensions}. Lower {option('n_components')}."
        )
    scale = prepared.scale
    may_be_dead = bool(scale) and not layout.categories and are_numbered(prepared.recipe.roles.columns)
    center = bool(options.center)
    weights = None if prepared.column_weights is None else prepared.column_weights.of(layout.names)
    return SolverOptions(
        count, share, fewest, center, scale, options.ddof, rows.memory, may_be_dead, layout.category_counts, weights
    )


def rule_of(n_components: Any) -> str | None:
    return n_components if isinstance(n_components, str) and n_components in RULES else None


def how_many(n_components: Any, variance: Any) -> tuple[int | None, float | None, int]:
    """The count or the share to keep, and the fewest components that may reach that share."""
    if n_components is not None and variance is not None:
        raise DataError(f"Give either {option('n_components')} or {option('variance')}, not both.")
    if variance is not None:
        if not isinstance(variance, numbers.Real) or not 0 < float(variance) <= 1:
            raise DataError(
                f"{option('variance')} takes a share above 0 and up to 1, such as 0.95, not {quoted(variance)}."
            )
        return None, float(variance), 1
    if n_components is None or rule_of(n_components):  # a rule is applied to this first fit
        return None, DEFAULT_SHARE, 2
    if isinstance(n_components, str) and n_components == "all":
        return None, None, 1
    if not is_count(n_components, 1):
        raise DataError(
            f'{option("n_components")} takes a count from 1, "all", "kaiser" or "parallel", not'
            f" {quoted(n_components)}. For a share, use {option('variance')}."
        )
    return int(n_components), None, 1
