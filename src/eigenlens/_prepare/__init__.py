"""Prepares the rows of a source for the solver, by a recipe of steps that new rows follow too."""
