"""New rows: read as the fitted ones were, checked against them, and put through the recipe."""
