"""The sections on the rows: their map, their groups, their course through time, and the outliers."""

from __future__ import annotations

from collections.abc import Iterator

from eigenlens._analysis.groups.associations import associations as association_table
from eigenlens._analysis.groups.describe import describe_groups
from eigenlens._errors import DataError
from eigenlens._model.model import diagnostics_of
from eigenlens._report.charts import rows as charts
from eigenlens._report.charts.matrices import heatmap
from eigenlens._report.parts import Cell, Figure, Grid, Notes, Paragraph, Part
from eigenlens._report.subject import Subject
from eigenlens._report.tables import EXPORT_HAS_ALL, MOST_ROWS, by_component, number, two_decimals
from eigenlens._text.messages import Message, sentences
from eigenlens._text.notes import quoting
from eigenlens._text.wording import printable
from eigenlens._views.associations import associations
from eigenlens._views.captions import captioned
from eigenlens._views.courses import scores_over_time
from eigenlens._views.findings import findings
from eigenlens._views.methods import outlier_method
from eigenlens._views.outliers import outlier_map_of
from eigenlens._views.rows import LEADERS
from eigenlens._views.through_time import rolling_fit

_SCORES_OVER_TIME = 4
_OPEN_GROUP_TABLES, _MOST_GROUP_TABLES = 2, 20


def score_map(subject: Subject) -> Figure:
    reading = Message(
        "Each point is a row, and rows that lie close are alike on these components. Pick one to see it whole."
    )
    return Figure("scores", captioned(Message("The rows"), subject.explorer.remark), reading, panel="map")


def groups(subject: Subject) -> Iterator[Part]:
    model, roles = subject.model, subject.fit.recipe.roles
    if not roles.groups and not roles.supplementary:
        return
    yield Notes([finding.message for finding in findings(model)])
    view = associations(model)
    reading = Message("η² is the share of a component's variance that lies between the groups.")
    yield Figure("associations", view.caption, reading, heatmap(view))
    yield _association_table(subject)
    if roles.groups:
        yield Paragraph(
            Message(
                "A v-test is a group's mean score in standard errors. For one group on one component, beyond ±2 is"
                " unlikely by chance; among many, a few will be."
            )
        )
    for at, name in enumerate(roles.groups[:_MOST_GROUP_TABLES]):
        found, title = (
            describe_groups(model, by=name),
            Message("The groups of {column:clipped}, by v-test", column=name),
        )
        folded = at >= _OPEN_GROUP_TABLES
        yield by_component(f"groups-{at + 1}", title, found.v_test, printable(name), two_decimals, found.sizes, folded)
        yield from (Paragraph(quoting(note)) for note in found.notes)
    if (more := len(roles.groups) - _MOST_GROUP_TABLES) > 0:
        yield Paragraph(
            sentences(Message("{count:count} more group columns have no table here.", count=more), EXPORT_HAS_ALL)
        )


def _association_table(subject: Subject) -> Grid:
    tests = association_table(subject.model).sort_values("p_value", kind="stable")
    rows = [
        [Cell(printable(column)), Cell(component), number(strength, two_decimals), *map(number, p_values)]
        for (column, component), strength, *p_values in tests[:MOST_ROWS].itertuples(name=None)
    ]
    header = [Message("Column"), Message("Component"), Message("Strength"), Message("p"), Message("Adjusted p")]
    cut = Message("Shows the {shown:count} of {total:count} with the smallest p.", shown=len(rows), total=len(tests))
    remark = sentences(cut, EXPORT_HAS_ALL) if len(rows) < len(tests) else None
    return Grid("associations", Message("Associations as a table"), header, rows, remark, folded=True)


def through_time(subject: Subject) -> Iterator[Part]:
    if not subject.explorer.rows.all_dated:
        return
    view = scores_over_time(subject.model, None, subject.explorer.rows, _SCORES_OVER_TIME)
    reading, *remarks = view.caption.remarks
    yield Figure("scores-over-time", captioned(view.caption.title, *remarks), reading, charts.scores_over_time(view))
    if (rolled := rolling_fit(subject.model)) is None:
        return
    reading = Message(
        "Steady shares and little drift mean that one model serves the whole period. A spike in drift is a component"
        " changing its shape."
    )
    yield Figure("rolling-shares", rolled.shares.lines.caption, reading, charts.rolling_shares(rolled.shares))
    if rolled.cautions is not None:
        yield Paragraph(rolled.cautions)
    residuals = rolled.residuals
    yield Figure("latest-residuals", residuals.caption, residuals.reading, charts.latest_residuals(residuals))


def outliers(subject: Subject) -> Iterator[Part]:
    view = subject.explorer
    screen, rows = view.screen, view.rows
    if not screen.limits.tests:
        raise DataError(str(quoting(screen.cautions[0])))
    notes = *screen.notes(view.flagged, rows.n_rows), *diagnostics_of(subject.model).screening.dominance
    yield Paragraph(sentences(*map(quoting, notes)))
    if subject.steering is not None:
        yield Paragraph(subject.steering)
    if not screen.cautions:
        subject.methods.append(outlier_method(subject.fit))
        shown = outlier_map_of(subject.model, rows, screen, still=False)
        reading = Message(
            "A row to the right is an extreme case of the usual pattern. A row at the top breaks the pattern."
        )
        yield Figure("outlier-map", shown.caption, reading, charts.outliers(shown))
    if view.flagged:
        yield _outlier_table(subject)


def _outlier_table(subject: Subject) -> Grid:
    view = subject.explorer
    # Of a sample, only the leaders are known to be the farthest of all.
    worst, found = view.worst[: LEADERS if view.rows.sampled else MOST_ROWS].tolist(), view.distances
    rows = [
        [Cell(view.rows.labels[row]), number(found.t2[row]), number(found.q[row]), Cell(printable(view.reasons[row]))]
        for row in worst
    ]
    limits = view.screen.limits
    header = [Message("Row"), _with_limit("T²", limits.t2), _with_limit("Q", limits.q), Message("Reason")]
    cut = Message(
        "Shows the {shown:count} farthest of the {total:count} outliers.", shown=len(worst), total=view.flagged
    )
    remark = sentences(cut, EXPORT_HAS_ALL) if len(worst) < view.flagged else None
    return Grid("outliers", Message("The outliers, the farthest first"), header, rows, remark, picks=worst)


def _with_limit(statistic: str, limit: float) -> Message | str:
    return Message("{statistic} (limit {limit:rounded})", statistic=statistic, limit=limit) if limit >= 0 else statistic
