"""What another host's panes, workspaces and prompts are called here. No local id has a colon."""


def qualified(host: str, own_id: str) -> str:
    return f"{host}:{own_id}"


def host_of(any_id: str | None) -> str | None:
    """None for one of this machine."""
    host, colon, _ = (any_id or "").partition(":")
    return host if colon else None


def own_id(any_id: str) -> str:
    """As its host knows it."""
    return any_id.partition(":")[2]
