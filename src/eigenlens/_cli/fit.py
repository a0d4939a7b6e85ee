"""`eigenlens fit` and `eigenlens demo`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import eigenlens as el
from eigenlens._arguments import check_number
from eigenlens._cli import flags
from eigenlens._cli.inputs import check_outputs, fitted, input_files, listed_labels, opened
from eigenlens._cli.terminal import show, show_paragraph, show_table, tell
from eigenlens._errors import DataError
from eigenlens._text.messages import Message, sentences
from eigenlens._text.wording import aligned

_PRINTED_LOADINGS = 200


_Listed = Annotated[
    list[Path] | None,
    Option(
        metavar="FILE", help="Leave out the rows whose labels this lists, one on each line, as a report saves them."
    ),
]


def demo(
    name: Annotated[str, Argument(metavar="[wine|rates|digits]", help="Which data to show.")] = "wine",
    drop_rows: Annotated[flags.List, Option(metavar="A,B", help="Labels of rows to leave out of the fit.")] = None,
    drop_rows_from: _Listed = None,
    report: Annotated[Path | None, Option(metavar="R.html", help="Where to write the report.")] = None,
) -> None:
    """Analyse built-in data, and write its report into the current folder."""
    from eigenlens._cli.demos import demo_model
    from eigenlens._report.pages.report import report_of

    path = report or Path(f"eigenlens-{name}.html")
    model, title = demo_model(name, [*(drop_rows or ()), *listed_labels(drop_rows_from)] or None)
    check_outputs([(path, (".html", ".htm"))], drop_rows_from or ())
    show(f"{title}\n\n{model.summary()}")
    report_of(model, title, None, [], (sys.argv[1:], path)).save(path)
    show_paragraph(Message("Wrote the report to {path}. Open it in a browser.", path=path))


@flags.taking(options=flags.fitting, read=flags.reading, cluster=flags.cluster)
def fit(
    files: flags.Files,
    as_json: Annotated[bool, Option("--json", help="Print the fit as JSON, and nothing else.")] = False,
    save: Annotated[Path | None, Option(metavar="M.pca", help="Save the model.")] = None,
    scores: Annotated[
        Path | None, Option(metavar="S.csv", help="Write the scores: .csv, .tsv, .parquet, .npy or .xlsx.")
    ] = None,
    rotated_scores: Annotated[
        Path | None, Option(metavar="S.csv", help="Write the scores on the components that --rotate gives.")
    ] = None,
    export: Annotated[Path | None, Option(metavar="R.xlsx", help="Write a workbook of the results.")] = None,
    report: Annotated[Path | None, Option(metavar="R.html", help="Write a report.")] = None,
    drop_rows_from: _Listed = None,
    choose: Annotated[bool, Option("--choose", help="Compare rules for how many components to keep.")] = False,
    predict: flags.Predict = None,
    recall: flags.Recall = None,
    rotate: Annotated[str | None, Option(metavar="varimax|promax|oblimin", help="Rotate the loadings.")] = None,
    cutoff: Annotated[
        float | None, Option(help="Blank the rotated loadings under this size, such as 0.3, and sort them.")
    ] = None,
    stability: Annotated[bool, Option("--stability", help="Bootstrap intervals for the shares and loadings.")] = False,
    *,
    options: flags.Values,
    read: flags.Values,
    cluster: flags.Values,
) -> None:
    """Find the principal components of a table, or of a set of images."""
    if not rotate and (rotated_scores or cutoff is not None):
        needing = "--rotated-scores" if rotated_scores else "--cutoff"
        raise DataError(f"{needing} needs a rotation.", fix=("--rotate", "varimax"))
    if cutoff is not None:
        check_number(cutoff, "cutoff")
    if drop_rows_from:
        options = options | {"drop_rows": [*options.get("drop_rows", ()), *listed_labels(drop_rows_from)]}
    with opened(files, read, cluster) as source:
        score_suffixes: tuple[str, ...] = ()
        if (scores or rotated_scores) and not cluster:
            from eigenlens._export.row_writers import TABLE_SUFFIXES

            score_suffixes = TABLE_SUFFIXES
        outputs = [(save, ()), (scores, score_suffixes), (rotated_scores, score_suffixes)]
        outputs += [(export, (".xlsx",)), (report, (".html", ".htm"))]
        check_outputs(outputs, [*input_files(source, options), *(drop_rows_from or ())])
        model = fitted(source, options)
        if scores or rotated_scores:
            from eigenlens._model.model import state_of

            state_of(model).require_means()  # before any file is written
        rules, tasks = _rules(model, predict, recall) if choose or (predict, recall) != (None, None) else (None, [])
        extras: dict[str, Any] = {
            "rules": rules,
            "rotation": el.rotate(model, rotate) if rotate else None,  # type: ignore[arg-type]
            "intervals": el.stability(model) if stability else None,
        }
        extras |= {} if cutoff is None else {"cutoff": cutoff}
        text = json.dumps(model.to_dict() | _as_json(**extras)) if as_json else model.summary()
        if save:
            model.save(save)
        if scores:
            from eigenlens._export.row_writers import write_result
            from eigenlens._model.model import rows_of
            from eigenlens._model.row_results import score_rows

            write_result(score_rows(rows_of(model), state_of(model).scoring), scores, source.paths)
        if rotated_scores:
            from eigenlens._analysis.components.rotation import rotated_rows
            from eigenlens._export.row_writers import write_result

            write_result(rotated_rows(extras["rotation"]), rotated_scores, source.paths)
        if export:
            from eigenlens._export.excel_results import export_workbook

            export_workbook(model, export, **extras)
        if report:
            from eigenlens._report.pages.report import report_of

            report_of(model, None, rotate, tasks, (sys.argv[1:], report)).save(report)
    if scores and rotate and not rotated_scores:
        template = "{path} holds the unrotated scores. --rotated-scores writes those after {method} rotation."
        tell([Message(template, path=scores, method=rotate)])
    if as_json:
        print(text)
        return
    show(text)
    _show_extras(model, **extras)
    tell(Message("Wrote {path}.", path=path) for path, _ in outputs if path)


def _rules(model: Any, predict: str | None, recall: float | None) -> tuple[Any, Any]:
    """The table of all rules, and those of tasks, whose curves the report draws."""
    from eigenlens._analysis.components.choose_by_task import task_rules
    from eigenlens._analysis.components.choose_components import with_task_rules

    tasks = task_rules(model, predict, recall)
    return with_task_rules(el.choose_components(model), tasks), tasks


def _as_json(rules: Any, rotation: Any, intervals: Any, cutoff: float | None = None) -> dict[str, Any]:
    """The further results that were asked for, each as the rows of its table."""
    frames = {
        "rules": rules,
        "rotated_loadings": rotation and (rotation.loadings if cutoff is None else rotation.table(cutoff)),
        "share_intervals": intervals and intervals.shares,
    }
    return {
        name: json.loads(frame.rename(index=str).to_json(orient="index", double_precision=15))
        for name, frame in frames.items()
        if frame is not None
    }


def _show_extras(model: Any, rules: Any, rotation: Any, intervals: Any, cutoff: float | None = None) -> None:
    if rules is not None:
        from eigenlens._analysis.components.choose_components import RULE_NAMES

        show_paragraph(Message("How many components:"))
        rows = [[str(RULE_NAMES.get(rule, rule)), str(count), purpose] for rule, count, purpose in rules.itertuples()]
        show("\n".join(aligned(rows, to_the_left=(0, 2))))
        show("\n".join(rules.attrs["notes"]))
        try:
            show(str(el.adequacy(model)))
        except DataError as undefined:
            show(str(undefined))
    if rotation is not None:
        _show_rotation(rotation, cutoff)
    if intervals is not None:
        show_paragraph(sentences(*intervals.notes))
        show_table(intervals.shares, ".1%")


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
