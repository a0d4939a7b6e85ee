"""Files as survey tools, spectrometers, sequencing pipelines and schools write them. All are simulated."""

import numpy as np
import pandas as pd
import pytest
from support import by_svd, doubts, factor_data

import eigenlens as el

WAVELENGTHS = np.arange(1100, 1160, 2)
SPECTRA = pd.DataFrame(factor_data(12, 30), pd.Index([f"G{n:02}" for n in range(12)], name="Sample"), WAVELENGTHS)


def test_a_folder_with_a_file_for_each_spectrum(tmp_path):
    for name, spectrum in SPECTRA.iterrows():
        spectrum.rename("Absorbance").rename_axis("Wavelength").to_csv(tmp_path / f"{name}.csv")
    model = el.fit(tmp_path, 3, scale=False)
    np.testing.assert_allclose(model.variance["eigenvalue"][:3], by_svd(SPECTRA)[0][:3])
    assert list(model.scores.index) == list(SPECTRA.index)
    np.testing.assert_allclose(model.transform(tmp_path / "G03.csv"), model.scores.loc[["G03"]])
    SPECTRA.iloc[0, :-1].to_csv(tmp_path / "short.csv")
    with pytest.raises(el.DataError, match=r"short\.csv does not have the wavelengths"):
        el.fit(tmp_path)


def test_spectra_that_are_skipped_are_noted(tmp_path):
    (tmp_path / "_old").mkdir()
    for at, (name, spectrum) in enumerate(SPECTRA.iterrows()):
        folder = tmp_path / "_old" if at < 2 else tmp_path
        spectrum.rename("Absorbance").rename_axis("Wavelength").to_csv(folder / f"{name}.csv")
    model = el.fit(tmp_path, 3)
    assert list(model.scores.index) == list(SPECTRA.index[2:])
    assert any(note.message.startswith("Skipped 2 files") for note in model.notes)


def test_spectra_in_rows_or_columns_and_one_alone(tmp_path):
    SPECTRA.to_csv(rows := tmp_path / "rows.csv")
    SPECTRA.T.rename_axis("nm").to_csv(columns := tmp_path / "columns.csv")
    SPECTRA.iloc[:1].to_csv(one := tmp_path / "one.csv")
    model = el.fit(rows, 3)
    np.testing.assert_allclose(el.fit(columns, 3, transpose=True).scores, model.scores)
    np.testing.assert_allclose(model.transform(columns), model.scores)
    np.testing.assert_allclose(model.transform(one), model.scores[:1])


@pytest.mark.parametrize("quoting", [0, 1])
def test_a_form_with_ticked_answers_and_a_grid(tmp_path, quoting):
    question = "How much do you agree with the following statements about your work? "
    items = ["[My pay is fair]", "[My manager listens to me]", "[I am underpaid for what I do]"]
    form = pd.DataFrame(factor_data(30, 3).round(), columns=[question + item for item in items])
    form.assign(Tools=["Chat;Video;Email", "Chat;Email", "Video;Chat;Email"] * 10).to_csv(
        path := tmp_path / "form.csv", index=False, quoting=quoting
    )
    model = el.fit(path)
    np.testing.assert_allclose(model.prepared(), form)
    assert {label.get_text() for label in el.plots.loadings(model).axes[0].get_yticklabels()} == {
        f"…{item}" for item in items
    }


def test_sorted_gene_names_are_no_axis():
    numbers = np.sort(np.random.default_rng(0).choice(250_000, 200, replace=False))
    genes = pd.DataFrame(factor_data(10, 200), columns=[f"ENSG{number:011}" for number in numbers])
    shuffled = genes.sample(frac=1, axis=1, random_state=0)
    sorted_lines, shuffled_lines = (el.fit(table, 2).summary().splitlines() for table in (genes, shuffled))
    assert [line for line in sorted_lines if line not in shuffled_lines] == [sorted_lines[1]]  # which names the ends


@pytest.mark.parametrize(
    "spelling",
    ["aligned/WT-{}.sorted.bam", "WT.{}", "WT-{}Aligned.sortedByCoord.out.bam", r"D:\reads\WT-{}_dedup.cram"],
)
def test_samples_as_counting_tools_name_them(spelling):
    counts = pd.DataFrame(factor_data(40, 6), [f"g{n}" for n in range(40)], [spelling.format(n) for n in range(6)])
    sheet = pd.DataFrame({"id": [f"WT-{n}" for n in range(6)], "kind": list("aabbbb")})
    sizes = el.describe_groups(el.fit(counts, 2, transpose=True, annotations=sheet)).sizes
    assert sizes.to_dict() == {"a": 2, "b": 4}
    with pytest.raises(el.DataError) as refusal:
        el.fit(counts, annotations=sheet)
    assert refusal.value.fix == ("--transpose",)


def test_a_chinese_sheet_of_marks(tmp_path):
    marks = pd.DataFrame((70 + 5 * factor_data(30, 4)).round(), columns=["语文", "英语", "数学", "物理"])
    total = marks.sum(axis=1)
    sheet = marks.assign(总分=total, 名次=total.rank(ascending=False))
    sheet.insert(0, "学号", 2023010101 + 3 * np.arange(30))
    sheet.to_csv(path := tmp_path / "marks.csv", index=False)
    assert doubts(el.fit(path))["summing_column"] == ["--supplementary", "总分"]
    assert el.fit(path, exclude="总分，名次").columns == list(marks)
