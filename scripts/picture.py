"""Turn a screen of ANSI text into a PNG, on an exact grid of cells.

    tmux capture-pane -e -p -N > screen.ansi      # or: vibelink terminal read --ansi
    python -m scripts.picture screen.ansi screen.png [--light] [--title TEXT]

From Python: `save_picture(ansi, "screen.png", light=False)`. It needs Pillow and the DejaVu
fonts; Noto Sans CJK and Noto Color Emoji are used where they are installed.
"""

import argparse
import functools
import re
import sys
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from rich.ansi import AnsiDecoder
from rich.cells import split_graphemes
from rich.color import Color
from rich.console import Console
from rich.style import Style
from rich.terminal_theme import TerminalTheme

RGB = tuple[int, int, int]

FONT_SIZE = 20
CELL_WIDTH, CELL_HEIGHT, BASELINE = 12, 25, 19
MARGIN = 16
TITLE_HEIGHT = 40
SMOOTHING = 4  # curves are drawn this many times larger, then shrunk
EMOJI_SIZE = 109  # the only size at which Noto Color Emoji has bitmaps

MONOSPACED = {
    (False, False): "DejaVuSansMono.ttf",
    (True, False): "DejaVuSansMono-Bold.ttf",
    (False, True): "DejaVuSansMono-Oblique.ttf",
    (True, True): "DejaVuSansMono-BoldOblique.ttf",
}
FALLBACKS = ("DejaVuSans.ttf", "NotoSansCJK-Regular.ttc", "DejaVuMathTeXGyre.ttf")
LOOKALIKES = str.maketrans("⏺⏵⏴⏸⏹", "●▸◂‖■")  # agents use these, and none of the fonts has them


def _rgb(code: str) -> RGB:
    red, green, blue = bytes.fromhex(code)
    return red, green, blue


def _theme(background: str, foreground: str, normal: str, bright: str) -> TerminalTheme:
    palettes = ([_rgb(code) for code in row.split()] for row in (normal, bright))
    return TerminalTheme(_rgb(background), _rgb(foreground), *palettes)


DARK = _theme(
    "16181d",
    "d5d9e0",
    "23262e e5707a 8fc47a e3bd72 66aaf0 c48ae0 5cbcc6 c3c8d1",
    "6b7382 f58e96 a9dc94 f2d392 8cc2fa d9a8f0 82d6de f4f6f9",
)
LIGHT = _theme(
    "fcfcfa",
    "272b33",
    "272b33 c5303a 2c7d32 966a00 1f63c6 8d3cb8 14798a c9ccd2",
    "777e8a dc4750 3a9440 ad7f0a 3a7de0 a457cf 2391a3 ffffff",
)

# Block elements as rectangles (left, top, right, bottom), in eighths of a cell.
_QUADRANTS = {"a": (0, 0, 4, 4), "b": (4, 0, 8, 4), "c": (0, 4, 4, 8), "d": (4, 4, 8, 8)}
BLOCKS = {
    "▀": [(0, 0, 8, 4)],
    "▐": [(4, 0, 8, 8)],
    "▔": [(0, 0, 8, 1)],
    "▕": [(7, 0, 8, 8)],
    **{char: [(0, 7 - n, 8, 8)] for n, char in enumerate("▁▂▃▄▅▆▇█")},
    **{char: [(0, 0, n + 1, 8)] for n, char in enumerate("▏▎▍▌▋▊▉")},
    **{
        entry[0]: [_QUADRANTS[corner] for corner in entry[1:]]
        for entry in ["▖c", "▗d", "▘a", "▙acd", "▚ad", "▛abc", "▜abd", "▝b", "▞bc", "▟bcd"]
    },
}
SHADES = {"░": 64, "▒": 128, "▓": 192}
DIRECTIONS = {
    "UP": "u",
    "DOWN": "d",
    "LEFT": "l",
    "RIGHT": "r",
    "VERTICAL": "ud",
    "HORIZONTAL": "lr",
}
THICKNESS = {"LIGHT": 2, "HEAVY": 4}

_UNDERLINE_STYLE = re.compile(r"(?<=[\[;])4:([0-5])(?=[;m])")
_COLON_COLOUR = re.compile(r"(?<=[\[;])([34]8):(2|5)::?([\d:]+)(?=[;m])")


@dataclass(frozen=True, slots=True)
class Cell:
    x: int
    y: int
    width: int
    text: str
    style: Style


