"""Control charts: T² and Q in row order against their limits, and the columns behind an alarm."""

from __future__ import annotations

import textwrap
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from eigenlens._analysis.outliers.blame import Statistic, parts_of
from eigenlens._analysis.outliers.runs import runs_of_alarms
from eigenlens._analysis.outliers.screen import Distances, Screen
from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._memory import require_memory
from eigenlens._model.model import Model, rows_of, screened, state_of
from eigenlens._model.state import FittedState
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.match_labels import as_texts, positions_in, row_labels
from eigenlens._prepare.rows.sampling import rows_at
from eigenlens._prepare.steps.time.changes import LONGEST_STEP
from eigenlens._table.table import Table, concatenate
from eigenlens._text.messages import Message, sentences
from eigenlens._text.notes import quoting
from eigenlens._text.wording import clipped, in_sentence, printable, quoted, short_labels, shown_label
from eigenlens._views.outliers.outlier_map import Q_TITLE, T2_TITLE, limits_remark
from eigenlens._views.shared.captions import Caption, Label, captioned, worded
from eigenlens._views.shared.provenance import shows_new_rows
from eigenlens._views.shared.sample_rows import RowAxis
from eigenlens._views.shared.select_columns import NAME_LENGTH, column_labels

_TITLES: dict[Statistic, Message] = {"t2": T2_TITLE, "q": Q_TITLE}
_NAMES: dict[Statistic, str] = {"t2": "T²", "q": "Q"}
_MOST_POINTS = 5000
_FEWEST_FOR_OUTAGES = 5
# A tag's last letters may be all that tells one sensor from the next.
_WHOLE_NAME = 200
_BLAMED_CELLS = 2_000_000
_MOST_BARS, _MOST_NAMED = 12, 3
# A column is named if its part is at least this share of the largest.
_TELLING_PART = 1 / 3
# Where a row lies so many times past a limit, a linear axis would flatten the ordinary ones.
_LOG_SCALE_FROM = 5
_MOST_NAMED_ROWS, _ROW_NAME_LENGTH = 20, 20
_BYTES_PER_ROW = 200  # its label and distances, with the copies that put them in order
_OFTEN_ESTIMATED = 0.1


@dataclass(frozen=True)
class MonitoredRows:
    """Every row's distances, without its cells. All are in date order, or else in that of the rows."""

    fit: FittedState
    rows: Dataset
    screen: Screen
    shell: Table  # the labels and dates
    positions: Array  # among `rows`
    found: Distances

    @classmethod
    def of(cls, model: Model, alpha: float, calibration: Any) -> MonitoredRows:
        return cls.by(model, Screen.of(model, alpha, shows_new_rows(model), calibration))

    @classmethod
    def by(cls, model: Model, screen: Screen) -> MonitoredRows:
        if not screen.limits.tests:
            raise DataError(screen.cautions[0].message)
        rows, shells, parts, n_rows = screen.noting(rows_of(screened(model))), [], [], 0
        for table in rows.tables(split=True):
            shells.append(table.without_values())
            parts.append(np.array(list(vars(screen.measure(table)).values())))
            n_rows += len(table)
            job = f"A chart of {n_rows:,} rows or more"
            require_memory(_BYTES_PER_ROW * n_rows, rows.memory, job, "chart a shorter period")
        shell, found = concatenate(shells), np.hstack(parts)
        shell = rows.pending.with_dates_read(shell)
        dates = _complete_dates(shell)
        order = np.arange(len(shell)) if dates is None else np.argsort(np.asarray(shell.instants), kind="stable")
        order = order[~np.isnan(found[0, order])]  # new rows that are empty
        if not len(order):
            raise DataError(f"{rows.head.origin} has no rows with values.")
        return cls(state_of(model), rows, screen, shell.take(order), order, Distances(*found[:, order]))

    @cached_property
    def labels(self) -> Any:
        return row_labels(self.shell)

    @property
    def along(self) -> RowAxis:
        if (dates := _complete_dates(self.shell)) is not None and len(dates) > 1:
            return RowAxis(dates, None)
        lines = self.shell.line_numbers
        if self.shell.labels is None and (np.diff(lines) > 0).all():
            return RowAxis(lines, Message("row"))
        return RowAxis(np.arange(1, len(lines) + 1), Message("place among the rows"))

    @property
    def statistics(self) -> list[Statistic]:
        """Those that have a limit."""
        limits: dict[Statistic, float] = {"t2": self.screen.limits.t2, "q": self.screen.limits.q}
        return [of for of, limit in limits.items() if not np.isnan(limit)]

    @cached_property
    def runs(self) -> list[range]:
        return runs_of_alarms(self.found.flagged)

    @property
    def longest_run(self) -> range | None:
        return max(self.runs, key=len, default=None)

    def label(self, at: int) -> str:
        return printable(clipped(shown_label(self.labels[at])))

    def cells(self, places: Any) -> Table:
        """The rows at these places, which must be distinct, in the same order."""
        wanted = self.positions[places]
        return rows_at(self.rows, np.sort(wanted)).take(np.argsort(np.argsort(wanted)))


