"""Options and advice as data: declared once, never ignored, and spelled for whoever reads them."""

import ast
import inspect
import io
import pickle
import re
import shlex
import typing
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import LAB, ROOT, factor_data

import eigenlens as el
from eigenlens._options import DECLARED, OF_READ
from eigenlens._text import advice

PACKAGE = Path(el.__file__).parent
FRAME = pd.DataFrame(factor_data(40, 4).round(3) + 10, columns=list("abcd"))
SPOILT = FRAME.assign(b=FRAME["b"].mask(FRAME.index % 9 == 0, -999), year=2000 + FRAME.index % 7)


def test_no_layer_below_the_command_line_names_a_flag():
    allowed = {"advice.py", "upgrades.py", "refit.py", "refit_command.py"}  # which spell, read and repeat commands
    named = [
        f"{path.name}: {node.value[:60]}"
        for path in PACKAGE.rglob("*.py")
        if "_cli" not in path.parts and path.name not in allowed
        for tree in [ast.parse(path.read_text(encoding="utf-8"))]
        for docstrings in [{id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}]
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and id(node) not in docstrings
        if re.search(r"(?<![\w-])(--[a-z]{2}|-k\b)", str(node.value))
    ]
    assert named == []


def test_an_editor_sees_every_parameter_with_its_help():
    stub = ast.parse((PACKAGE / "__init__.pyi").read_text(encoding="utf-8"))
    functions = {node.name: node for node in stub.body if isinstance(node, ast.FunctionDef)}
    for name, node in functions.items():
        parameters = inspect.signature(getattr(el, name)).parameters
        assert [each.arg for each in (*node.args.args, *node.args.kwonlyargs)] == list(parameters)
        defaults = [each.default for each in parameters.values() if each.default is not each.empty]
        assert list(map(ast.literal_eval, (*node.args.defaults, *node.args.kw_defaults))) == defaults
    said = " ".join(ast.get_docstring(functions["fit"]).split())
    assert [name for name, option in DECLARED.items() if f"{name}: {option.help}" not in said] == []
    imported = {alias.asname for node in stub.body if isinstance(node, ast.ImportFrom) for alias in node.names}
    assert set(el.__all__) <= imported | functions.keys(), "run docs/make_stub.py"


def test_the_types_that_are_returned_are_exported():
    for name in el.__all__:
        if inspect.isfunction(function := getattr(el, name)):
            returned = typing.get_type_hints(inspect.unwrap(function), {**function.__globals__, "pd": pd})["return"]
            for kind in typing.get_args(returned) or [returned]:
                if getattr(kind, "__module__", "").startswith("eigenlens"):
                    assert getattr(el, kind.__name__) is kind


class TestAdvice:
    def test_python_is_told_keywords_and_the_shell_flags(self, write, cli):
        path = write(SPOILT.to_csv(index=False))
        model = el.fit(path)
        assert [note.options for note in model.notes[:3]] == [
            {"missing_values": [-999]},
            {"supplementary": ["year"]},
            {},
        ]
        assert "Try: supplementary=['year']" in model.summary()
        assert "--" not in model.summary() + el.report(model).html.split("<main")[1].split("</main>")[0]
        said = cli("fit", path).out
        assert ("Try: --missing-values=-999" in said, "`" in said) == (True, False)

    @pytest.mark.parametrize("function", [el.fit, el.inspect, lambda data, **given: el.rolling(data, 20, 2, **given)])
    def test_following_it_settles_the_doubts(self, function):
        options = {name: value for note in function(SPOILT).notes for name, value in note.options.items()}
        assert options
        assert [note for note in function(SPOILT, **options).notes if note.options] == []

    def test_it_keeps_what_was_given(self, write):
        path = write(SPOILT.astype({"c": object}).assign(c=["unsure", "lost", *FRAME["c"][2:]]).to_csv(index=False))
        with pytest.raises(el.DataError) as raised:
            el.fit(path, missing_values="lost")
        assert raised.value.options == pickle.loads(pickle.dumps(raised.value)).options
        assert el.fit(path, **raised.value.options).notes[0].options == {"missing_values": ["lost", "unsure", -999]}

    def test_a_model_file_is_the_same_from_the_command_line(self, write, cli, tmp_path):
        path = write(SPOILT.to_csv(index=False))
        cli("fit", path, "--save", tmp_path / "m.pca")
        assert el.load(tmp_path / "m.pca").summary() == el.fit(path).summary()

    @given(st.lists(st.text(st.characters(min_codepoint=32, max_codepoint=0x2FF)), min_size=1, max_size=4))
    def test_words_survive_either_shell(self, words):
        assert shlex.split(advice.command_line(words)) == words
        assert split_as_windows_does(" ".join(map(advice._quoted_for_cmd, words))) == words

    def test_windows_gets_double_quotes(self, monkeypatch):
        monkeypatch.setattr(advice, "shell_is_cmd", lambda: True)
        with advice.spelled_as_flags({}):
            said = str(el.DataError("x", options={"exclude": ["Sample ID"], "missing_values": ["<0.1&"]}))
        assert said == 'x\nTry: --exclude "Sample ID" --missing-values "<0.1&"'


