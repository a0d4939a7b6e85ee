"""Limits for T² and Q."""
