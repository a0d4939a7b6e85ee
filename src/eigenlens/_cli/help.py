"""The layout of `COMMAND --help`: the usual flags first, and the rest under headings."""

import inspect
from collections.abc import Mapping
from typing import Any

from typer.core import TyperCommand

from eigenlens._cli import flags

Sections = Mapping[str, tuple[str, ...]]  # the names of the parameters under each heading

_SHARED: Sections = {
    "Which columns": ("columns", "exclude", "index", "groups", "supplementary", "categorical", "annotations"),
    "Which rows": ("where", "drop_rows", "since", "until", "every"),
    "Preparing the table": ("transpose", "pivot", "steps", "changes", "missing", "strict"),
    "The fit": (
        "n_components", "variance", "scale", "auto_scale", "pareto_scale", "center", "robust", "weights", "halflife",
        "whiten", "ddof", "align_to",
    ),
    "Reading the file, if a guess is wrong": tuple(inspect.signature(flags.reading).parameters),
    "Large data": ("memory", "device", "workers", "scheduler"),
}  # fmt: skip
_OF_FIT: Sections = {
    "Usual options": ("n_components", "scale", "columns", "exclude", "report", "save", "scores", "language", "help"),
    "Further results": (
        "export", "as_json", "choose", "predict", "recall", "stability", "rotate", "cutoff", "rotated_scores",
    ),
}  # fmt: skip
_OWN = "Options"
# A heading over fewer flags than this would only add lines.
_FEWEST_IN_SECTION = 3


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
