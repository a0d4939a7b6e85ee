"""Steps for rows in date order."""
