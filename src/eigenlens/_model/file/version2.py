"""The document of format version 2, and the upgrade to it. Each step declares its own record, in `_prepare.steps`."""

import functools
import operator
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec

from eigenlens._model.file import version1
from eigenlens._model.file.version1 import Count, Label, Part, Size, Solver
from eigenlens._prepare.steps.catalogue import RECORDS
from eigenlens._prepare.steps.changes import ChangesRecord
from eigenlens._prepare.steps.columns import ColumnsRecord
from eigenlens._prepare.steps.date_order import SortRecord
from eigenlens._prepare.steps.incomplete import IncompleteRecord
from eigenlens._prepare.steps.step import Record
from eigenlens._prepare.steps.transpose import TransposeRecord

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


class Document(Part, frozen=True):
    format: Literal["eigenlens"]
    format_version: Literal[2]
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
    image_shape: Annotated[list[Count], msgspec.Meta(min_length=2, max_length=3)] | None
    steps: list[AnyRecord]
    imputer_rank: Annotated[int, msgspec.Meta(ge=0)] | None
    diagnostics: Diagnostics
    notes: list[Note]
    robust: Robust | None = None

    def __post_init__(self) -> None:
        if not max(self.n_components, self.rank) <= self.n_held <= self.n_columns:
            raise ValueError("the counts of components and columns do not agree")
        if self.total_weight <= max(self.ddof, 1):
            raise ValueError("the total weight is too small")
        if sum(isinstance(record, ColumnsRecord) for record in self.steps) != 1:
            raise ValueError("exactly one step must choose the columns")


def upgraded(old: version1.Document) -> Document:
    """The arrays keep their names and shapes."""
    recipe, shape = old.recipe, old.recipe.image_shape
    resize = (shape[1], shape[0]) if shape and recipe.resized else None
    same = {name: getattr(old, name) for name in {*Document.__struct_fields__} & {*old.__struct_fields__}}
    changed: dict[str, Any] = {
        "format_version": 2,
        "scaling": "standard" if old.scaled else "none",
        "reading": Reading(missing_values=tuple(recipe.missing_values), resize=resize),
        "image_shape": shape,
        "steps": _steps(recipe, old.n_columns),
        "diagnostics": Diagnostics(
            [Group(name, levels) for name, levels in zip(recipe.groups, old.group_levels, strict=True)],
            recipe.supplementary,
            old.residual_law,
            outliers=next((Note(note.code, note.message) for note in old.screening if note.code == "outliers"), None),
            dominance=[Note(note.code, note.message) for note in old.screening if note.code != "outliers"],
            span=None,
            supplementary_weights=[None] * len(recipe.supplementary),
            lost=[],
        ),
        "notes": [Note(note.code, note.message) for note in old.notes],
    }
    return Document(**same | changed)


def _steps(recipe: version1.Recipe, n_columns: int) -> list[Record]:
    """Version 1 kept no counts of what was left out, and no usual interval."""
    columns = ColumnsRecord(
        names=recipe.columns,
        width=n_columns if recipe.columns is None else recipe.width,
        positions=recipe.positions,
        reordered=recipe.reordered,
        index=recipe.index,
        date=recipe.date,
        dated=recipe.dated,
        groups=recipe.groups,
        supplementary=recipe.supplementary,
        weights=recipe.weights,
        too_empty=0,
    )
    steps: list[Record] = [TransposeRecord(recipe.exclude)] if recipe.transpose else []
    steps += [columns, IncompleteRecord(recipe.missing, in_sequence=recipe.changes is not None, dropped=0)]
    if recipe.changes is not None:
        steps += [SortRecord("changes"), ChangesRecord(recipe.changes, None, recipe.supplementary)]
    return steps
