"""The command and the Python that repeat what the app shows."""

from __future__ import annotations

import os
from typing import Any

from eigenlens._app.jobs.analysis import Analysis
from eigenlens._text.advice import command_line, words_of
from eigenlens._text.languages import ENGLISH


def repeating(analysis: Analysis) -> dict[str, str]:
    if analysis.ask.model is not None:
        return _scoring(analysis)
    extras, stem = analysis.extras, analysis.stem
    outputs = {"export": f"{stem}-pca.docx", "report": f"{stem}-pca.html", "scores": f"{stem}-scores.csv"}
    rotation = "" if extras.rotation is None else f", {extras.rotation!r}"
    lines = [
        f"model = el.fit({_arguments(analysis)})",
        "print(model.summary())",
        f"tables = el.tables(model{rotation})",
    ]
    if extras.composite:
        lines.append(
            f"ranking = el.composite(model{rotation}{f', reverse={list(extras.reverse)!r}' * bool(extras.reverse)})"
        )
    if extras.clusters is not None:
        lines.append(f"clusters = el.clusters(model{'' if extras.clusters == 'auto' else f', {extras.clusters}'})")
    return {"shell": command_line(["eigenlens", *fit_words(analysis), *words_of(outputs)]), "python": _program(lines)}


def fit_words(analysis: Analysis) -> list[str]:
    extras = analysis.extras
    flags: dict[str, Any] = {"rotate": extras.rotation, "cutoff": extras.cutoff, "composite": extras.composite or None}
    return _words(analysis, ["fit"], flags | {"reverse": list(extras.reverse) or None, "clusters": extras.clusters})


def _scoring(analysis: Analysis) -> dict[str, str]:
    shell = [
        command(analysis, [name], {"output": f"{analysis.stem}-{result}.csv"})
        for name, result in (("transform", "scores"), ("outliers", "outliers"))
    ]
    lines = [f"model = el.load({analysis.model_name!r})", f"data = el.read({_arguments(analysis)})"]
    lines += ["scores = model.transform(data)", "outliers = el.outliers(model, data)"]
    return {"shell": "\n".join(shell), "python": _program(lines)}


def command(analysis: Analysis, start: list[str], flags: dict[str, Any]) -> str:
    return command_line(["eigenlens", *_words(analysis, start, flags)])


def _words(analysis: Analysis, start: list[str], flags: dict[str, Any]) -> list[str]:
    names = [*([analysis.model_name] if analysis.ask.model else []), *analysis.files.names]
    language = {} if analysis.ask.language == ENGLISH else {"language": analysis.ask.language}
    given = {
        name: value for name, value in (analysis.options(paths=False) | flags | language).items() if value is not None
    }
    # A name that starts with a dash would pass for a flag.
    files = [f".{os.sep}{name}" if name.startswith("-") else name for name in names]
    return [*start, *files, *words_of(given)]


def _arguments(analysis: Analysis) -> str:
    names = analysis.files.names
    values = {
        name: repr(os.fspath(value) if isinstance(value, os.PathLike) else value)
        for name, value in analysis.options(paths=False).items()
    }
    values |= {"align_to": f"el.load({values['align_to']})"} if "align_to" in values else {}
    return ", ".join(
        [repr(names[0] if len(names) == 1 else names), *(f"{name}={value}" for name, value in values.items())]
    )


def _program(lines: list[str]) -> str:
    return "\n".join(["import eigenlens as el", "", *lines])
