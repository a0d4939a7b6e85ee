"""What many views need: captions, wording, and the rows and columns to show."""
