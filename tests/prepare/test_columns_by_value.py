"""What a column is shows in its values, whatever it is called."""

import numpy as np
import pandas as pd
import pytest
from support import doubts, factor_data, note

import eigenlens as el

N = 120
RNG = np.random.default_rng(0)
DECIMALS = pd.DataFrame(factor_data(N, 6) + 30, columns=["wob", "fez", "quid", "jam", "lox", "nub"]).round(2)
RATINGS = pd.DataFrame((3 + factor_data(N, 10) / 1.5).round().clip(1, 5), columns=list("abcdefghij"))
GENOTYPES = pd.DataFrame(RNG.binomial(2, RNG.uniform(0.05, 0.5, 30), (N, 30)) * 1.0).add_prefix("rs")

NO_MEASUREMENTS = {
    "seasons": [RNG.choice([2021, 2022], N)],
    "years of birth": [RNG.integers(1938, 2006, N)],
    "old years": [np.tile(np.arange(1750, 1870, 10), 10)],
    "year and month": [np.repeat(np.arange(2000, 2010), 12), np.tile(np.arange(1, 13), 10)],
    "timestamps": [1_700_000_000 + RNG.integers(0, 10**6, N)],
    "UTM": [RNG.normal(512_000, 4000, N).round(), RNG.normal(4_430_000, 6000, N).round()],
    "a national grid": [RNG.normal(180_000, 900, N).round(), RNG.normal(331_000, 1200, N).round()],
    "degrees": [RNG.normal(-33.8, 0.2, N).round(5), RNG.normal(151.1, 0.3, N).round(5)],
    "sex": [RNG.integers(1, 3, N)],
    "a rare treatment": [RNG.random(N) < 0.15],
    "entries": [RNG.permutation(np.tile(np.arange(1, 41), 3))],
    "replicates": [np.repeat([1, 2, 3], 40)],
    "plots": [RNG.permutation([100 * block + plot for block in (1, 2, 3) for plot in range(1, 41)])],
}
COUNTS = {
    "goals": RNG.poisson(1.4, N),
    "bathrooms": RNG.choice([1, 2, 3], N, p=[0.4, 0.45, 0.15]),
    "children": RNG.poisson(1.8, N),
    "a rating": RNG.integers(1, 6, N),
    "calories": RNG.normal(2000, 200, N).round(),
    "price": RNG.lognormal(12.5, 0.5, N).round(-3),
}


@pytest.mark.parametrize("kind", NO_MEASUREMENTS)
@pytest.mark.parametrize("table", [DECIMALS, RATINGS], ids=["decimals", "ratings"])
def test_advice_takes_out_just_these(kind, table):
    spoilt = table.assign(
        **{name: 1 * np.array(cells) for name, cells in zip(["zug", "ypf"], NO_MEASUREMENTS[kind], strict=False)}
    )
    advice = {name: value for found in el.fit(spoilt).notes for name, value in found.options.items()}
    assert el.fit(spoilt, **advice).columns == list(table)


@pytest.mark.parametrize("kind", COUNTS)
def test_a_count_is_a_measurement(kind):
    assert doubts(el.fit(DECIMALS.assign(zug=COUNTS[kind]))) == {}


def test_rare_events_among_counts_and_rare_alleles_are_no_codes():
    match = pd.DataFrame(RNG.poisson([1.4, 1.1, 5, 11, 2], (N, 5)), columns=list("vwxyz")).assign(
        red=RNG.random(N) < 0.1
    )
    assert doubts(el.fit(1 * match)) == doubts(el.fit(GENOTYPES)) == {}


@pytest.mark.parametrize(
    ("table", "code"),
    [
        (GENOTYPES, -1),
        (GENOTYPES, 9),
        (GENOTYPES, -9),
        (RATINGS, -1),
        (RATINGS, 9),
        (RATINGS * 0 + np.random.default_rng(2).integers(1, 8, RATINGS.shape), 9),
        (DECIMALS, 0),
    ],
)
def test_a_code_for_gaps(table, code):
    coded = table.mask(np.random.default_rng(1).random(table.shape) < 0.02, code)
    assert [found.options for found in el.fit(coded).notes if found.options] == [{"missing_values": [code]}]


def test_a_scale_about_zero_has_no_code():
    assert doubts(el.fit(RATINGS - 3)) == doubts(el.fit((RATINGS - 3).clip(-1, 1))) == {}


def test_zeros_are_not_advised_away_where_others_are_true():
    model = el.fit(DECIMALS.assign(wob=DECIMALS["wob"].mask(np.arange(N) % 9 == 0, 0), births=COUNTS["children"]))
    assert doubts(model) == {}
    assert "0 fills 14 cells of wob" in note(model, "gap_code")


