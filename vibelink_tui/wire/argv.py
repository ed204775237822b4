"""The little that the client must understand of a command line that the server will parse."""

# The last three are VibeLink Desktop's. They are accepted so that its scripts run, and ignored.
TIMEOUT_FLAGS = ("--timeout", "--request-timeout-seconds")
GLOBAL_VALUE_FLAGS = (*TIMEOUT_FLAGS, "--flavor", "--operation-id", "--expected-revision")
HELP_FLAGS = ("--help", "-h")
# Those of `terminal state` and `terminal complete`, whose client must read them exactly.
REPORT_VALUE_FLAGS = [
    *("--agent-id", "--state", "--seq"),
    *("--workspace", "--pane", "--pane-instance-id"),
]


class CommandLine:
    """A command line split into its global flags, its own words and what follows `--`.

    `valued` names the command's own flags that take a value. The client does not know them, so it
    takes `--help` or `--host` after a flag for its value. The exact reading is left to the table.
    """

    def __init__(self, argv: list[str], valued: list[str] | None = None) -> None:
        self.words: list[str] = []
        self.trailing: list[str] = []
        self.json = False
        self.help = False
        self.timeout: str | None = None
        self.host: str | None = None
        self.for_host = list(argv)  # the same without --host
        remaining = list(reversed(argv))
        while remaining:
            word = remaining.pop()
            flag, equals, value = word.partition("=")
            if word == "--":
                self.trailing = remaining[::-1]
                break
            if word == "--json":
                self.json = True
            elif word in HELP_FLAGS and not (valued is None and self._may_want_a_value):
                self.help = True
            elif flag == "--host" and not (valued is None and self._may_want_a_value):
                start = len(argv) - len(remaining) - 1
                self.host = value if equals or not remaining else remaining.pop()
                self.for_host = argv[:start] + remaining[::-1]
            elif flag in GLOBAL_VALUE_FLAGS:
                value = value if equals or not remaining else remaining.pop()
                if flag in TIMEOUT_FLAGS:
                    self.timeout = value
            else:
                self.words.append(word)
                if valued and word in valued and remaining:
                    self.words.append(remaining.pop())

    @property
    def _may_want_a_value(self) -> bool:
        last = self.words[-1] if len(self.words) > 1 else ""
        return last.startswith("--") and "=" not in last

    @property
    def is_report(self) -> bool:
        """Whether it is one of the two commands that hooks run."""
        is_one = self.words[:2] in (["terminal", "state"], ["terminal", "complete"])
        return is_one and not self.help and self.host is None

    def value(self, flag: str) -> str | None:
        """What `flag` was given, in either spelling."""
        for word, following in zip(self.words, [*self.words[1:], None], strict=False):
            if word == flag:
                return following
            if word.startswith(flag + "="):
                return word[len(flag) + 1 :]
        return None

    def timeout_seconds(self) -> float | None:
        """The timeout, or None if it is absent or not a positive number."""
        try:
            seconds = float(self.timeout or "")
        except ValueError:
            return None
        return seconds if 0 < seconds < 1e9 else None
