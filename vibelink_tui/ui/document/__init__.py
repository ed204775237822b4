"""Answers and diffs as rows of text to read and move about in."""
