"""A wrongly typed argument is a DataError, and never another library's error."""

import inspect
import warnings

import pandas as pd
import pytest
from support import LAB, factor_data

import eigenlens as el

FRAME = pd.DataFrame(factor_data(24, 4), columns=list("abcd")).assign(site=list("xy") * 12)
MODEL, IMAGES = el.fit(FRAME, 2), el.fit(factor_data(12, 9).reshape(12, 3, 3), 2)
JUNK = ["junk", -1.5, [[1], [2, 3]], {"x": object()}, object()]
# These take any value: a flag of the first release that was only ever tested for truth, or a label of any type.
ANYTHING = {"ellipses", "thumbnails", "missing_values"}
SOUND_FOR = {
    str: {"path", "title", "sheet", "separator", "encoding", "date_format"},
    list: {"seed"},
    float: {"components"},  # of a shock: so many standard deviations of PC1
}
NEEDED = {
    "model": MODEL,
    "self": MODEL,
    "data": FRAME,
    "scores": [1.0, 2.0],
    "window": 12,
    "target": "a",
    "using": ["b"],
    "to": "prcomp",
    "scene": "sweep",
    "code": "zh",
    "result": None,
}
FUNCTIONS = [
    *(member for name in el.__all__ if inspect.isfunction(member := getattr(el, name))),
    *(getattr(el.plots, name) for name in el.plots.__all__),
    *(member for name, member in vars(el.Model).items() if inspect.isfunction(member) and name[0] != "_"),
]


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__qualname__)
def test_junk_is_refused(function, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parameters = inspect.signature(function).parameters
    path = {el.read: LAB, el.animate: "a.gif"}.get(function, "out.html")
    sound = {
        name: (NEEDED | {"path": path})[name] for name, taken in parameters.items() if taken.default is taken.empty
    }
    sound |= {
        el.shock: {"components": [1]},
        el.plots.gallery: {"model": IMAGES},
        el.plots.choice: {"predict": "site"},
        el.plots.history: {"result": el.history(MODEL, {"a": 1})},
        el.plots.rolling: {"result": el.rolling(FRAME, 12)},
        **{function: {"exposures": {"a": 1}} for function in (el.risk, el.value_at_risk, el.history)},
    }.get(function, {})
    wrong = []
    for name in parameters.keys() - ANYTHING - {"self"}:
        for junk in JUNK:
            if name in SOUND_FOR.get(type(junk), ()):
                continue
            try:
                with warnings.catch_warnings(action="ignore"):
                    found = function(**sound | {name: junk})
                if function is el.inspect and found.error:  # it reports what a fit would raise
                    raise found.error
                wrong.append((name, junk, "accepted"))
            except el.DataError:
                pass
            except Exception as error:
                wrong.append((name, junk, repr(error)))
    assert not wrong, "\n".join(map(str, wrong))


def test_an_unknown_keyword_is_pythons_own_error():
    with pytest.raises(TypeError, match=r"fit\(\) got an unexpected keyword argument 'colums'"):
        el.fit(FRAME, colums="a")


def test_the_options_are_documented_where_they_are_taken():
    for function in (el.fit, el.rolling):
        assert "    missing: What to do with gaps" in function.__doc__
