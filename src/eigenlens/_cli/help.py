"""The layout of `--help`: commands and flags under headings, with the usual ones first."""

import inspect
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from typer.core import TyperCommand, TyperGroup

from eigenlens._cli import flags
from eigenlens._options import DECLARED, LARGE_DATA, ROWS, SECTIONS

Sections = Mapping[str, Sequence[str]]  # the names of the parameters under each heading

_SHARED = {section: [name for name in DECLARED if DECLARED[name].section == section] for section in SECTIONS}
_SHARED[LARGE_DATA] += inspect.signature(flags.cluster).parameters
_SHARED[ROWS].insert(_SHARED[ROWS].index("drop_rows") + 1, "drop_rows_from")
_OF_FIT: Sections = {
    "Usual options": ("n_components", "scale", "columns", "exclude", "report", "save", "scores", "language", "help"),
    "Further results": (
        "export", "as_json", "choose", "predict", "recall", "stability", "rotate", "cutoff", "rotated_scores",
        "composite", "reverse", "clusters", "permanova",
    ),
}  # fmt: skip
_OWN = "Options"
# A heading over fewer flags than this would only add lines.
_FEWEST_IN_SECTION = 3


class SectionedGroup(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        commands: dict[str, Any] = dict(self.commands)
        width = max(map(len, commands))
        for heading, names in groupby(commands, lambda name: commands[name].rich_help_panel):
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), commands[name].get_short_help_str(200)) for name in names])


class SectionedCommand(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        unplaced: dict[Any, Any] = {parameter.name: parameter for parameter in self.params} | {
            "help": self.get_help_option(ctx)
        }
        arguments = [name for name, parameter in unplaced.items() if parameter.param_type_name == "argument"]
        sections = {"Arguments": [unplaced.pop(name) for name in arguments], _OWN: []}
        for heading, names in {**(_OF_FIT if self.name == "fit" else {}), **_SHARED}.items():
            present = [name for name in names if name in unplaced]
            if len(present) >= _FEWEST_IN_SECTION:
                sections[heading] = [unplaced.pop(name) for name in present]
        sections[_OWN] = list(unplaced.values())
        for heading, parameters in sections.items():
            if records := [record for parameter in parameters if (record := parameter.get_help_record(ctx))]:
                with formatter.section(heading):
                    formatter.write_dl(records)
