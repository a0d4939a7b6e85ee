"""The lesson's text and code."""
