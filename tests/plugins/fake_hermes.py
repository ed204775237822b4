"""Plays Hermes to our plugin: `python fake_hermes.py PLUGIN_FILE < capture.jsonl`."""

import json
import runpy
import sys
import threading
from types import SimpleNamespace


def run_conversation(hooks, rows):
    """Named as in Hermes, where each turn runs in a thread that ends with it."""
    for row in rows:
        if hook := hooks.get(row["event"]):
            assert hook(**row["data"]) is None


def main():
    hooks = {}
    plugin = runpy.run_path(sys.argv[1])
    plugin["register"](SimpleNamespace(register_hook=hooks.__setitem__))
    rows = [json.loads(line) for line in sys.stdin]
    turn = threading.Thread(target=run_conversation, args=(hooks, rows))
    turn.start()
    turn.join()
    while others := [thread for thread in threading.enumerate() if thread.name != "MainThread"]:
        others[0].join()


if __name__ == "__main__":
    main()
