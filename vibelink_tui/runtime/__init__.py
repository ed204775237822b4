"""The live things: ptys, panes, reports, prompt delivery, events, saving and restoring."""
