"""The rules that learn the steps. `learn` lists them in order."""
