"""How soon the app's page is ready, and how soon a change shows on its map, in headless Chromium."""

import compileall
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import sync_playwright

import eigenlens

REPEATS = 7
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--enable-unsafe-swiftshader",
]
# The time of the first frame in which the controls work.
READY = """new MutationObserver(() => requestAnimationFrame(() => { window.readyAt ??= Date.now() / 1000; }))
  .observe(document, { subtree: true, attributeFilter: ["data-ready"] });"""
# From the change to the first frame after a new map has been drawn.
CHANGE = """async (choice) => {
  const [menu, old] = [document.getElementById("steer-scaling"), document.querySelector("#map .plot")];
  const start = performance.now();
  menu.selectedIndex = choice;
  menu.dispatchEvent(new Event("change"));
  const frame = () => new Promise(requestAnimationFrame);
  const drawn = (plot) => plot !== old && plot?.querySelector(".main-svg");
  while (!drawn(document.querySelector("#map .plot"))) await frame();
  await frame();
  return (performance.now() - start) / 1000;
}"""


@contextmanager
def started(browser, *files):
    page, start = browser.new_page(viewport={"width": 1366, "height": 768}), time.time()
    command = [sys.executable, "-m", "eigenlens", "app", "--no-browser", *files]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            page.set_default_timeout(600_000)
            page.add_init_script(READY)
            page.goto(server.stdout.readline().strip())
            page.wait_for_function("window.readyAt")
            yield page, start, psutil.Process(server.pid)
        finally:
            page.close()
            server.terminate()


def table(path, rows, columns):
    rng = np.random.default_rng(0)
    values = rng.standard_normal((rows, 4)) @ rng.standard_normal((4, columns)) + rng.standard_normal((rows, columns))
    pd.DataFrame(values).add_prefix("x").to_csv(path, index=False, float_format="%.6f")
    return path


def spread(seconds):
    return f"{statistics.median(seconds):.2f} s ({min(seconds):.2f} to {max(seconds):.2f})"


def until(page, start, selector):
    page.wait_for_selector(selector)
    return time.time() - start


def changes(browser, path):
    """Each is made as soon as the last map shows, while its sections are still being worked out."""
    with started(browser, path) as (page, start, _):
        first = until(page, start, "#map .main-svg")
        return first, [page.evaluate(CHANGE, 2 - repeat % 2) for repeat in range(REPEATS)]


def large_upload(browser, folder):
    piece = table(folder / "piece.csv", 100_000, 50).read_bytes()
    with (folder / "large.csv").open("wb") as file:
        file.write(piece)
        while file.tell() < 2e9:
            file.write(piece.partition(b"\n")[2])
    with started(browser) as (page, _, server):
        with page.expect_file_chooser() as choosing:
            page.click("#choose-files")
        start, peak = time.time(), 0
        choosing.value.set_files(folder / "large.csv")
        while not page.locator("#map .main-svg").count():
            peak = max(peak, sum(each.memory_info().rss for each in (server, *server.children())))
            page.wait_for_timeout(100)
        return time.time() - start, peak


def run():
    compileall.compile_dir(Path(eigenlens.__file__).parent, quiet=1)  # as an install does
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser, ready = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS), []
        for _ in range(REPEATS):
            with started(browser) as (page, start, _):
                ready.append(page.evaluate("window.readyAt") - start)
        print(f"\n| The app | Time |\n|---|---|\n| From the command to a ready page | {spread(ready)} |", flush=True)
        for rows, columns in ((248, 8), (100_000, 50)):
            first, later = changes(browser, table(Path(scratch, "table.csv"), rows, columns))
            print(f"| {rows:,} x {columns}: from the command to the map | {first:.2f} s |")
            print(f"| {rows:,} x {columns}: from a change to the map | {spread(later)} |", flush=True)
        seconds, peak = large_upload(browser, Path(scratch))
        print(f"| A 2 GB CSV: from choosing it to the map | {seconds:.0f} s, in {peak / 1e6:.0f} MB |")
