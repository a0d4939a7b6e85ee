"""The document of format version 1, exactly as it was written. Nothing here may change."""

from __future__ import annotations

import sys
from typing import Annotated, Literal

import msgspec

Label = str | int | float | bool | None
Count = Annotated[int, msgspec.Meta(ge=1)]
Size = Annotated[float, msgspec.Meta(ge=0, le=sys.float_info.max)]


class Part(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A field that a reader does not know could change the scores, so it is refused."""


class Solver(Part, frozen=True):
    name: str
    error_estimate: Size


class Note(Part, frozen=True):
    code: str
    message: str


class Recipe(Part, frozen=True):
    columns: list[Label] | None
    width: int | None
    positions: list[int] | None
    reordered: bool
    index: Label
    date: Label
    dated: bool
    groups: list[Label]
    supplementary: list[Label]
    weights: Label
    transpose: bool
    exclude: list[Label]
    changes: Literal["diff", "relative", "log"] | None
    missing: Literal["impute", "drop", "error"]
    missing_values: list[str]
    image_shape: Annotated[list[Count], msgspec.Meta(min_length=2, max_length=3)] | None
    resized: bool


class Document(Part, frozen=True):
    format: Literal["eigenlens"]
    format_version: Literal[1]
    n_rows: Count
    n_columns: Count
    n_held: Count
    n_components: Count
    rank: Count
    next_eigenvalue: Size
    total_weight: Size
    ddof: Size
    centered: bool
    scaled: bool
    whiten: bool
    target_share: Size | None
    rounding: Size
    solver: Solver
    recipe: Recipe
    imputer_rank: Annotated[int, msgspec.Meta(ge=0)] | None
    residual_law: tuple[float, float, float | None] | None
    group_levels: list[list[Label]]
    notes: list[Note]
    screening: list[Note]
