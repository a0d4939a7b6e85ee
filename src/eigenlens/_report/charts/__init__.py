"""Views as descriptions of charts, which the page's script gives to Plotly.

Text is left as it is: the script escapes all of it in one place. A colour such as `@0` or `@ink` is looked up in the
reader's theme.
"""
