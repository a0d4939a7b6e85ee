"""The document of format version 2. Each step declares its own record, in `_prepare.steps`."""

import functools
import operator
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import msgspec

from eigenlens._model.file.version1 import Count, Label, Part, Size, Solver
from eigenlens._prepare.steps.base import Record
from eigenlens._prepare.steps.registry import RECORDS
from eigenlens._prepare.steps.reshape.choose_columns import ColumnsRecord
from eigenlens._sources.read_options import ReadOptions, Skip

if TYPE_CHECKING:
    AnyRecord = Record
else:
    AnyRecord = functools.reduce(operator.or_, RECORDS.values())


class Wording(Part, frozen=True):
    template: str
    values: dict[str, Any]  # labels, further wordings, and lists of either


class Note(Part, frozen=True):
    code: str
    message: str
    wording: Wording | None = None
    fix: tuple[str, ...] = ()


class Reading(Part, frozen=True):
    sheet: str | int | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    header_row: Annotated[int, msgspec.Meta(ge=0)] | Annotated[tuple[Count, ...], msgspec.Meta(min_length=1)] | None = (
        None
    )
    missing_values: tuple[str, ...] = ()
    date_format: str | None = None
    resize: tuple[Count, Count] | None = None
    resize_by: Literal["stretch", "crop", "pad"] | None = None
    skip_rows: tuple[tuple[Count, Count | None, int | None], ...] = ()  # first line, last line, checksum
    levels: tuple[tuple[str, ...], ...] | None = None
    column_scales: tuple[tuple[str, tuple[str, ...]], ...] | None = None
    below_limit: Literal["half", "limit", "zero"] | None = None
    strip_suffixes: bool | None = None

    @classmethod
    def of(cls, options: ReadOptions) -> Self:
        return cls(**{name: getattr(options, name) for name in cls.__struct_fields__})

    def options(self) -> ReadOptions:
        return replace(
            ReadOptions(**msgspec.structs.asdict(self)), skip_rows=tuple(Skip(*skip) for skip in self.skip_rows)
        )


class Group(Part, frozen=True):
    name: Label
    levels: list[Label]
    within: list[Size] | None = None
    has_extents: bool = False


class Diagnostics(Part, frozen=True):
    groups: list[Group]
    supplementary: list[Label]
    residual_law: tuple[float, float, float | None] | None
    outliers: Note | None
    dominance: list[Note]
    span: tuple[str, str] | None
    supplementary_weights: list[Size | None]
    lost: list[Literal["supplementary", "residual_law", "screening", "span"]]
    restored: tuple[Size, Size] | None = None
    heavy_tails: bool = False
    effective_share: Size = 1.0
    autocorrelation: Size | None = None


class Robust(Part, frozen=True):
    set_aside: Annotated[int, msgspec.Meta(ge=0)]
    n_components: Count
    weighted: bool


class Numbers(Part, frozen=True):
    """The fields that later versions have kept."""

    format: Literal["eigenlens"]
    n_rows: Count
    n_columns: Count
    n_held: Count
    n_components: Count
    rank: Count
    next_eigenvalue: Size
    total_weight: Size
    ddof: Size
    centered: bool
    scaling: Literal["none", "standard", "pareto"]
    whiten: bool
    target_share: Size | None
    rounding: Size
    solver: Solver
    reading: Reading
    steps: list[AnyRecord]
    imputer_rank: Annotated[int, msgspec.Meta(ge=0)] | None

    def __post_init__(self) -> None:
        if not max(self.n_components, self.rank) <= self.n_held <= self.n_columns:
            raise ValueError("the counts of components and columns do not agree")
        if self.total_weight <= max(self.ddof, 1):
            raise ValueError("the total weight is too small")
        if sum(isinstance(record, ColumnsRecord) for record in self.steps) != 1:
            raise ValueError("exactly one step must choose the columns")


class Document(Numbers, frozen=True):
    format_version: Literal[2]
    image_shape: Annotated[list[Count], msgspec.Meta(min_length=2, max_length=3)] | None
    diagnostics: Diagnostics
    notes: list[Note]
    robust: Robust | None = None
