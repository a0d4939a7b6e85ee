"""PCA in a window that moves through time."""
