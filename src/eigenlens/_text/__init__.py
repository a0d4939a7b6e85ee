"""What the product says: templates with their values, and how each value is put into words."""
