"""The list of commands."""

from typing import Annotated

import typer

import eigenlens
from eigenlens._cli import applying, curves, drawing, fitting, flags, inspecting, teaching

# Plain help text, since loading Rich to format it would double the time that --help takes.
app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"eigenlens {eigenlens.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
    language: Annotated[str, typer.Option(metavar="en|zh", help="It may also follow the command.")] = "en",
) -> None:
    """Exact principal component analysis, from the file you have to components you can explain."""
    context.with_resource(eigenlens.language(language))


for _command in (
    fitting.demo,
    teaching.tutorial,
    inspecting.inspect,
    fitting.fit,
    applying.transform,
    applying.reconstruct,
    applying.outliers,
    drawing.plot,
    drawing.animate,
    curves.rolling,
    curves.hedge,
    curves.risk,
    curves.shock,
):
    app.command()(flags.in_any_language(_command))
