"""The shell command that an agent runs for each hook event.

Its text must never change. Codex withdraws its trust from a command that differs by one byte, and
dotfiles that are shared between machines would be rewritten back and forth.
"""

# The script's $0. It tells our entries from a user's own calls to the same CLI, and unlike a
# trailing comment it cannot swallow what an agent appends to the line.
SIGNATURE = "vibelink-hook"


def hook_command(agent_id: str, action: str, state: str | None, *, expanded: bool = False) -> str:
    """The command for one event. `expanded` is for agents that substitute `$NAME` themselves.

    It names /bin/sh because some agents run hooks in the user's login shell, whatever that is. It
    does not `exec` the CLI: a launcher that outlived its Python would exit 127, and Gemini CLI
    blocks the prompt on that.
    """
    # Gemini CLI would paste the path into the script unquoted. It leaves `${NAME-}` alone.
    cli = '"${VIBELINK_CLI_EXE-}"' if expanded else '"$VIBELINK_CLI_EXE"'
    flags = f"--agent-id {agent_id}" + (f" --state {state}" if state else "")
    report = f"{cli} terminal {action} {flags} --hook-stdin >/dev/null 2>&1"
    return f"/bin/sh -c '[ -x {cli} ] && {report} || command -p cat >/dev/null' {SIGNATURE}"


def is_our_handler(handler: object, agent_id: str) -> bool:
    """Whether an entry of a config file is one that we installed for this agent."""
    command = handler.get("command") if isinstance(handler, dict) else None
    return (
        isinstance(command, str)
        and f"' {SIGNATURE}" in command
        and f" --agent-id {agent_id} " in command
    )
