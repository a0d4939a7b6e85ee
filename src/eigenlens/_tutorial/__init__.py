"""The first lesson on PCA, as one page."""
