"""The Textual app and its socket driver. The only package that imports Textual."""
