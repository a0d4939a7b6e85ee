"""Every example in the docs runs, and prints the lines shown after it."""

import re
import shlex
import shutil
import tomllib

import pytest
from support import ROOT

import eigenlens as el

PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
DOWNLOADS = {
    "yields.csv": "treasury/par_curve_2022.csv",
    "counts.csv": "untidy/GSE37704_featurecounts.csv",
    "spectra.csv": "tables/gasoline_nir.csv",
    "provinces.csv": "untidy/china_urban_consumption_gbk.csv",
    "d00.dat": "process/d00.dat",
    "d00_te.dat": "process/d00_te.dat",
    "d01_te.dat": "process/d01_te.dat",
}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if FENCED.search(page.read_text(encoding="utf-8"))], ids=lambda page: page.name
)
def test_examples(page, cli, capsys, tmp_path, monkeypatch, request):
    text = page.read_text(encoding="utf-8")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for name in (name for name in DOWNLOADS if name in text):
        shutil.copy(request.getfixturevalue("shared") / DOWNLOADS[name], tmp_path / name)
    monkeypatch.chdir(tmp_path)
    names, printed = {}, ""
    for language, block in FENCED.findall(text):
        if language == "python":
            exec(block, names)
            printed = capsys.readouterr().out
        elif language == "csv":
            (tmp_path / "samples.csv").write_text(block, encoding="utf-8")
        elif language == "sh":
            # The lines that install and test are run by .ci/run.
            runs = [cli(*shlex.split(line)[1:]) for line in block.splitlines() if line.startswith("eigenlens ")]
            assert [ran.err for ran in runs if ran.code] == []
            printed = "".join(ran.out for ran in runs)
        elif language != "console":  # such a command does not end by itself
            assert is_shown(printed, block), f"The page shows:\n{block}\nBut this is printed:\n{printed}"


def is_shown(printed, block):
    """Whether the block is the whole output, where … stands for anything left out."""
    parts = [re.escape(part.strip("\n")) for part in block.split("…")]
    lines = "\n".join(line.rstrip() for line in printed.strip("\n").splitlines())
    return re.fullmatch(r"(?:^|(?<=\s)|(?=\s)).*(?:(?<=\s)|(?=\s)|$)".join(parts), lines, re.DOTALL) is not None


def test_shown_output_is_compared_whole():
    assert is_shown("a\n10\nb\n", "…\n10\n…\n")
    assert is_shown("10 rows\n", "10 …\n")
    assert not any(is_shown("a\n10\nb\n", block) for block in ("…\n1\n…\n", "…\n0\n…\n", "10\n", "b\n…\na\n"))


def test_links_lead_somewhere():
    for page in [*PAGES, ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md"]:
        for target, _, anchor in (
            link.partition("#") for link in re.findall(r"\]\(([^)]+)\)", page.read_text(encoding="utf-8"))
        ):
            path = page.parent / target if target else page
            assert path.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_reference_lists_every_public_name_and_note_code():
    reference = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    # Pages and workbooks show their own notes as text, without the codes.
    paths = (path for path in (ROOT / "src").rglob("*.py") if {"_report", "_export"}.isdisjoint(path.parts))
    source = "".join(path.read_text(encoding="utf-8") for path in paths)
    codes = re.findall(r'(?:Note|noting|doubt|OddRows|OddColumns)\(\s*"(\w+)"', source)
    assert len(codes) > 40
    assert [
        name for name in (*el.__all__, *el.plots.__all__, *codes) if not re.search(rf"[`.]{name}\b", reference)
    ] == []


def test_every_public_name_has_a_docstring():
    public = {name: getattr(module, name) for module in (el, el.plots) for name in module.__all__}
    # A dataclass without one is given its signature.
    assert [name for name, found in public.items() if (found.__doc__ or f"{name}(").startswith(f"{name}(")] == []


def test_the_version_is_the_same_everywhere():
    assert tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"] == el.__version__
    assert f"\nversion: {el.__version__}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")
