"""Headers of several rows, skipped rows, words for numbers, and labels as they were typed."""

import multiprocessing
import sys
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import codes, doubts, factor_data, note, small_batches

import eigenlens as el
from eigenlens._sources.formats.csv import source as delimited
from eigenlens._table.table import concatenate

X = (factor_data(30, 4) + 20).round(3)
LABELS = [f"s{row}" for row in range(30)]
BODY = "".join(f"{label},{','.join(map(str, row))}\n" for label, row in zip(LABELS, X.tolist(), strict=True))
DATED = "".join(f"2024-01-{day:02},{','.join(map(str, row))}\n" for day, row in enumerate(X.tolist(), 1))
CLEAN = "name,a,b,c,d\n" + BODY


def assert_read(source, names, values=X):
    found = el.fit(source).prepared()
    assert list(found.columns) == names
    np.testing.assert_array_equal(found, values)


@pytest.mark.parametrize(
    ("header", "body", "names"),
    [
        ("Price,Close,Close,Open,Open\nTicker,A,B,A,B\nDate,,,,\n", DATED, ["Close A", "Close B", "Open A", "Open B"]),
        ("Price,Close,High,Low,Open\nTicker,A,A,A,A\nDate,,,,\n", DATED, ["Close", "High", "Low", "Open"]),
        (",Men,,Women,\nname,old,young,old,young\n", BODY, ["Men old", "Men young", "Women old", "Women young"]),
        ("name,In,In,Out,Out\n,2020,2021,2020,2021\n", BODY, ["In 2020", "In 2021", "Out 2020", "Out 2021"]),
        ("years:,1,2,5,10\nKEY,OBJECT,OBJECT,OBJECT,OBJECT\n", DATED, ["1", "2", "5", "10"]),
        ("name,a,b,a,a\n", BODY, ["a", "b", "a (2)", "a (3)"]),
        ("name,a,a,a (2),b\n", BODY, ["a", "a (3)", "a (2)", "b"]),
        ("Setting,on\n" * 300 + "name,a,b,c,d\n", BODY, list("abcd")),
        ("Gain,12\n" * 300 + "name,a,b,c,d\n", BODY * 20, list("abcd")),
    ],
    ids=lambda value: "",
)
def test_headers_that_the_file_explains(write, header, body, names):
    assert_read(write(header + body), names, np.tile(X, (body.count("\n") // 30, 1)))


def test_header_rows_that_are_given(write, cli):
    path = write("Title\nname,a,b,c,d\n,mg,kg,mg,g\n" + BODY)
    assert_read(el.read(path, header_row=[2, 3]), ["a mg", "b kg", "c mg", "d g"])
    assert "b kg" in cli("inspect", path, "--header-row", "2,3").out
    for bad in ([], [0, 1], "x", -1):
        with pytest.raises(el.DataError, match="`header_row` counts from 1"):
            el.read(path, header_row=bad)


def test_questions_under_the_names(write, following_advice):
    questions = "Who," + ",".join(f"How much do you like the thing called {name}?" for name in "abcd")
    path = write(f"name,a,b,c,d\n{questions}\n{BODY}")
    for given_flags in ([], ["--header-row", 1]):
        fit, _ = following_advice(path, *given_flags)
        assert (fit["columns"], fit["n_rows"]) == (list("abcd"), 30)


@pytest.mark.parametrize(
    "header",
    [
        "Sample,a,b,c,d\nLabel,ill,well,ill,well\n",
        "Label,ill,well,ill,well\nSample,a,b,c,d\n",
        "Sample,1,2,3,4\nLabel,ill,well,ill,well\nBatch,x,x,y,y\n",
    ],
)
def test_a_label_row_becomes_the_groups(write, header):
    model = el.fit(write(header + BODY), transpose=True)
    np.testing.assert_array_equal(model.prepared(), X.T)
    assert el.describe_groups(model, "Label").sizes.tolist() == [2, 2]
    upright = el.fit(write(header + BODY))
    assert (upright.n_rows, "label_row" in codes(upright)) == (30, True)


def test_repeated_names_in_a_frame_and_in_turned_rows():
    model = el.fit(pd.DataFrame(X, columns=list("abab")))
    assert (model.columns, "repeated_names" in codes(model)) == (["a", "b", "a (2)", "b (2)"], True)
    assert el.fit(pd.DataFrame(X.T, list("abab")), transpose=True).columns == model.columns


@pytest.mark.parametrize("skipped", [[3, 4], range(3, 5), "3,4", "3-4", ["3", 4]])
def test_skip_rows(write, skipped):
    assert_read(el.read(write(CLEAN), skip_rows=skipped), list("abcd"), np.delete(X, [1, 2], axis=0))


def test_skip_rows_far_down_and_to_the_end(write):
    with small_batches():
        source = el.read(write(CLEAN + BODY * 39), skip_rows=[500, "902-"])
        assert_read(source, list("abcd"), np.delete(np.tile(X, (30, 1)), 498, axis=0))


@pytest.mark.parametrize("skipped", [0, "4-2", "two", 1.5])
def test_skip_rows_that_make_no_sense(write, skipped):
    with pytest.raises(el.DataError, match="`skip_rows` takes"):
        el.read(write(CLEAN), skip_rows=skipped)
    with pytest.raises(el.DataError, match="`drop_rows`"):
        el.read(X, skip_rows=1)


def test_a_model_skips_a_line_of_new_data_only_if_it_holds_the_same(write, tmp_path):
    codes_row = "name,a,b,c,d\ncode,1,2,1,2\n"
    el.fit(el.read(write(codes_row + BODY), skip_rows=2)).save(tmp_path / "m.pca")
    for text in (codes_row + BODY, CLEAN):
        assert list(el.load(tmp_path / "m.pca").transform(write(text, "new.csv")).index) == LABELS


def test_levels(write, cli):
    text = "a,b,c,d\nNone,never,0,5\nmild,Often,1-2,0\nSEVERE,often,3+,2\nMild,never,0,9\n"
    scales = [["None", "Mild", "Severe"], ["Never", "Often"], ["0", "1-2", "3+"]]
    expected = [[1, 1, 1, 5], [2, 2, 2, 0], [3, 2, 3, 2], [2, 1, 1, 9]]
    assert_read(el.read(write(text), levels=scales), list("abcd"), expected)
    frame = pd.read_csv(write(text), keep_default_na=False).astype({"b": "category"})
    assert_read(el.read(frame, levels=scales), list("abcd"), expected)
    assert "1 to 3" in cli("inspect", write(text), "--levels", "None,Mild,Severe", "--levels", "Never,Often").out
    with pytest.raises(el.DataError, match=r"row 3, column \"a\".*\n.*\nTry: missing_values=\['unsure'\]"):
        el.fit(el.read(write(text.replace("mild", "unsure")), levels=scales))
    assert "unused_levels" in codes(el.fit(el.read(write(CLEAN), levels="low,high")))


@pytest.mark.parametrize(("choice", "value"), [("half", 0.25), ("limit", 0.5), ("zero", 0)])
def test_bounds_and_suffixes(write, choice, value):
    path = write("a;b;c\n<0,5;104 b;30 mg\n1,5;: c;2,5mg\n>9;99;12 mg\n2;98 ep;7 mg\n")
    found = el.fit(el.read(path, below_limit=choice, strip_suffixes=True), missing="drop")
    assert found.prepared().to_numpy().tolist() == [[value, 104, 30], [9, 99, 12], [2, 98, 7]]
    assert {"below_limit", "above_limit", "suffixes"} <= set(codes(found))


@pytest.mark.parametrize("cells", [("30 mg", "2 g"), ("1.5k", "900"), ("2 M", "3 bn")])
def test_suffixes_that_change_the_scale_are_not_dropped(write, cells):
    path = write("a,b\n1,{}\n5,{}\n2,7\n4,9\n3,8\n".format(*cells))
    with pytest.raises(el.DataError, match="not in one unit"):
        el.fit(el.read(path, strip_suffixes=True))
    with pytest.raises(el.DataError) as raised:
        el.fit(path)
    assert "--strip-suffixes" not in raised.value.fix


def test_one_try_mends_every_column_and_keeps_them_all(write, following_advice):
    table = pd.DataFrame(X, columns=list("abcd")).astype(object)
    table.iloc[1, 0], table.iloc[2, 1], table.iloc[3, 2] = "<40", "lost, sorry", "-oops"
    table.iloc[4, 3], table.iloc[5, 3], table.iloc[6, 1] = "20 e", "it's late", "n.t."
    fit, _ = following_advice(write(table.to_csv(index=False)), "--missing", "drop")
    assert (fit["columns"], fit["n_rows"]) == (list("abcd"), 26)


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("many", [1, 30])
def test_a_summary_row_is_dropped_only_if_its_values_bear_it_out(write, separator, many):
    table = pd.DataFrame(np.tile(X, (many, 1)), LABELS * many, list("abcd"))
    statistics = {"Total": table.sum(), "": table.sum(), "Mean": table.mean(), "Max": table.max(), "N": table.count()}
    statistics |= {"Median": table.median(), "SD": table.std(), "CV": 100 * table.std() / table.mean()}

    def n_rows(label, cells):
        with small_batches():
            return el.fit(write(pd.concat([table, cells.round(3).to_frame(label).T]).to_csv(sep=separator))).n_rows

    assert {n_rows(label, cells) for label, cells in statistics.items()} == {len(table)}
    assert {n_rows(label, table.min() + 0.01) for label in statistics} == {len(table) + 1}


@pytest.mark.parametrize(
    "labels",
    [
        [f"{7 * row:05}" for row in range(30)],
        [str(12345678901234567890 + 1001 * row) for row in range(30)],
        [f"1.{row}" for row in range(1, 31)],
        [*map(str, range(29)), "28b"],
    ],
    ids=["zeros", "long", "sections", "a letter"],
)
def test_labels_stay_as_typed(write, tmp_path, labels):
    table = pd.DataFrame(np.tile(X, (20, 1)), pd.Index(labels * 20, name="key"), list("abcd"))
    table[:30].to_excel(tmp_path / "t.xlsx")
    with small_batches():
        for data in (write(table.to_csv()), tmp_path / "t.xlsx", table.reset_index()):
            model = el.fit(data, index="key")
            assert list(model.scores.index[-30:]) == list(model.transform(data).index[-30:]) == labels
            assert len(el.describe_groups(el.fit(data, groups="key")).sizes) == 30
        assert el.fit(write(table.to_csv()), exclude="key", where={"key": labels[:10]}).n_rows == 200


def test_labels_that_numbers_can_hold_stay_numbers(write):
    for labels, kind in (([str(3 * row) for row in range(30)], "i"), ([f"{row / 4:.2f}" for row in range(30)], "f")):
        path = write(pd.DataFrame(X, pd.Index(labels, name="t")).add_prefix("x").to_csv())
        assert el.fit(path, index="t").scores.index.dtype.kind == kind


def test_long_whole_numbers_in_a_frame_label_its_rows():
    ids = 1234567890123456789 + 1001 * np.arange(30)
    assert list(el.fit(pd.DataFrame(X).add_prefix("x").assign(id=ids)).scores.index) == ids.tolist()


def test_na_is_a_name_only_among_codes(write):
    def groups(words, **options):
        path = write(pd.DataFrame(X).add_prefix("x").assign(region=words * 10).to_csv(index=False))
        return len(el.describe_groups(el.fit(el.read(path, **options))).sizes)

    assert (groups(["NA", "EU", "ASIA"]), groups(["NA", "male", "female"])) == (3, 2)
    assert groups(["NA", "EU", "ASIA"], missing_values="NA") == 2


def test_what_only_the_end_of_a_long_file_shows(write):
    table = pd.DataFrame(np.tile(X, (120, 1)), columns=list("abcd")).assign(comment="", late=np.nan)
    table.loc[3000, "comment"], table.loc[1000:, "late"] = "recalibrated", np.arange(2600) % 7 + 0.5
    with small_batches():
        model = el.fit(write(table.assign(site=np.repeat(list("ABC"), 1200)).to_csv(index=False)), missing="drop")
        assert (model.columns, "comment" in note(model, "text_columns")) == ([*"abcd", "late"], True)
        assert "site" in note(model, "groups")


def test_a_late_decimal_comma_never_mixes_readings(write, following_advice):
    whole = np.random.default_rng(0).integers(1000, 9000, (2000, 2))
    rows = [f"{a:,}\t{b:,}".replace(",", ".") for a, b in whole]
    with small_batches():
        fit, added = following_advice(write("a\tb\n" + "\n".join(rows) + ",5\n"), "--no-scale")
    assert added == ["--decimal", ","]
    np.testing.assert_allclose(sum(fit["eigenvalues"]), whole.var(axis=0, ddof=1).sum(), rtol=1e-5)


def test_a_late_letter_beyond_ascii(write):
    with small_batches():
        assert el.fit(write(CLEAN + BODY * 30 + "Zürich,20,21,19,20\n", encoding="cp1252")).n_rows == 931


def test_unnamed_months_are_dates(write):
    months = pd.period_range("2011-01", periods=30, freq="M").strftime("%Y%m")
    path = write(pd.DataFrame(X, months, list("abcd"))[::-1].to_csv())
    np.testing.assert_allclose(el.fit(path, changes="diff").prepared(), np.diff(X, axis=0))
    assert doubts(el.fit(path)) == {}


NUMBERS = ["7", "-0", "+3", "007", "1.5", "1,5", "1.234", "1,234", ".5", "5.", "1e3", "1E+2", "0x1F", "1_0", "9" * 20]
NUMBERS += ["inf", "-Infinity", "nan", "+nan", "NA", "", " ", ".", " 4", "4 ", '"4"', ' "4"', '""', "-999", "x", "4 b"]
TEXTS = ["u", "NA", "", " u ", '"u"', ' "u"', '"u" ', '"u,;v"', '"u""v"', '5" disk', '"u\nv"', "#u", "é", "id", "."]


@settings(max_examples=300)
@given(
    separator=st.sampled_from(",;\t "),
    decimals=st.sampled_from(["", ".25", ",25"]),
    header=st.sampled_from([("a", "b"), ("400", "410")]),
    label=st.sampled_from([None, "a"]),
    odd=st.lists(
        st.one_of(
            st.tuples(st.sampled_from(TEXTS), st.just("1"), st.just("2")),
            st.tuples(st.just("u"), st.sampled_from(NUMBERS), st.just("2")),
            st.tuples(st.just("u"), st.just("1"), st.sampled_from(NUMBERS)),
            st.sampled_from([(), ("", "", ""), ("title",), ("u", "1"), ("u", "1", "2", "3"), ("id", "400", "410")]),
        ),
        min_size=1,
        max_size=2,
    ),
)
def test_the_fast_path_cannot_disagree_with_the_general_one(tmp_path_factory, separator, decimals, header, label, odd):
    decimals = decimals.replace(",", ".") if separator == "," else decimals
    rows = [("id", *header), *((f"r{row}", f"{row % 7}{decimals}", f"{row % 11}") for row in range(1500))]
    rows[700:700] = odd
    path = tmp_path_factory.mktemp("paths") / "t.csv"
    path.write_text("".join(separator.join(row) + "\n" for row in rows), encoding="utf-8")

    def outcome():
        source = el.read(path, separator=separator, header_row=1, missing_values=-999)
        try:
            table = concatenate(list(source.keeping_typed(frozenset({label})).tables()))
        except el.DataError as error:
            return str(error)
        labels = {name: cells.tolist() for name, cells in (*table.others.items(), *table.findings.typed.items())}
        numbers = np.where(np.isnan(table.values), None, table.values).tolist()
        return numbers, labels, table.line_numbers.tolist(), table.findings.faults, set(table.notes)

    with small_batches():
        fast = outcome()
        with mock.patch.object(delimited, "read_clean", return_value=None):
            assert fast == outcome()


@settings(max_examples=120)
@given(
    separator=st.sampled_from(",;\t "),
    decimals=st.sampled_from(["", ".25", ",25"]),
    title=st.booleans(),
    count=st.sampled_from([6, 700]),
    odd=st.one_of(
        st.tuples(st.sampled_from([*TEXTS, "Total", "Source:", "mean"]), st.just("21"), st.just("21")),
        st.tuples(st.just("u"), st.sampled_from(["-0", "+3", "1e3", "0x1F", "inf", "NA", "", "x"]), st.just("2")),
        st.sampled_from([(), ("", "", ""), ("", "21", "21"), ("Source: x", "", ""), ("u", "1"), ("id", "a", "b")]),
    ),
    last=st.booleans(),
)
def test_files_that_share_a_header_are_read_as_each_would_be_alone(
    tmp_path_factory, separator, decimals, title, count, odd, last
):
    folder, decimals = tmp_path_factory.mktemp("alike"), decimals.replace(",", ".") if separator == "," else decimals
    for number in range(4):
        rows = [(f"r{number}_{row}", f"{row % 7}{decimals}", f"{row % 11}") for row in range(1, count + 1)]
        if number == 2:
            rows.insert(count if last else 3, odd)
        rows = [*([(f"Run_{number}",)] if title else []), ("id", "a", "b"), *rows]
        (folder / f"{number}.csv").write_text("".join(separator.join(row) + "\n" for row in rows), encoding="utf-8")

    def outcome():
        try:
            table = concatenate(list(el.read(folder, separator=separator).tables()))
        except el.DataError as error:
            return str(error)
        numbers = np.where(np.isnan(table.values), None, table.values).tolist()
        places = [table.places.of_row(row) for row in range(len(table))]
        return numbers, table.others["id"].tolist(), places, table.findings.faults, {note.code for note in table.notes}

    with small_batches():
        together = outcome()
        with mock.patch.object(delimited.DelimitedFile, "lead"):
            assert together == outcome()


def test_the_layout_of_many_files_is_settled_once(write):
    days = pd.date_range("2020-01-01", periods=300).strftime("%d/%m/%Y")
    whole = pd.DataFrame(np.tile(X, (10, 1)) + np.arange(300)[:, None], days, list("abcd")).rename_axis("date")
    paths = [write(whole[start : start + 5].to_csv(), f"{start}.csv") for start in range(0, 300, 5)]
    with mock.patch.object(delimited, "find_layout", wraps=delimited.find_layout) as watched:
        model = el.fit(paths)
    assert watched.call_count == 1
    np.testing.assert_allclose(model.prepared(), whole)
    assert list(model.scores.index) == list(pd.date_range("2020-01-01", periods=300))


def test_a_later_file_keeps_its_own_encoding_and_its_code_for_namibia(write):
    header, row = "place,country,a,b\n", "{},{},1.5,2.5\n".format
    first = write(header + row("Besançon-Mégevand-Hôtel-Thérèse", "FR") * 3, "1.csv", "cp1252")
    second = write(header + row("Lüderitz", "NA") + row("Köln", "DE") + row("Nice", "FR"), "2.csv")
    third = write(header + row("Windhoek", "NA") + row("Bonn", "DE") + row("Nice", "FR"), "3.csv")
    table = concatenate(list(el.read([first, second, third]).tables()))
    assert table.others["place"][3] == "Lüderitz"
    assert table.others["country"][[3, 6]].tolist() == ["NA", "NA"]


def test_the_fast_path_reads_ordinary_pieces(write):
    text = pd.DataFrame(np.tile(X, (40, 1))).add_prefix("x").assign(note='a, "b"', gap=[1.5, None] * 600).to_csv()
    outcomes, read_clean = [], delimited.read_clean
    with small_batches(), mock.patch.object(delimited, "read_clean") as watched:
        watched.side_effect = lambda *arguments: outcomes.append(read_clean(*arguments)) or outcomes[-1]
        list(el.read(write(text)).tables())
    assert len(outcomes) > 5
    assert all(table is not None for table in outcomes)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot fork")
def test_a_forked_process_can_read_text(write):
    path = write("date,a,b,c,d\n" + DATED * 40)
    with small_batches():
        el.fit(path).summary()
        child = multiprocessing.get_context("fork").Process(target=lambda: el.fit(path, since="2024-01-09").summary())
        child.start()
    child.join(120)
    child.kill()
    assert child.exitcode == 0


def test_a_model_remembers_each_columns_scale(write, tmp_path):
    scales = [["Disagree", "Neutral", "Agree"], ["Very poor", "Poor", "Neutral", "Good"], ["0", "1-2", "3+"]]
    rows = ["Neutral,Neutral,0", "Agree,Good,3+", "Disagree,Poor,0", "Agree,Very poor,1-2"]
    for form in (write, lambda text: pd.read_csv(write(text), dtype=str)):
        el.fit(el.read(form("a,b,c\n" + "\n".join(rows)), levels=scales)).save(tmp_path / "m.pca")
        assert el.load(tmp_path / "m.pca").prepared(form(f"a,b,c\n{rows[0]}")).to_numpy().tolist() == [[2, 3, 1]]


def test_a_saved_decimal_comma_is_not_forced_on_a_comma_separated_file(write):
    model = el.fit(el.read(write(CLEAN.replace(",", ";").replace(".", ",")), decimal=","))
    assert model.prepared(write("name,a,b,c,d\nx,10.123,13.456,16.789,19.012\n", "new.csv")).iloc[0, 0] == 10.123


@pytest.mark.parametrize("separator", [";", "\t"])
def test_thousands_among_hundreds(write, following_advice, separator):
    text = "a b\n924 724\n1.019 880\n864 1.260\n976 655\n".replace(" ", separator)
    assert following_advice(write(text))[1] == ["--decimal", ","]


def test_rows_that_only_look_like_headers_or_statistics_stay(write):
    rows = [f"p{row},g{row % 2},{row % 2},{row // 2 % 2},{row // 4 % 2}" for row in range(20)]
    rows[9:11] = ["Ann,,,,", "Bob,g1,,,"]
    assert el.fit(write("\n".join(["name,group,a,b,c", *rows, "SE,g1,0,0,1"]))).n_rows == 19


def test_turned_data_keeps_its_column_of_names(write):
    table = pd.DataFrame(X, pd.Index(np.arange(30) * 2.5 + 900, name="nm"), ["s1", "s2", "s3", "s4"])
    table["s5"] = X.mean(axis=1) + X[::-1, 0]
    assert el.fit(write(table.to_csv()), transpose=True).n_rows == 5
    assert doubts(el.fit(write(table.rename_axis("x").to_csv()), transpose=True)) == {"odd_column": ["--index", "x"]}
    model = el.fit(write(table.to_csv()), transpose=True, index="nm")
    np.testing.assert_allclose(model.transform(write(table[::-1].to_csv(), "new.csv")), model.scores, atol=1e-12)


def test_a_label_that_an_earlier_release_saved_without_its_zeros(write):
    table = pd.DataFrame(X, pd.Index(np.arange(30) * 3, name="id"), list("abcd"))
    model = el.fit(table, transpose=True)
    padded = write(table.rename("{:03}".format).to_csv())
    np.testing.assert_allclose(model.transform(padded), model.scores, atol=1e-12)


def test_each_stacked_file_has_its_own_skipped_row(write):
    paths = [write(f"name,a,b,c,d\nrun {run},1,2,3,4\n{BODY}", f"{run}.csv") for run in (1, 2)]
    assert len(el.fit(el.read(paths, skip_rows=2)).transform(paths)) == 60


@pytest.mark.parametrize("suffix", ["{} ± 0.2", "{}a", "{}ab"])
def test_marks_after_every_number(write, following_advice, suffix):
    table = pd.DataFrame(X, columns=list("abcd")).map(suffix.format)
    assert following_advice(write(table.to_csv(index=False)))[0]["columns"] == list("abcd")


def test_the_named_ends_of_a_scale_are_no_gaps(write, following_advice):
    text = "a,b\n2,3\n1 - Not at all,4\n3,2\n4,5 - Very much\n2,2\n"
    assert following_advice(write(text))[1] == ["--strip-suffixes"]
