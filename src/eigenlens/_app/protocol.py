"""What a page may ask. It names files only by the ids that the server gave it, and never by a path."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

Count = Annotated[int, Meta(ge=0)]
Name = str | int
Role = Literal["analysed", "label", "group", "category", "supplementary", "weight", "subject", "out"]


class Request(Struct, forbid_unknown_fields=True, frozen=True):
    pass


class Room(Request, frozen=True):
    """For the files that are about to be sent."""

    size: Count = 0
    count: Count = 0


class Extras(Request, frozen=True):
    """The analyses beside the fit."""

    rotation: Literal["varimax", "promax", "oblimin"] | None = None
    cutoff: float | None = None
    composite: bool = False
    reverse: tuple[Name, ...] = ()
    clusters: int | Literal["auto"] | None = None


class Window(Request, frozen=True):
    """The part of the table to show."""

    row: Count = 0
    column: Count = 0
    search: str = ""


class Assignment(Request, frozen=True):
    role: Role
    columns: list[int]  # by their positions in the table


class Picture(Request, frozen=True):
    kind: str
    width: Annotated[float, Meta(ge=40, le=400)] = 183  # millimetres
    format: Literal["png", "tiff", "pdf", "svg", "eps"] = "png"
    bare: bool = False
    components: tuple[int, int] = (1, 2)
    color: Name | None = None
    ellipses: Literal["data", "mean", "hull", "none"] | None = None


class Ask(Request, frozen=True):
    kind: Literal["fit", "sections", "table", "assign", "carry", "download", "example"]
    tab: Annotated[str, Meta(max_length=64)] = ""
    language: Literal["en", "zh", "zh-TW"] = "en"
    data: str | None = None
    model: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    previous: dict[str, Any] = field(default_factory=dict)  # the options before a change that is to be carried over
    extras: Extras = Extras()
    what: str = ""  # which download or example
    have: tuple[str, ...] = ()  # the sections that the page has already
    dismissed: tuple[str, ...] = ()  # the keys of the doubts that the reader has judged harmless
    window: Window = Window()
    assignment: Assignment | None = None
    picture: Picture | None = None


class Files(Struct, frozen=True):
    paths: list[str]
    names: list[str]  # as a command would give them
    folder: str | None = None  # if they were uploaded


class Job(Struct):
    """An Ask, with what only the server may say."""

    ask: Ask
    files: dict[str, Files]
    output: str = ""  # an empty folder
