"""The terminal as a program negotiates with it: modes, queries, titles and resets."""

from collections import deque
from collections.abc import Sequence
from typing import Final

from vibelink_tui import __version__
from vibelink_tui.terminal.colours import Colours
from vibelink_tui.terminal.drawing import DrawingScreen
from vibelink_tui.terminal.modes import InputModes
from vibelink_tui.terminal.signals import Bell, ProgramStatus, QueryResponse, Signal, TitleChanged

MAX_STACK_DEPTH: Final = 16  # of saved titles and of keyboard flags
MAX_JOINED_REPLY_BYTES: Final = 1024
ALL_KITTY_FLAGS: Final = 31

APPLICATION_CURSOR: Final = 1
COLUMNS_132: Final = 3
ORIGIN: Final = 6
AUTOWRAP: Final = 7
CURSOR_BLINKS: Final = 12
CURSOR_VISIBLE: Final = 25
APPLICATION_KEYPAD: Final = 66
FOCUS_EVENTS: Final = 1004
ALTERNATE_SCROLL: Final = 1007
SAVE_CURSOR: Final = 1048
BRACKETED_PASTE: Final = 2004
SYNCHRONIZED: Final = 2026
GRAPHEME_CLUSTERS: Final = 2027
THEME_REPORTS: Final = 2031
INSERT: Final = 4
NEWLINE: Final = 20

_ALTERNATE_SCREENS: Final = frozenset({47, 1047, 1049})
_MOUSE_TRACKING: Final = frozenset({9, 1000, 1002, 1003})
_MOUSE_ENCODINGS: Final = frozenset({1005, 1006, 1015})
_INPUT_SWITCHES: Final = frozenset(
    {APPLICATION_CURSOR, APPLICATION_KEYPAD, FOCUS_EVENTS, ALTERNATE_SCROLL, BRACKETED_PASTE}
)
_SWITCHES: Final = _INPUT_SWITCHES | {CURSOR_BLINKS, SYNCHRONIZED, THEME_REPORTS}

_CLEAR_STATUS: Final = ProgramStatus("state=clear")

# DECRPM's answers.
_UNKNOWN, _SET, _RESET, _ALWAYS_SET = range(4)


