"""Rows that lie far out, and why."""
