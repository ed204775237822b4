import os
import select
import signal
import threading
from contextlib import suppress

from ptyprocess import PtyProcess

from tests.support.waiting import DEADLINE, wait_until
from vibelink_tui.terminal import ClipboardWrite, Colours, QueryResponse, Terminal

PREFIX = "\x02"
BEGIN_FRAME, END_FRAME = b"\x1b[?2026h", b"\x1b[?2026l"
DARK = Colours(foreground=(220, 220, 220), background=(16, 16, 24))
LIGHT = Colours(foreground=(20, 20, 20), background=(250, 250, 245))


class OuterTerminal:
    """The user's terminal: a real pty, whose output a thread draws and whose queries it answers.

    It honours synchronized output, so a test never sees half a frame, however a read cuts it.
    The bars and the panes may come in different frames, so wait for each thing that should show.
    """

    def __init__(self, argv, env, cwd, cols, rows, light=False):
        self.process = PtyProcess.spawn(argv, env=env, cwd=str(cwd), dimensions=(rows, cols))
        self.process.delayafterclose = 0
        self.terminal = Terminal(cols, rows)
        self.terminal.set_colours(LIGHT if light else DARK)
        self.output = bytearray()
        self.clipboard = []
        self._drawn = 0  # how much of `output` is on the screen
        self._lock = threading.Lock()
        self._closing = False
        self._thread = threading.Thread(target=self._read, daemon=True)
        self._thread.start()

    @property
    def pid(self):
        return self.process.pid

    @property
    def lines(self):
        with self._lock:
            terminal = self.terminal
            return [terminal.line(terminal.screen_top + y).text for y in range(terminal.rows)]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def ansi(self):
        with self._lock:
            return self.terminal.screen_text(ansi=True)

    @property
    def cursor(self):
        with self._lock:
            return self.terminal.cursor

    @property
    def modes(self):
        return self.terminal.modes

    def type(self, keys):
        data = memoryview(keys.encode() if isinstance(keys, str) else keys)
        while data:
            data = data[os.write(self.process.fd, data) :]

    def prefix(self, keys):
        self.type(PREFIX + keys)

    def escape(self):
        """Esc in a form that cannot run together with the next key."""
        self.type("\x1b[27u")

    def paste(self, text):
        self.type(f"\x1b[200~{text}\x1b[201~")

    def mouse(self, code, x, y, release=False):
        self.type(f"\x1b[<{code};{x + 1};{y + 1}{'m' if release else 'M'}")

    def click(self, x, y):
        self.mouse(0, x, y)
        self.mouse(0, x, y, release=True)

    def drag(self, start, end):
        self.mouse(0, *start)
        self.mouse(32, *end)
        self.mouse(0, *end, release=True)

    def find(self, text):
        """The cell where `text` begins, on a row of one-cell characters."""
        self.wait_for(text)
        return next((line.index(text), y) for y, line in enumerate(self.lines) if text in line)

    def resize(self, cols, rows):
        with self._lock:
            self.terminal.resize(cols, rows)
            self.process.setwinsize(rows, cols)

    def wipe(self):
        """Blank the screen, so that whatever is on it afterwards is newly drawn."""
        with self._lock:
            self.terminal.feed(b"\x1b[m\x1b[2J")

    def wait_until(self, condition, timeout=DEADLINE):
        return wait_until(condition, timeout, lambda: self.text)

    def wait_for(self, text, timeout=DEADLINE):
        wait_until(lambda: text in self.text, timeout, lambda: f"No {text!r} in:\n{self.text}")

    def wait_gone(self, text, timeout=DEADLINE):
        wait_until(lambda: text not in self.text, timeout, lambda: f"{text!r} in:\n{self.text}")

    def wait_exit(self):
        """The client's exit status, once all its output is drawn."""
        self.wait_until(lambda: not self.process.isalive())
        self._thread.join(DEADLINE)
        return self.process.exitstatus

    def close(self):
        """As when its window is closed."""
        self._closing = True
        self._thread.join(DEADLINE)
        if not self.process.closed:
            if self.process.isalive():
                with suppress(OSError):
                    os.kill(self.pid, signal.SIGCONT)
            self.process.close()

    def _read(self):
        while not self._closing:
            try:
                if not select.select([self.process.fd], [], [], 0.05)[0]:
                    continue
                data = os.read(self.process.fd, 1 << 16)
                if not data:
                    return
                self.output += data
                self._draw_until(self._end_of_whole_frames())
            except OSError:
                return

    def _end_of_whole_frames(self):
        begun = self.output.rfind(BEGIN_FRAME)
        if begun < 0 or self.output.find(END_FRAME, begun) >= 0:
            return len(self.output)
        return max(begun, self._drawn)

    def _draw_until(self, end):
        with self._lock:
            signals = self.terminal.feed(bytes(self.output[self._drawn : end]))
            self._drawn = end
            self.clipboard += [each.text for each in signals if isinstance(each, ClipboardWrite)]
        for raised in signals:
            if isinstance(raised, QueryResponse):
                self.type(raised.data)
