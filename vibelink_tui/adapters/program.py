"""An agent's command line: recognising it, starting it with a prompt, and resuming it."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from vibelink_tui.base.schema import SchemaError, TomlTable

# Linux refuses a single argument of 128 KiB, so a longer prompt is typed instead.
MAX_PROMPT_ARGUMENT_BYTES = 100_000

_INTERPRETER = re.compile(r"(node(js)?|bun|deno|python[\d.]*|(ba|da|z)?sh|perl|ruby)(\.exe)?", re.I)
_FLAG = re.compile(r"--?[A-Za-z][\w.-]*(=|$)")  # and not a value such as "-1" or "- be brief"
_SCRIPT_SUFFIX = re.compile(r"\.(exe|[cm]?js|py|sh)$")


class Program(TomlTable, frozen=True):
    """The `[program]` table."""

    executables: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    status_apps: tuple[str, ...] = ()
    headless: frozenset[str] = frozenset()
    shared_server: frozenset[str] = frozenset()
    environment: Mapping[str, str] = {}

    def command_in(self, argv: Sequence[str]) -> tuple[str, ...] | None:
        """The agent's own command within a process's arguments, without any interpreter."""
        if _is_renamed_node(argv) and any(part in argv[2] for part in self.paths):
            return (argv[0], *argv[3:])
        start = _script_index(argv)
        if start is None:
            return None
        name = _SCRIPT_SUFFIX.sub("", os.path.basename(argv[start]))
        if name in self.executables or any(part in argv[start] for part in self.paths):
            # A program that renames its process leaves empty strings where its arguments were.
            pairs = pairwise(("", *argv[start:]))
            return tuple(word for before, word in pairs if word or before.startswith("-"))
        return None

    def is_headless(self, command: Sequence[str], launch: "LaunchRules") -> bool:
        return not self.headless.isdisjoint(launch.flags_and_subcommand(command[1:]))

    def is_shared_server(self, command: Sequence[str]) -> bool:
        return any(word.partition("=")[0] in self.shared_server for word in command[1:])


def _is_renamed_node(argv: Sequence[str]) -> bool:
    """Cursor's launcher runs Node under its own name, with a flag for Node and then the script."""
    return len(argv) > 2 and argv[1] == "--use-system-ca" and not _script_index(argv)


def _script_index(argv: Sequence[str]) -> int | None:
    if not argv:
        return None
    if not _INTERPRETER.fullmatch(os.path.basename(argv[0])):
        return 0
    for index, word in enumerate(argv[1:], 1):
        if re.fullmatch(r"-[a-z]*c|-e", word):
            return None  # inline code, whose text may well name an agent
        if not word.startswith("-"):
            return index
    return None


class LaunchRules(TomlTable, frozen=True):
    """The `[launch]` table."""

    args: tuple[str, ...] = ()
    prompt: tuple[str, ...] = ()
    resume: tuple[str, ...] = ()
    switches: frozenset[str] = frozenset()
    lists: frozenset[str] = frozenset()
    drop: frozenset[str] = frozenset()
    drop_if_bare: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if self.prompt and not any("{prompt}" in word for word in self.prompt):
            raise SchemaError("must contain {prompt}.", "prompt")
        if self.resume and not any("{conversation}" in word for word in self.resume):
            raise SchemaError("must contain {conversation}.", "resume")

    def start(self, args: Sequence[str], prompt: str | None) -> tuple[list[str], bool]:
        """The arguments of a new run, and whether `prompt` is among them."""
        words = [*self._missing_from(args), *args]
        if not prompt or not self._can_pass(prompt):
            return words, False
        return words + [word.replace("{prompt}", prompt) for word in self.prompt], True

    def again(self, args: Sequence[str], conversation: str | None, first_prompt: str) -> list[str]:
        """The arguments that reopen `conversation`: the flags in `args`, and never a prompt."""
        flags = list(self._flags(args, first_prompt))
        flags = [*self._missing_from(flags), *flags]
        if conversation is None or not self.resume:
            return flags
        resume = [word.replace("{conversation}", conversation) for word in self.resume]
        return flags + resume if resume[0].startswith("-") else resume + flags

    def conversation_in(self, args: Sequence[str]) -> str | None:
        """The conversation that `args` resume, for agents whose hooks stay silent at first."""
        size = len(self.resume)
        if size and self.resume[-1] == "{conversation}":
            for index in range(len(args) - size + 1):
                *lead, conversation = args[index : index + size]
                if tuple(lead) == self.resume[:-1] and not conversation.startswith("-"):
                    return conversation
        return None

    def flags_and_subcommand(self, args: Sequence[str]) -> list[str]:
        """The words that say what kind of run it is. A flag's value is neither."""
        words = list(self._read(args))
        flags = [flag for flag, word in words if flag and word.partition("=")[0] == flag]
        return flags + [word for flag, word in words if not flag][:1]

    def _missing_from(self, args: Sequence[str]) -> tuple[str, ...]:
        return () if self.args and self.args[0] in args else self.args

    def _can_pass(self, prompt: str) -> bool:
        if not self.prompt or "\0" in prompt:
            return False
        looks_like_flag = prompt.startswith("-") and "--" not in self.prompt
        size = len(prompt.encode(errors="replace"))
        return not looks_like_flag and size <= MAX_PROMPT_ARGUMENT_BYTES

    def _flags(self, args: Sequence[str], first_prompt: str) -> Iterator[str]:
        """Each flag with its values. Positional words are prompts or subcommands, and go."""
        for (flag, word), following in pairwise([*self._read(args, first_prompt), ("", "")]):
            is_bare = word == flag and following[0] != flag
            if flag and flag not in self.drop and not (is_bare and flag in self.drop_if_bare):
                yield word

    def _read(self, args: Sequence[str], first_prompt: str = "") -> Iterator[tuple[str, str]]:
        """Each word before `--`, with the flag that it is or belongs to, or else with ""."""
        flag, values, first_value = "", 0, False
        for word in args:
            if word == "--":
                return
            is_prompt = word.strip() == first_prompt.strip() != ""
            if _FLAG.match(word) or (word.startswith("-") and not (values and first_value)):
                flag, inline, _ = word.partition("=")
                values = 0 if inline or flag in self.switches else 1
                values, first_value = len(args) if flag in self.lists else values, not inline
                yield flag, word
            elif values and not is_prompt:
                values, first_value = values - 1, False
                yield flag, word
            else:
                yield "", word
