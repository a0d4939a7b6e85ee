"""The ticks of a calendar axis, in the current language."""

from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from eigenlens._text.messages import Message


def date_ticks(show_offset: bool = True) -> tuple[AutoDateLocator, ConciseDateFormatter]:
    locator = AutoDateLocator(minticks=3, maxticks=7)
    formatter = ConciseDateFormatter(locator, show_offset=show_offset)
    # strftime has the names of the months only in English. The longest forms come first.
    forms = Message("%Y-%b-%d"), Message("%Y-%b"), Message("%b-%d"), Message("%b")
    for formats in (formatter.formats, formatter.zero_formats, formatter.offset_formats):
        for form in forms:
            formats[:] = [each.replace(form.template, str(form)) for each in formats]
    return locator, formatter
