"""What a shell does for a program that is typed into it, for one that VibeLink starts.

`parent` and `shell_setup` run in the pane, in a process that has the standard library only.
"""
