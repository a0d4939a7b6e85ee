"""What the summary finds, as numbers, and how it is put into words."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from support import by_svd, factor_data

import eigenlens as el
from eigenlens._cli.demos import demo_model
from eigenlens._text.messages import Message
from eigenlens._views.arrows import biplot, correlation_circle
from eigenlens._views.findings import Contrast, NoContrast, NoCorrelation, findings
from eigenlens._views.headline import describe_kept
from eigenlens._views.meanings import large_loadings, meanings
from eigenlens._views.reconstruction import reconstruction
from eigenlens._views.scenes.staging import possible_scenes
from eigenlens._views.summary import summary

SITES = np.repeat(["north", "middle", "south"], 30)
# The sites differ along the first component alone.
TABLE = pd.DataFrame(factor_data(90, 4) + np.repeat([[9], [0], [-9]], 30, axis=0), columns=list("abcd"))


def test_a_contrast_names_the_groups_and_their_share_of_the_variance():
    model = el.fit(TABLE.assign(site=SITES), 2, scale=False)
    (found,), first = findings(model), model.scores["PC1"]
    means = first.groupby(SITES).mean()
    assert (found.column, found.component, found.high, found.low) == ("site", 0, [means.idxmax()], [means.idxmin()])
    assert found.eta2 == pytest.approx(first.groupby(SITES).transform("mean").var() / first.var())


def test_groups_that_do_not_differ():
    assert findings(el.fit(pd.concat([TABLE.assign(batch="x"), TABLE.assign(batch="y")]), 2)) == [NoContrast("batch")]


def test_supplementary_columns():
    noise = np.random.default_rng(1).standard_normal(90)
    extra = el.fit(TABLE, 3).scores["PC2"].to_numpy() * -5 + noise
    model = el.fit(TABLE.assign(extra=extra, flat=1.0), 3, supplementary=["extra", "flat"])
    strongest, flat = findings(model)
    assert (strongest.column, strongest.component) == ("extra", 1)
    assert strongest.r == pytest.approx(np.corrcoef(extra, model.scores["PC2"])[0, 1])
    assert flat == NoCorrelation("flat")


@pytest.mark.parametrize(
    ("high", "low", "sides"),
    [
        (["a", "b"], ["c"], "a and b (high) against c (low)"),
        (["a"], [], "a (high) against the rest"),
        ([], list("abcdef"), "a, b, c, d and 2 more (low) against the rest"),
    ],
)
def test_the_wording_of_a_contrast(high, low, sides):
    sentence = str(Contrast("site", 1, high, low, 0.456).message)
    assert sentence == f"PC2 sets {sides}; site accounts for 46 % of its variance."


def test_large_loadings_come_largest_first():
    high, low = large_loadings(np.array([0.6, -0.59, 0.9, -1.0, 0.1]))
    assert (high.tolist(), low.tolist()) == ([2, 0], [3])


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
    np.testing.assert_allclose(np.abs(summary(model).moves.moves), np.abs(vectors * np.sqrt(values)).T[:3], atol=1e-10)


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
    views = [summary(model), biplot(model), correlation_circle(model), scenes, [scene.frames(3) for scene in scenes]]
    views.append([column.title for column in reconstruction(model).columns])
    assert [template for template in templates(views) if "{own}" in template] == []
    assert "{own} site accounts for" in model.summary()
