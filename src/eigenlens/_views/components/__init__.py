"""How large the components are, and what they are made of."""
