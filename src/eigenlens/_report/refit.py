"""The command that fits again without some rows. The page's script adds their labels."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from eigenlens._model.fitted import Fit

# A refit must not replace what this run wrote.
_OUTPUT_FLAGS = ("--save", "--scores", "--rotated-scores", "--export", "--report")


def refit_command(fit: Fit, arguments: Sequence[str] | None, report: Path) -> dict[str, Any]:
    """For the shell, if the command line's `arguments` are known, and otherwise in Python."""
    if arguments is not None:
        again = ["--report", str(report.with_stem(f"{report.stem}-refit"))]
        return {"shell": shlex.join(["eigenlens", *_without_outputs(arguments), *again])}
    call = fit.call
    return {"python": ", ".join(call.arguments if call else ["data"]), "dropped": call.dropped if call else ()}


def _without_outputs(arguments: Sequence[str]) -> list[str]:
    return [
        word
        for before, word in zip(["", *arguments], arguments, strict=False)
        if word.partition("=")[0] not in _OUTPUT_FLAGS and before not in _OUTPUT_FLAGS
    ]
