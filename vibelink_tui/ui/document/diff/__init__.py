"""The diff viewer: which rows a file has, how they look, and where the reader is."""