class Device(DrawingScreen):
    def __init__(self, cols: int, rows: int, scrollback: int) -> None:
        self.signals: list[Signal] = []
        self.title = ""
        self.colours = Colours()
        self._rang_in: list[Signal] | None = None
        self._input_modes: InputModes | None = None
        super().__init__(cols, rows, scrollback)

    def reset(self) -> None:
        super().reset()
        self._titles: deque[str] = deque(maxlen=MAX_STACK_DEPTH)
        self.reset_input_modes()

    def reset_input_modes(self) -> None:
        self.switches = {ALTERNATE_SCROLL}
        self.cursor_shape = 0
        self._saved_modes: dict[int, bool] = {}
        self._mouse_tracking = self._mouse_encoding = self._modify_other_keys = 0
        # The main and the alternate screen each have their own stack of flags.
        self._kitty = [deque([0], maxlen=MAX_STACK_DEPTH) for _ in range(2)]
        self._input_changed()

    def full_reset(self) -> None:
        self.reset()
        if self.signals[-1:] != [_CLEAR_STATUS]:
            self.signals.append(_CLEAR_STATUS)

    def soft_terminal_reset(self) -> None:
        self.soft_reset()
        self.switches -= {APPLICATION_CURSOR, APPLICATION_KEYPAD}
        self._input_changed()

    def reply(self, text: str) -> None:
        """Replies in a row are joined, so that a burst of queries costs one write."""
        data = text.encode()
        last = self.signals[-1] if self.signals else None
        if isinstance(last, QueryResponse) and len(last.data) < MAX_JOINED_REPLY_BYTES:
            self.signals[-1] = QueryResponse(last.data + data)
        else:
            self.signals.append(QueryResponse(data))

    def ring(self) -> None:
        if self._rang_in is not self.signals:  # once a feed is enough
            self._rang_in = self.signals
            self.signals.append(Bell())

    def set_title(self, param: str) -> None:
        if param != self.title:
            self.title = param
            self.signals.append(TitleChanged(param))

    def set_cursor_shape(self, shape: int) -> None:
        if shape <= 6:
            self.cursor_shape = shape

    # Modes

    @property
    def input_modes(self) -> InputModes:
        if self._input_modes is None:
            self._input_modes = self._current_input_modes()
        return self._input_modes

    def _current_input_modes(self) -> InputModes:
        switches = self.switches
        return InputModes(
            bracketed_paste=BRACKETED_PASTE in switches,
            focus_events=FOCUS_EVENTS in switches,
            mouse_tracking=self._mouse_tracking,
            mouse_encoding=self._mouse_encoding,
            application_cursor=APPLICATION_CURSOR in switches,
            application_keypad=APPLICATION_KEYPAD in switches,
            alternate_scroll=self.alternate and ALTERNATE_SCROLL in switches,
            kitty_flags=self._kitty[self.alternate][-1],
            modify_other_keys=self._modify_other_keys,
        )

    def _input_changed(self) -> None:
        self._input_modes = None

    def set_private_modes(self, modes: Sequence[int]) -> None:
        for mode in modes:
            self._switch(mode, True)

    def reset_private_modes(self, modes: Sequence[int]) -> None:
        for mode in modes:
            self._switch(mode, False)

    def save_private_modes(self, modes: Sequence[int]) -> None:
        for mode in modes:
            if (on := self._private_mode(mode)) is not None:
                self._saved_modes[mode] = on

    def restore_private_modes(self, modes: Sequence[int]) -> None:
        for mode in modes:
            if mode in self._saved_modes:
                self._switch(mode, self._saved_modes[mode])

    def set_ansi_modes(self, modes: Sequence[int]) -> None:
        self.inserting |= INSERT in modes
        self.newline_mode |= NEWLINE in modes

    def reset_ansi_modes(self, modes: Sequence[int]) -> None:
        self.inserting &= INSERT not in modes
        self.newline_mode &= NEWLINE not in modes

    def _switch(self, mode: int, on: bool) -> None:
        if mode == CURSOR_VISIBLE:
            self.cursor.hidden = not on
        elif mode in _SWITCHES:
            (self.switches.add if on else self.switches.discard)(mode)
            if mode in _INPUT_SWITCHES:
                self._input_changed()
        elif mode == AUTOWRAP:
            self.autowrap = on
        elif mode == ORIGIN:
            self.origin = on
            self.cursor_position()
        elif mode in _MOUSE_TRACKING:
            self._mouse_tracking = mode if on else 0
            self._input_changed()
        elif mode in _MOUSE_ENCODINGS and (on or mode == self._mouse_encoding):
            self._mouse_encoding = mode if on else 0
            self._input_changed()
        elif mode in _ALTERNATE_SCREENS:
            self._switch_screens(mode, on)
        elif mode == SAVE_CURSOR:
            (self.save_cursor if on else self.restore_cursor)()
        elif mode == COLUMNS_132:  # a pane cannot change its own width, but the rest happens
            self.set_margins()
            self.erase_display(2)

    def _switch_screens(self, mode: int, alternate: bool) -> None:
        if alternate == self.alternate:
            return  # programs leave twice as they clean up; that must not move the cursor
        if alternate:
            self.save_cursor()  # a resize needs the main screen's cursor in every case
        if mode == 1047 and not alternate:
            self.erase_display(2)
        self.use_alternate(alternate)
        if mode == 1049:
            if alternate:
                self.erase_display(2)
            else:
                self.restore_cursor()
        self._input_changed()

    def _private_mode(self, mode: int) -> bool | None:
        if mode in _SWITCHES:
            return mode in self.switches
        if mode in _MOUSE_TRACKING or mode in _MOUSE_ENCODINGS:
            return mode in (self._mouse_tracking, self._mouse_encoding)
        if mode in _ALTERNATE_SCREENS:
            return self.alternate
        visible = not self.cursor.hidden
        return {ORIGIN: self.origin, AUTOWRAP: self.autowrap, CURSOR_VISIBLE: visible}.get(mode)

    # Keyboard protocols

    def push_kitty_flags(self, flags: int) -> None:
        self._kitty[self.alternate].append(flags & ALL_KITTY_FLAGS)
        self._input_changed()

    def pop_kitty_flags(self, count: int) -> None:
        stack = self._kitty[self.alternate]
        for _ in range(min(count, len(stack))):
            stack.pop()
        if not stack:
            stack.append(0)
        self._input_changed()

    def change_kitty_flags(self, parameters: Sequence[int]) -> None:
        flags, how, *_ = *parameters, 0
        stack = self._kitty[self.alternate]
        flags = {2: stack[-1] | flags, 3: stack[-1] & ~flags}.get(how, flags)
        stack[-1] = flags & ALL_KITTY_FLAGS
        self._input_changed()

    def set_key_modifiers(self, parameters: Sequence[int]) -> None:
        resource, level, *_ = *parameters, 0
        if resource == 4 or (len(parameters) == 1 and resource == 0):
            self._modify_other_keys = min(level, 2)
            self._input_changed()

    # Queries

    def report_kitty_flags(self) -> None:
        self.reply(f"\x1b[?{self.input_modes.kitty_flags}u")

    def report_key_modifiers(self, resource: int) -> None:
        if resource == 4:
            self.reply(f"\x1b[>4;{self._modify_other_keys}m")

    def report_private_mode(self, mode: int) -> None:
        answer = _ALWAYS_SET if mode == GRAPHEME_CLUSTERS else _answer(self._private_mode(mode))
        self.reply(f"\x1b[?{mode};{answer}$y")

    def report_ansi_mode(self, mode: int) -> None:
        on = {INSERT: self.inserting, NEWLINE: self.newline_mode}.get(mode)
        self.reply(f"\x1b[{mode};{_answer(on)}$y")

    def report_primary_attributes(self, request: int) -> None:
        if request == 0:
            self.reply("\x1b[?62;22;52c")  # a VT220 with colour and a clipboard

    def report_secondary_attributes(self, request: int) -> None:
        if request == 0:
            self.reply("\x1b[>1;10;0c")

    def report_version(self, request: int) -> None:
        if request == 0:
            self.reply(f"\x1bP>|VibeLink {__version__}\x1b\\")

    def report_status(self, request: int) -> None:
        if request == 5:
            self.reply("\x1b[0n")
        elif request == 6:
            self.reply(f"\x1b[{self._position()}R")

    def report_private_status(self, request: int) -> None:
        if request == 6:
            self.reply(f"\x1b[?{self._position()}R")
        elif request == 996:
            self.report_theme()

    def report_theme(self) -> None:
        if self.colours.background is not None:
            self.reply(f"\x1b[?997;{1 if self.colours.dark else 2}n")

    def _position(self) -> str:
        y = self.cursor.y - (self.top if self.origin else 0)
        return f"{max(y, 0) + 1};{min(self.cursor.x + 1, self.columns)}"

    def window_operation(self, operation: int) -> None:
        """XTWINOPS. The title is never reported: that would let output type into the shell."""
        if operation == 18:
            self.reply(f"\x1b[8;{self.lines};{self.columns}t")
        elif operation == 22:
            self._titles.append(self.title)
        elif operation == 23 and self._titles:
            self.set_title(self._titles.pop())


def _answer(on: bool | None) -> int:
    return _UNKNOWN if on is None else _SET if on else _RESET
