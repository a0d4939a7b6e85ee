"""Imputing missing values, and allowing for them in limits."""
