"""Regenerate docs/pictures and the simulated tables in examples/. Needs the test extra and Chromium."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import sync_playwright

import eigenlens as el
from eigenlens._cli.demos import demo_model

ROOT = Path(__file__).resolve().parents[1]
PICTURES = ROOT / "docs" / "pictures"
# Mean, spread, and the pull of minerals, run-off and temperature on each measurement.
MEASUREMENTS = {
    "Ca": (80, 14, (1, 0, 0)),
    "Mg": (22, 4, (1, 0.1, 0)),
    "Conductivity": (540, 85, (1, 0.3, 0)),
    "Hardness": (290, 48, (1, 0, 0.1)),
    "Nitrate": (14, 3.5, (0, 1, 0)),
    "Phosphate": (0.9, 0.2, (0.1, 1, 0)),
    "Turbidity": (9, 2, (-0.2, 1, 0)),
    "pH": (7.6, 0.25, (0.2, 0, -1)),
    "O2": (9, 1.1, (0, -0.2, -1)),
    "Temp": (12, 3, (0, 0, 1)),
}
ITEMS = [
    *("I enjoy my courses", "Lectures hold my interest", "I look forward to class"),
    *("Teachers know my name", "I get useful feedback", "Help is easy to find"),
    *("I worry before exams", "I sleep badly in term", "Deadlines overwhelm me"),
]
SITES = {"Quarry": (1.0, -0.4, 0), "Farm": (-0.3, 1.0, 0), "Spring": (-0.7, -0.6, 0)}


def simulated_samples(count: int, first: int, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    sites = np.resize(list(SITES), count)
    causes = np.array([SITES[site] for site in sites]) + rng.standard_normal((count, 3)) * [0.65, 0.65, 1]
    table = pd.DataFrame({"SampleID": [f"S{first + number:03d}" for number in range(count)], "Site": sites})
    for name, (mean, spread, pull) in MEASUREMENTS.items():
        values = (mean + spread * (causes @ pull + 0.28 * rng.standard_normal(count))).round(2)
        table[name] = np.where((rng.random(count) < 0.015) & (name != "Ca"), np.nan, values)
    table.loc[7, "Ca"] = round(table.loc[7, "Ca"] + 40, 2)
    return table.assign(Dilution=1)


def simulated_survey(count: int = 240) -> pd.DataFrame:
    rng = np.random.default_rng(1)
    years = rng.choice(["First", "Second", "Third"], count)
    causes = rng.multivariate_normal([0, 0, 0], [[1, 0.4, -0.2], [0.4, 1, -0.3], [-0.2, -0.3, 1]], count)
    causes[:, 2] += 0.7 * (years == "Third")
    answers = 3 + 0.85 * causes.repeat(3, axis=1) + 0.65 * rng.standard_normal((count, len(ITEMS)))
    return pd.DataFrame(answers.round().clip(1, 5).astype(int), pd.Index(years, name="Year"), ITEMS)


def shrink(path: Path) -> None:
    Image.open(path).convert("RGB").quantize(256, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE).save(
        path, optimize=True
    )


def main() -> None:
    simulated_samples(120, 1, 0).to_csv(ROOT / "examples/lab.csv", index=False, lineterminator="\n")
    simulated_samples(24, 121, 1).iloc[:, ::-1].to_csv(ROOT / "examples/lab_next.csv", index=False, lineterminator="\n")
    simulated_survey().to_csv(ROOT / "examples/survey.csv", lineterminator="\n")
    lab, rates, digits = el.fit(ROOT / "examples/lab.csv"), demo_model("rates")[0], demo_model("digits")[0]
    figures = {
        "biplot": el.plots.biplot(lab),
        "scree": el.plots.scree(lab),
        "equation": el.plots.equation(lab, view="decomposition"),
        "moves": el.plots.moves(rates),
        "gallery": el.plots.gallery(digits),
    }
    for name, figure in figures.items():
        figure.savefig(PICTURES / f"{name}.png", dpi=100)
        shrink(PICTURES / f"{name}.png")
    for scene in ("sweep", "decorrelation"):
        el.animate(lab, scene, PICTURES / f"{scene}.gif", frames=16)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        report = el.report(lab, Path(folder) / "report.html", title="Simulated water samples")
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.goto(report.as_uri())
        page.wait_for_selector("body[data-ready] .scatterlayer .point")
        page.screenshot(path=PICTURES / "report.png", clip={"x": 0, "y": 0, "width": 1280, "height": 720})
        shrink(PICTURES / "report.png")
        command = [sys.executable, "-m", "eigenlens", "app", "--no-browser", ROOT / "examples/lab.csv"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app:
            page.set_viewport_size({"width": 1366, "height": 740})
            page.goto(app.stdout.readline().strip())
            page.wait_for_selector("#methods")
            page.screenshot(path=PICTURES / "app.png")
            app.terminate()
        shrink(PICTURES / "app.png")


if __name__ == "__main__":
    main()
