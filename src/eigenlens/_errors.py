"""The exception that bad input raises."""


class DataError(ValueError):
    """Input that cannot be analysed. The message names the place, the cause and the argument that mends it."""

    __module__ = "eigenlens"


class NoSuchSheetError(DataError):
    """A workbook lacks the sheet that was asked for."""


class ChangedError(DataError):
    """The rows that a Model refers to are no longer those that were fitted."""
