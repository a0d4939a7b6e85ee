"""How many components to keep, what they are made of, and how sure they are."""
