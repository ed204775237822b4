"""Items as JSON and as Markdown, for scripts and for keeping."""

import re

from vibelink_tui.base.text import duration, iso_time, one_line
from vibelink_tui.review.items import Item, Kind
from vibelink_tui.review.usage import Usage

CUT_NOTE = "The agent's report was over 16 MiB and was cut, so this answer may be incomplete."


def item_json(item: Item, *, text: bool = False) -> dict[str, object]:
    fields: dict[str, object] = {
        "id": item.id,
        "kind": item.kind,
        "status": item.status,
        "workspaceId": item.workspace_id,
        "workspaceName": item.workspace_name,
        "paneId": item.pane_id,
        "agent": item.agent,
        "branch": item.branch,
        "cwd": item.cwd,
        "prompt": item.prompt,
        "summary": item.summary,
        "createdAt": iso_time(item.created_at),
        "durationSeconds": None if item.duration is None else round(item.duration, 3),
        "payloadCut": item.payload_cut,
        "reason": item.reason,
        "resetsAt": item.resets_at and iso_time(item.resets_at),
        "usage": usage_json(item.usage),
    }
    return {**fields, "text": item.text} if text else fields


def usage_json(usage: Usage | None) -> dict[str, object] | None:
    if usage is None:
        return None
    return {
        "model": usage.model,
        "inputTokens": usage.input_tokens,
        "cachedTokens": usage.cached_tokens,
        "outputTokens": usage.output_tokens,
        "contextTokens": usage.context_tokens,
        "contextSize": usage.context_size,
    }


def item_markdown(item: Item, patch: str = "") -> str:
    title = " · ".join(filter(None, [item.agent, item.workspace_name, item.branch]))
    facts = [f"Item {item.id}", iso_time(item.created_at), item.status]
    if item.duration is not None:
        facts.append(f"took {duration(item.duration)}")
    if item.kind is Kind.ERROR:
        facts.append(item.reason or "failed")
    if item.usage:
        facts.append(one_line(item.usage.line))
    parts = [
        f"## {one_line(title)}",
        " · ".join(facts),
        "\n".join(f"> {line}".rstrip() for line in item.prompt.splitlines()),
        CUT_NOTE if item.payload_cut else "",
        item.text.strip("\n"),
        _fenced(patch) if patch else "",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _fenced(patch: str) -> str:
    fence = max(["``", *re.findall("`{3,}", patch)], key=len) + "`"
    return f"{fence}diff\n{patch}{fence}"
