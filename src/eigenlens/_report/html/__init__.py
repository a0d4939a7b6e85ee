"""The parts of a page, and putting them together."""
