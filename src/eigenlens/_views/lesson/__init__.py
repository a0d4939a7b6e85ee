"""A first lesson on PCA: its words, formulas, numbers and Python. The page and the notebook both show it."""
