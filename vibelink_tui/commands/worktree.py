"""`worktree`: git worktrees of the workspace's repository."""

from typing import Annotated, Any

from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.output import table
from vibelink_tui.commands.engine.table import Flag, Json, Positional, command
from vibelink_tui.commands.engine.targets import Targets
from vibelink_tui.commands.terminal import WorkspaceFlag
from vibelink_tui.tasks.service import Tasks
from vibelink_tui.wire.errors import Conflict
from vibelink_tui.worktrees.repository import Worktree
from vibelink_tui.worktrees.service import NewWorktree, Worktrees

BaseFlag = Annotated[str | None, Flag("The branch to land on; by default the main checkout's")]
TitleFlag = Annotated[str | None, Flag("The task's title")]


def new_worktree_json(tree: NewWorktree) -> dict[str, object]:
    setup = tree.setup and {"command": tree.setup.command, "approved": tree.setup.approved}
    return {
        "branch": tree.branch,
        "path": str(tree.path),
        "base": tree.base,
        "copied": tree.copied,
        "notCopied": tree.not_copied,
        "setup": setup,
    }


def _worktree_json(tree: Worktree) -> dict[str, object]:
    return {"branch": tree.name, "path": str(tree.path), "managed": tree.mark is not None}


def _render_created(tree: dict[str, Any]) -> str:
    lines = [tree["path"]]
    if tree["notCopied"]:
        lines.append(f"Could not copy: {', '.join(tree['notCopied'])}")
    if tree["setup"]:
        doing = "runs" if tree["setup"]["approved"] else "waits for your approval"
        lines.append(f"The project's set-up command {doing} in pane {tree['setupPaneId']}.")
    return "\n".join(lines)


def _render_list(trees: list[dict[str, Any]]) -> str:
    rows = [[t["branch"], t["managed"], " ".join(t["paneIds"]) or None, t["path"]] for t in trees]
    empty = "No worktrees. `vibelink worktree create --branch NAME` makes one."
    return table(["branch", "ours", "panes", "path"], rows, empty)


def _render_removed(tree: dict[str, Any]) -> str:
    fate = "was fully merged, and is deleted" if tree["branchDeleted"] else "is kept"
    return f"Removed {tree['path']}. The branch {tree['branch']} {fate}."


@command(
    "worktree create",
    examples=["worktree create --branch fix-login"],
    render=_render_created,
    timeout=None,
)
async def create(
    call: Call,
    targets: Targets,
    worktrees: Worktrees,
    branch: Annotated[str, Positional("A new branch, or one that is not checked out")],
    base: BaseFlag = None,
    title: TitleFlag = None,
    workspace: WorkspaceFlag = None,
    focus: Annotated[bool, Flag("Show the set-up command's tab at once")] = False,
) -> Json:
    """Make a worktree of the workspace's repository, as a new task.

    The ignored files that .worktreeinclude lists are copied in. A set-up command in .vibelink.toml
    runs in a new tab, which asks first unless you have approved that text before.
    """
    place = targets.workspace(workspace)
    (tree,) = await worktrees.create(
        place.folder, [branch], base=base, title=title or "", workspace_id=place.id
    )
    shown = targets.takes_focus(focus)
    pane = tree.setup and worktrees.run_setup(
        tree.setup, tree.path, branch, place, focus=shown, caller_env=call.caller_env
    )
    return {**new_worktree_json(tree), "setupPaneId": pane.id if pane else None}


@command("worktree list", examples=["--json worktree list"], render=_render_list)
async def list_worktrees(
    targets: Targets, worktrees: Worktrees, workspace: WorkspaceFlag = None
) -> Json:
    """List the linked worktrees of the workspace's repository."""
    return [
        {**_worktree_json(tree), "paneIds": [pane.id for pane in worktrees.panes_in(tree.path)]}
        for tree in await worktrees.of(targets.workspace(workspace).folder)
    ]


@command(
    "worktree remove",
    examples=["worktree remove --branch fix-login"],
    render=_render_removed,
    timeout=None,
)
async def remove(
    targets: Targets,
    worktrees: Worktrees,
    tasks: Tasks,
    branch: Annotated[str, Positional("The worktree's branch")],
    workspace: WorkspaceFlag = None,
) -> Json:
    """Remove a worktree that VibeLink made, if it is clean and no pane uses it.

    Its ignored files go with it. A branch with unmerged commits is always kept.
    """
    folder = targets.workspace(workspace).folder
    known = await tasks.in_repository(folder)
    task = next((each for each in known if each.has_worktree and each.branch == branch), None)
    if task and task.busy:
        raise Conflict(f"{branch} is {task.busy}. Wait until that is over.")
    tree, deleted = await worktrees.remove(folder, branch, task.base if task else "")
    return {**_worktree_json(tree), "branchDeleted": deleted}
