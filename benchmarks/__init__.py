"""Black-box measurements, each a module with a `main` that prints a Markdown table."""
