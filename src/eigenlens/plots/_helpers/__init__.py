"""What the figures share: their style, fonts, labels and marks."""
