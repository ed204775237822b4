"""Nodes of Chrome's accessibility tree, as the lines of a snapshot. No I/O."""

import json
from dataclasses import dataclass

from vibelink_tui.browser.frames import Frame

MAX_NAME = 120
MAX_TEXT = 500
CLICKABLE = "clickable"
"""The role that we give to what takes a click and has no role of its own."""

_ROLE_NAMES = {
    "StaticText": "text",
    "Iframe": "iframe",
    "IframePresentational": "iframe",
    "DisclosureTriangle": "button",
    "ColorWell": "color",
    "Date": "date",
    "DateTime": "datetime",
    "InputTime": "time",
}
_NOISE = frozenset({"InlineTextBox", "LineBreak", "ListMarker"})
_WRAPPERS = frozenset({
    "", "none", "generic", "RootWebArea", "paragraph", "LabelText", "Legend", "MenuListPopup",
    "LayoutTable", "LayoutTableRow", "LayoutTableCell", "rowgroup", "strong", "emphasis", "code",
    "image", "separator", "sectionheader", "sectionfooter",
})  # fmt: skip
"""Roles that get no line of their own unless they have a name or take the focus."""
_FIELDS = frozenset({"textbox", "searchbox", "spinbutton", "slider", "color", "date", "datetime"})
_LABELLED = frozenset({"button", "link", "checkbox", "radio", "switch", "option", "tab"})
_INTERACTIVE = _FIELDS | _LABELLED | {
    CLICKABLE, "combobox", "listbox", "menuitem", "menuitemcheckbox", "menuitemradio", "treeitem",
}  # fmt: skip
_FLAGS = ("disabled", "readonly", "required", "selected", "focused")
_THREE_WAY = {
    "checked": {"true": "checked", "mixed": "mixed"},
    "pressed": {"true": "pressed", "mixed": "mixed"},
    "expanded": {"true": "expanded", "false": "collapsed"},
    "invalid": {"true": "invalid"},
}


@dataclass(frozen=True, slots=True)
class OutlineItem:
    """One node of the tree, with only what a snapshot reads."""

    id: str
    backend_id: int | None
    child_ids: list[str]
    role: str = ""
    name: str = ""
    value: str = ""
    states: tuple[str, ...] = ()
    focusable: bool = False
    editable: bool = False
    clickable: bool = False

    @classmethod
    def parse(cls, node: Frame) -> "OutlineItem":
        """From an `Accessibility.AXNode`, whole or as the extension prunes it."""
        if node.get("ignored"):
            return cls(node["nodeId"], node.get("backendDOMNodeId"), node.get("childIds", []))
        role = node.get("role", {}).get("value", "")
        facts = {each["name"]: each["value"].get("value") for each in node.get("properties", ())}
        is_page = role == "RootWebArea"
        if role == "generic" and "editable" in facts and facts.get("focusable"):
            role = "textbox"
        unnamed = is_page or role.startswith("LayoutTable")
        return cls(
            id=node["nodeId"],
            backend_id=None if is_page else node.get("backendDOMNodeId"),
            child_ids=node.get("childIds", []),
            role=_ROLE_NAMES.get(role, role),
            name="" if unnamed else " ".join(node.get("name", {}).get("value", "").split()),
            value=str(node.get("value", {}).get("value", "")),
            states=_states(role, facts) if facts else (),
            focusable=bool(facts.get("focusable")) and not is_page,
            editable="editable" in facts,
        )

    @property
    def interactive(self) -> bool:
        by_role = self.role in _INTERACTIVE or (self.focusable and self.role != "iframe")
        return by_role or self.clickable

    @property
    def worth_a_line(self) -> bool:
        if self.role in _NOISE:
            return False
        if self.role == "text" or self.role in _WRAPPERS:
            return bool(self.name) or self.focusable
        return True

    @property
    def worth_opening(self) -> bool:
        """Whether its children could say anything new. Half of a page's nodes cannot."""
        if not self.child_ids or self.role in _NOISE or self.role in ("text", "iframe"):
            return False
        if self.role in _FIELDS or (self.editable and self.focusable):
            return False
        may_hold_controls = self.role in ("tab", "option") or (
            self.role == "link" and len(self.child_ids) > 1
        )
        return may_hold_controls or not self.sums_up_its_text

    @property
    def sums_up_its_text(self) -> bool:
        return self.role in _LABELLED and 0 < len(self.name) <= MAX_NAME

    @property
    def short_name(self) -> str:
        return _shorten(self.name, MAX_TEXT if self.role == "text" else MAX_NAME)

    def line(self, ref: str | None) -> str:
        words = [ref, self.role] if ref else [self.role]
        if self.name:
            words.append(_quote(self.short_name))
        if self.value and not self.value.strip("•"):
            # Chrome gives a password as bullets, which would still tell its length.
            words.append("value=(hidden)")
        elif self.value and self.value != self.name:
            words.append(f"value={_quote(_shorten(self.value, MAX_TEXT))}")
        return " ".join((*words, *self.states))


def _states(role: str, facts: Frame) -> tuple[str, ...]:
    states = [
        word
        for name, words in _THREE_WAY.items()
        if name in facts and (word := words.get(str(facts[name]).lower()))
    ]
    states += [flag for flag in _FLAGS if facts.get(flag)]
    if role == "heading" and "level" in facts:
        states.append(f"level={facts['level']}")
    return tuple(states)


def _shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def _quote(text: str) -> str:
    # Escaped, so that nothing a page says can pass for a line of its own.
    return json.dumps(text, ensure_ascii=not text.isprintable())
