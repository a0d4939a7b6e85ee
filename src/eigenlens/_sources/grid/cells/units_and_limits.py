"""Numbers with a bound before them or a word after them, such as `<0.01`, `30 mg`, `104 b` or `5 - Agree`."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass

from eigenlens._sources.read_options import ReadOptions

UNIT = re.compile(
    r"[(\[].*[)\]]|units?:?|%|pct|percent|pp[mbt]|bps?|°.?|deg ?.?|usd|eur|gbp|-"
    r"|[kmµμunc]?(g|l|m|s|mol|pa|hz|w|v)(/\S+|[23²³])?|\S+/\S+|lbs?|oz|ft|min|hrs?",
    re.IGNORECASE,
)
_MULTIPLIER = re.compile(r"[kKMB万亿]|(?i:bn|mn|mio\.?|mrd\.?|thousand|[mb]illion)")
_QUANTITY = re.compile(
    r"(?P<bound>[<>≤≥]=?)?\s*(?P<number>[+−-]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][+-]?\d+)?|:)"
    r"(?P<space>\s*)(?P<suffix>(?:[^\W\d_]|[°*†‰%(\[])\S{0,9}|(?:±|\+/-)\s*[\d.,]+|[-–=] [^\W\d]\D*)?"
)
_SHARE_OF_LIMIT = {"half": 0.5, "limit": 1.0, "zero": 0.0}


@dataclass(frozen=True)
class Quantity:
    bound: str
    number: str  # or the colon that statistical offices write for a gap
    suffix: str
    # 3a and 5Y may be names, but few names look like 3 mg or <3.
    clear: bool

    @property
    def is_below(self) -> bool:
        return self.bound.startswith(("<", "≤"))

    def factor(self, options: ReadOptions) -> float | None:
        """What to multiply the number by; None if the options do not say how to read the cell."""
        if (self.bound and not options.below_limit) or (self.suffix and not options.strip_suffixes):
            return None
        return _SHARE_OF_LIMIT[options.below_limit or ""] if self.is_below else 1.0


def quantity(cell: str) -> Quantity | None:
    match = _QUANTITY.fullmatch(cell.strip())
    if not match or not (match["bound"] or match["suffix"]):
        return None
    bound, suffix = match["bound"] or "", match["suffix"] or ""
    if suffix.startswith(("±", "+/-")):
        return Quantity(bound, match["number"], "±", clear=False)
    if re.search(r"\d", suffix) and not UNIT.fullmatch(suffix):
        return None
    clear = bool(bound or match["space"] or suffix.startswith(("°", "µ", "*"))) and not suffix.startswith(
        ("-", "–", "=")
    )
    return Quantity(bound, match["number"], suffix, clear)


def clashing_suffixes(suffixes: Collection[str]) -> list[str]:
    """Those of one column that put its numbers on different scales. A bare number has the suffix ""."""
    units = sorted(suffix for suffix in suffixes if UNIT.fullmatch(suffix) and suffix[0] not in "([-")
    if "" in suffixes and all(len(unit) == 1 for unit in units):
        units = []  # among bare numbers, single letters are flags
    if len(units) > 1:
        return units
    return sorted(suffixes) if len(suffixes) > 1 and any(map(_MULTIPLIER.fullmatch, suffixes)) else []
