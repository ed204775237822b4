"""What the database keeps of the user's reading: viewed files, and comments that were sent."""

from sqlite3 import Connection

from vibelink_tui.review.drafts import COMMENTS_HEADING, Comment, Draft
from vibelink_tui.review.items import Item

KEPT_MARKS = 20_000


def viewed(db: Connection, root: str) -> set[tuple[str, str]]:
    """Paths in a checkout, each with the version of its change that was marked."""
    rows = db.execute("SELECT path, version FROM viewed WHERE root = ?", [ascii(root)])
    return {(path, version) for path, version in rows}


def set_viewed(db: Connection, root: str, path: str, version: str, is_viewed: bool) -> None:
    mark = [ascii(root), path, version]  # a root need not be UTF-8
    db.execute("DELETE FROM viewed WHERE (root, path, version) = (?, ?, ?)", mark)
    if is_viewed:
        newest = db.execute("INSERT INTO viewed VALUES (?, ?, ?)", mark).lastrowid or 0
        db.execute("DELETE FROM viewed WHERE rowid <= ?", [newest - KEPT_MARKS])


def note_sent(db: Connection, pane_id: str, prompt_id: str, sent: Draft, at: float) -> None:
    row = [pane_id, prompt_id, at, Draft(comments=sent.comments).to_json()]
    db.execute("INSERT INTO sent_comments VALUES (?, ?, ?, ?, NULL)", row)


def forget_sent(db: Connection, prompt_id: str) -> None:
    db.execute("DELETE FROM sent_comments WHERE prompt_id = ? AND item_id IS NULL", [prompt_id])


def attach_sent(db: Connection, item: Item) -> None:
    """Give a new item the comments that its prompt carried, if it was such a prompt."""
    if item.prompt and COMMENTS_HEADING not in item.prompt:
        return
    waiting = db.execute(
        "SELECT rowid, comments FROM sent_comments "
        "WHERE pane_id = ? AND item_id IS NULL AND sent_at <= ? ORDER BY sent_at",
        [item.pane_id, item.created_at],
    ).fetchall()
    said = "".join(item.prompt.split())  # agents change white space
    for rowid, comments in waiting:
        first = "".join(Draft.from_json(comments).comments[0].text.split())
        if not said or first[:100] in said:
            db.execute("UPDATE sent_comments SET item_id = ? WHERE rowid = ?", [item.id, rowid])
            return


def answered_by(db: Connection, item_id: str) -> list[Comment]:
    rows = db.execute("SELECT comments FROM sent_comments WHERE item_id = ?", [int(item_id)])
    return [comment for (saved,) in rows for comment in Draft.from_json(saved).comments]
