"""Running git, and finding the checkout that a folder belongs to. All of it blocks."""
