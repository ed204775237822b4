"""Markdown within one block: emphasis, code spans and links."""

from markdown_it import MarkdownIt
from markdown_it.utils import EnvType
from rich.text import Text

from vibelink_tui.ui.review.pieces import shown

# This preset has tables and strikethrough, and leaves HTML as text, so that Vec<T> stays whole.
PRESET = "js-default"

_PARSER = MarkdownIt(PRESET, {"maxNesting": 6})  # a run of brackets costs this many passes
_STYLES = {"strong": "bold", "em": "italic", "s": "strike", "link": "underline"}


def inline_text(source: str, references: EnvType) -> Text:
    text = Text()
    opened: list[tuple[int, str]] = []  # where each open span starts, and its address if a link
    for token in _PARSER.parseInline(source, references)[0].children or ():
        if token.markup == "__":  # from an agent, far more often __init__.py than bold
            text.append(token.markup)
        elif token.nesting > 0:
            opened.append((len(text), str(token.attrs.get("href", ""))))
        elif token.nesting < 0:
            start, address = opened.pop()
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


def _append_address(text: Text, address: str, label: str) -> None:
    if (readable := shown(_PARSER.normalizeLinkText(address))) != label:
        text.append(f" ({readable})", "dim")
