"""The built-in data as files, which the app then opens like any others."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from eigenlens._app.jobs.analysis import Analysis
from eigenlens._datasets import CREDITS, RATES_OPTIONS, simulated_curve, wine_table
from eigenlens._errors import DataError
from eigenlens._text.wording import quoted

_LEVELS_A_STEP = 15  # the digits have 17 levels of grey


def write(analysis: Analysis) -> Iterator[dict[str, Any]]:
    what, files = analysis.ask.what, analysis.job.files.get(analysis.ask.data or "")
    if what not in CREDITS or files is None or files.folder is None or files.paths:
        raise DataError(f"The example {quoted(what)} cannot be opened here.")
    path = Path(files.folder, {"wine": "wine.csv", "rates": "simulated-yields.csv"}.get(what, what))
    if what == "digits":
        _write_digits(path)
    else:
        (wine_table() if what == "wine" else simulated_curve()).to_csv(path, index=what == "rates")
    yield {"names": [path.name], "title": CREDITS[what], "options": RATES_OPTIONS if what == "rates" else {}}


def _write_digits(folder: Path) -> None:
    from PIL import Image
    from sklearn.datasets import load_digits

    found = load_digits()
    for number, (image, digit) in enumerate(zip(found.images, found.target, strict=True)):
        (folder / str(digit)).mkdir(parents=True, exist_ok=True)
        Image.fromarray((_LEVELS_A_STEP * image).astype("u1")).save(folder / str(digit) / f"{number}.png")
