"""The analyses that `fit` adds when it is asked, on the terminal and as JSON."""

from __future__ import annotations

import json
import math
from typing import TYPE_CHECKING, Any

import eigenlens as el
from eigenlens._cli.terminal import show, show_paragraph, show_table, tell
from eigenlens._errors import DataError
from eigenlens._text.messages import Message, sentences
from eigenlens._text.wording import aligned, printable, short_labels

if TYPE_CHECKING:
    from eigenlens._analysis.further import Further
    from eigenlens._views.paper.table import PaperTable

_PRINTED_LOADINGS, _PRINTED_RANKS, _LABEL_LENGTH = 200, 50, 40


def computed(model: Any, needs_rows: bool, permanova: bool, **wanted: Any) -> Further:
    """Whatever cannot be done is refused here, before any file is written."""
    from eigenlens._analysis.further import further
    from eigenlens._model.model import state_of

    if needs_rows or permanova:
        state_of(model).require_means()
    asked = further(model, **wanted)
    if permanova and not asked.overall_tests:
        raise DataError("--permanova needs groups. Name their column with --groups.")
    return asked


def as_json(asked: Further, permanova: bool) -> dict[str, Any]:
    """Each as the rows of its table."""
    rotation, composite, clusters = asked.rotation, asked.composite, asked.clusters
    frames: dict[str, Any] = {
        "rules": asked.rules,
        "rotated_loadings": rotation and (rotation.loadings if asked.cutoff is None else rotation.table(asked.cutoff)),
        "share_intervals": asked.intervals and asked.intervals.shares,
    }
    found = {
        name: json.loads(frame.rename(index=str).to_json(orient="index", double_precision=15))
        for name, frame in frames.items()
        if frame is not None
    }
    if composite is not None:
        weights = {str(name): weight for name, weight in composite.weights.items()}
        found["composite"] = {
            "rows": _records(composite.ranking),
            "weights": weights,
            "formula": str(composite.formula),
        }
        found["composite"]["notes"] = list(map(str, composite.notes))
    if clusters is not None:
        found["clusters"] = {"rows": _records(clusters.members.to_frame()), "notes": list(map(str, clusters.notes))}
    for test in asked.overall_tests if permanova else ():
        figures = {
            name: value if math.isfinite(value := getattr(test, name)) else None for name in ("r2", "f", "p_value")
        }
        found.setdefault("permanova", {})[str(test.column)] = figures | {"notes": [each.message for each in test.notes]}
    return found


def _records(frame: Any) -> list[dict[str, Any]]:
    """A list, since labels may repeat."""
    return [{"label": str(label), **row} for label, row in zip(frame.index, frame.to_dict("records"), strict=True)]


def show_all(asked: Further, permanova: bool) -> None:
    if asked.rules is not None:
        _show_rules(asked)
    if asked.rotation is not None:
        _show_rotation(asked.rotation, asked.cutoff)
    if asked.intervals is not None:
        show_paragraph(sentences(*asked.intervals.notes))
        show_table(asked.intervals.shares, ".1%")
    for test in asked.overall_tests if permanova else ():
        show_paragraph(printable(test))
    if asked.composite is not None:
        from eigenlens._views.paper import further_tables

        _show_paper_table(further_tables.ranking(asked.composite, _PRINTED_RANKS, parts=False))
        _show_paper_table(further_tables.weights(asked.composite).cut(_PRINTED_LOADINGS, 2))
        show_paragraph("\n".join(map(printable, asked.composite.notes)))
    if asked.clusters is not None:
        show_paragraph("\n".join(map(printable, asked.clusters.notes)))


def _show_paper_table(table: PaperTable) -> None:
    rows = [
        [label, *texts] for label, texts in zip(short_labels(table.labels, _LABEL_LENGTH), table.texts, strict=True)
    ]
    lines = aligned([[str(table.corner), *map(str, table.headings)], *rows])
    print("", *(line.replace("−", "-") for line in lines), sep="\n")
    show(printable(sentences(*table.notes)))


def _show_rules(asked: Any) -> None:
    from eigenlens._analysis.components.choose_components import RULE_NAMES

    show_paragraph(Message("How many components:"))
    rows = [[str(RULE_NAMES.get(rule, rule)), str(count), purpose] for rule, count, purpose in asked.rules.itertuples()]
    show("\n".join(aligned(rows, to_the_left=(0, 2))))
    show("\n".join(asked.rules.attrs["notes"]))
    try:
        show(str(el.adequacy(asked.model)))
    except DataError as undefined:
        show(str(undefined))


def _show_rotation(rotation: Any, cutoff: float | None) -> None:
    from eigenlens._analysis.components.rotation import is_oblique

    table = rotation.loadings.assign(communality=rotation.communalities) if cutoff is None else rotation.table(cutoff)
    show_paragraph(Message("Loadings after {method} rotation:", method=rotation.method))
    show_table(table.iloc[:_PRINTED_LOADINGS], ".3f", gap="")
    if (more := len(table) - _PRINTED_LOADINGS) > 0:
        print(Message("... and {more:count} more, which --export writes.", more=more))
    for remark in table.attrs.get("notes", ()):
        show(remark)
    show_table(rotation.variance.to_frame(str(Message("variance"))).T, ".3f")
    if is_oblique(rotation):
        show_paragraph(Message("Correlations of the rotated components:"))
        show_table(rotation.correlations, ".3f")
    tell(rotation.notes)
