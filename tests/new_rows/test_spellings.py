"""A table fitted in one spelling and scored in another gives the same scores, or a refusal."""

import csv
import io
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import factor_data, small_batches

import eigenlens as el

NUMBERS = {
    "plain": lambda text: text.replace(",", ""),
    "thousands-commas": lambda text: text,
    "decimal-comma": lambda text: text.replace(",", "").replace(".", ","),
    "thousands-points": lambda text: text.translate(str.maketrans(",.", ".,")),
    "thousands-spaces": lambda text: text.replace(",", "\u00a0").replace(".", ","),
    "exponent": lambda text: f"{float(text.replace(',', '')):.9e}",
    "whole-numbers-with-point": lambda text: repr(float(text.replace(",", ""))),
    "minus-sign": lambda text: text.replace(",", "").replace("-", "−"),
    "negatives-in-brackets": lambda text: f"({text[1:]})" if text[0] == "-" else text,
    "trailing-minus": lambda text: f"{text[1:]}-" if text[0] == "-" else text,
}
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d %b %Y", "serial", "%Y-%m-%d 00:00+09:00"]
LAYOUTS = {
    "as-is": lambda rows: rows,
    "title-rows": lambda rows: [["Weekly figures"], [], *rows],
    "metadata-rows": lambda rows: [["Exported by", "LIMS"], ["Site", "North"], [], *rows],
    "units-row": lambda rows: [rows[0], ["", *["mg"] * (len(rows[0]) - 1)], *rows[1:]],
    "empty-row": lambda rows: [*rows[:2], [], *rows[2:]],
    "header-case": lambda rows: [[name.upper() + " " for name in rows[0]], *rows[1:]],
    "column-order": lambda rows: [row[::-1] for row in rows],
    "trailing-separator": lambda rows: [[*row, ""] for row in rows],
    "separator-rows": lambda rows: [*rows, [""] * len(rows[0])],
}
SPELLINGS = st.fixed_dictionaries(
    {
        "numbers": st.sampled_from(list(NUMBERS)),
        "dates": st.sampled_from(DATES),
        "layout": st.sampled_from(list(LAYOUTS)),
        "separator": st.sampled_from(",;\t"),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "line_end": st.sampled_from(["\n", "\r\n", "\r"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    }
)
# The level, spread and decimals of a column. Some give cells such as 2,100 and 2.125, which read two ways.
COLUMNS = st.lists(
    st.sampled_from([(2100, 60, 0), (1000, 90, 0), (1900, 90, 1), (2.5, 0.1, 3), (0, 2, 3), (40, 4, 0), (0, 900, 0)]),
    min_size=2,
    max_size=4,
)


def written(path, table, decimals, numbers, dates, layout, separator, quoting, line_end, encoding):
    serial = (table.index - pd.Timestamp("1899-12-30")).days.astype(str)
    rows = [
        [day, *(NUMBERS[numbers](f"{cell:z,.{places}f}") for cell, places in zip(cells, decimals, strict=True))]
        for day, cells in zip(serial if dates == "serial" else table.index.strftime(dates), table.values, strict=True)
    ]
    text = io.StringIO(newline="")
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=line_end)
    writer.writerows(LAYOUTS[layout]([["date", *table], *rows]))
    path.write_bytes(text.getvalue().encode(encoding))
    return path


@settings(max_examples=150)
@given(SPELLINGS, SPELLINGS, COLUMNS, st.integers(2, 9), st.integers(0, 40), st.sampled_from([None, "diff"]))
def test_any_two_spellings(tmp_path_factory, first, second, columns, count, start, changes):
    folder, (levels, spreads, decimals) = tmp_path_factory.mktemp("spellings"), np.array(columns).T
    decimals, values = decimals.astype(int), levels + spreads * factor_data(60, len(columns), seed=start) / 2
    days = pd.date_range("2024-01-15", periods=60)
    table = pd.DataFrame({f"c{at}": values[:, at].round(places) for at, places in enumerate(decimals)}, days)
    new, clean = table.iloc[start : start + count], el.fit(table, 2, changes=changes)
    with suppress(el.DataError):
        model = el.fit(written(folder / "old.csv", table, decimals, **first), 2, changes=changes)
        if not np.allclose(model.mean.sort_index(), clean.mean):
            return  # 2,125 throughout a comma-separated file is thousands by custom, as its fit says
        model.save(folder / "m.pca")
        scores = el.load(folder / "m.pca").transform(written(folder / "new.csv", new, decimals, **second))
        np.testing.assert_allclose(np.abs(scores), np.abs(clean.transform(new)), atol=1e-7)


TABLE = pd.DataFrame((2000 + 50 * factor_data(40, 3)).round(1), pd.bdate_range("2024-01-01", periods=40), list("abc"))


def german(table, separator=";"):
    cells = table.map(lambda cell: NUMBERS["thousands-points"](f"{cell:,.1f}".removesuffix(".0")))
    return cells.rename_axis("date").to_csv(sep=separator, date_format="%d/%m/%Y")


@pytest.fixture
def saved(tmp_path):
    def reloaded(model):
        model.save(tmp_path / "m.pca")
        return el.load(tmp_path / "m.pca")

    return reloaded


@pytest.mark.parametrize("separator", ";\t,")
def test_marks_and_dates_are_read_as_in_the_fit(write, saved, separator):
    model = saved(el.fit(write(german(TABLE, separator)), 2))
    new = pd.DataFrame([[2100.0, 1950, 2020]], pd.to_datetime(["2024-03-04"]), list("abc"))
    found = model.prepared(write(german(new, separator), "new.csv"))
    assert (found.to_numpy().tolist(), list(found.index)) == (new.to_numpy().tolist(), list(new.index))


def test_a_file_that_proves_other_marks_and_dates_is_believed(write, saved):
    model = saved(el.fit(write(german(TABLE)), 2, decimal=",", date_format="%d/%m/%Y"))
    found = model.prepared(write("date;a;b;c\n03/04/2024;2100.25;1950;2020\n03/15/2024;2100.5;1950;2020\n", "new.csv"))
    assert (found["a"].tolist(), list(found.index.day)) == ([2100.25, 2100.5], [4, 15])


def test_a_habit_that_the_range_speaks_against_is_refused_with_advice_that_works(write):
    model = el.fit(write((TABLE / [1000, 1, 1]).round(4).to_csv(sep=";", decimal=",")), 2)
    new = write("a;b;c\n2.015;1950;2020\n", "new.csv")
    with pytest.raises(el.DataError, match=r"could be 2.015 or 2015(?s:.*)eigenlens.read") as refusal:
        model.transform(new)
    assert model.prepared(el.read(new, **refusal.value.options))["a"].tolist() == [2.015]


def test_the_interval_tells_the_day_from_the_month(write):
    model, week = el.fit(TABLE, 2, changes="diff"), TABLE[:5].set_axis(pd.date_range("2024-03-04", periods=5))
    for spelling in ("%d/%m/%Y", "%m/%d/%Y"):
        assert list(model.transform(write(week.to_csv(date_format=spelling))).index) == list(week.index[1:])


def test_a_long_file_keeps_its_habits(write, saved):
    long = pd.concat([TABLE] * 20).set_axis(pd.date_range("2020-01-01", periods=800))
    with small_batches():
        model = saved(el.fit(write(german(long)), 2))
    found = model.prepared(write("date;a;b;c\n04/03/2024;2.100;1.950;2.020\n", "new.csv"))
    assert (found["a"].tolist(), found.index[0].month) == ([2100], 3)
