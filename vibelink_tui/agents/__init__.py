"""Who runs in a pane, what state it is in, and its turns and answers."""
