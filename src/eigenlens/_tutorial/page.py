"""The lesson as one HTML file."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from latex2mathml.converter import convert
from markupsafe import Markup

from eigenlens._model.model import Model, input_paths, rows_of
from eigenlens._output import PathLike, check_target, replacing
from eigenlens._report.html.elements import Code, Exercise, Formula, Heading, Paragraph, Part, Readout
from eigenlens._report.html.render import Section, rendered
from eigenlens._text.messages import Message
from eigenlens._tutorial.figures import lesson_figures
from eigenlens._tutorial.lesson.build import OPENING, TITLE, lesson
from eigenlens._tutorial.lesson.structure import Chapter
from eigenlens._version import __version__


def tutorial(model: Model | None, path: PathLike) -> Path:
    """Write a first lesson on PCA as one HTML file that works offline.

    Its second part works through `model`, and holds rows of its data. With None it uses a simulated yield curve.
    """
    return write_tutorial(model, path)


def write_tutorial(model: Model | None, path: PathLike, call: str | None = None) -> Path:
    inputs = () if model is None else input_paths(model)
    target = check_target(path, inputs)
    if model is not None:
        rows_of(model).verify()
    taught = lesson(model, call)
    figures, data = lesson_figures(taught)
    sections = [Section(chapter.name, chapter.heading, list(_parts(chapter, figures))) for chapter in taught.chapters]
    footer = Message("Made by eigenlens {version}, with charts by Plotly.", version=__version__)
    page = rendered("tutorial", sections, data, title=TITLE, opening=OPENING, footer=footer)
    with replacing(target, inputs) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
    return target


def _parts(chapter: Chapter, figures: dict[str, list[Part]]) -> Iterator[Part]:
    yield Paragraph(chapter.opening)
    for topic in chapter.topics:
        yield Heading(topic.name, topic.heading)
        yield from map(Paragraph, topic.text)
        yield from (Formula(Markup(convert(latex, display="block"))) for latex in topic.formulas)
        yield Readout(topic.numbers)
        yield from figures[topic.name]
        yield Code(topic.python)
    yield Exercise(chapter.exercise, chapter.answer, chapter.solution)
