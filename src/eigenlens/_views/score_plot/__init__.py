"""Rows and columns on the plane of two components."""
