"""The steps that users list."""