def cells(ansi: str) -> Iterator[Cell]:
    # Rich reads only the semicolon forms of SGR.
    ansi = _UNDERLINE_STYLE.sub(lambda m: "24" if m[1] == "0" else "4", ansi)
    ansi = _COLON_COLOUR.sub(lambda m: f"{m[1]};{m[2]};{m[3].replace(':', ';')}", ansi)
    decoder, console = AnsiDecoder(), Console()
    for y, row in enumerate(ansi.split("\n")):
        x = 0
        for segment in decoder.decode_line(row.rstrip("\r")).render(console):
            for start, end, cells in split_graphemes(segment.text)[0]:
                if (width := min(cells, 2)) > 0:
                    grapheme = segment.text[start:end]
                    yield Cell(x, y, width, grapheme, segment.style or Style.null())
                    x += width


def _mix(first: RGB, second: RGB, share: float) -> RGB:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(first, second, strict=True))
    return red, green, blue


def _colours(style: Style, theme: TerminalTheme) -> tuple[RGB, RGB]:
    ink: RGB = (style.color or Color.default()).get_truecolor(theme, foreground=True)
    paper: RGB = (style.bgcolor or Color.default()).get_truecolor(theme, foreground=False)
    if style.reverse:
        ink, paper = paper, ink
    if style.conceal:
        return paper, paper
    return (_mix(ink, paper, 0.42) if style.dim else ink), paper


@functools.cache
def _font(name: str, size: int = FONT_SIZE) -> ImageFont.FreeTypeFont | None:
    try:
        return ImageFont.truetype(name, size)
    except OSError:
        return None


def _font_for(text: str, bold: bool, italic: bool) -> ImageFont.FreeTypeFont:
    names = (MONOSPACED[bold, italic], MONOSPACED[False, False], *FALLBACKS)
    fonts = [font for name in names if (font := _font(name))]
    if not fonts:
        raise SystemExit("No font found. Install DejaVu (Debian: fonts-dejavu, fonts-noto-cjk).")
    for font in fonts:
        if bytes(font.getmask(text[0])) != bytes(font.getmask("\U0010fffd")):
            return font
    return fonts[0]


def _arms(char: str) -> dict[str, int]:
    """The thickness of each arm of a solid box-drawing character, read from its Unicode name."""
    name = unicodedata.name(char, "")
    if not name.startswith("BOX DRAWINGS") or re.search("DOUBLE|DASH|DIAGONAL", name):
        return {}
    arms: dict[str, int] = {}
    thickness = 0
    for part in name.split(" AND "):
        words = part.split()
        thickness = next((THICKNESS[word] for word in words if word in THICKNESS), thickness)
        arms |= {arm: thickness for word in words for arm in DIRECTIONS.get(word, "")}
    return arms


def _box_mask(char: str, arms: dict[str, int]) -> Image.Image:
    width, height = CELL_WIDTH * SMOOTHING, CELL_HEIGHT * SMOOTHING
    x, y = CELL_WIDTH // 2 * SMOOTHING, CELL_HEIGHT // 2 * SMOOTHING
    mask = Image.new("L", (width, height))
    draw = ImageDraw.Draw(mask)
    reach = max(arms.values()) * SMOOTHING // 2
    if char in "╭╮╯╰":
        left, right = (x - reach, 3 * width) if "r" in arms else (-2 * width, x + reach - 1)
        top, bottom = (y - reach, 3 * height) if "d" in arms else (-2 * height, y + reach - 1)
        draw.rounded_rectangle((left, top, right, bottom), x + reach, outline=255, width=2 * reach)
    else:
        for arm, thickness in arms.items():
            half = thickness * SMOOTHING // 2
            left, top, right, bottom = {
                "u": (x - half, 0, x + half, y + reach),
                "d": (x - half, y - reach, x + half, height),
                "l": (0, y - half, x + reach, y + half),
                "r": (x - reach, y - half, width, y + half),
            }[arm]
            mask.paste(255, (left, top, right, bottom))
    return mask.reduce(SMOOTHING)


