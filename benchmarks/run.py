"""Run eigenlens and its peers in turn, and print time, memory and error as Markdown tables."""

import argparse
import importlib

from measure import machine
from workloads import WORKLOADS

from eigenlens._core import kernels

ARRAYS, USUAL_SUITES = tuple(WORKLOADS), ("files", "tasks", "gaps", "report")
SUITES = (
    *USUAL_SUITES,
    "app",
    "alarms",
    "calibration",
    "groups",
    "doubts",
    "specialists",
    "fields",
    "robust",
    "cells",
    "retrieval",
    "cluster",
    "gpu",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(ARRAYS + SUITES)}; by default all up to report")
    parser.add_argument("--quick", action="store_true", help="fewer repeats, and no memory figures for arrays")
    parser.add_argument("--no-kernels", action="store_true", help="time the arrays as if no kernels had been built")
    arguments = parser.parse_args()
    if arguments.no_kernels:
        kernels.compiled = None
    names = arguments.names or [*ARRAYS, *USUAL_SUITES]
    if unknown := set(names) - {*ARRAYS, *SUITES}:
        parser.error(f"unknown: {', '.join(sorted(unknown))}")
    print(f"{machine()}; {kernels.in_use()}")
    if set(names) & set(ARRAYS):
        importlib.import_module("solvers").run(names, arguments.quick)
    for suite in (name for name in SUITES if name in names):
        importlib.import_module(suite).run(*([arguments.quick] if suite == "files" else []))


if __name__ == "__main__":
    main()
