"""The section on the groups and supplementary columns."""

from __future__ import annotations

from collections.abc import Iterator

from eigenlens._analysis.groups.associations import associations as association_table
from eigenlens._analysis.groups.describe import describe_groups
from eigenlens._analysis.groups.overall import overall_finding
from eigenlens._report.charts.heatmaps import heatmap
from eigenlens._report.html.elements import Cell, Figure, Grid, Notes, Paragraph, Part
from eigenlens._report.html.tables import EXPORT_HAS_ALL, MOST_ROWS, by_component, number, two_decimals
from eigenlens._report.pages.context import ReportContext
from eigenlens._text.messages import Message, sentences
from eigenlens._text.notes import quoting
from eigenlens._text.wording import printable
from eigenlens._views.components.associations import associations
from eigenlens._views.summary.group_findings import findings

_OPEN_GROUP_TABLES, _MOST_GROUP_TABLES = 2, 20
_V_TESTS = Message("The numbers are v-tests: each group's mean score, in standard errors.")


def groups(context: ReportContext) -> Iterator[Part]:
    model, roles = context.model, context.fit.recipe.roles
    if not roles.groups and not roles.supplementary:
        return
    yield Notes([*(finding.message for finding in findings(model)), *map(overall_finding, context.asked.overall_tests)])
    view = associations(model)
    reading = Message("η² is the share of a component's variance that lies between the groups.")
    yield Figure("associations", view.caption, reading, heatmap(view))
    yield _association_table(context)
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
        yield by_component(
            f"groups-{at + 1}", title, found.v_test, printable(name), two_decimals, found.sizes, folded, _V_TESTS
        )
        yield from (Paragraph(quoting(note)) for note in found.notes)
    if (more := len(roles.groups) - _MOST_GROUP_TABLES) > 0:
        yield Paragraph(
            sentences(Message("{count:count} more group columns have no table here.", count=more), EXPORT_HAS_ALL)
        )


def _association_table(context: ReportContext) -> Grid:
    tests = association_table(context.model).sort_values("p_value", kind="stable")
    rows = [
        [Cell(printable(column)), Cell(component), number(strength, two_decimals), *map(number, p_values)]
        for (column, component), strength, *p_values in tests[:MOST_ROWS].itertuples(name=None)
    ]
    header = [Message("Column"), Message("Component"), Message("Strength"), Message("p"), Message("Adjusted p")]
    cut = Message("Shows the {shown:count} of {total:count} with the smallest p.", shown=len(rows), total=len(tests))
    remark = sentences(cut, EXPORT_HAS_ALL) if len(rows) < len(tests) else None
    return Grid("associations", Message("Associations as a table"), header, rows, remark, folded=True)
