"""Lines through time."""
