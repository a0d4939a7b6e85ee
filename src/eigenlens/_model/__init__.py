"""`fit`, the recipe that prepares rows, the Model and its file."""
