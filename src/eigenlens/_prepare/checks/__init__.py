"""Things in a table that look wrong, and that only the user can settle. Each rule is one small function."""
