"""What chance alone would give, when the rows may be weighted, repeated or autocorrelated."""
