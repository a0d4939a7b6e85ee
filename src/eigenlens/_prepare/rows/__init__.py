"""The rows on their way through the steps, and what is known about them."""
