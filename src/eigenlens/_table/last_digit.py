"""How finely numbers were rounded when they were written."""

import numpy as np

from eigenlens._table.table import Array

_MOST_DECIMALS = 12


def last_digit(numbers: Array) -> Array:
    """The place value of each number's last decimal; 1 for a whole number."""
    units = 10.0 ** -np.arange(_MOST_DECIMALS + 1)
    scaled = numbers[..., None] / units
    whole = np.abs(scaled - np.round(scaled)) <= 1e-13 * np.abs(scaled)
    return np.where(whole.any(axis=-1), units[whole.argmax(axis=-1)], 0.0)
