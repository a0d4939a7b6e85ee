"""What a sheet shows, beyond the values that it stores."""

import numpy as np
import openpyxl
import pytest
import xlsxwriter
from support import codes, factor_data, note

import eigenlens as el

X = factor_data(30, 3) + 20


@pytest.fixture
def edited(tmp_path):
    def save(edit, top=1, left=1):
        book = openpyxl.Workbook()
        for (row, column), cell in np.ndenumerate(np.array([list("abc"), *X.tolist()], dtype=object)):
            book.active.cell(top + row, left + column, cell)
        edit(book.active)
        book.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    return save


@pytest.mark.parametrize(("top", "left"), [(1, 1), (4, 3)])
def test_an_error_cell_is_named_as_in_a_csv(edited, top, left):
    path = edited(lambda sheet: sheet.cell(top + 4, left + 1, "#DIV/0!"), top, left)
    with pytest.raises(el.DataError, match=f'row {top + 4}, column "b": "#DIV/0!"') as raised:
        el.fit(path)
    assert el.fit(el.read(path, missing_values=raised.value.fix[1]), missing="drop").n_rows == 29
    assert "imputed" in codes(el.fit(edited(lambda sheet: sheet.cell(5, 2, "#N/A"))))


def test_formulas_without_results(edited, tmp_path):
    with pytest.raises(el.DataError, match="formula that has no saved result"):
        el.fit(edited(lambda sheet: sheet.cell(5, 2, "=A5*2")))
    for results, columns in (([0] * 30, list("abc")), (range(0, 90, 3), list("abcd"))):
        with xlsxwriter.Workbook(tmp_path / "f.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, "abcd")
            for row, (cells, result) in enumerate(zip(X, results, strict=True), 1):
                sheet.write_row(row, 0, cells)
                sheet.write_formula(row, 3, "=3*(ROW()-2)", None, result)
        model = el.fit(tmp_path / "f.xlsx")
        assert (model.columns, "uncalculated" in codes(model)) == (columns, len(columns) == 3)


@pytest.mark.parametrize(("shown_as", "is_percent"), [("0%", True), ("0.000%", True), ('0"%"', False)])
def test_percent_cells_get_a_note(edited, shown_as, is_percent):
    def edit(sheet):
        for row in range(2, 32):
            sheet.cell(row, 3, row * row % 17 / 100).number_format = shown_as
        sheet["C2"] = "12 %" if is_percent else 0.12

    model = el.fit(edited(edit))
    assert (model.prepared()["c"].iloc[0], "percent_cells" in codes(model)) == (0.12, is_percent)


def test_merged_cells_cover_their_rows(edited):
    def edit(sheet):
        sheet["A1"], sheet["D2"] = "A title", "site"
        sheet.merge_cells("A1:D1")
        for start, name in zip((3, 13, 23), "xyz", strict=True):
            sheet[f"D{start}"] = name
            sheet.merge_cells(f"D{start}:D{start + 9}")

    model = el.fit(edited(edit, top=2))
    assert (model.columns, el.describe_groups(model).sizes.tolist()) == (list("abc"), [10, 10, 10])


@pytest.mark.parametrize("address", ["XFD1048576", "B900000", "ALL10000"])
def test_a_stray_cell_costs_no_memory(edited, address):
    model = el.fit(edited(lambda sheet: sheet.__setitem__(address, 7)), memory="5MB")
    np.testing.assert_allclose(model.prepared(), X)
    assert address in note(model, "stray_cells")


def test_the_bank_of_englands_short_end(shared):
    path = shared / "untidy/boe_glc_nominal_month_end.xlsx"
    for sheet in (None, "3. spot, short end"):
        model = el.fit(el.read(path, sheet=sheet), columns=["3Y", "5M", "0.9166666300000001", "1"], missing="drop")
        assert model.columns == ["0.416667", "0.916667", "1", "3"]
    expected = openpyxl.load_workbook(path, read_only=True)["3. spot, short end"]["AK113"].value
    assert el.fit(el.read(path, sheet=sheet), columns="2Y,3Y").prepared()["3"].iloc[-1] == expected
