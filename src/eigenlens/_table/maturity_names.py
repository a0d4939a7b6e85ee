"""The maturity that a name such as 6 Mo, DGS10 or 10年 stands for."""

import re
import unicodedata
from collections.abc import Hashable

_NUMBER = r"(\d+(?:[.,]\d+)?)"
_YEARS_IN = {
    r"y|yrs?|years?|ans?|j|jahre?|年|年期": 1.0,
    r"m|mos?|mths?|months?|mois|monate?|[个個ヶかカ]?月期?": 1 / 12,
    r"w|wks?|weeks?|[周週]": 7 / 365,
    r"d|days?|[天日]": 1 / 365,
}


def tenor(label: Hashable, bare: bool) -> float | None:
    """In years. A number without a unit counts only if `bare`."""
    name = unicodedata.normalize("NFKC", str(label)).strip().lower()
    if series := re.fullmatch(r"(?:dgs|gs|dfii|dswp|sveny|svenf|svenpy)(\d+)|riflgfcy(\d+)_n\.b", name):
        return float(series[1] or series[2])
    if series := re.fullmatch(r"riflgfcm(\d+)_n\.b", name):
        return float(series[1]) / 12
    if both := re.fullmatch(r"(\d+) ?y ?(\d+) ?m", name):
        return float(both[1]) + float(both[2]) / 12
    for unit, years in _YEARS_IN.items():
        if match := re.fullmatch(rf"[a-z_ ]{{0,12}}{_NUMBER}[-_ ]?(?:{unit})\.?", name):
            return float(match[1].replace(",", ".")) * years
    return float(name.replace(",", ".")) if bare and re.fullmatch(_NUMBER, name) else None
