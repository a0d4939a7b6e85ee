"""Moments, scaling, estimates of gaps, and the laws behind the limits."""
