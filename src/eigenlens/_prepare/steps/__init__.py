"""The steps that a recipe is made of, one to a file. `catalogue` lists them."""
