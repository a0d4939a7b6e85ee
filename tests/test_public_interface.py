"""What is public changes only on purpose. Run this file to print the lines for public_interface.txt."""

import inspect
from pathlib import Path

import typer.main

import eigenlens as el
from eigenlens._cli.commands import application


def signature(function):
    parameters = [
        parameter.replace(annotation=parameter.empty) for parameter in inspect.signature(function).parameters.values()
    ]
    return str(inspect.Signature(parameters))


def interface():
    for module in (el, el.plots):
        for name in module.__all__:
            member = getattr(module, name)
            yield f"{module.__name__}.{name}{signature(member) if inspect.isfunction(member) or name == 'PCA' else ''}"
    for owner in (el.Model, el.PCA):
        for name, member in vars(owner).items():
            if not name.startswith(("_", "set_")):
                yield f"{owner.__name__}.{name}{signature(member) if inspect.isfunction(member) else ''}"
    for name, command in typer.main.get_command(application()).commands.items():
        yield f"$ {name} " + " ".join(
            flag
            for parameter in command.params
            if not getattr(parameter, "hidden", False)
            for flag in (*parameter.opts, *parameter.secondary_opts)
        )


def test_the_interface_is_as_pinned():
    assert list(interface()) == Path(__file__).with_name("public_interface.txt").read_text().splitlines()


def test_every_argument_of_fit_and_read_is_a_flag():
    flags = {
        flag for parameter in typer.main.get_command(application()).commands["fit"].params for flag in parameter.opts
    }
    arguments = [*inspect.signature(el.fit).parameters][1:] + [*inspect.signature(el.read).parameters][1:]
    assert {"--" + name.replace("_", "-") for name in arguments} <= flags


if __name__ == "__main__":
    print(*interface(), sep="\n")
