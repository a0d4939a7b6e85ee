"""The list of commands."""

from collections.abc import Callable, Sequence
from typing import Annotated

import typer

import eigenlens
from eigenlens._cli import app, fit, flags, inspect, plot, rates, rolling, transform, tutorial
from eigenlens._cli.help import SectionedCommand, SectionedGroup

_COMMANDS: dict[str, tuple[Callable[..., None], ...]] = {
    "Start here": (app.app, fit.demo, tutorial.tutorial),
    "Analyse a table": (inspect.inspect, fit.fit, plot.plot, plot.animate),
    "Use a saved model": (transform.transform, transform.reconstruct, transform.outliers, transform.blame),
    "Yield curves and portfolios": (
        rolling.rolling, rates.hedge, rates.risk, rates.value_at_risk, rates.shock, rates.history,
    ),
}  # fmt: skip


def _show_version(asked: bool) -> None:
    if asked:
        from eigenlens._core import kernels

        print(f"eigenlens {eigenlens.__version__} ({kernels.in_use()})")
        raise typer.Exit


def _root(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and kernels.")
    ] = False,
    language: Annotated[str, typer.Option(metavar="en|zh|zh-TW", help="It may also follow the command.")] = "en",
) -> None:
    """Exact principal component analysis, from the file you have to components you can explain."""
    context.with_resource(eigenlens.language(language))


def application(arguments: Sequence[str] = ()) -> typer.Typer:
    """With every command, or only the one that the arguments start with, since building the rest takes 30 ms."""
    # Plain help text, since loading Rich to format it would double the time that --help takes.
    commands = typer.Typer(
        cls=SectionedGroup,
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    headings = {command: heading for heading, members in _COMMANDS.items() for command in members}
    named = [command for command in headings if command.__name__.replace("_", "-") in arguments[:1]]
    for command in named or headings:
        commands.command(cls=SectionedCommand, rich_help_panel=headings[command])(flags.in_any_language(command))
    return commands