def split_as_windows_does(line):
    """Microsoft's rules for C programs. Whatever cmd.exe would act on must lie within quotes."""
    words, quoted, at = [""], False, 0
    while at < len(line):
        slashes, char = re.match(r"(\\*)(.?)", line[at:], re.DOTALL).groups()
        at += len(slashes) + 1
        if char != '"':
            assert quoted or char not in set("&|<>^")
            words[-1] += slashes + (char if quoted or char != " " else "")
            words += [""] * (char == " " and not quoted)
        elif len(slashes) % 2 or (quoted and line[at : at + 1] == '"'):
            words[-1] += slashes[: len(slashes) // 2] + '"'
            at += len(slashes) % 2 == 0
        else:
            words[-1] += slashes[: len(slashes) // 2]
            quoted = not quoted
    return words


class TestTheOptionsOfAModel:
    @pytest.mark.parametrize(
        "options",
        [
            {},
            {"n_components": 2, "scale": "pareto", "missing_values": -999, "exclude": "year", "ddof": 0},
            {"variance": 0.99, "where": {"year": [2001, 2002, 2003]}, "columns": ["a", "c", "d"], "steps": ["log"]},
            {"skip_rows": "2-4", "robust": True, "whiten": True, "supplementary": ["year", "b"], "drop_rows": [9]},
        ],
    )
    def test_they_repeat_the_fit(self, write, tmp_path, options):
        path = write(SPOILT.to_csv(index=False))
        model = el.fit(path, **options)
        model.save(tmp_path / "m.pca")
        assert model.options == el.load(tmp_path / "m.pca").options == options
        pd.testing.assert_frame_equal(el.fit(path, **model.options).scores, model.scores)

    def test_they_include_those_given_to_read(self, write):
        path = write(SPOILT.to_csv(index=False, sep=";"))
        model = el.fit(el.read(path, missing_values=-999, skip_rows="39-"), separator=";", missing_values=2003)
        assert model.options == {"separator": ";", "skip_rows": ["39-"], "missing_values": ["2003", "-999"]}
        pd.testing.assert_frame_equal(el.fit(path, **model.options).scores, model.scores)

    def test_changing_them_changes_no_model(self):
        model = el.fit(FRAME, exclude=(columns := ["a"]))
        columns.append("b"), model.options["exclude"].append("c")
        assert model.options == {"exclude": ["a"]}

    def test_the_file_holds_no_rows_and_no_place_on_this_machine(self, write, tmp_path):
        sheet = write(pd.DataFrame({"id": [f"s{at}" for at in range(40)], "arm": ["u", "v"] * 20}).to_csv(index=False))
        data = FRAME.set_axis([f"s{at}" for at in range(40)])
        given = {
            "weights": [1.25, 2.75] * 20,
            "groups": ["x", "y"] * 20,
            "annotations": sheet,
            "align_to": el.fit(FRAME),
        }
        el.fit(data, **given).save(tmp_path / "m.pca")
        document = zipfile.ZipFile(tmp_path / "m.pca").read("model.json").decode()
        assert (tmp_path.name in document, "2.75" in document) == (False, False)
        options = el.load(tmp_path / "m.pca").options
        for name in given:
            with pytest.raises(el.DataError, match=f"does not hold what was given as `{name}`"):
                el.fit(data, **given | {name: options[name]})


class TestOpenFiles:
    @pytest.mark.parametrize("kind", ["text", "bytes", "on disk", "workbook", "parquet"])
    def test_they_read_as_their_files_do_and_can_be_read_again(self, kind):
        frame = FRAME.rename(columns={"a": "µg/l", "b": "温度"})
        file = io.StringIO(frame.to_csv(index=False)) if kind == "text" else io.BytesIO()
        if kind == "on disk":
            frame, file = el.fit(LAB).prepared(), LAB.open(encoding="utf-8")
        elif kind != "text":
            {"bytes": frame.to_csv, "workbook": frame.to_excel, "parquet": frame.to_parquet}[kind](file, index=False)
            file.seek(0)
        with file:
            model = el.fit(file)
            np.testing.assert_allclose(model.transform(file), model.scores)
        assert model.columns == list(frame)
        np.testing.assert_allclose(model.variance, el.fit(frame).variance, atol=1e-12)

    def test_one_that_is_closed_is_refused_and_nothing_is_left(self, monkeypatch, tmp_path):
        monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
        (file := io.StringIO("a,b")).close()
        with pytest.raises(el.DataError, match="open file cannot be read"):
            el.fit(file)
        assert list(tmp_path.iterdir()) == []

    def test_its_file_is_not_written_over(self, write):
        path = write(FRAME.to_csv(index=False))
        with path.open("rb") as file, pytest.raises(el.DataError, match="is an input"):
            el.fit(file).save(path)


def test_inspect_gives_the_columns_as_a_frame():
    found, frame = el.inspect(LAB, exclude="Mg"), pd.read_csv(LAB)
    assert found.columns["missing"].to_dict() == frame.isna().sum().to_dict()
    assert found.columns["max"].dropna().to_dict() == frame.max(numeric_only=True).to_dict()
    assert found.columns["role"][["SampleID", "Site", "Mg", "Ca"]].tolist() == [
        "labels",
        "group",
        "not used",
        "analysed",
    ]
    assert (found.n_rows, found.error) == (len(frame), None)
    assert "needs the value to be above zero" in str(el.inspect(FRAME - 10, steps="log").error)


def test_a_report_without_a_path(tmp_path):
    model = el.fit(FRAME.rename(columns={"a": '"><script>'}))
    page = el.report(model)
    assert page.html == el.report(model, tmp_path / "r.html").read_text(encoding="utf-8")
    assert re.fullmatch(r'<iframe [^<>]* srcdoc="[^<>"]+"></iframe>', page._repr_html_())


SOUND = {
    "sheet": 1,
    "separator": ",",
    "decimal": ".",
    "encoding": "utf-8",
    "header_row": 1,
    "skip_rows": 3,
    "missing_values": -999,
    "levels": "low,high",
    "below_limit": "half",
    "strip_suffixes": True,
    "date_format": "%Y",
    "multiply": 0.5,
    "variable": "x",
    "dim": "time",
    "sections": True,
    "resize": 4,
    "column_names": "w,x,y,z",
}
CELLS = {"decimal", "missing_values", "levels", "below_limit", "strip_suffixes", "date_format", "multiply"}


@pytest.mark.parametrize(
    ("kind", "taken"),
    [
        ("csv", CELLS | {"separator", "encoding", "header_row", "skip_rows", "sections"}),
        ("xlsx", CELLS | {"sheet", "header_row", "skip_rows", "sections"}),
        ("parquet", CELLS),
        ("frame", CELLS),
        ("array", {"missing_values", "column_names", "multiply"}),
    ],
)
@pytest.mark.parametrize("name", OF_READ)
def test_an_option_for_another_kind_of_file_is_refused(tmp_path, kind, taken, name):
    data = {"frame": FRAME, "array": FRAME.to_numpy()}.get(kind, tmp_path / f"t.{kind}")
    if isinstance(data, Path):
        getattr(FRAME, "to_excel" if kind == "xlsx" else f"to_{kind}")(data, index=False)
    if name in taken:
        assert el.fit(data, **{name: SOUND[name]}).options == {name: SOUND[name]}
    else:
        with pytest.raises(el.DataError, match=f"`{name}` is for"):
            el.fit(data, **{name: SOUND[name]})


def test_the_reference_has_every_option():
    pages = "".join(
        (ROOT / "docs" / name).read_text(encoding="utf-8")
        for name in ("python.md", "reading-files.md", "guide-images.md")
    )
    assert [name for name in DECLARED if f"`{name}" not in pages and f"--{name.replace('_', '-')}" not in pages] == []