@pytest.mark.parametrize("form", ["{quantity} {sample}", "{sample}_{quantity}", "{quantity}.{sample} [x]"])
@pytest.mark.parametrize("samples", [["a1", "a2", "b1", "b2"], ["WT_1", "WT_2", "WT_3", "KO_1", "KO_2", "KO_3"]])
def test_blocks_of_quantities(form, samples):
    level = RNG.lognormal(0, 1, (N, 1)) * RNG.uniform(0.7, 1.4, (N, len(samples)))
    blocks = {"Peptide count": (8 * level).round(), "Signal": (1e6 * level).round(), "Cover": (20 * level).round(1)}
    names = {quantity: [form.format(quantity=quantity, sample=sample) for sample in samples] for quantity in blocks}
    table = pd.concat([pd.DataFrame(blocks[name], columns=names[name]) for name in blocks], axis=1).rename("p{}".format)
    assert el.fit(table, transpose=True).notes[0].options == {"columns": names["Signal"]}
    assert doubts(el.fit(table[names["Signal"]], transpose=True)) == {}


def test_a_few_of_another_kind():
    assert doubts(el.fit(RATINGS.assign(zug=RNG.integers(18, 80, N)))) == {"odd_column": ["--supplementary", "zug"]}
    shares = GENOTYPES.assign(rs30=GENOTYPES.mean(axis=1), rs31=GENOTYPES.std(axis=1)).rename("m{}".format)
    assert doubts(el.fit(shares, transpose=True))["odd_column"] == ["--exclude", "rs30,rs31"]


def test_a_column_that_is_left_out_draws_no_doubt():
    years = np.where(np.arange(N) % 4, np.nan, RNG.choice([1990, 1991, -999], N))
    assert el.fit(DECIMALS.assign(born=years), strict=True).columns == list(DECIMALS)


def test_the_summary_names_the_columns():
    spectra = pd.DataFrame(factor_data(N, 300), columns=[f"{nm} nm" for nm in range(900, 1200)])
    table = pd.concat([spectra, DECIMALS], axis=1)
    summary = el.fit(table, exclude="fez", supplementary="jam").summary()
    assert "Analysed: 900 nm to 1199 nm (300), wob, quid, lox, nub. Set aside: jam, fez." in summary
    assert "Set aside: 900 nm to 1199 nm (300), quid, jam, lox, nub." in el.fit(table, columns="wob,fez").summary()


def test_a_sample_sheet_may_mix_numbers_with_such_labels(write):
    sheet = write("sample,group\n12a,ctl\n12b,ctl\n13,ctl\n14,trt\n15,trt\n16,trt\n")
    table = DECIMALS[:6].iloc[:, :3].set_axis(["X12a", "X12b", "X13", "X14", "X15", "X16"])
    assert list(el.describe_groups(el.fit(table, annotations=sheet)).sizes) == [3, 3]


def test_a_label_as_r_rewrites_it_matches_the_sample_sheet():
    names = ["12a", "7-b", "WT (2)", "_c", *(f"s{at}" for at in range(N - 4))]
    table = DECIMALS.set_axis(["X12a", "X7.b", "WT..2.", "X_c", *names[4:]])
    sheet = pd.DataFrame({"arm": ["u", "v"] * (N // 2)}, names)
    assert list(el.describe_groups(el.fit(table, annotations=sheet)).sizes) == [N // 2] * 2


@pytest.mark.parametrize(("code", "lowest"), [(-3, 1), (-2, 1), (-7, 0), (-97, 1)])
def test_a_negative_code_beside_ratings_is_doubted_though_no_column_repeats_it(code, lowest):
    table = RATINGS + lowest - 1
    for at in range(4):
        table.iloc[7 * at, at] = code
    assert [found.options for found in el.fit(table).notes if found.code == "gap_code"] == [{"missing_values": [code]}]


@pytest.mark.parametrize("scale", [[-2, -1, 0, 1, 2], [-2, -1, 1, 2, 2], [-1, 0, 1, 2, 3], [-3, -1, 1, 3, 3]])
def test_a_scale_that_runs_below_zero_has_no_code(scale):
    assert "gap_code" not in doubts(el.fit(pd.DataFrame(np.array(scale)[RATINGS.to_numpy(int) - 1])))


@pytest.mark.parametrize("share", [0.5, 0.75])
def test_ids_are_doubted_after_a_split_but_measurements_without_a_tie_are_not(share):
    rng = np.random.default_rng(0)
    ids, prices = rng.permutation(int(N / share))[:N] + 300, rng.permutation(50 * N)[:N] + 300
    assert doubts(el.fit(DECIMALS.assign(zug=ids, pim=prices)))["code_column"] == ["--exclude", "zug"]


@pytest.mark.parametrize(
    ("spelling", "doubted"), [("112.192.{}.3(湖北-武汉)", False), ("1.4.{}b", False), ("1.{:03}.250,5 kg", True)]
)
def test_addresses_and_versions_are_no_numbers_with_units(spelling, doubted):
    table = DECIMALS.assign(name=[f"s{row}" for row in range(N)], origin=[spelling.format(n % 40) for n in range(N)])
    assert ("numbers_as_text" in doubts(el.fit(table))) == doubted
