"""A reader for each kind of input other than delimited text."""
