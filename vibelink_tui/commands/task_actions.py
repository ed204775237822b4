"""`task check`, `land` and the other commands that take a task to its end."""

import asyncio
from typing import Annotated, Any

from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.table import Flag, Json, command
from vibelink_tui.commands.engine.targets import Targets
from vibelink_tui.commands.task import BranchWord, TaskTargets, render_task, task_json
from vibelink_tui.commands.terminal import WorkspaceFlag
from vibelink_tui.config.configuration import Configuration
from vibelink_tui.tasks.checks import Checks
from vibelink_tui.tasks.feedback import Feedback
from vibelink_tui.tasks.landing import Landings
from vibelink_tui.tasks.pull_requests import PullRequests
from vibelink_tui.tasks.service import Tasks
from vibelink_tui.wire.errors import Conflict, Denied

CheckFlag = Annotated[str | None, Flag("A command to run in place of the repository's check")]


def _render_landed(task: dict[str, Any]) -> str:
    return f"{task['branch']} has landed on {task['base']}. {task['note'] or ''}".strip()


def _render_approval(check: dict[str, Any]) -> str:
    if check["command"] is None:
        return "The repository names no check."
    return f"{'Approved' if check['approved'] else 'Not approved'}: {check['command']}"


def _render_discarded(task: dict[str, Any]) -> str:
    way_back = f" `vibelink task restore {task['branch']}` brings it back." if task["path"] else ""
    return f"{task['branch']} is discarded.{way_back}"


@command(
    "task check",
    examples=["task check fix-login", "task check fix-login --check 'make lint'"],
    render=lambda task: f"The check of {task['branch']} passed.",
    timeout=None,
)
async def run_check(
    which: TaskTargets,
    tasks: Tasks,
    checks: Checks,
    branch: BranchWord = None,
    check: CheckFlag = None,
    workspace: WorkspaceFlag = None,
) -> Json:
    """Run the repository's check in a task's worktree, and wait for it."""
    task = await which.task(branch, workspace)
    await checks.run(task, check)
    return task_json(task, tasks)


@command(
    "task approve",
    examples=["task approve fix-login", "task approve fix-login --check 'make test'"],
    render=_render_approval,
)
async def approve(
    which: TaskTargets,
    targets: Targets,
    checks: Checks,
    branch: BranchWord = None,
    check: Annotated[str | None, Flag("The command to approve, exactly", stdin=True)] = None,
    workspace: WorkspaceFlag = None,
) -> Json:
    """Show the repository's check command, or approve it for now and later.

    This is how another machine's board asks you. In a pane it only shows, since an agent may be
    the one who runs it.
    """
    own = await checks.command_of(await which.task(branch, workspace))
    if check is not None:
        if targets.calling_pane:
            raise Denied("A check is not approved from a pane. `vibelink task check` asks you.")
        if own is None or own.command != check:
            raise Conflict("The repository's check is another command now. Look at it again.")
        await asyncio.to_thread(own.approve)
    return {"command": own and own.command, "approved": own is None or own.approved}


@command(
    "task fix",
    examples=["task fix fix-login"],
    render=lambda sent: f"Sent to pane {sent['paneId']}: {sent['delivery']}.",
    timeout=None,
)
async def fix(
    which: TaskTargets,
    feedback: Feedback,
    branch: BranchWord = None,
    workspace: WorkspaceFlag = None,
) -> Json:
    """Hand a task's failed check, or its conflict with the base, to its agent."""
    prompt = await feedback.send(await which.task(branch, workspace))
    return {"paneId": prompt.pane_id, "delivery": prompt.status.value, "text": prompt.text}


@command("task sync", examples=["task sync fix-login"], render=render_task, timeout=None)
async def sync(
    which: TaskTargets,
    tasks: Tasks,
    landings: Landings,
    branch: BranchWord = None,
    workspace: WorkspaceFlag = None,
) -> Json:
    """Bring the base's new commits into a task. Uncommitted work stays uncommitted."""
    task = await which.task(branch, workspace)
    await landings.sync(task, caller=which.caller_in(task))
    return task_json(task, tasks)


@command(
    "task land",
    examples=["task land fix-login", "task land fix-login --message 'Fix the login race' --keep"],
    render=_render_landed,
    timeout=None,
)
async def land(
    call: Call,
    which: TaskTargets,
    tasks: Tasks,
    landings: Landings,
    configuration: Configuration,
    branch: BranchWord = None,
    check: CheckFlag = None,
    message: Annotated[str | None, Flag("The commit's message", stdin=True)] = None,
    keep: Annotated[bool, Flag("Keep its panes, worktree and branch")] = False,
    workspace: WorkspaceFlag = None,
) -> Json:
    """Commit a task, rebase it, check the result, and fast-forward its base.

    Its panes then close, and its worktree and branch go. A conflict or a failed check leaves
    everything as it was. A task that has already landed is only cleaned up.
    """
    task = await which.task(branch, workspace)
    caller = which.caller_in(task)
    if caller and not configuration.settings.tasks.land_from_own_pane:
        raise Denied(
            f"A task may not land itself. Land {task.branch} from the board or another pane, "
            f"or set land_from_own_pane = true under [tasks] in {call.paths.config}."
        )
    await landings.land(task, check=check, message=message, keep=keep, caller=caller)
    return task_json(task, tasks)


@command("task pr", examples=["task pr fix-login"], render=lambda made: made["url"], timeout=None)
async def pull_request(
    which: TaskTargets,
    requests: PullRequests,
    branch: BranchWord = None,
    workspace: WorkspaceFlag = None,
) -> Json:
    """Commit and push a task, and open its pull request with gh or glab.

    A second call pushes what is new, and gives the same address.
    """
    task = await which.task(branch, workspace)
    return {"url": await requests.open(task, caller=which.caller_in(task))}


@command(
    "task discard", examples=["task discard fix-login"], render=_render_discarded, timeout=None
)
async def discard(
    which: TaskTargets,
    tasks: Tasks,
    landings: Landings,
    branch: BranchWord = None,
    workspace: WorkspaceFlag = None,
) -> Json:
    """Put a task's work aside, close its panes, and remove its worktree and branch."""
    task = await which.task(branch, workspace)
    await landings.discard(task)
    return task_json(task, tasks)


@command("task restore", examples=["task restore fix-login"], render=render_task, timeout=None)
async def restore(
    which: TaskTargets,
    tasks: Tasks,
    landings: Landings,
    branch: BranchWord = None,
    workspace: WorkspaceFlag = None,
) -> Json:
    """Bring a discarded task back, with its commits and its uncommitted files."""
    task = await which.task(branch, workspace)
    await landings.restore(task)
    return task_json(task, tasks)
