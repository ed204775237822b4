"""The errors that a command can end with, each with its JSON code and exit status."""


class VibeLinkError(Exception):
    """A failure whose message names the cause and, where there is one, the next step."""

    code = "internal_failure"
    exit_status = 1

    @classmethod
    def from_code(cls, code: str, message: str) -> "VibeLinkError":
        kinds = [cls]
        for kind in kinds:
            if kind.code == code:
                return kind(message)
            kinds += kind.__subclasses__()
        return cls(message)


class InvalidArguments(VibeLinkError):
    code = "invalid_arguments"
    exit_status = 2


class Unavailable(VibeLinkError):
    code = "unavailable_runtime"
    exit_status = 3


class NotFound(VibeLinkError):
    code = "not_found"
    exit_status = 4


class StaleTarget(NotFound):
    code = "stale_target"


class StaleRef(NotFound):
    code = "stale_ref"


class Denied(VibeLinkError):
    code = "denied_capability"
    exit_status = 5


class Conflict(VibeLinkError):
    code = "conflict"
    exit_status = 6


class Ambiguous(Conflict):
    code = "ambiguous_selector"


class CheckFailed(Conflict):
    code = "check_failed"


class TimedOut(VibeLinkError):
    code = "timeout"
    exit_status = 7


class NewerFormat(Conflict):
    """A stored file comes from a later release, and is left untouched."""

    def __init__(self, path: object, found: object, known: int) -> None:
        super().__init__(
            f"{path} has format version {found}, and this VibeLink reads up to {known}. "
            "It was left untouched; upgrade VibeLink to open it."
        )

    @classmethod
    def refuse(cls, path: object, found: int, known: int) -> None:
        if found > known:
            raise cls(path, found, known)
