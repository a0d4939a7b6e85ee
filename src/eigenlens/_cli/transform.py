"""Commands that apply a saved model to new data."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import eigenlens as el
from eigenlens._cli import flags
from eigenlens._cli.inputs import check_outputs, opened
from eigenlens._cli.terminal import show, tell
from eigenlens._memory import memory_limit
from eigenlens._text.messages import Message
from eigenlens._text.wording import clipped, printable, shown_label

Output = Annotated[
    Path | None,
    Option("-o", "--output", help="A .csv, .tsv, .parquet, .npy or .xlsx file; CSV on standard output by default."),
]
Memory = Annotated[str | None, Option(metavar="SIZE", help="Working memory, such as 2GB.")]


@dataclass(frozen=True)
class Job:
    model: Path
    files: list[str]
    output: Path | None
    memory: str | None
    read: flags.Values
    cluster: flags.Values


@flags.taking(read=flags.reading, cluster=flags.cluster)
def transform(
    model: flags.ModelFile,
    files: flags.Files,
    output: Output = None,
    memory: Memory = None,
    device: Annotated[str | None, Option(help="Stream the data through this GPU, such as cuda.")] = None,
    dtype: Annotated[str | None, Option(metavar="float32|float64", help="float32 halves the scores' size.")] = None,
    *,
    read: flags.Values,
    cluster: flags.Values,
) -> None:
    """Score new rows with a saved model."""
    from eigenlens._core.backend import named_backend
    from eigenlens._model.model import state_of
    from eigenlens._model.row_results import score_rows, wants_float32

    fit, backend = state_of(el.load(model)), named_backend(device) if device else None
    single = wants_float32(dtype)
    _apply(
        lambda rows: score_rows(rows, fit.scoring, single=single, device=backend),
        fit,
        Job(model, files, output, memory, read, cluster),
    )


@flags.taking(read=flags.reading, cluster=flags.cluster)
def reconstruct(
    model: flags.ModelFile,
    files: flags.Files,
    output: Annotated[
        Path | None, Option("-o", "--output", help="As for transform, a folder for images, or .nc for a field.")
    ] = None,
    n_components: Annotated[
        str | None, Option("-k", "--n-components", metavar="N|all", help="How many components to use.")
    ] = None,
    residuals: Annotated[
        bool, Option("--residuals", help="Write what the components leave over instead; a gap stays empty.")
    ] = False,
    standardized: Annotated[bool, Option("--standardized", help="In standardised units, not the data's.")] = False,
    memory: Memory = None,
    *,
    read: flags.Values,
    cluster: flags.Values,
) -> None:
    """Rebuild rows or images from their first components."""
    from eigenlens._model.model import state_of
    from eigenlens._model.row_results import reconstructed_rows, residual_rows

    fit, rebuild = state_of(el.load(model)), partial(residual_rows, blank=True) if residuals else reconstructed_rows
    pictures = fit.layout.is_picture and not (residuals or standardized or fit.recipe.stays_prepared)
    job = Job(model, files, output, memory, read, cluster)
    _apply(lambda rows: rebuild(fit, rows, flags.count(n_components), standardized), fit, job, pictures)


@flags.taking(read=flags.reading, cluster=flags.cluster)
def outliers(
    model: flags.ModelFile,
    files: flags.Files,
    output: Output = None,
    alpha: Annotated[float, Option(help=flags.ALPHA_HELP)] = 0.01,
    calibration: flags.Calibration = None,
    report: Annotated[Path | None, Option(metavar="R.html", help="Write a page with the control charts.")] = None,
    memory: Memory = None,
    *,
    read: flags.Values,
    cluster: flags.Values,
) -> None:
    """Flag rows that do not fit a saved model, and say why. A terminal shows only the flagged rows."""
    import sys

    from eigenlens._analysis.outliers.screen import Screen
    from eigenlens._export.row_writers import frames_for, write_frames
    from eigenlens._model.model import state_of, with_rows
    from eigenlens._output import replacing

    loaded, ordinary = el.load(model), None if calibration is None else el.read(calibration, **read)
    screen, counts = Screen.of(loaded, alpha, True, ordinary), [0, 0]
    check_outputs([(output, ()), (report, (".html", ".htm"))], [model, calibration])

    def judged(rows: Any) -> Any:
        if report:
            from eigenlens._report.pages.control_chart import monitoring_page

            check_outputs([(report, ())], rows.source.paths)
            page = monitoring_page(with_rows(loaded, rows), model.name, screen)
            with replacing(report, rows.source.paths) as draft:
                draft.write_text(page, encoding="utf-8", errors="replace")
        return screen.result(rows)

    def tallied(frames: Iterator[Any]) -> Iterator[Any]:
        for frame in frames:
            counts[:] = counts[0] + int(frame["outlier"].sum()), counts[1] + int(frame["t2"].count())
            yield frame

    def write(result: Any, path: Path | None, inputs: list[Path]) -> None:
        if path or not sys.stdout.isatty():
            write_frames(tallied(frames_for(result, path)), path, inputs)
            return
        for frame in tallied(result.frames_to_write()):
            for label, reason in frame.loc[frame["outlier"], "reason"].items():
                show(f"{clipped(shown_label(label))}: {printable(reason)}")

    job = Job(model, files, output, memory, read, cluster)
    _apply(judged, state_of(loaded).screened, job, write=None if cluster and output else write)
    tell(screen.notes(*counts) if counts[1] else [])
    tell([Message("Wrote {path}.", path=report)] if report else [])


@flags.taking(read=flags.reading, cluster=flags.cluster)
def blame(
    model: flags.ModelFile,
    files: flags.Files,
    output: Output = None,
    of: Annotated[str, Option(metavar="q|t2", help="The statistic to split.")] = "q",
    memory: Memory = None,
    *,
    read: flags.Values,
    cluster: flags.Values,
) -> None:
    """Split each row's Q or T² among its columns."""
    from eigenlens._analysis.outliers.blame import blamed_rows
    from eigenlens._model.model import state_of

    fit = state_of(el.load(model)).screened
    _apply(partial(blamed_rows, fit, of=of), fit, Job(model, files, output, memory, read, cluster))


def _apply(
    result_of: Callable[[Any], Any],
    fit: Any,
    job: Job,
    pictures: bool = False,
    write: Callable[[Any, Path | None, list[Path]], None] | None = None,
) -> None:
    """`result_of` is given the new rows, prepared and with their gaps estimated."""
    from eigenlens._export.row_writers import TABLE_SUFFIXES, write_result

    with opened(job.files, job.read, job.cluster) as source:
        inputs, output = [*source.paths, job.model], job.output
        folder = output is not None and not output.suffix and (pictures or bool(job.cluster))
        suffixes = TABLE_SUFFIXES if fit.layout.field is None or write else (*TABLE_SUFFIXES, ".nc")
        check_outputs([(output, () if folder else suffixes)], inputs)
        result = result_of(fit.filled(fit.prepare(source, memory_limit(job.memory))))
        (write or write_result)(result, output, inputs)
        tell(result.dataset.all_notes)
