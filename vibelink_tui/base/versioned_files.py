"""Stored JSON files that say which version of their format they have.

A read that gives no contents has one of four causes, and each asks for something different:

    missing       None          start afresh
    damaged       Damaged       start afresh, once the file is set aside
    newer         NewerFormat   never write the file
    unreadable    OSError       never write the file: the error may pass, and the contents are sound
"""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar

from vibelink_tui.wire.errors import NewerFormat, VibeLinkError
from vibelink_tui.wire.files import set_aside, write_atomically

T = TypeVar("T")
Document: TypeAlias = dict[str, Any]

# What plain indexing and conversion raise on a document of the wrong shape.
_MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError)


class Damaged(VibeLinkError):
    """A file's contents make no sense. `kept_as` is its new name, if it was set aside."""

    def __init__(self, cause: str, kept_as: str | None = None) -> None:
        super().__init__(cause)
        self.kept_as = kept_as


@dataclass(frozen=True, slots=True)
class LoadedLog(Generic[T]):
    records: list[T]  # those that could be read
    can_append: bool  # false if the file must be written afresh first
    kept_as: str | None = None  # its new name, if it was damaged


@dataclass(frozen=True, slots=True)
class FileFormat:
    """`migrations[n]` turns a document of version n into one of version n + 1.

    A `parse` function gets a document of the current version, and may simply index and convert.
    """

    version: int
    migrations: Mapping[int, Callable[[Document], Document]] = field(default_factory=dict)

    def read(self, path: Path, parse: Callable[[Document], T]) -> T | None:
        """Changes nothing on disk."""
        data = _contents(path)
        return None if data is None else self.decode(data, path, parse)

    def load(self, path: Path, parse: Callable[[Document], T]) -> T | None:
        """As `read`, but a damaged file is set aside."""
        try:
            return self.read(path, parse)
        except Damaged as error:
            raise Damaged(str(error), set_aside(path)) from None

    def decode(self, data: bytes, path: object, parse: Callable[[Document], T]) -> T:
        try:
            document = json.loads(data)
            return parse(self._migrate(document, self._version_of(document, path)))
        except _MISSHAPEN as error:
            raise Damaged(str(error)) from None

    def encode(self, document: Document, indent: int | None = None) -> bytes:
        return json.dumps({"version": self.version, **document}, indent=indent).encode()

    def write(self, path: Path, document: Document, indent: int | None = None) -> None:
        write_atomically(path, self.encode(document, indent))

    def load_log(self, path: Path, parse: Callable[[Document], T]) -> LoadedLog[T]:
        """Read a line with the version, then a record a line. Migrations apply to each record."""
        if (data := _contents(path)) is None:
            return LoadedLog([], can_append=False)
        header, _, body = data.partition(b"\n")
        *lines, cut_short = body.split(b"\n")  # a crash may cut the last line, which is no damage
        records, version, damaged = [], self.version, False
        try:
            version = self._version_of(json.loads(header), path)
        except _MISSHAPEN:
            damaged = True
        for line in lines:
            try:
                records.append(parse(self._migrate(json.loads(line), version)))
            except _MISSHAPEN:
                damaged = True
        if damaged:
            return LoadedLog(records, can_append=False, kept_as=set_aside(path))
        return LoadedLog(records, can_append=version == self.version and not cut_short)

    def write_log(self, path: Path, records: Iterable[Document]) -> None:
        write_atomically(path, log_lines([{"version": self.version}, *records]))

    def _version_of(self, document: Document, path: object) -> int:
        version = document["version"]
        if type(version) is not int or version < 1:
            raise ValueError("its version is not a version number")
        NewerFormat.refuse(path, version, self.version)
        return version

    def _migrate(self, document: Document, version: int) -> Document:
        for step in range(version, self.version):
            document = self.migrations[step](document)
        return document


def log_lines(records: Iterable[Document]) -> bytes:
    """What to append to a log."""
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records).encode()


def _contents(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
