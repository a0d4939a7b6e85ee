"""The analysis that a job describes, with as much as possible kept from the job before."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from eigenlens._analysis.further import Further, further
from eigenlens._app.controls import takes_file
from eigenlens._app.protocol import Ask, Extras, Files, Job
from eigenlens._errors import ChangedError, DataError
from eigenlens._memory import memory_limit
from eigenlens._model.fit.fit import fit
from eigenlens._model.inspect import Inspection, inspect
from eigenlens._model.model import Model, load, state_of, with_rows
from eigenlens._options import OF_READ
from eigenlens._sources.held import held
from eigenlens._sources.read import read
from eigenlens._sources.source import Source

Value = TypeVar("Value")


class Latest:
    """The last value of each name, and the key that it was made for."""

    def __init__(self) -> None:
        self._held: dict[str, tuple[bytes, Any]] = {}

    def get(self, name: str, key: Any, make: Callable[[], Value]) -> Value:
        spelled = msgspec.json.encode(key, order="sorted")
        if name not in self._held or self._held[name][0] != spelled:
            self._held.pop(name, None)  # so that the two are not in memory together
            self._held[name] = spelled, make()
        return self._held[name][1]

    def forget_if_changed(self) -> None:
        """A file of the command line may have been corrected and saved."""
        try:
            if "source" in self._held:
                self._held["source"][1].verify()
        except ChangedError:
            self._held.clear()


@dataclass(frozen=True)
class Analysis:
    job: Job
    latest: Latest

    @property
    def ask(self) -> Ask:
        return self.job.ask

    @property
    def files(self) -> Files:
        if self.ask.data is None or not self.job.files[self.ask.data].paths:
            raise DataError("Open a file first.")
        return self.job.files[self.ask.data]

    @property
    def stem(self) -> str:
        """For the names of downloads."""
        return Path(self.files.paths[0]).stem if len(self.files.paths) == 1 else "eigenlens"

    def with_options(self, options: dict[str, Any]) -> Analysis:
        ask = msgspec.structs.replace(self.ask, options=options)
        return Analysis(msgspec.structs.replace(self.job, ask=ask), self.latest)

    def _only(self, key: str, paths: bool) -> str:
        files = self.job.files[key]
        if len(files.paths) != 1:
            raise DataError("Choose one file for that.")
        return (files.paths if paths else files.names)[0]

    @property
    def model_name(self) -> str:
        return self._only(str(self.ask.model), paths=False)

    def options(self, paths: bool = True) -> dict[str, Any]:
        """With each file as its path, or as its name."""
        given = self.ask.options.items()
        return {name: Path(self._only(value, paths)) if takes_file(name) else value for name, value in given}

    @cached_property
    def reading(self) -> dict[str, Any]:
        return {name: value for name, value in self.options().items() if name in OF_READ}

    @cached_property
    def fitting(self) -> dict[str, Any]:
        options = {name: value for name, value in self.options().items() if name not in OF_READ}
        return options | ({"align_to": load(options["align_to"])} if "align_to" in options else {})

    @property
    def read_key(self) -> Any:
        reading = {name: value for name, value in self.ask.options.items() if name in (*OF_READ, "memory")}
        return self.ask.data, self.ask.model, reading

    @property
    def fit_key(self) -> Any:
        return self.ask.data, self.ask.model, self.ask.options

    @property
    def source(self) -> Source:
        def opened() -> Source:
            source = read(self.files.paths, **self.reading)
            # A saved model opens new rows again, by its own habits.
            return source if self.ask.model else held(source, memory_limit(self.ask.options.get("memory")))

        return self.latest.get("source", self.read_key, opened)

    @property
    def inspection(self) -> Inspection:
        options = {name: value for name, value in self.fitting.items() if name != "strict"}
        return self.latest.get("inspection", self.fit_key, lambda: inspect(self.source, **options))

    @property
    def saved(self) -> Model:
        return self.latest.get("saved", self.ask.model, lambda: load(self._only(str(self.ask.model), paths=True)))

    @property
    def model(self) -> Model:
        """The fit, or a saved model over the new rows."""

        def made() -> Model:
            if self.ask.model is None:
                return fit(self.source, **self.fitting)
            return with_rows(self.saved, state_of(self.saved).prepare(self.source))

        return self.latest.get("model", self.fit_key, made)

    @property
    def extras(self) -> Extras:
        """A reversed column that has been left out waits until it is back."""
        extras = self.ask.extras
        analysed = (name for name in extras.reverse if state_of(self.model).has_column(name))
        return msgspec.structs.replace(extras, reverse=tuple(analysed))

    @property
    def clustered(self) -> Further:
        """With all that the map needs."""
        count = self.ask.extras.clusters
        return self.latest.get("clustered", (self.fit_key, count), lambda: further(self.model, clusters=count))

    @property
    def further(self) -> Further:
        extras = self.extras

        def made() -> Further:
            wanted: dict[str, Any] = msgspec.structs.asdict(extras) | {"clusters": None}
            return replace(further(self.model, **wanted), clusters=self.clustered.clusters)

        return self.latest.get("further", (self.fit_key, extras, self.ask.language), made)
