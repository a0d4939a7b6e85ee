"""Commands that put a portfolio's questions to a saved model."""

import json
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import eigenlens as el
from eigenlens._cli import flags
from eigenlens._cli.inputs import check_outputs, opened
from eigenlens._cli.plot import PICTURE_SUFFIXES, write_picture
from eigenlens._cli.terminal import show_paragraph, show_table
from eigenlens._errors import DataError
from eigenlens._text.advice import option
from eigenlens._text.messages import Message, sentences
from eigenlens._text.wording import percent, printable, rounded

AsJson = Annotated[bool, Option("--json", help="Print JSON, and nothing else.")]
Rows = Annotated[list[str] | None, Argument(metavar="[FILE...]", help="The dated rows, which a saved model lacks.")]
_USING = "The columns to hedge with, one for each component to cancel."
_LATEST_ROWS = 5
_AMOUNT_DIGITS = 4


def hedge(
    model: flags.ModelFile,
    target: Annotated[str, Option(help="The column that is held.")],
    using: Annotated[list[str], Option(help=_USING)],
    dv01: Annotated[float | None, Option(help="The target's DV01, to give each leg its own.")] = None,
    output: Annotated[Path | None, Option("-o", "--output", help="Write the position as a portfolio file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Weights that make a position neutral to the first components."""
    from eigenlens._analysis.rates.portfolio_input import numbers, percent_cautions
    from eigenlens._export.row_writers import TABLE_SUFFIXES, write_frames
    from eigenlens._model.model import state_of
    from eigenlens._prepare.columns.maturities import SHAPE_NAMES

    check_outputs([(output, [suffix for suffix in TABLE_SUFFIXES if suffix != ".npy"])], [model])
    loaded = el.load(model)
    weights, shapes = _hedged(loaded, target, using), state_of(loaded).shapes
    table, about = weights.to_frame(), weights.attrs
    if dv01 is not None:
        with _notes_for_warnings():
            about["notes"] += percent_cautions(state_of(loaded), option("dv01"))
        table["dv01"] = numbers(dv01, "dv01") * weights
    if output:
        write_frames([table.iloc[:, -1:].rename_axis("column")], output, [model])
    names = [
        Message("PC{number} ({shape})" if shape else "PC{number}", number=k + 1, shape=SHAPE_NAMES.get(shape))
        for k, shape in enumerate(shapes)
    ]
    count = len(weights) - 1
    still = [name for name, shape in zip(names[count:], shapes[count:], strict=True) if shape]
    template = "The position is neutral to {hedged:list}."
    if still:
        template = "The position is neutral to {hedged:list}, but not to {still:list}."
    if as_json:
        _print_json(table, about)
        return
    show_table(table, ["+.3f", *(_amount_format(table[name], "+") for name in table.columns[1:])])
    _show_notes(about, Message(template, hedged=names[:count], still=still))


@flags.taking(book=flags.holding)
def risk(
    model: flags.ModelFile,
    n_components: Annotated[int | None, Option("-k", "--n-components", help="How many components to list.")] = None,
    as_json: AsJson = False,
    *,
    book: flags.Values,
) -> None:
    """Split a portfolio's variance among the components."""
    loaded = el.load(model)
    with _notes_for_warnings():
        table = el.risk(loaded, n_components=n_components, **book)
    if as_json:
        _print_json(table, table.attrs)
        return
    explained, deviation = percent(table["share"].iloc[:-1].sum()), rounded(table["variance"].sum() ** 0.5, 4)
    show_table(table.rename(index={"remainder": str(Message("remainder"))}), [_amount_format(table["variance"]), ".1%"])
    template = "The components explain {share} of the portfolio's variance. Its standard deviation is {deviation}."
    _show_notes(table.attrs, Message(template, share=explained, deviation=deviation))
    _show_factor_exposures(table.attrs["factor_exposures"])


@flags.taking(book=flags.holding, read=flags.reading)
def value_at_risk(
    model: flags.ModelFile,
    files: Rows = None,
    level: Annotated[float, Option(help="The chance that the loss is no greater.")] = 0.99,
    horizon: Annotated[int, Option(metavar="ROWS", help="Losses grow with the square root of this.")] = 1,
    as_json: AsJson = False,
    *,
    book: flags.Values,
    read: flags.Values,
) -> None:
    """A portfolio's value at risk and expected shortfall, normal and historical."""
    loaded = el.load(model)
    with _notes_for_warnings(), _any_rows(files, read) as data:
        table = el.value_at_risk(loaded, level=level, horizon=horizon, data=data, **book)
    if as_json:
        _print_json(table, table.attrs)
        return
    shown = table.set_axis([str(Message("normal")), str(Message("historical"))]).dropna()
    show_table(shown.set_axis(["value at risk", "expected shortfall"], axis=1), _amount_format(shown))
    _show_notes(table.attrs)
    _show_factor_exposures(table.attrs["factor_exposures"])


@flags.taking(book=flags.holding, read=flags.reading)
def shock(
    model: flags.ModelFile,
    files: Rows = None,
    components: Annotated[flags.List, Option(help="Standard deviations, such as PC1=2,slope=-1.")] = None,
    given: Annotated[flags.List, Option(help="Moves of some columns, such as 10Y=25bp or 10Y=0.25.")] = None,
    replay: Annotated[str | None, Option(metavar="DATE", help="Repeat the move of this date in FILE.")] = None,
    as_json: AsJson = False,
    *,
    book: flags.Values,
    read: flags.Values,
) -> None:
    """The move of every column in a scenario, and the profit or loss."""
    from eigenlens._model.model import state_of
    from eigenlens._prepare.columns.maturities import BP_IN_PERCENT
    from eigenlens._views.shared.units import BP_REMARK

    loaded = el.load(model)
    if replay is not None and not files:
        raise DataError("--replay needs the file that holds the date, after the model.")
    deviations, moves = flags.amounts(components, "--components"), flags.amounts(given, "--given", in_bp=True)
    with _notes_for_warnings(), _any_rows(files, read) as data:
        table = el.shock(loaded, deviations, given=moves, replay=replay, data=data, **book)
    if as_json:
        _print_json(table, table.attrs)
        return
    shown, in_bp = table, state_of(loaded).in_percent
    if "dv01" in book:
        shown = shown.assign(exposure=0.0 - table["exposure"] / BP_IN_PERCENT).rename(columns={"exposure": "dv01"})
    if in_bp:
        shown = shown.assign(move=table["move"] * BP_IN_PERCENT).rename(columns={"move": "move, bp"})
    show_table(shown, ["+z.1f" if in_bp else "+.4g", *(_amount_format(shown[name], "+") for name in shown.columns[1:])])
    total = None
    if book:
        total = Message(
            "In all, the profit is {total}.", total=format(table["pnl"].sum(), _amount_format(table["pnl"]))
        )
    _show_notes(table.attrs, total, BP_REMARK if in_bp else None)


@flags.taking(book=flags.holding, read=flags.reading)
def history(
    model: flags.ModelFile,
    files: flags.Files,
    target: Annotated[str | None, Option(help="In place of a portfolio: this column, hedged by --using.")] = None,
    using: Annotated[flags.List, Option(help=_USING)] = None,
    output: Annotated[Path | None, Option("-o", "--output", help="Write every row to this table.")] = None,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw the chart, as .png, .svg or .pdf.")] = None,
    *,
    book: flags.Values,
    read: flags.Values,
) -> None:
    """A position's level, change and z-score by date."""
    from eigenlens._export.row_writers import TABLE_SUFFIXES, write_frames
    from eigenlens._model.model import state_of
    from eigenlens._prepare.columns.maturities import BP_IN_PERCENT

    if (target is None) != (not using) or (target is None) != bool(book):
        raise DataError("Give the position either as --exposures, as --dv01, or as --target with --using.")
    loaded, position = el.load(model), None
    books = [path for given in book.values() if isinstance(given, el.Portfolio) for path in given.data.paths]
    in_bp = target is not None and state_of(loaded).in_percent
    if target is not None and using:
        weights = _hedged(loaded, target, using)
        book = {"exposures": weights * (BP_IN_PERCENT if in_bp else 1)}
        legs = [Message("{weight:+.3f} × {name}", weight=weight, name=name) for name, weight in weights.items()]
        position = Message("The position is {legs:full list}.", legs=legs)
        if in_bp:
            meaning = Message(
                "The higher its level, the cheaper {target} is against the others.", target=weights.index[0]
            )
            position = sentences(position, meaning)
    with _notes_for_warnings(), opened(files, read) as source:
        inputs = [model, *source.paths, *books]
        check_outputs([(output, TABLE_SUFFIXES), (plot, PICTURE_SUFFIXES)], inputs)
        table = el.history(loaded, data=source, **book)
    if in_bp:
        table.attrs["unit"] = "bp"
    if plot:
        from eigenlens.plots._helpers.showing import off_screen

        with off_screen():
            write_picture(el.plots.history(table), plot, inputs)
    if output:
        write_frames([table], output, inputs)
    unit, latest = ", bp" if in_bp else "", table.tail(_LATEST_ROWS)
    formats = [_amount_format(latest["level"]), _amount_format(latest["level"], "+"), "+z.2f"]
    show_table(latest.set_axis([f"level of the position{unit}", f"change{unit}", "z-score"], axis=1), formats, gap="")
    cut = Message(
        "These are the last {shown} of {total:count} rows; -o writes them all.", shown=len(latest), total=len(table)
    )
    _show_notes(table.attrs, position, cut if len(latest) < len(table) and not output else None)


def _hedged(model: Any, target: str, using: list[str]) -> Any:
    return el.hedge(model, target, using[0] if len(using) == 1 else using)


@contextmanager
def _any_rows(files: list[str] | None, read: flags.Values) -> Iterator[Any]:
    if not files:
        flags.refuse_unused(read, "without a file to read")
        yield None
        return
    with opened(files, read) as source:
        yield source


def _notes_for_warnings() -> Any:
    """The notes, which are printed, say the same."""
    from eigenlens._analysis.rates.portfolio_input import PercentWarning

    return warnings.catch_warnings(action="ignore", category=PercentWarning)


def _amount_format(amounts: Any, sign: str = "") -> str:
    """Without an exponent, and with a few digits of the largest."""
    largest = float(abs(amounts.to_numpy()).max()) or 1.0
    return f"{sign}z,.{max(_AMOUNT_DIGITS - 1 - math.floor(math.log10(largest)), 0)}f"


def _print_json(frame: Any, about: dict[str, Any]) -> None:
    columns = frame.rename(index=str).astype(object).where(frame.notna().to_numpy(), None).to_dict()
    print(json.dumps({**about, "notes": [str(note) for note in about["notes"]], **columns}))


def _show_notes(about: dict[str, Any], *first: Message | None) -> None:
    show_paragraph("\n".join(printable(note) for note in (*first, *about["notes"]) if note is not None))


def _show_factor_exposures(profits: dict[str, float]) -> None:
    import pandas as pd

    from eigenlens._prepare.columns.maturities import SHAPE_MEANINGS, SHAPE_NAMES

    if not profits:
        return
    show_paragraph(Message("The profit from one standard deviation of each component:"))
    table = pd.DataFrame({"pnl": list(profits.values())}, [str(SHAPE_NAMES.get(name, name)) for name in profits])
    show_table(table, _amount_format(table, "+"), words=[str(SHAPE_MEANINGS.get(name, "")) for name in profits])
