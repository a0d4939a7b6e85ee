"""The ticks of a calendar axis, in the current language."""

from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from eigenlens._text.messages import Message


def date_ticks(show_offset: bool = True) -> tuple[AutoDateLocator, ConciseDateFormatter]:
    locator = AutoDateLocator(minticks=3, maxticks=7)
    formatter = ConciseDateFormatter(locator, show_offset=show_offset)
    # strftime has the names of the months only in English.
    month = str(Message("%b"))
    for formats in (formatter.formats, formatter.zero_formats, formatter.offset_formats):
        formats[:] = [each.replace("%b", month) for each in formats]
    return locator, formatter
