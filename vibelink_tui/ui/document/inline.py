"""Markdown within one block: emphasis, code spans and links."""

from markdown_it import MarkdownIt
from rich.text import Text

from vibelink_tui.ui.document.pieces import shown

# This preset has tables and strikethrough, and leaves HTML as text, so that Vec<T> stays whole.
PRESET = "js-default"

_PARSER = MarkdownIt(PRESET, {"maxNesting": 6})  # a run of brackets costs this many passes
_STYLES = {"strong": "bold", "em": "italic", "s": "strike", "link": "underline"}


def inline_text(source: str) -> Text:
    text = Text()
    # Where each open span starts, and its address if it is a link. None if it is no span after all.
    opened: list[tuple[int, str] | None] = []
    for token in _PARSER.parseInline(source)[0].children or ():
        if token.nesting > 0 and _is_literal(token.markup, text.plain[-1:]):
            opened.append(None)
            text.append(token.markup)
        elif token.nesting > 0:
            opened.append((len(text), str(token.attrs.get("href", ""))))
        elif token.nesting < 0:
            if (span := opened.pop()) is None:
                text.append(token.markup)
                continue
            start, address = span
            text.stylize(_STYLES[token.type.removesuffix("_close")], start)
            if address and token.markup != "autolink":
                _append_address(text, address, label=text.plain[start:])
        elif token.type == "image":
            text.append(f"[image: {shown(token.content)}]")
            _append_address(text, str(token.attrs["src"]), label="")
        elif token.type.endswith("break"):  # agents break their lines on purpose
            text.append("\n")
        else:
            text.append(shown(token.content), "cyan" if token.type == "code_inline" else None)
    return text


def _is_literal(markup: str, before: str) -> bool:
    """From an agent, __init__.py and 2*3*4 are far more often meant as written than as emphasis."""
    return markup == "__" or (markup in ("*", "**") and before.isascii() and before.isalnum())


def _append_address(text: Text, address: str, label: str) -> None:
    if (readable := shown(_PARSER.normalizeLinkText(address))) != label:
        text.append(f" ({readable})", "dim")
