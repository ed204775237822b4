"""A yes-or-no question in the user's terminal."""

import sys


def confirm(question: str, *, default: bool) -> bool:
    sys.stderr.write(f"{question} {'[Y/n]' if default else '[y/N]'} ")
    sys.stderr.flush()
    line = sys.stdin.readline()
    answer = line.strip().lower()
    return answer in ("y", "yes") or (default and not answer and line != "")
