"""Writes src/eigenlens/__init__.pyi, since editors cannot see signatures that are made as the program runs."""

import inspect
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import eigenlens as el

STUB = Path(el.__file__).with_suffix(".pyi")
WITH_OPTIONS = ("fit", "inspect", "read", "rolling")
HEAD = """# Written by docs/make_stub.py from the table of options. Do not edit.
import datetime
import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Literal

from eigenlens import plots as plots
"""


def written(annotation):
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    text = re.sub(
        r"ForwardRef\('(.*)'\)", r"\1", re.sub(r"collections\.abc\.|typing\.", "", text).replace("NoneType", "None")
    )
    if either := re.fullmatch(r"(Union|Optional)\[(.*)\]", text):
        parts = re.split(r", (?![^\[]*\])", either[2])
        return " | ".join([*parts, "None"] if either[1] == "Optional" else parts)
    return text


def definition(name):
    function = getattr(el, name)
    signature, parts = inspect.signature(function), []
    for each in signature.parameters.values():
        if each.kind is each.KEYWORD_ONLY and "*" not in parts:
            parts.append("*")
        default = "" if each.default is each.empty else f" = {each.default!r}"
        parts.append(f"{each.name}: {written(each.annotation)}{default}")
    lines = function.__doc__.splitlines()
    if name in ("inspect", "rolling"):
        own = [line for line in lines if line.split(":")[0].strip() not in inspect.signature(el.fit).parameters]
        lines = [*(line for line in own if line != "Args:" or name == "rolling"), "", "The options are those of `fit`."]
    wrapped = "\n".join(textwrap.fill(line, 112, subsequent_indent=" " * 8) for line in lines)
    body = textwrap.indent(f'"""{wrapped}\n"""'.replace("\n\n\n", "\n\n"), "    ")
    return f"def {name}({', '.join(parts)}) -> {written(signature.return_annotation)}:\n{body}\n"


def stub():
    others = [name for name in el.__all__ if name not in (*WITH_OPTIONS, "plots")]
    imports = [f"from eigenlens.{el._HOMES[name]} import {name} as {name}" for name in others]
    version = "from eigenlens._version import __version__ as __version__"
    return "\n".join([HEAD + version, *imports, "", *map(definition, WITH_OPTIONS)])


if __name__ == "__main__":
    STUB.write_text(stub(), encoding="utf-8")
    for arguments in (["check", "--fix", "--select", "I"], ["format"]):
        subprocess.run([sys.executable, "-m", "ruff", *arguments, "-q", STUB], check=True)
