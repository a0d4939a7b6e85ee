"""Columns of another kind than the rest: a few beside many alike, or whole blocks of other quantities."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from eigenlens._prepare.checks.columns.odd import OddColumns
from eigenlens._prepare.checks.table_under_check import TableUnderCheck
from eigenlens._prepare.columns.maturities import tenors
from eigenlens._table.last_digit import last_digit
from eigenlens._table.table import Array, runs_one_way
from eigenlens._text.messages import Message

_FEWEST_ROWS, _FEWEST_ALIKE, _JUDGED_ROWS, _JUDGED_COLUMNS = 6, 4, 5000, 200
# A column is of another size if its spread is so many times beyond that of any of the others.
_TIMES_THE_SPREAD = 3
# It is of another kind if they rank the rows alike, and its own rank correlation with them is so much lower.
_ALIKE, _LOWER_BY = 0.7, 0.35
# So many columns, and this share of all, make the few others stand out. Their alphabet has no more values than this.
_MANY_ALIKE, _ALIKE_SHARE, _ALPHABET = 8, 0.75, 11
_FEWEST_SAMPLES, _MOST_NAMES, _TIMES_THE_SIZE = 3, 5000, 5


def blocks_of_quantities(checked: TableUnderCheck, columns: list[int]) -> Iterator[OddColumns]:
    """Each block names the same samples, as "Peptides a1" and "Intensity a1" do. WT_1 and KO_1 hold one quantity."""
    if not checked.will_turn or len(columns) > _MOST_NAMES:
        return
    words = {
        at: tuple(re.findall(r"[^\W_]+", re.sub(r"[\[(].*?[\])]", "", str(checked.table.names[at])))) for at in columns
    }
    sizes = {
        at: float(np.log(np.median(np.abs(cells[cells != 0])))) for at in columns if (cells := checked.cells(at)).any()
    }

    def differ(one: list[int], other: list[int]) -> bool:
        apart = abs(np.median([sizes[at] for at in one]) - np.median([sizes[at] for at in other]))
        return bool(apart > np.log(_TIMES_THE_SIZE) or checked.whole[one].all() != checked.whole[other].all())

    for blocks in sorted(_blocks_by_name(words), key=lambda blocks: (-sum(map(len, blocks)), len(blocks))):
        alike = not any(differ(block[: len(block) // 2], block[len(block) // 2 :]) for block in blocks)
        if alike and any(differ(blocks[0], block) for block in blocks[1:]):
            # Intensities have more digits than counts and shares, and a corrected block follows the raw one.
            digits = [
                np.median([sizes[at] - np.log(last_digit(checked.cells(at)[:50]).min() + 1e-12) for at in block])
                for block in blocks
            ]
            kept = max(
                (block for block, own in zip(blocks, digits, strict=True) if own >= max(digits) - np.log(10)), key=min
            )
            found = checked.names([at for at in columns if at not in kept])
            reason = Message(
                "{names:holds|hold} other quantities than the samples such as {example:clipped} do",
                names=found,
                example=checked.table.names[kept[0]],
            )
            yield OddColumns("odd_column", found, reason, {"columns": checked.names(kept)})
            return


def _blocks_by_name(words: dict[int, tuple[str, ...]]) -> Iterator[list[list[int]]]:
    """Every way in which some first or last words stand for a quantity, and the others for the same samples."""
    for turned in (1, -1):
        samples: dict[tuple[str, ...], dict[tuple[str, ...], int]] = defaultdict(dict)
        for at, name in words.items():
            for cut in range(1, len(name)):
                samples[name[::turned][:cut]][name[::turned][cut:]] = at
        blocks = defaultdict(list)
        for own in samples.values():
            blocks[frozenset(own)].append(sorted(own.values()))
        yield from (found for names, found in blocks.items() if len(names) >= _FEWEST_SAMPLES and len(found) > 1)


def few_of_another_kind(checked: TableUnderCheck, columns: list[int]) -> Iterator[OddColumns]:
    """Such as frequencies beside genotypes, or age beside ratings. Samples should also all be counts, or none."""
    if len(checked.values) < 2 * _FEWEST_ROWS:
        return
    whole = checked.whole[columns]
    small = whole & (checked.lowest[columns] >= -_ALPHABET / 2) & (checked.highest[columns] < _ALPHABET)
    if small.any():  # they share one scale, where counts of different things would not
        top = np.median(checked.highest[columns][small])
        small &= np.mean(checked.highest[columns][small] == top) >= _ALIKE_SHARE
    outside = ~whole | (checked.lowest[columns] >= _ALPHABET)
    for alike, odd in [(small, outside), *([(whole, ~whole), (~whole, whole)] if checked.will_turn else [])]:
        if alike.sum() >= max(_MANY_ALIKE, _ALIKE_SHARE * len(columns)) and odd.any():
            yield _unlike(checked, [columns[at] for at in np.flatnonzero(odd)], columns[int(alike.argmax())])
            return


def _unlike(checked: TableUnderCheck, odd: list[int], example: int) -> OddColumns:
    found, table = checked.names(odd), checked.table
    reason = Message(
        "{names:is|are} unlike the other columns, such as {example:clipped}", names=found, example=table.names[example]
    )
    # Wavelengths are to name the columns.
    is_axis = checked.will_turn and table.labels is None and odd == [0] and runs_one_way(checked.values[:, 0])
    return OddColumns("odd_column", found, reason, {"index": found[0]} if is_axis else checked.without_columns(found))


def columns_of_another_kind(checked: TableUnderCheck, columns: list[int]) -> Iterator[OddColumns]:
    """One that breaks a pattern of names such as lib1, lib2, and differs in its values too. Columns that are to become
    the rows should be alike whatever they are called."""
    names = checked.names(columns)
    if (
        len(checked.values) < _FEWEST_ROWS
        or len(columns) <= _FEWEST_ALIKE
        or tenors(names, checked.roles.dated) is not None
    ):
        return
    patterns = [re.sub(r"\d+([.,]\d+)?", "#", str(name)) for name in names]
    uses = Counter(patterns)
    alike = [at for at, pattern in zip(columns, patterns, strict=True) if uses[pattern] > 1]
    outsiders = sorted(set(columns) - set(alike))
    if len(alike) >= max(_FEWEST_ALIKE, 2 * len(outsiders)):
        odd = _differing(checked.values, outsiders, alike, by_size_too=True)
    elif checked.will_turn and len(columns) <= _JUDGED_COLUMNS:
        odd = _differing(checked.values, columns, columns, by_size_too=False)
    else:
        return
    if odd:
        yield _unlike(checked, odd, next(at for at in (*alike, *columns) if at not in odd))


def _differing(values: Array, columns: list[int], others: list[int], by_size_too: bool) -> list[int]:
    import pandas as pd

    others = others[:: len(others) // _JUDGED_COLUMNS + 1]
    rows = values[:: len(values) // _JUDGED_ROWS + 1]
    own, rest = pd.DataFrame(rows[:, columns]), pd.DataFrame(rows[:, others])
    consensus = rest.rank(pct=True).median(axis=1)
    usual = rest.rank().corrwith(consensus).median()
    differs = (usual > _ALIKE) & (own.rank().corrwith(consensus) < usual - _LOWER_BY)
    if by_size_too:
        differs |= ~own.std().between(rest.std().min() / _TIMES_THE_SPREAD, rest.std().max() * _TIMES_THE_SPREAD)
    return [columns[at] for at in np.flatnonzero(differs)]
