"""The command that fits again without some rows. The page's script adds their labels."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from eigenlens._model.state import FittedState
from eigenlens._text.advice import command_line, shell_is_cmd
from eigenlens._text.messages import Message
from eigenlens._text.python_call import placeholders, python_arguments
from eigenlens._text.wording import as_list

# A refit must not replace what this run wrote.
_OUTPUT_FLAGS = ("--save", "--scores", "--rotated-scores", "--export", "--report")


def refit_command(fit: FittedState, command: tuple[Sequence[str], Path] | None) -> dict[str, Any]:
    """For the shell, if the command line's arguments are known, and otherwise in Python."""
    if command is not None:
        arguments, report = command
        again = ["--report", str(report.with_stem(f"{report.stem}-refit"))]
        line = command_line(["eigenlens", *_without_outputs(arguments), *again])
        return {"shell": line, "cmd": shell_is_cmd(), "list": f"{_plain(report.stem)}-left-out.txt"}
    others = {name: value for name, value in fit.options.items() if name != "drop_rows"}
    dropped = list(map(str, as_list(fit.options.get("drop_rows"))))
    names = placeholders(fit.files, others)
    remark = Message("Put what you passed to fit in place of {names:list}.", names=names) if names else None
    return {"python": python_arguments(fit.files, others), "dropped": dropped, "remark": remark}


def _plain(stem: str) -> str:
    """A browser would change other characters in the name of a download."""
    return re.sub(r"[^\w-]", "_", stem)


def _without_outputs(arguments: Sequence[str]) -> list[str]:
    return [
        word
        for before, word in zip(["", *arguments], arguments, strict=False)
        if word.partition("=")[0] not in _OUTPUT_FLAGS and before not in _OUTPUT_FLAGS
    ]
