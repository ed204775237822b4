"""One table of commands, a module per group. The CLI, the keys and the palette all run these."""
