"""The exact solvers, one to a file, and the choice between them."""
