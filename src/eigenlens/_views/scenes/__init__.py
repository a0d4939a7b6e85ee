"""The geometry of PCA in motion. A scene is a pure function from progress, 0 to 1, to a Frame."""
