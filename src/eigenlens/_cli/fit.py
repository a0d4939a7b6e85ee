"""`eigenlens fit` and `eigenlens demo`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from eigenlens._arguments import check_number
from eigenlens._cli import flags, further_results
from eigenlens._cli.inputs import check_outputs, fitted, input_files, listed_labels, opened
from eigenlens._cli.terminal import show, show_paragraph, tell
from eigenlens._errors import DataError
from eigenlens._text.messages import Message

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
    from eigenlens._analysis.further import Further
    from eigenlens._cli.demos import demo_model
    from eigenlens._report.pages.report import report_of

    path = report or Path(f"eigenlens-{name}.html")
    model, title = demo_model(name, [*(drop_rows or ()), *listed_labels(drop_rows_from)] or None)
    check_outputs([(path, (".html", ".htm"))], drop_rows_from or ())
    show(f"{title}\n\n{model.summary()}")
    report_of(Further(model), title, (sys.argv[1:], path)).save(path)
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
    export: Annotated[
        list[Path] | None,
        Option(metavar="R.xlsx|R.docx", help="Write a workbook of the results, or a chapter in Word."),
    ] = None,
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
    composite: Annotated[bool, Option("--composite", help="Rank the rows by a composite index.")] = False,
    reverse: Annotated[flags.List, Option(metavar="A,B", help="For that index: columns where less is better.")] = None,
    clusters: Annotated[
        str | None, Option(metavar="[N]", help="Group the rows into so many clusters, or into as many as are found.")
    ] = None,
    permanova: Annotated[bool, Option("--permanova", help="Test whether the groups differ over all columns.")] = False,
    *,
    options: flags.Values,
    read: flags.Values,
    cluster: flags.Values,
) -> None:
    """Find the principal components of a table, or of a set of images."""
    if not rotate and (rotated_scores or cutoff is not None):
        needing = "--rotated-scores" if rotated_scores else "--cutoff"
        raise DataError(f"{needing} needs a rotation.", fix=("--rotate", "varimax"))
    if reverse and not composite:
        raise DataError("--reverse belongs to a composite index.", fix=("--composite",))
    if cluster and scores and (composite or clusters):
        raise DataError("A Dask cluster writes the scores without ranks or clusters. Write those with --export.")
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
        outputs += [*((path, (".xlsx", ".docx")) for path in export or ()), (report, (".html", ".htm"))]
        check_outputs(outputs, [*input_files(source, options), *(drop_rows_from or ())])
        model = fitted(source, options)
        wanted: dict[str, Any] = {"choose": choose, "predict": predict, "recall": recall, "rotation": rotate}
        wanted |= {"cutoff": cutoff, "intervals": stability, "composite": composite, "clusters": flags.count(clusters)}
        asked: Any = None
        # A plain fit does without pandas, which takes longer to load than the fit to run.
        if (
            permanova
            or any(path for path, _ in outputs[1:])
            or any(each is not None and each is not False for each in wanted.values())
        ):
            asked = further_results.computed(
                model, bool(scores or rotated_scores), permanova, reverse=reverse, **wanted
            )
        if as_json:
            text = json.dumps(model.to_dict() | (further_results.as_json(asked, permanova) if asked else {}))
        else:
            text = model.summary()
        if save:
            model.save(save)
        if asked:
            _write(asked, source.paths, scores, rotated_scores, export or [], report)
    if scores and rotate and not rotated_scores:
        template = "{path} holds the unrotated scores. --rotated-scores writes those after {method} rotation."
        tell([Message(template, path=scores, method=rotate)])
    if as_json:
        print(text)
        return
    show(text)
    if asked:
        further_results.show_all(asked, permanova)
    tell(Message("Wrote {path}.", path=path) for path, _ in outputs if path)


def _write(
    asked: Any, inputs: Any, scores: Path | None, rotated_scores: Path | None, exports: list[Path], report: Path | None
) -> None:
    if scores:
        from eigenlens._export.scores import export_scores

        export_scores(asked, scores, inputs)
    if rotated_scores:
        from eigenlens._analysis.components.rotation import rotated_rows
        from eigenlens._export.row_writers import write_result

        write_result(rotated_rows(asked.rotation), rotated_scores, inputs)
    for path in exports:
        if path.suffix.lower() == ".docx":
            from eigenlens._word.chapter import export_document

            export_document(asked, path)
        else:
            from eigenlens._export.excel_results import export_workbook

            export_workbook(asked, path)
    if report:
        from eigenlens._report.pages.report import report_of

        report_of(asked, None, (sys.argv[1:], report)).save(report)
