"""What each column is for, and what the analysed columns are."""
