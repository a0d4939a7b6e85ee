"""One score for each row, from all the components, and the ranking that it gives."""
