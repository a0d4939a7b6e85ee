"""What is handed in: the tables of a paper, and its results in words."""
