"""Handing a new figure to pyplot, so that it is shown as any other is: by `plt.show()`, or once in a notebook."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

from matplotlib.figure import Figure

_OFF_SCREEN = ContextVar("off screen", default=False)


@contextmanager
def off_screen() -> Iterator[None]:
    """For figures that are only saved. They need no display, and nothing keeps them."""
    token = _OFF_SCREEN.set(True)
    try:
        yield
    finally:
        _OFF_SCREEN.reset(token)


def hand_to_pyplot(figure: Figure, is_new: bool) -> None:
    # Windows open only on the main thread, and a server's threads would never close theirs.
    if _OFF_SCREEN.get() or threading.current_thread() is not threading.main_thread():
        return
    if is_new:
        import matplotlib.pyplot as plt

        adopting: Any = lambda **_: figure  # noqa: E731
        plt.figure(FigureClass=adopting)
    if "matplotlib_inline" in sys.modules:
        vars(figure)["_repr_mimebundle_"] = partial(_being_shown, figure)


def _being_shown(figure: Figure, **_: Any) -> None:
    """A notebook shows a cell's last value, and then every open figure. So one that is shown is closed."""
    import matplotlib.pyplot as plt

    if "inline" in plt.get_backend():
        plt.close(figure)