@functools.cache
def _mask(text: str, width: int, bold: bool, italic: bool) -> Image.Image:
    """The shape of one cell. Lines and blocks are drawn, since a font's would leave seams."""
    if arms := _arms(text[0]):
        return _box_mask(text[0], arms)
    mask = Image.new("L", (CELL_WIDTH * width, CELL_HEIGHT), SHADES.get(text, 0))
    for left, top, right, bottom in BLOCKS.get(text, ()):
        xs = [round(eighths * CELL_WIDTH / 8) for eighths in (left, right)]
        ys = [round(eighths * CELL_HEIGHT / 8) for eighths in (top, bottom)]
        mask.paste(255, (xs[0], ys[0], xs[1], ys[1]))
    if text not in BLOCKS and text not in SHADES:
        font = _font_for(text, bold, italic)
        left_edge, _, right_edge, _ = font.getbbox(text)
        if (excess := (right_edge - left_edge) / (mask.width + 1)) > 1.1:
            font = font.font_variant(size=FONT_SIZE / excess)
        ImageDraw.Draw(mask).text((mask.width / 2, BASELINE), text, 255, font, anchor="ms")
    return mask


@functools.cache
def _emoji(text: str) -> Image.Image | None:
    font = _font("NotoColorEmoji.ttf", EMOJI_SIZE)
    if font is None or not (unicodedata.category(text[0]) == "So" or "\ufe0f" in text):
        return None
    image = Image.new("RGBA", (136, 128))
    ImageDraw.Draw(image).text((0, 0), text, font=font, embedded_color=True)
    size = (2 * CELL_WIDTH, CELL_HEIGHT - 2)
    return image.resize(size, Image.Resampling.LANCZOS) if image.getbbox() else None


def _draw_cell(image: Image.Image, cell: Cell, top: int, theme: TerminalTheme) -> None:
    ink, paper = _colours(cell.style, theme)
    x, y = MARGIN + cell.x * CELL_WIDTH, top + cell.y * CELL_HEIGHT
    right = x + cell.width * CELL_WIDTH
    image.paste(paper, (x, y, right, y + CELL_HEIGHT))
    if cell.width == 2 and (emoji := _emoji(cell.text)):
        image.paste(emoji, (x, y + 1), emoji)
    elif not cell.text.isspace():
        text = cell.text.translate(LOOKALIKES)
        mask = _mask(text, cell.width, bool(cell.style.bold), bool(cell.style.italic))
        image.paste(ink, (x, y), mask)
    if cell.style.underline or cell.style.underline2:
        image.paste(ink, (x, y + BASELINE + 2, right, y + BASELINE + 3))
    if cell.style.strike:
        image.paste(ink, (x, y + CELL_HEIGHT // 2, right, y + CELL_HEIGHT // 2 + 1))


def _draw_title(image: Image.Image, title: str, theme: TerminalTheme) -> None:
    paper, ink = theme.background_color, theme.foreground_color
    image.paste(_mix(paper, ink, 0.08), (0, 0, image.width, TITLE_HEIGHT))
    font = _font("DejaVuSans.ttf", FONT_SIZE - 4)
    centre = (image.width / 2, TITLE_HEIGHT / 2)
    ImageDraw.Draw(image).text(centre, title, _mix(ink, paper, 0.3), font, anchor="mm")


def picture(ansi: str, *, light: bool = False, title: str = "") -> Image.Image:
    """Draw `ansi`, one row to a line, as wide as its widest row."""
    ansi = ansi.removesuffix("\n")
    theme = LIGHT if light else DARK
    grid = list(cells(ansi))
    cols = max((cell.x + cell.width for cell in grid), default=1)
    rows = ansi.count("\n") + 1
    top = MARGIN + (TITLE_HEIGHT if title else 0)
    size = (cols * CELL_WIDTH + 2 * MARGIN, top + rows * CELL_HEIGHT + MARGIN)
    image = Image.new("RGB", size, theme.background_color)
    if title:
        _draw_title(image, title, theme)
    for cell in grid:
        _draw_cell(image, cell, top, theme)
    return image


def save_picture(ansi: str, path: str | Path, *, light: bool = False, title: str = "") -> None:
    picture(ansi, light=light, title=title).save(path, optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Turn a screen of ANSI text into a PNG.")
    parser.add_argument("source", help="the ANSI text, or - for standard input")
    parser.add_argument("target", help="the PNG to write")
    parser.add_argument("--light", action="store_true", help="as on a light terminal")
    parser.add_argument("--title", default="", help="add a window title")
    args = parser.parse_args()
    data = sys.stdin.buffer.read() if args.source == "-" else Path(args.source).read_bytes()
    save_picture(data.decode(errors="replace"), args.target, light=args.light, title=args.title)


if __name__ == "__main__":
    main()
