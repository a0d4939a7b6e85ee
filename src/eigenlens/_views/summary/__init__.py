"""What a fit says in words."""
