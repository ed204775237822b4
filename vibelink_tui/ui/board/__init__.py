"""The board: every task and agent in flight, most urgent first."""
