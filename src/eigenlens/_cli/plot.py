"""`eigenlens plot` and `eigenlens animate`."""

import inspect
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import eigenlens as el
from eigenlens._cli import flags
from eigenlens._cli.inputs import check_outputs, fitted, input_files, opened
from eigenlens._cli.terminal import tell
from eigenlens._errors import DataError
from eigenlens._options import OF_ROLLING
from eigenlens._output import replacing
from eigenlens._text.advice import option, options_of, split_list
from eigenlens._text.wording import quoted

Sources = Annotated[
    list[str], Argument(metavar="[M.pca] FILE...", help="Data to fit, or a saved model and any data to show with it.")
]
Shown = Annotated[flags.List, Option("--show", help="The columns to draw.")]

_KINDS = (
    "series, spectra, pairs, spread, covariance, correlation, equation, scree, choice, loadings, scores, biplot, "
    "correlation_circle, associations, reconstruction, parity, eigenimages, gallery, outliers, monitor, blame, "
    "contributions, moves, scores_over_time or rolling."
)
_SCENES = "basis, projection, sweep, covariance, decorrelation, stretch or groups."
PICTURE_SUFFIXES = (".png", ".svg", ".pdf", ".eps", ".tif", ".tiff")
_DPI = 300
_INCHES = {"mm": 1 / 25.4, "cm": 1 / 2.54, "in": 1.0, "pt": 1 / 72}


@flags.taking(options=flags.fitting, read=flags.reading)
def plot(
    kind: Annotated[str, Argument(metavar="KIND", help=_KINDS)],
    files: Sources,
    output: Annotated[Path, Option("-o", "--output", help="A .png, .svg, .pdf, .eps or .tiff file.")],
    width: Annotated[str | None, Option(help="The printed width, such as 89mm, 3.5in or 1200px.")] = None,
    bare: Annotated[bool, Option("--bare", help="Leave out the title and caption, and print the caption.")] = False,
    dpi: Annotated[int, Option(min=30, max=1200, help="Dots per inch of a PNG or TIFF.")] = _DPI,
    components: Annotated[str | None, Option(metavar="A,B", help="The two components to draw, such as 1,3.")] = None,
    show: Shown = None,
    view: Annotated[
        str | None,
        Option(
            help="eigenvalues (scree), standardized (series, pairs), reconstruction (pairs), directions (loadings)"
            " or panels (parity)."
        ),
    ] = None,
    color: Annotated[
        str | None, Option(metavar="COLUMN", help="For scores and biplot: groups, numbers or dates to colour by.")
    ] = None,
    shape: Annotated[str | None, Option(metavar="COLUMN", help="Likewise: groups to shape the points by.")] = None,
    labels: Annotated[flags.List, Option(metavar="auto|all|none|A,B", help="Likewise: the rows to label.")] = None,
    palette: Annotated[
        str | None,
        Option(help="Likewise: a colour map such as Set2, colours such as teal,#d55e00, or GROUP=COLOUR pairs."),
    ] = None,
    ellipses: Annotated[
        str | None,
        Option(metavar="[data|mean|hull]", help="Likewise: outline each group's points, or its mean, or its hull."),
    ] = None,
    no_ellipses: Annotated[bool, Option("--no-ellipses", help="Likewise: draw none.")] = False,
    level: Annotated[float | None, Option(metavar="SHARE", help="Of the ellipses; 0.95 by default.")] = None,
    clusters: Annotated[
        str | None, Option(metavar="[N]", help="For scores and biplot: colour by so many clusters, or by those found.")
    ] = None,
    rotate: Annotated[
        str | None, Option(metavar="varimax|promax|oblimin", help="For loadings and biplot: rotate first.")
    ] = None,
    predict: flags.Predict = None,
    recall: flags.Recall = None,
    rows: Annotated[flags.List, Option(metavar="A,B", help="For gallery: the images to show, by label.")] = None,
    count: Annotated[int | None, Option(help="For gallery: how many images to show.")] = None,
    thumbnails: Annotated[Path | None, Option(help="For scores: a folder of pictures named by row label.")] = None,
    row: Annotated[str | None, Option(metavar="LABEL", help="For blame: the row; by default the farthest out.")] = None,
    alpha: Annotated[float | None, Option(help=flags.ALPHA_HELP)] = None,
    calibration: flags.Calibration = None,
    window: Annotated[int | None, Option(help="For rolling: the rows in each window.")] = None,
    *,
    options: flags.Values,
    read: flags.Values,
) -> None:
    """Draw a figure."""
    from eigenlens._arguments import check_choice
    from eigenlens.plots._helpers.figure import set_width
    from eigenlens.plots._helpers.showing import off_screen

    check_choice(kind := kind.replace("-", "_"), el.plots.__all__, "kind")
    if kind == "history":
        raise DataError("A position's history is drawn by eigenlens history, with --plot.")
    if (kind == "rolling") != (window is not None):
        raise DataError("--window goes with the rolling figure, and that needs it.")
    if (ellipses and no_ellipses) or (clusters and color):
        raise DataError(
            f"Give only one of {'--clusters and --color' if clusters and color else '--ellipses and --no-ellipses'}."
        )
    draw = getattr(el.plots, kind)
    accepted = inspect.signature(draw).parameters
    pair = None if components is None else tuple(flags.count(part.strip()) for part in components.split(","))
    given = {
        "components": pair,
        "columns": _one_or_list(show),
        "view": view,
        "color": color,
        "shape": shape,
        "labels": _one_or_list(labels),
        "palette": None if palette is None else _palette(palette),
        "ellipses": False if no_ellipses else True if ellipses == flags.ALONE else ellipses,
        "level": level,
        "clusters": clusters,
        "rotation": rotate,
        "predict": predict,
        "recall": recall,
        "rows": rows,
        "count": count,
        "thumbnails": thumbnails,
        "row": row,
        "alpha": alpha,
        "calibration": None if calibration is None else el.read(calibration, **read),
    }
    drawn: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    with options_of("figure"):
        for name in drawn.keys() - accepted.keys() - ({"clusters"} if "color" in accepted else set()):
            raise DataError(f"{option(name)} does not apply to the {kind} figure.")
    # These are options of the fit, which a figure of a saved model may take instead.
    own = {"n_components", "annotations"} & accepted.keys()
    if kind == "pairs" and view != "reconstruction":
        own.discard("n_components")
    if "n_components" in own & options.keys():
        drawn["n_components"] = options["n_components"]
    inches = None if width is None else _inches(width, dpi)
    check_outputs([(output, PICTURE_SUFFIXES)], [calibration])
    if window is None:
        subject = _model(files, output, PICTURE_SUFFIXES, options, read, own, reads_more=calibration is not None)
    else:
        subject = _rolled(files, output, window, options, read)
    with subject as (model, inputs):
        if drawn.pop("clusters", None):
            drawn["color"] = el.clusters(model, None if clusters == flags.ALONE else flags.count(clusters))
            tell(drawn["color"].attrs["notes"])
        with options_of("figure") if show else nullcontext(), off_screen():
            figure = draw(model, **drawn, bare=bare)
        if bare:
            print(figure.caption)
        if inches:
            set_width(figure, inches)
        write_picture(figure, output, inputs, dpi)


