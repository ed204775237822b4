"""What each key does on the board. A binding is a command line, as in `keymap`."""

_KEYS_BY_ACTION = {
    "down": "j down tab",
    "up": "k up shift+tab",
    "page-down": "space pagedown",
    "page-up": "b pageup",
    "filter": "/",
    "back": "escape q ctrl+c",
    "go": "enter",
    "diff": "d",
    "reply": "r",
    "start": "s",
    "fix": "F",
    "compare": "v",
    "land": "L",
    "check": "C",
    "sync": "S",
    "pull-request": "P",
    "land-as": "M",
    "restore": "U",
    "discard": "X",
    "rename": "R",
    "task-after": "A",
    "shell": "!",
    "new-task": "n",
    "new-agent": "a",
}

DEFAULT_BOARD_KEYS: dict[str, str] = {
    key: f"board {action}" for action, keys in _KEYS_BY_ACTION.items() for key in keys.split()
}
