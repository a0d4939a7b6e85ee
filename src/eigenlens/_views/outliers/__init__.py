"""The outlier map and the control chart."""
