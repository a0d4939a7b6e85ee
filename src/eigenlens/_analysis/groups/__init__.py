"""Groups and supplementary columns against the components."""
