"""What a person sees: results on standard output, notes and progress on standard error."""

import math
import shutil
import sys
import textwrap
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from eigenlens._text.messages import Message
from eigenlens._text.wording import aligned, printable, short_labels, shown_label

_QUIET_SECONDS = 0.5
_LABEL_LENGTH = 40
# The columns of the result tables that are printed.
_HEADINGS = {
    heading.template: heading
    for heading in (
        Message("share"), Message("low"), Message("high"), Message("variance"), Message("weight"), Message("move"),
        Message("exposure"), Message("pnl"), Message("residual"), Message("z-score"), Message("latest share"),
        Message("lowest"), Message("highest"), Message("largest turn (degrees)"), Message("communality"),
        Message("actual"), Message("fitted"), Message("actual, bp"), Message("fitted, bp"), Message("residual, bp"),
        Message("move, bp"), Message("value at risk"), Message("expected shortfall"), Message("change"),
        Message("change, bp"), Message("level of the position"), Message("level of the position, bp"),
    )
}  # fmt: skip


def show(text: str) -> None:
    """On a terminal, long lines break between words."""
    if sys.stdout.isatty():
        width = max(shutil.get_terminal_size().columns, 40)
        lines = text.replace(" %", "\0%").split("\n")
        text = "\n".join(
            textwrap.fill(line, width, subsequent_indent="    ", break_on_hyphens=False) for line in lines
        ).replace("\0%", " %")
    print(text)


def show_paragraph(message: object) -> None:
    show(f"\n{message}")


def tell(messages: Iterable[object]) -> None:
    for message in messages:
        print(printable(message), file=sys.stderr)


def show_table(frame: Any, formats: str | list[str], gap: str = "nan", words: Sequence[str] | None = None) -> None:
    """`words` follow the numbers, one for each row."""
    specs = [formats] * frame.shape[1] if isinstance(formats, str) else formats
    labels = short_labels(map(shown_label, frame.index), _LABEL_LENGTH)
    rows = [
        [
            label,
            *(gap if math.isnan(cell) else _formatted(cell, spec) for cell, spec in zip(cells, specs, strict=True)),
        ]
        for label, cells in zip(labels, frame.itertuples(index=False), strict=True)
    ]
    headings = [_HEADINGS.get(name, name) for name in frame.columns]
    header, *lines = aligned([["", *short_labels(headings, _LABEL_LENGTH)], *rows])
    if words is not None:
        lines = [f"{line}  {word}".rstrip() for line, word in zip(lines, words, strict=True)]
    print(header, *lines, sep="\n")


def _formatted(number: float, spec: str) -> str:
    text = format(number, spec).replace("%", " %")
    return text.removeprefix("+") if set(text) <= set("+0.") else text


@contextmanager
def progress_bar() -> Iterator[None]:
    """Shows how far a slow read has come, on a terminal only."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    from eigenlens._sources.source import progress

    columns = TextColumn("Reading {task.description}", markup=False), BarColumn(), TaskProgressColumn()
    bar, started = (
        Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False),
        time.monotonic(),
    )
    task = bar.add_task("", total=1.0)

    def update(name: str, share: float) -> None:
        bar.update(task, description=name, completed=share)
        if share >= 1:
            bar.stop()
        elif time.monotonic() - started > _QUIET_SECONDS:
            bar.start()

    with ExitStack() as stack:
        stack.callback(bar.stop)
        stack.callback(progress.reset, progress.set(update))
        yield
