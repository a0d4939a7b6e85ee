"""The mathematics, on arrays. It knows nothing of files, names or labels."""
