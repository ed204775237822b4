"""One skill folder, read and validated: a SKILL.md, files that it refers to, and no hook."""

import hashlib
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from vibelink_tui.base.text import one_line
from vibelink_tui.wire.errors import InvalidArguments

MANIFEST = "SKILL.md"
RECEIPT = ".vibelink-skill.json"
BUILT_IN = Path(__file__).with_name("builtin")

# The limits on the name and the description are those of the Agent Skills specification.
SKILL_ID = re.compile(r"(?=.{1,64}\Z)[a-z0-9]+(-[a-z0-9]+)*")
MAX_DESCRIPTION = 1024
MAX_FILES = 1000
MAX_BYTES = 20 * 1024 * 1024

LITTER = frozenset({RECEIPT, ".DS_Store", "__pycache__"})

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
# Claude Code runs !`command`, and a fence opened with ```!, as soon as it loads the skill.
_RUN_ON_LOAD = re.compile(r"(?:^|\s)!`[^`\n]+`|^\s*```!", re.MULTILINE)
_HOOK_FILE = re.compile(r"hooks(/|\.json\Z)|\.claude-plugin/|\.mcp\.json\Z")
_HOOK_PROGRAM = re.compile(r"(?<![a-z])hooks?(?![a-z])", re.IGNORECASE)


class InvalidSkill(InvalidArguments):
    def __init__(self, folder: Path, problem: str) -> None:
        super().__init__(f"{folder} is not a valid skill: {problem}.")


@dataclass(frozen=True)
class Skill:
    """`programs` are the files that may be executed."""

    id: str
    description: str
    folder: Path
    files: Mapping[str, bytes]
    programs: tuple[str, ...]

    @classmethod
    def read(cls, folder: Path) -> Self:
        if not (folder / MANIFEST).is_file():
            raise InvalidSkill(folder, f"it has no {MANIFEST}")
        files = read_files(folder, ignoring={*LITTER, ".git"})
        programs = tuple(name for name in files if (folder / name).stat().st_mode & 0o111)
        try:
            text = _text(files)
            header = _header(text)
            name = _name(header, folder)
            if "name" not in header:
                files[MANIFEST] = _with_name(files[MANIFEST], name)
            skill = cls(name, _description(header), folder, files, programs)
            _refuse_hooks(skill, header)
        except ValueError as problem:
            raise InvalidSkill(folder, str(problem)) from None
        return skill

    @property
    def text(self) -> str:
        return _text(self.files)

    @property
    def body(self) -> str:
        """The instructions, without the front matter."""
        return _FRONT_MATTER.sub("", self.text, count=1).strip()

    @property
    def built_in(self) -> bool:
        return self.folder.parent == BUILT_IN


def built_in_ids() -> list[str]:
    return sorted(manifest.parent.name for manifest in BUILT_IN.glob(f"*/{MANIFEST}"))


def read_files(folder: Path, ignoring: Collection[str]) -> dict[str, bytes]:
    """Every file under `folder`, by its relative name."""
    files: dict[str, bytes] = {}
    pending, entries, size = [folder], 0, 0
    try:
        while pending:
            for path in sorted(pending.pop().iterdir()):
                if path.name in ignoring:
                    continue
                name = path.relative_to(folder).as_posix()
                # Following a link could copy any file of the user's into a repository.
                if path.is_symlink() or not (path.is_dir() or path.is_file()):
                    raise InvalidSkill(folder, f"{name} is a link or a special file")
                entries, size = entries + 1, size + path.stat().st_size
                if entries > MAX_FILES or size > MAX_BYTES:
                    limits = f"{MAX_FILES} files or {MAX_BYTES >> 20} MiB"
                    raise InvalidSkill(folder, f"it holds more than {limits}")
                if path.is_dir():
                    pending.append(path)
                else:
                    files[name] = path.read_bytes()
    except OSError as error:
        raise InvalidSkill(folder, f"{error.filename} cannot be read ({error.strerror})") from None
    return files


def digest(files: Mapping[str, bytes]) -> str:
    total = hashlib.sha256()
    for name, content in sorted(files.items()):
        total.update(os.fsencode(name) + b"\0" + hashlib.sha256(content).digest())
    return total.hexdigest()


def _text(files: Mapping[str, bytes]) -> str:
    try:
        return files[MANIFEST].decode("utf-8-sig").replace("\r\n", "\n")
    except (KeyError, UnicodeDecodeError):
        raise ValueError(f"it needs a file named exactly {MANIFEST}, saved as UTF-8") from None


def _header(text: str) -> dict[str, Any]:
    # Imported on first use: the server loads this module at every start.
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    found = _FRONT_MATTER.match(text)
    try:
        header = YAML(typ="safe", pure=True).load(found[1]) if found else None
    except (YAMLError, RecursionError) as error:
        problem = getattr(error, "problem", None) or type(error).__name__
        raise ValueError(
            f"the front matter of {MANIFEST} is not valid YAML ({problem}); "
            "put a value that holds a colon in quotes"
        ) from None
    if not isinstance(header, dict):
        raise ValueError(f"{MANIFEST} must begin with description: between two --- lines")
    return header


def _name(header: Mapping[str, Any], folder: Path) -> str:
    """Many agents take the folder's name for a skill that gives none."""
    name = Path(os.path.abspath(folder)).name if header.get("name") is None else header["name"]
    if not isinstance(name, str) or not SKILL_ID.fullmatch(name):
        raise ValueError("it needs a name of up to 64 lower-case letters, digits and hyphens")
    return name


def _with_name(manifest: bytes, name: str) -> bytes:
    """Some agents, such as OpenCode, pass over a skill that has none."""
    line = f'name: "{name}"'.encode()
    return re.sub(rb"(\r?\n)(?=description:)", rb"\1" + line + rb"\1", manifest, count=1)


def _description(header: Mapping[str, Any]) -> str:
    description = header.get("description")
    if not isinstance(description, str) or not 0 < len(description.strip()) <= MAX_DESCRIPTION:
        raise ValueError(f"it needs a description of up to {MAX_DESCRIPTION} characters")
    return one_line(description)


def _refuse_hooks(skill: Skill, header: Mapping[str, Any]) -> None:
    """A skill is read by the model. Nothing in it may run merely because it is installed."""
    hooks = [name for name in skill.files if _HOOK_FILE.match(name)]
    hooks += [name for name in skill.programs if _HOOK_PROGRAM.search(name)]
    if "hooks" in header:
        hooks.append("the hooks key of its front matter")
    if command := _RUN_ON_LOAD.search(skill.body):
        hooks.append(one_line(command[0], 40))
    if hooks:
        raise ValueError(f"a skill may hold no executable hook; remove {hooks[0]}")
