"""Programs on pseudo-terminals, and the processes around them."""