@dataclass(frozen=True)
class Track:
    """One statistic along the rows."""

    title: Message
    rows: Array  # the places of those that are shown
    values: Array
    limits: Array  # by row, since gaps lower that of Q
    alarms: Array
    log_scale: bool


@dataclass(frozen=True)
class ControlChart:
    along: RowAxis
    tracks: list[Track]
    run: range | None
    legend: tuple[Message, Message, Message]  # of the limit, an alarm and the run
    caption: Caption
    names: list[str] | None  # of the rows, if they are few and not placed by date
    finding: Message | None  # on the run; the caption has it too


@dataclass(frozen=True)
class Bars:
    title: Message
    labels: list[Label]  # the largest part first
    parts: Array
    total: float

    @property
    def wrapped_labels(self) -> list[str]:
        return [textwrap.fill(str(label), NAME_LENGTH) for label in self.labels]


@dataclass(frozen=True)
class Blame:
    panels: list[Bars]
    x_title: Message
    caption: Caption


def control_chart(watched: MonitoredRows) -> ControlChart:
    found, screen, run = watched.found, watched.screen, watched.longest_run
    n_rows = len(watched.positions)
    stretch, finding = -(-n_rows // _MOST_POINTS), _run_remark(watched)
    thinned = Message("Each point is the highest of {count:count} rows.", count=stretch)
    caption = captioned(
        Message("Control chart"),
        Message(
            "{flagged:count} of {rows:# row|# rows} {flagged:is|are} past a limit.",
            flagged=int(found.flagged.sum()),
            rows=n_rows,
        ),
        finding,
        limits_remark(screen),
        *map(quoting, screen.cautions),
        thinned if stretch > 1 else None,
    )
    legend = (
        Message("limit at alpha = {alpha:g}", alpha=screen.limits.alpha),
        Message("alarm"),
        Message("longest run of alarms"),
    )
    named = watched.along.title is not None and n_rows <= _MOST_NAMED_ROWS
    names = short_labels(map(watched.label, range(n_rows)), _ROW_NAME_LENGTH) if named else None
    tracks = [_track(watched, of, stretch) for of in watched.statistics]
    return ControlChart(watched.along, tracks, run, legend, caption, names, finding)


def _track(watched: MonitoredRows, of: Statistic, stretch: int) -> Track:
    found = watched.found
    values, excess = (found.q, found.q_excess) if of == "q" else (found.t2, found.t2_excess)
    limits = found.q_limit if of == "q" else np.full(len(values), watched.screen.limits.t2)
    stretches = np.pad(excess, (0, -len(excess) % stretch), constant_values=-1).reshape(-1, stretch)
    shown = stretches.argmax(axis=1) + stretch * np.arange(len(stretches))
    breaks = _breaks(watched, shown)
    heights = np.insert(values[shown], breaks, np.nan)
    shown = np.insert(shown, breaks, shown[breaks])
    log_scale = bool(excess.max() > _LOG_SCALE_FROM)
    title = Message("{axis}, on a log scale", axis=_TITLES[of]) if log_scale else _TITLES[of]
    return Track(title, shown, heights, limits[shown], (excess[shown] > 1) & ~np.isnan(heights), log_scale)


def _breaks(watched: MonitoredRows, shown: Array) -> Array:
    """The points that follow an outage, across which no line should be drawn."""
    dates = _complete_dates(watched.shell)
    if dates is None or len(shown) < _FEWEST_FOR_OUTAGES:
        return np.zeros(0, int)
    steps = np.diff(dates[shown]) / np.timedelta64(1, "s")
    return np.flatnonzero(steps > LONGEST_STEP * (np.median(steps) or np.inf)) + 1


def _run_remark(watched: MonitoredRows) -> Message | None:
    run = watched.longest_run
    if run is None:
        return None
    found, span = watched.found, slice(run.start, run.stop)
    alarmed = {"t2": np.mean(found.t2_excess[span] > 1), "q": np.mean(found.q_excess[span] > 1)}
    telling = [of for of in watched.statistics if alarmed[of] >= max(alarmed.values()) / 2]
    first, last, normal = watched.label(run[0]), watched.label(run[-1]), int((~found.flagged[span]).sum())
    starts, cells = [watched.label(other[0]) for other in watched.runs if other != run], _evenly(watched, run)
    if run.stop == len(found.flagged):
        extent = Message("The longest run of alarms began at row {first}, and lasts to the end.", first=first)
    else:
        extent = Message("The longest run of alarms began at row {first}, and ended at {last}.", first=first, last=last)
    return sentences(
        extent,
        Message("{count:# row within it is|# rows within it are} no alarm.", count=normal) if normal else None,
        *(_columns_behind(_bars(watched, cells, of), of) for of in telling),
        Message("{starts:Another run|Other runs} began at {starts:short list}.", starts=starts) if starts else None,
    )


def _columns_behind(bars: Bars, of: Statistic) -> Message:
    named = np.flatnonzero(bars.parts[:_MOST_NAMED] >= _TELLING_PART * bars.parts[0])
    *first, last = (bars.labels[at] for at in named)  # a message's own list would shorten them
    return Message(
        "Of its {statistic}, {share:whole percent} comes from {count:the column|the columns} {names}.",
        count=len(named),
        names=Message("{items} and {last}", items=Message("{parts:items}", parts=first), last=last) if first else last,
        share=float(bars.parts[named].sum() / bars.total),
        statistic=_NAMES[of],
    )


def blame_of_row(watched: MonitoredRows, row: Hashable | None) -> Blame:
    """Without a label, of the row that lies farthest out."""
    at = int(watched.found.excess.argmax()) if row is None else _place_of(watched, row)
    table = watched.cells([at])
    estimated = column_labels(watched.fit, np.flatnonzero(table.estimated_cells[0]))
    return _blame(
        watched,
        table,
        Message("The columns behind row {label}", label=watched.label(at)),
        Message("It is the row that lies farthest out.") if row is None else None,
        Message("Estimated in this row: {names:list}.", names=worded(estimated)) if estimated else None,
    )


def blame_of_run(watched: MonitoredRows, run: range) -> Blame:
    table = _evenly(watched, run)
    title = Message(
        "The columns behind rows {first} to {last}", first=watched.label(run[0]), last=watched.label(run[-1])
    )
    estimated = column_labels(watched.fit, np.flatnonzero(table.estimated_cells.mean(axis=0) > _OFTEN_ESTIMATED))
    return _blame(
        watched,
        table,
        title,
        Message("Each bar is a mean over {rows:count} rows of the run.", rows=len(table)),
        Message("Often estimated in these rows: {names:list}.", names=worded(estimated)) if estimated else None,
    )


def _evenly(watched: MonitoredRows, run: range) -> Table:
    return watched.cells(np.array(run[:: -(-len(run) * len(watched.fit.columns) // _BLAMED_CELLS)]))


def _blame(watched: MonitoredRows, table: Table, title: Message, *remarks: Message | None) -> Blame:
    width = len(watched.fit.columns)
    cut = Message("Shows the {shown:count} largest of {total:count}.", shown=_MOST_BARS, total=width)
    reading = sentences(
        Message("The parts of all the columns add up to the statistic."), cut if width > _MOST_BARS else None
    )
    return Blame(
        [_bars(watched, table, of) for of in watched.statistics], Message("part"), captioned(title, reading, *remarks)
    )


def _bars(watched: MonitoredRows, table: Table, of: Statistic) -> Bars:
    parts, limits = parts_of(watched.fit.screened.decomposition, of, table).mean(axis=0), watched.screen.limits
    largest, total = np.argsort(-parts, kind="stable")[:_MOST_BARS], float(parts.sum())
    limit = float(limits.q_by_row(table).mean()) if of == "q" else limits.t2
    title = Message(
        "{statistic} = {value:rounded} (limit {limit:rounded})", statistic=_NAMES[of], value=total, limit=limit
    )
    return Bars(title, watched.fit.layout.labels(largest, _WHOLE_NAME), parts[largest], total)


def _place_of(watched: MonitoredRows, row: Hashable) -> int:
    if isinstance(row, Hashable):
        labels = as_texts(watched.labels)
        distinct, firsts, counts = np.unique(labels.astype(str), return_index=True, return_counts=True)
        (found,) = positions_in(distinct.astype(object), as_texts([row]))
        if found >= 0 and counts[found] > 1:
            raise DataError(f"{counts[found]} rows are labelled {quoted(row)}. Pass only the one that is meant.")
        if found >= 0:
            return int(firsts[found])
    raise DataError(
        f"No row of {in_sentence(watched.shell.origin)} is labelled {quoted(row)}. They run from {watched.label(0)} to"
        f" {watched.label(-1)}."
    )


def _complete_dates(table: Table) -> Array | None:
    return None if table.dates is None or np.isnat(table.dates).any() else table.dates
