"""Questions put to a Model."""
