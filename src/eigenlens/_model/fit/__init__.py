"""`fit`, and the parts of it that lie between the recipe and the solver."""
