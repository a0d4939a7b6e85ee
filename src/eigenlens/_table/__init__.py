"""The table that every layer passes around, with its names and places."""
