"""Short ways to fill a terminal and to read it."""

from vibelink_tui.terminal import QueryResponse, Style, Terminal


def fed(text, cols=10, rows=4, scrollback=100):
    terminal = Terminal(cols, rows, scrollback)
    terminal.feed(text.encode())
    return terminal


def screen(terminal):
    return [terminal.line(terminal.screen_top + y) for y in range(terminal.rows)]


def history(terminal):
    return [terminal.line(n) for n in range(terminal.first_line, terminal.screen_top)]


def texts(lines):
    return [line.text for line in lines]


def cells(line):
    """The cluster and the style of each of the line's columns."""
    drawn = [(cell, pen.style) for cell, pen in zip(line.cells, line.pens, strict=True)]
    return drawn + [(" ", Style())] * (line.cols - len(drawn))


def replies(signals):
    return b"".join(signal.data for signal in signals if isinstance(signal, QueryResponse)).decode()


def numbered(count, width=0):
    return [f"line {number} ".ljust(width, "x").strip() for number in range(count)]


def state(terminal):
    """Everything that must not depend on how the output was cut."""
    return {
        "screen": [(line.runs(), line.wrapped) for line in screen(terminal)],
        "cursor": terminal.cursor,
        "modes": terminal.modes,
        "title": terminal.title,
        "top": terminal.screen_top,
        "history": terminal.history_text(),
    }
