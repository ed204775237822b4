"""Installed under an agent's name. Runs each line typed into it as Python, then says "ok N"."""

import json
import os
import subprocess
import sys


def hook(*report, agent="claude", **payload):
    command = [os.environ["VIBELINK_CLI_EXE"], "--json", "--timeout=30", "terminal", *report]
    subprocess.run(
        ["/bin/sh", "-c", '"$@"; true', "-", *command, "--agent-id", agent, "--hook-stdin"],
        input=json.dumps(payload).encode(),
        check=True,
    )


def state(name, **payload):
    hook("state", "--state", name, **payload)


def complete(text, **payload):
    hook("complete", last_assistant_message=text, **payload)


def child(code, *args, **options):
    """Another run of this same program, as a tool call would start it."""
    subprocess.run([sys.argv[0], *args], input=code.encode(), check=True, **options)


if __name__ == "__main__":
    print(f"started with {sys.argv[1:]} in {os.path.basename(os.getcwd())}", flush=True)
    for number, line in enumerate(sys.stdin, 1):
        exec(line)
        if os.isatty(0):
            print(f"ok {number}", flush=True)
