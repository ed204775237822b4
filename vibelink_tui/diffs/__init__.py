"""Snapshots of a checkout around each turn, and the differences between them."""
