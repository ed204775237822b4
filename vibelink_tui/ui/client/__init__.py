"""An attached terminal: its driver, its input and its painting."""
