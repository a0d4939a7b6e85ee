"""Sample sheets, and how their columns go with the components."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from support import codes, factor_data, note, small_batches

import eigenlens as el

IDS = [f"S{number:03}" for number in range(200)]
DATA = pd.DataFrame(factor_data(200, 4), columns=list("abcd")).assign(id=IDS)
SHEET = pd.DataFrame(
    {"sample": IDS, "treated": np.where(DATA["a"] + DATA["b"] ** 2 > 1, "yes", "no"), "age": DATA["c"] ** 3}
)
SHUFFLED = SHEET.sample(frac=1, random_state=0)
JOINED = el.fit(DATA.join(SHEET.drop(columns="sample")), 3, groups="treated", supplementary="age")


def assert_as_joined(model, **later):
    pd.testing.assert_frame_equal(el.associations(model, **later), el.associations(JOINED))


def test_a_sheet_in_any_order_equals_a_join_on_every_route(tmp_path):
    data, sheet = tmp_path / "data.csv", tmp_path / "sheet.xlsx"
    DATA.to_csv(data, index=False)
    SHUFFLED.to_excel(sheet, index=False)
    for rows in (DATA, DATA.set_index("id"), data, dd.from_pandas(DATA, 3)):
        for annotations in (SHUFFLED, SHUFFLED.set_index("sample"), sheet):
            assert_as_joined(el.fit(rows, 3, annotations=annotations))
        assert_as_joined(el.fit(rows, 3), annotations=sheet)
    with small_batches():
        assert_as_joined(el.fit(data, 3, annotations=sheet))
        assert_as_joined(el.fit(data, 3), annotations=sheet)


def test_a_saved_model_keeps_its_associations_and_needs_no_sheet(tmp_path):
    el.fit(DATA, 3, annotations=SHUFFLED).save(tmp_path / "m.pca")
    assert_as_joined(el.load(tmp_path / "m.pca"))
    np.testing.assert_allclose(el.load(tmp_path / "m.pca").transform(DATA), JOINED.scores)


def test_a_sheet_of_text_alone_describes_a_transposed_table(write):
    genes = pd.DataFrame(factor_data(30, 6), columns=list("uvwxyz")).assign(gene=IDS[:30])
    sheet = write("Sample;Condition\nZ;kd\nY;kd\nX;kd\nu;control\nv;control\nw;control\n")
    groups = el.describe_groups(model := el.fit(genes, 2, transpose=True, annotations=sheet))
    np.testing.assert_allclose(groups.centroids.loc["kd"], model.scores.loc[list("xyz")].mean())


def test_rows_can_be_chosen_by_an_annotation():
    model = el.fit(DATA, annotations=SHUFFLED, where={"treated": "no"})
    pd.testing.assert_frame_equal(model.scores, el.fit(DATA[SHEET["treated"] == "no"]).scores)


def test_an_array_is_annotated_row_by_row():
    assert_as_joined(el.fit(DATA[list("abcd")].to_numpy(), 3, annotations=SHEET[["treated", "age"]]))


def test_what_does_not_match_is_named():
    sheet = pd.concat([SHUFFLED.drop(index=[4, 9]), SHEET[:1], SHEET[1:2].assign(sample="S777")])
    model = el.fit(DATA, annotations=sheet)
    assert "2 rows have no match" in note(model, "unannotated_rows") and "S004 and S009" in note(
        model, "unannotated_rows"
    )
    assert "S777" in note(model, "unused_annotations")
    assert "S000" in note(model, "repeated_annotations")
    assert "S001" in note(el.fit(DATA.replace("S002", "S001"), annotations=SHEET, index="id"), "repeated_labels")
    assert not {"unannotated_rows", "unused_annotations"} & set(codes(el.fit(DATA, annotations=SHUFFLED)))
    with pytest.warns(UserWarning, match="S004"):
        el.associations(el.fit(DATA), annotations=SHUFFLED.drop(index=4))


@pytest.mark.parametrize(
    ("data", "sheet", "message"),
    [
        (DATA, pd.concat([SHEET, SHEET[3:4].assign(age=0)]), '"S003": the label is repeated'),
        (DATA, SHEET.assign(sample=SHEET["sample"] + "x"), 'No column .* holds the labels .* "S000"'),
        (DATA.drop(columns="id"), SHEET, "no labels to match.*\n.*`index`"),
    ],
)
def test_a_sheet_that_cannot_be_matched_is_refused(data, sheet, message):
    with pytest.raises(el.DataError, match=message):
        el.fit(data, annotations=sheet)


def test_no_output_replaces_the_sheet(cli, write):
    sheet = write(SHEET.to_csv(index=False), "sheet.csv")
    assert cli("fit", write(DATA.to_csv(index=False)), "--annotations", sheet, "--scores", sheet).code == 2
    assert sheet.read_text().startswith("sample,")


@pytest.mark.parametrize("kind", ["scores", "biplot", "pairs", "spectra"])
def test_figures_take_a_sheet_later(kind):
    figure = getattr(el.plots, kind)(el.fit(DATA), annotations=SHUFFLED)
    legends = [*figure.legends, *filter(None, (axes.get_legend() for axes in figure.axes))]
    assert {text.get_text() for legend in legends for text in legend.get_texts()} >= {"yes", "no"}


@pytest.mark.parametrize("unmatched", [[], [3, 50, 51, 120]])
def test_associations_equal_scipy_and_statsmodels(unmatched):
    model, sheet = el.fit(DATA, 3, annotations=SHEET.drop(index=unmatched)), SHEET.drop(index=unmatched)
    found = el.associations(model)
    for component, scores in model.scores.loc[sheet["sample"]].items():
        anova = stats.f_oneway(*(scores[(sheet["treated"] == level).to_numpy()] for level in ("yes", "no")))
        eta2 = anova.statistic / (anova.statistic + len(sheet) - 2)
        np.testing.assert_allclose(found.loc[("treated", component)][:2], [eta2, anova.pvalue])
        np.testing.assert_allclose(found.loc[("age", component)][:2], stats.pearsonr(scores, sheet["age"]))
    np.testing.assert_allclose(found["p_adjusted"], multipletests(found["p_value"], method="holm")[1])


def test_associations_need_something_to_test():
    with pytest.raises(el.DataError, match="`annotations`"):
        el.associations(el.fit(DATA))
