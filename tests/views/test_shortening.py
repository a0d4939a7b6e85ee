import re

from hypothesis import given
from hypothesis import strategies as st

from eigenlens._text.wording import clipped, short_labels, short_labels_among

WORDS = ["Thames", "monitoring", "station", "at", "Reading", "Oxford", "(mg/L)", "2023", "ENSG00000128052", "東岸"]
NAMES = st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=12).map(" ".join), unique=True, max_size=12)


@given(NAMES, st.integers(12, 40))
def test_names_stay_distinct_and_words_stay_whole(names, length):
    labels = short_labels(names, length)
    assert len(set(labels)) == len(names)
    for name, label in zip(names, labels, strict=True):
        assert label == name if len(name) <= length else len(label) <= 2 * length + len(" (12)")
        assert set(re.findall(r"[A-Za-z]\w+", label, re.ASCII)) <= set(re.findall(r"\w+", name, re.ASCII))


def test_the_words_that_differ_are_kept():
    names = [f"Thames monitoring station at {town} bridge" for town in ("Reading", "Kew", "Wallingford")]
    assert short_labels(names, 28) == ["Thames…Reading bridge", "Thames…Kew bridge", "Thames…Wallingford bridge"]
    assert short_labels_among(names, [1], 28) == ["Thames…Kew bridge"]
    assert clipped(names[0], 24) == "Thames monitoring…"


def test_endless_words_stay_distinct():
    labels = short_labels([f"{'a' * 100}{middle}{'z' * 100}" for middle in "12"], 20)
    assert len(set(labels)) == 2
    assert max(map(len, labels)) < 30
