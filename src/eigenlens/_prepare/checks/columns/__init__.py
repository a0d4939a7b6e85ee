"""Columns that are not measurements like the others. Their values decide, and their names are a further sign."""
