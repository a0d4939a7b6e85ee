"""Layouts that are read rightly at once, or by advice that does no harm."""

import numpy as np
import pandas as pd
import pytest
from support import factor_data, small_batches

import eigenlens as el

TABLE = pd.DataFrame(factor_data(24, 3).round(2), pd.Index([f"r{at}" for at in range(24)], name="id"), list("abc"))


@pytest.mark.parametrize(
    "header, row",
    [
        ("id\ta\tb    c", "{}\t {}\t{}\t {}"),
        ("id   a\tb\tc", "{}\t{}\t{}\t{}"),
        ("id\ta\tb\tc", "{}  {}\t{}   {}"),
        ("id\ta b\tc", "{} {}\t{} {}"),
        ("id\t\ta\tb\tc", "{}\t{}\t{}\t{}"),
    ],
)
def test_a_table_aligned_with_tabs_and_spaces(write, header, row):
    text = "\n".join([header, *(row.format(*cells) for cells in TABLE.itertuples())])
    pd.testing.assert_frame_equal(el.fit(write(text)).prepared(), TABLE, check_index_type=False)


def test_names_with_spaces_under_a_header_aligned_by_hand(write):
    text = "id\ta\tb    c\n" + TABLE.rename("USS {}".format).to_csv(sep="\t", header=False)
    np.testing.assert_allclose(el.fit(write(text)).prepared()[["a", "b", "c"]], TABLE)


@pytest.mark.parametrize("separator", ",; \t")
@pytest.mark.parametrize("label", ["sp|P0{}|X", "gi|{}|ref|NP|1|x"])
def test_bars_within_cells(write, separator, label):
    table = TABLE.set_axis([label.format(at) for at in range(24)]).rename_axis("id")
    assert list(el.fit(write(table.to_csv(sep=separator))).scores.index) == list(table.index)


@pytest.mark.parametrize("names", [[101, 102], [1, 2, 3], [11, 12, 21, 22], [5, 17, 40, 73, 300, 301]])
@pytest.mark.parametrize(
    "genes", ["g{}".format, lambda at: "".join(np.random.default_rng(at).choice(list("ABCDE"), 5))]
)
def test_a_header_of_sample_numbers(write, names, genes):
    counts = pd.DataFrame(np.random.default_rng(0).poisson(100, (40, len(names))), columns=names).rename(genes)
    assert el.fit(write(counts.rename_axis("Transkript").to_csv())).columns == list(map(str, names))
    assert el.fit(write(counts.to_csv(header=False))).n_rows == 40


@pytest.mark.parametrize(
    "titles", [["Ohio", "New York"], ["2022", "2023", "2024"], [f"State {at}" for at in range(50)]]
)
@pytest.mark.parametrize("kind", ["csv", "padded", "xlsx"])
def test_sections_are_stacked_by_following_the_advice(write, tmp_path, titles, kind):
    parts = [TABLE + at for at in range(len(titles))]
    end = ",,," if kind == "padded" else ""
    path = write("".join(f"{title}{end}\n\n{part.to_csv()}{end}\n" for title, part in zip(titles, parts, strict=True)))
    if kind == "xlsx":
        rows = [
            row
            for title, part in zip(titles, parts, strict=True)
            for row in ([title], ["id", *part], *part.itertuples())
        ]
        pd.DataFrame(map(list, rows)).to_excel(path := tmp_path / "t.xlsx", header=False, index=False)
    try:
        advice = el.fit(path).notes[0].options
    except el.DataError as error:
        advice = error.options
    assert advice == {"sections": True}
    with small_batches():
        model = el.fit(path, **advice, index="id")
    np.testing.assert_allclose(model.prepared(), pd.concat(parts))
    assert list(el.describe_groups(model).sizes) == [24] * len(titles)
    model.save(tmp_path / "m.pca")
    np.testing.assert_allclose(el.load(tmp_path / "m.pca").transform(path), model.scores, atol=1e-12)


def test_one_error_names_every_faulty_column(write):
    table = TABLE.assign(d=TABLE["a"] ** 2, e=TABLE["b"] ** 2).astype(str)
    table.loc["r3", "a"], table.loc["r5", "b"], table.loc["r7", "e"] = "1;2", "lost", "<0.1"
    with pytest.raises(el.DataError, match=r'column "a".* "b" and "e" cannot be read either') as refusal:
        el.fit(write(table.to_csv()))
    assert el.fit(write(table.to_csv()), **refusal.value.options).columns == list("bcde")
