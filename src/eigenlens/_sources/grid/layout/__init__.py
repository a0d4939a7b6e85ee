"""Finding the table among titles, notes and totals."""
