"""Finds the table in text: its lines, its header, and what each cell says."""
