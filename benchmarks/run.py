"""Run eigenlens and its peers in turn, and print time, memory and error as Markdown tables."""

import argparse
import importlib

from measure import machine

ARRAYS = ("narrow", "tall", "embeddings", "images", "wide", "square-fast", "square-slow", "all", "sparse", "small")
SUITES = ("files", "tasks", "report", "alarms", "cells", "retrieval", "cluster", "gpu")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", help=f"any of {', '.join(ARRAYS + SUITES)}; by default all but the last five"
    )
    parser.add_argument("--quick", action="store_true", help="fewer repeats, and no memory figures for arrays")
    arguments = parser.parse_args()
    names = arguments.names or [*ARRAYS, "files", "tasks", "report"]
    if unknown := set(names) - {*ARRAYS, *SUITES}:
        parser.error(f"unknown: {', '.join(sorted(unknown))}")
    print(machine())
    if set(names) & set(ARRAYS):
        importlib.import_module("solvers").run(names, arguments.quick)
    for suite in (name for name in SUITES if name in names):
        importlib.import_module(suite).run(*([arguments.quick] if suite == "files" else []))


if __name__ == "__main__":
    main()
