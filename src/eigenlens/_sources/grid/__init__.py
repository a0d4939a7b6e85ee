"""Rows of cells as people type them, in a text file or a sheet."""
