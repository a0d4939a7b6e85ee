"""The numbers that a page's script draws on."""
