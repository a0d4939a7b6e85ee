"""What every solver is asked, and what it answers."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from eigenlens._core.backend import EPS32, Array
from eigenlens._core.statistics.moments import Moments
from eigenlens._core.statistics.scaling import Scaled, Scaling, TooFewRowsError, scaling_from
from eigenlens._text.advice import option
from eigenlens._text.wording import counted

# Up to this many columns every eigenpair is held, kept or not.
HOLD_ALL_COLUMNS = 200
# Shares are sums of rounded numbers, so one that should equal the target may fall this far short.
_SHARE_SLACK = 1e-12


@dataclass(frozen=True)
class SolverOptions:
    """With neither `count` nor `share`, every component is kept."""

    count: int | None = None
    share: float | None = None
    fewest: int = 1  # with a share, no fewer than this where the rank allows
    center: bool = True
    scale: Scaled | Literal["auto"] = False
    ddof: float = 1
    memory: int = 1 << 62
    may_be_dead: bool = False  # the columns are dimensions of one thing, so a dead one is not to be scaled up
    categories: tuple[int, ...] = ()  # as in Scaling
    column_weights: Array | None = field(default=None, compare=False)  # likewise

    def scaling(self, moments: Moments, rounding: float) -> Scaling:
        return scaling_from(
            moments,
            self.center,
            self.scale,
            self.ddof,
            rounding,
            self.may_be_dead,
            self.categories,
            self.column_weights,
        )

    def weights_of(self, columns: Array | slice = slice(None)) -> Array | float:
        return 1.0 if self.column_weights is None else self.column_weights[columns]

    def most(self, n_rows: int, n_columns: int) -> int:
        """How many components can be non-zero; a larger count is allowed up to min(rows, columns)."""
        if self.count is not None and self.count > min(n_rows, n_columns):
            most = min(n_rows - self.center, n_columns)
            raise TooFewRowsError(
                f"{counted(self.count, 'component')} were asked for, but {counted(n_rows, 'row')} of "
                f"{counted(n_columns, 'column')} have at most {most}. Lower {option('n_components')}."
            )
        return max(min(n_rows - self.center, n_columns), self.count or 1)

    def kept(self, values: Array, total: float, most: int) -> int:
        """How many of these descending eigenvalues to keep; `most` if they do not reach the share."""
        if self.count is not None:
            return self.count
        if self.share is None or self.share >= 1 - _SHARE_SLACK:
            return most
        reaching = int(np.searchsorted(np.cumsum(values), (self.share - _SHARE_SLACK) * total)) + 1
        return min(max(reaching, self.fewest), most) if reaching <= len(values) else most


@dataclass(frozen=True)
class Eigenpairs:
    """A solver's raw answer, in descending order."""

    values: Array  # (held,)
    vectors: Array  # (columns, held)
    errors: Array  # (held,) estimated absolute error of each value
    next_eigenvalue: float = 0.0  # the first value not held, at least roughly


@dataclass(frozen=True)
class Decomposition:
    scaling: Scaling
    values: Array  # (held,)
    vectors: Array  # (columns, held)
    kept: int
    rank: int  # how many of the held values stand clear of rounding
    next_eigenvalue: float
    solver: str
    error: float  # relative, of the worst kept value that is not null
    moments: Moments | None = None  # the full cross-product, where the solver formed it

    @property
    def total(self) -> float:
        return self.scaling.total

    def value_after(self, count: int) -> float:
        return float(self.values[count]) if count < len(self.values) else self.next_eigenvalue


def tolerance(rounding: float) -> float:
    """The relative accuracy promised for kept eigenvalues."""
    return 1e-5 if rounding == EPS32 else 1e-9
