"""Sets of files: finding them, and stacking or joining their rows."""
