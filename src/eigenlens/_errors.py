"""The one exception that bad input raises."""


class DataError(ValueError):
    """Input that cannot be analysed. The message names the place, the cause and the argument that mends it."""

    __module__ = "eigenlens"
