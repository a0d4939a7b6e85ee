"""The data itself, before any component."""
