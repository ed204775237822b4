"""The table of commands, and what parses, runs and explains them."""
