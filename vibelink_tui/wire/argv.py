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
    takes `--help` after a flag for that flag's value, and leaves the exact reading to the table.
    """

    def __init__(self, argv: list[str], valued: list[str] | None = None) -> None:
        self.words: list[str] = []
        self.trailing: list[str] = []
        self.json = False
        self.help = False
        self.timeout: str | None = None
        remaining = iter(argv)
        for word in remaining:
            flag, equals, value = word.partition("=")
            if word == "--":
                self.trailing = list(remaining)
            elif word == "--json":
                self.json = True
            elif word in HELP_FLAGS and not (valued is None and self._may_want_a_value):
                self.help = True
            elif flag in GLOBAL_VALUE_FLAGS:
                value = value if equals else next(remaining, "")
                if flag in TIMEOUT_FLAGS:
                    self.timeout = value
            else:
                self.words.append(word)
                if valued and word in valued and (given := next(remaining, None)) is not None:
                    self.words.append(given)

    @property
    def _may_want_a_value(self) -> bool:
        last = self.words[-1] if len(self.words) > 1 else ""
        return last.startswith("--") and "=" not in last

    @property
    def is_report(self) -> bool:
        """Whether it is one of the two commands that hooks run."""
        return self.words[:2] in (["terminal", "state"], ["terminal", "complete"]) and not self.help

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
