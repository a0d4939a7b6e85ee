"""Steps that choose or reshape the columns."""
