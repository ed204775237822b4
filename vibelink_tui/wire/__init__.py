"""What client and server share: where things are, the socket protocol and the errors.

Hooks import this package on every tool call, so it uses the standard library alone, and of that
only what an interpreter has loaded before it runs any script: no `json`, `re`, `typing` or `enum`.
"""
