"""The chapter that is handed in, as a Word document."""
