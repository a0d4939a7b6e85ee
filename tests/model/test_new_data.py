"""New rows are read and prepared as the fitted ones were."""

import numpy as np
import pandas as pd
import pytest
from support import factor_data

import eigenlens as el

WHOLE = pd.DataFrame(np.round(5000 + 500 * factor_data(30, 3)), columns=list("abc"))
FRAME = pd.DataFrame(factor_data(30, 3).round(4), columns=list("abc"))


def reloaded(model, tmp_path):
    model.save(tmp_path / "m.pca")
    return el.load(tmp_path / "m.pca")


def said(result):
    return " ".join(result.attrs.get("notes", []))


def test_the_decimal_mark_is_remembered(write, tmp_path):
    german = write(
        "a\tb\tc\n" + "".join("\t".join(f"{x:,.0f}".replace(",", ".") for x in row) + "\n" for row in WHOLE.values)
    )
    scores = reloaded(el.fit(el.read(german, decimal=","), 2), tmp_path).transform(german)
    np.testing.assert_allclose(scores, el.fit(WHOLE, 2).scores, atol=1e-10)
    assert "read with the decimal mark of the earlier rows" in said(scores)


def test_the_date_format_is_remembered(write, tmp_path):
    def dated(dates):
        return write(FRAME[: len(dates)].assign(date=dates).to_csv(index=False))

    days = pd.date_range("2024-01-01", periods=30).strftime("%d/%m/%Y")
    model = reloaded(el.fit(el.read(dated(days), date_format="%d/%m/%Y"), 2), tmp_path)
    assert list(model.transform(dated(["01/02/2024", "02/03/2024"])).index.month) == [2, 3]
    assert list(model.transform(dated(["2024-05-01", "2024-06-02"])).index.month) == [5, 6]


def test_the_sheet_is_remembered_where_there_is_one_of_its_name(tmp_path):
    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        (FRAME * 2).to_excel(book, sheet_name="raw", index=False)
        FRAME.to_excel(book, sheet_name="clean", index=False)
    FRAME.to_excel(tmp_path / "one.xlsx", index=False)
    model, expected = (
        reloaded(el.fit(el.read(tmp_path / "two.xlsx", sheet="clean"), 2), tmp_path),
        el.fit(FRAME, 2).scores,
    )
    np.testing.assert_allclose(model.transform(tmp_path / "two.xlsx"), expected, atol=1e-10)
    other = model.transform(tmp_path / "one.xlsx")
    np.testing.assert_allclose(other, expected, atol=1e-10)
    assert "`sheet` does not suit one.xlsx" in said(other)
    np.testing.assert_allclose(
        model.transform(el.read(tmp_path / "two.xlsx", sheet="raw")), model.transform(FRAME * 2), atol=1e-10
    )


def test_a_layout_that_cannot_be_guessed_is_remembered(write, tmp_path):
    names = ["Вес", "Рост", "Сила"]
    odd = write("x:y:z\n" + FRAME.set_axis(names, axis=1).to_csv(sep=":", index=False), encoding="koi8_r")
    model = reloaded(el.fit(el.read(odd, separator=":", encoding="koi8_r", header_row=2), 2), tmp_path)
    np.testing.assert_allclose(model.transform(odd), el.fit(FRAME, 2).scores, atol=1e-10)


@pytest.mark.parametrize("kind", ["csv", "parquet", "frame"])
def test_options_that_no_longer_apply_are_given_up(write, tmp_path, kind):
    table = FRAME.assign(name=[f"Zürich {row}" for row in range(30)])
    old = write("Title\n\n" + table.to_csv(sep=";", decimal=",", index=False), encoding="cp1252")
    model = el.fit(el.read(old, separator=";", decimal=",", header_row=3, encoding="cp1252"), 2)
    table.to_parquet(tmp_path / "new.parquet")
    new = {"csv": write(table.to_csv(index=False), "new.csv"), "parquet": tmp_path / "new.parquet", "frame": table}[
        kind
    ]
    pd.testing.assert_frame_equal(model.transform(new), model.scores)


def test_a_bad_cell_is_reported_under_the_saved_options(write):
    model = el.fit(el.read(write(FRAME.to_csv(sep=":", index=False)), separator=":"), 2)
    with pytest.raises(el.DataError, match='row 3, column "b": "oops"'):
        model.transform(write("a:b:c\n1:2:3\n4:oops:6\n7:8:9\n"))


def test_the_usual_interval_is_that_of_the_fit(tmp_path):
    levels = pd.DataFrame(factor_data(400, 4).cumsum(axis=0), pd.date_range("2020-01-01", periods=400))
    model = reloaded(el.fit(levels, 2, changes="diff"), tmp_path)
    assert list(model.transform(levels.iloc[[0, 100, 200, 300, 301]]).index) == [levels.index[301]]
    with pytest.raises(el.DataError, match=r"about 365 days apart.*about 1 day apart"):
        model.transform(levels.iloc[[20, 385]])


@pytest.mark.parametrize("options", [{}, {"changes": "log"}, {"missing": "error", "scale": False}])
def test_a_constant_column_may_be_absent(tmp_path, options):
    table = (FRAME + 50).assign(dilution=2.5)[["a", "dilution", "b", "c"]]
    model = reloaded(el.fit(table, 2, **options), tmp_path)
    lacking = model.reconstruct(table.drop(columns="dilution"))
    pd.testing.assert_frame_equal(lacking, model.reconstruct(table))
    assert "lacks dilution" in said(lacking)
    with pytest.raises(el.DataError, match='no column "b"'):
        model.transform(table.drop(columns="b"))


def test_rows_that_a_stream_cannot_score_stay_in_line(write):
    table = pd.DataFrame(factor_data(3000, 3), columns=list("abc"))
    model = el.fit(table, 2, missing="drop", memory="400kB")
    scores = model.transform(write(table.mask(table > 5).to_csv(index=False)))
    assert scores["PC1"].isna().tolist() == (table > 5).any(axis=1).tolist()
    assert "no result for the rows with gaps" in said(scores)


WIDE = factor_data(300, 210)
QUESTIONS = [
    lambda model: el.risk(model, np.ones(210))["variance"].sum(),
    lambda model: el.shock(model, given={0: 1.0})["move"][1],
    lambda model: el.adequacy(model).kmo,
    lambda model: el.choose_components(model)["n_components"]["Kaiser"],
    lambda model: el.plots.correlation(model, columns=[0, 1]).axes[0].images[0].get_array()[0, 1],
]


@pytest.mark.parametrize("ask", QUESTIONS)
def test_a_loaded_wide_model_says_what_it_cannot_answer_and_the_advice_works(tmp_path, ask):
    with pytest.raises(el.DataError, match=r"(?s)210 columns.*only its 3 kept components.*n_components='all'"):
        ask(reloaded(el.fit(WIDE, 3), tmp_path))
    assert ask(reloaded(el.fit(WIDE, "all"), tmp_path)) == pytest.approx(ask(el.fit(WIDE, 3)))
