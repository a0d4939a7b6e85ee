"""What the summary finds, as numbers, and how it is put into words."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import by_svd, factor_data

import eigenlens as el
from eigenlens._cli.demos import demo_model
from eigenlens._text.messages import Message
from eigenlens._views.components.loadings import loadings
from eigenlens._views.reconstruction import reconstruction
from eigenlens._views.scenes.build import possible_scenes
from eigenlens._views.score_plot.biplot import biplot, correlation_circle
from eigenlens._views.summary.describe_components import meanings, poles
from eigenlens._views.summary.group_findings import Contrast, NoEvidence, Untestable, findings
from eigenlens._views.summary.headline import describe_kept
from eigenlens._views.summary.summary import summary

SITES = np.repeat(["north", "middle", "south"], 30)
# The sites differ along the first component alone.
TABLE = pd.DataFrame(factor_data(90, 4) + np.repeat([[9], [0], [-9]], 30, axis=0), columns=list("abcd"))


def apart(offsets, rows, noise=1.0, seed=0):
    """Groups a, b, ... at these offsets along one direction."""
    rng, count = np.random.default_rng(seed), len(offsets) * rows
    values = (np.repeat(offsets, rows) + noise * rng.standard_normal(count))[:, None] + 0.01 * rng.random((count, 2))
    return el.fit(values, 1, scale=False, groups=np.repeat(list("abcdefgh"[: len(offsets)]), rows))


def test_a_contrast_has_the_strength_and_the_evidence_of_an_analysis_of_variance():
    model = el.fit(TABLE.assign(site=SITES), 2, scale=False)
    (found,), first = findings(model), model.scores["PC1"]
    assert found.eta2 == pytest.approx(first.groupby(SITES).transform("mean").var() / first.var())
    p_value = stats.f_oneway(*(part for _, part in first.groupby(SITES))).pvalue
    assert found.p_adjusted == pytest.approx(2 * p_value)


@pytest.mark.parametrize(
    ("offsets", "rows", "said"),
    [
        ([0, 20, 40, 60], 2, "PC1 separates d and c (high) from a and b (low)"),
        ([0, 100], 2, "PC1 separates b (high) from a (low)"),
        ([0, 0.7], 150, "On PC1 the groups differ but overlap, from a (lowest) to b (highest)"),
        ([0, 1, 12], 40, "PC1 separates c (high) from a and b (low)"),
        ([0, 0], 50, "There is no evidence that the kept components are associated with"),
        ([0, 0], 2, "too few rows to test"),
        ([0, 3], 2, "too few rows to test"),
        ([0, 50, 100], 1, "too few rows to test"),
    ],
)
def test_strength_and_evidence_are_kept_apart(offsets, rows, said, tmp_path):
    model = apart(offsets, rows, seed=2)
    model.save(tmp_path / "m.pca")
    assert said in model.summary()
    assert said in el.load(tmp_path / "m.pca").summary()


@given(st.lists(st.floats(0, 12), min_size=2, max_size=6), st.integers(2, 25), st.integers(0, 99))
def test_what_is_said_of_the_groups_is_true_of_their_scores(offsets, rows, seed):
    model = apart(offsets, rows, seed=seed)
    scores = dict(zip("abcdefgh", model.scores.reshape(len(offsets), rows), strict=False))
    for found in (found for found in findings(model) if isinstance(found, Contrast)):
        high, low = (np.concatenate([scores[name] for name in side]) for side in (found.sides.high, found.sides.low))
        if found.sides.clear != "nothing":
            assert (high[:, None] > low).mean() > 0.95
            assert (high.min() > low.max()) == (found.sides.clear == "all")
        else:
            assert max(map(min, scores.values())) <= min(map(max, scores.values()))


def test_a_tight_group_inside_a_broad_one_overlaps_it():
    rng = np.random.default_rng(0)
    first = np.concatenate([0.05 * rng.standard_normal(500), 3 + 3 * rng.standard_normal(15)])
    model = el.fit(
        first[:, None] + 0.01 * rng.random((515, 2)), 1, scale=False, groups=["tight"] * 500 + ["broad"] * 15
    )
    assert "differ but overlap" in model.summary()


def test_stray_rows_are_not_passed_over_and_do_not_decide():
    first = np.repeat([0.0, 12], 100) + np.random.default_rng(0).standard_normal(200)
    values, groups = np.column_stack([first, first**2 / 1e3]), ["a"] * 108 + ["b"] * 92
    assert "separates most of b (high) from most of a (low)" in el.fit(values, 1, scale=False, groups=groups).summary()
    groups = np.where(first == first.max(), "typo", np.where(first + 12 * np.sin(np.arange(200)) > 6, "b", "a"))
    assert "overlap, from a (lowest) to b (highest)" in el.fit(values, 1, scale=False, groups=groups).summary()


def test_uneven_weights_do_not_make_evidence():
    def significant(seed):
        rng = np.random.default_rng(seed)
        model = el.fit(rng.standard_normal((60, 5)), 2, groups=list("ab") * 30, weights=rng.lognormal(size=60))
        return el.associations(model)["p_adjusted"].min() < 0.05

    assert np.mean([significant(seed) for seed in range(150)]) < 0.09
    repeated = el.fit(TABLE.assign(site=SITES), 2, weights=np.full(90, 100)).summary()
    assert "weights count as 9,000 rows" in repeated
    assert "assume 9,000 independent rows" in repeated


def test_a_small_group_that_only_varies_more_comes_with_a_caution():
    values = np.random.default_rng(0).standard_normal((105, 5))
    values[:5] *= 4
    summary = el.fit(values, 2, groups=["a"] * 5 + ["b"] * 100, scale=False).summary()
    assert "adjusted p" in summary
    assert "may differ in spread alone" in summary


def test_a_slight_association_in_many_rows_is_called_negligible():
    assert "negligibly" in apart([0, 0.08], 30_000).summary()


def test_the_strongest_few_of_many_columns_are_listed():
    rng = np.random.default_rng(0)
    weak = {f"weak{number}": np.where(rng.random(90) < 0.65, SITES, "north") for number in range(30)}
    idle = {f"idle{number}": rng.choice(list("xy"), 90) for number in range(3)}
    model = el.fit(TABLE.assign(**idle, **weak, site=SITES), 2, groups=[*idle, *weak, "site"], scale=False)
    *listed, more, none, confounded = findings(model)
    table = el.associations(model)
    assert [found.eta2 for found in listed] == pytest.approx(
        table["strength"].groupby("column").max().nlargest(5).tolist()
    )
    assert (listed[0].column, more.count) == ("site", (table["p_adjusted"] < 0.05).groupby("column").any().sum() - 5)
    assert "confounded" in str(confounded.message)
    assert none.columns[:3] == list(idle)


def test_supplementary_columns():
    noise = np.random.default_rng(1).standard_normal(90)
    extra = el.fit(TABLE, 3).scores["PC2"].to_numpy() * -5 + noise
    table = TABLE.assign(extra=extra, flat=1.0, idle=np.tile([1, -1], 45))
    model = el.fit(table, 3, supplementary=["extra", "flat", "idle"])
    strongest, idle, flat = findings(model)
    assert (strongest.column, strongest.component) == ("extra", 1)
    assert strongest.r == pytest.approx(np.corrcoef(extra, model.scores["PC2"])[0, 1])
    assert (idle, flat) == (NoEvidence(["idle"]), Untestable(["flat"]))


def test_the_poles_have_the_largest_loadings_first():
    high, low = poles(np.array([0.6, -0.59, 0.9, -1.0, 0.1]), np.zeros(5))
    assert (high.tolist(), low.tolist()) == ([2, 0], [3])


def test_an_unscaled_fit_names_and_draws_both_poles():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((30, 1)) * np.repeat([4, -1], [280, 220]) + 0.1 * rng.standard_normal((30, 500))
    model = el.fit(values, 2, scale=False, column_names=[f"gene{at + 1}" for at in range(500)])
    first = meanings(model, 1)[0]
    assert sorted(first.low) == list(range(280, 500))
    assert "and 215 more" in model.summary()
    drawn = loadings(model).cells.values[:, 0]
    assert (drawn > 0).any() and (drawn < 0).any()


def test_meanings_of_columns_and_of_a_curve(lab):
    first = meanings(lab, 1)[0]
    assert {lab.columns[at] for at in first.high} == {"Ca", "Mg", "Conductivity", "Hardness"}
    assert str(meanings(demo_model("rates")[0], 1)[0].message) == "level: high in every column"


def test_the_headline_gives_the_share_in_both_units():
    table = TABLE * [1, 10, 100, 1000]
    values, vectors = by_svd(table, scale=True)
    said = describe_kept(el.fit(table, 1, scale=True)).values
    assert said["share"] == pytest.approx(values[0] / 4)
    assert said["unscaled"] == pytest.approx(values[0] * vectors[:, 0] ** 2 @ table.var() / table.var().sum())


def test_the_moves_of_a_curve():
    model = demo_model("rates")[0]
    values, vectors = by_svd(model.prepared())
    in_bp = 100 * np.abs(vectors * np.sqrt(values)).T[:3]
    np.testing.assert_allclose(np.abs(summary(model).moves.moves), in_bp, atol=1e-10)


def templates(view):
    if isinstance(view, Message):
        yield view.template
        yield from templates(list(view.values.values()))
    elif isinstance(view, list | tuple):
        for part in view:
            yield from templates(part)
    elif dataclasses.is_dataclass(view):
        yield from templates([getattr(view, field.name) for field in dataclasses.fields(view) if field.compare])


def test_the_users_text_is_never_part_of_a_template():
    table = TABLE.assign(site=[f"{{own}} {site}" for site in SITES]).add_prefix("{own} ")
    model = el.fit(table, 2, supplementary="{own} d")
    scenes = list(possible_scenes(model).values())
    views = [
        summary(model),
        biplot(model),
        correlation_circle(model),
        scenes,
        [step.frames(3) for scene in scenes for step in scene.script.steps],
    ]
    views.append([column.title for column in reconstruction(model).columns])
    assert [template for template in templates(views) if "{own}" in template] == []
    assert "{own} site accounts for" in model.summary()
