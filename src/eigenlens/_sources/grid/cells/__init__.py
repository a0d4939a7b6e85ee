"""Reading the cells of a table."""