def write_picture(figure: Any, output: Path, inputs: list[Path], dpi: int = _DPI) -> None:
    from eigenlens.plots._helpers.saving import picture_bytes

    # Matplotlib's PDF writer fails in its own clean-up if the disk fills, and so hides the cause.
    picture = picture_bytes(figure, output.suffix[1:].lower(), dpi)
    with replacing(output, inputs) as draft:
        draft.write_bytes(picture)


@flags.taking(options=flags.fitting, read=flags.reading)
def animate(
    scene: Annotated[str, Argument(metavar="SCENE", help=_SCENES)],
    files: Sources,
    output: Annotated[Path, Option("-o", "--output", help="A .gif file, or .mp4 where ffmpeg is installed.")],
    show: Annotated[flags.List, Option("--show", help="The two columns to draw.")] = None,
    frames: Annotated[int, Option(help="How many frames, at 12 a second.")] = 72,
    thumbnails: Annotated[Path | None, Option(help="For groups: a folder of pictures named by row label.")] = None,
    *,
    options: flags.Values,
    read: flags.Values,
) -> None:
    """Show the geometry of PCA in motion, on two of your own columns."""
    with _model(files, output, (".gif", ".mp4"), options, read, {"annotations"} if scene == "groups" else set()) as (
        model,
        _,
    ):
        el.animate(model, scene, output, columns=_one_or_list(show), frames=frames, thumbnails=thumbnails)


@contextmanager
def _model(
    files: list[str],
    output: Path,
    suffixes: tuple[str, ...],
    options: flags.Values,
    read: flags.Values,
    own: set[str],
    reads_more: bool = False,
) -> Iterator[tuple[Any, list[Path]]]:
    """A fit of the files or, if the first is a saved model, that model with the others as its rows.

    Of the fit's options, a saved model takes only the picture's `own`.
    """
    from eigenlens._model.attach_sample_sheet import with_annotations
    from eigenlens._model.model import rows_of, with_data

    saved = Path(files[0]) if files[0].lower().endswith(".pca") else None
    if saved:
        flags.refuse_unused([name for name in options if name not in own], "on a saved model here. Fit the data again")
        flags.refuse_unused(read if len(files) == 1 and not reads_more else (), "without a file to read")
    with warnings.catch_warnings(record=True) as raised:
        if saved and len(files) == 1:
            check_outputs([(output, suffixes)], [saved])
            yield with_annotations(el.load(saved), options.get("annotations")), [saved]
        else:
            with opened(files[bool(saved) :], read) as source:
                check_outputs([(output, suffixes)], [*input_files(source, options), saved])
                if saved:
                    model = with_data(el.load(saved), source)
                    tell(rows_of(model).all_notes)
                    model = with_annotations(model, options.get("annotations"))
                else:
                    model = fitted(source, options)
                yield model, list(source.paths)
    tell(dict.fromkeys(str(warning.message) for warning in raised))


@contextmanager
def _rolled(
    files: list[str], output: Path, window: int, options: flags.Values, read: flags.Values
) -> Iterator[tuple[Any, list[Path]]]:
    for name in options.keys() - {"n_components", *OF_ROLLING}:
        raise DataError(f"{option(name)} does not apply to the rolling figure.")
    with opened(files, read) as source:
        check_outputs([(output, PICTURE_SUFFIXES)], input_files(source, options))
        yield el.rolling(source, window, **options), list(source.paths)


def _one_or_list(given: flags.List) -> str | list[str] | None:
    return given[0] if given and len(given) == 1 else given


def _palette(text: str) -> str | list[str] | dict[str, str]:
    parts = split_list(text)
    if all("=" in part for part in parts):
        return {group.strip(): colour.strip() for group, _, colour in (part.rpartition("=") for part in parts)}
    return parts if len(parts) > 1 else text


def _inches(width: str, dpi: int) -> float:
    match = re.fullmatch(r"(\d+\.?\d*)\s*(mm|cm|in|pt|px)", width.strip().lower())
    inches = float(match[1]) * _INCHES.get(match[2], 1 / dpi) if match else 0.0
    if not 1.5 <= inches <= 40:
        raise DataError(
            f"--width takes a size from 40mm to 1000mm, such as 89mm, 3.5in or 1200px, not {quoted(width)}."
        )
    return inches
