"""Prints numbered lines and files an answer for each hundred, until the file `enough` appears."""

import itertools
import os
import subprocess
import sys
import time

LINES_PER_TURN = 100


def report(*words, payload=""):
    command = [os.environ["VIBELINK_CLI_EXE"], "terminal", *words, "--agent-id", "bot"]
    subprocess.run([*command, "--hook-stdin"], input=payload.encode(), check=True)


def main(enough):
    for turn in itertools.count(1):
        report("state", "--state", "working", payload=f'{{"prompt": "prompt {turn}"}}')
        for line in range((turn - 1) * LINES_PER_TURN, turn * LINES_PER_TURN):
            print(f"\x1b[3{line % 8}m{line}\x1b[m", flush=True)
            time.sleep(0.02)
        report("complete", payload=f"answer {turn}")
        if os.path.exists(enough):
            print(f"finished {turn}", flush=True)
            sys.stdin.read()


if __name__ == "__main__":
    main(*sys.argv[1:])
