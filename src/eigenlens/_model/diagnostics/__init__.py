"""What is measured on the fitted rows after the fit, and saved with it."""
