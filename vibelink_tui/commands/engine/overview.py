"""The first page of help. It imports nothing, so that it comes at once."""

# The first word of every command. A test keeps it in step with the table.
GROUPS = {
    "agent": "Start agents, prompt them, and see why each is in its state",
    "board": "Do what a key of the board does",
    "browser": "Drive the Chrome that you are signed in to",
    "client": "The attached terminals, each with a view of its own",
    "completion": "Print a Tab-completion script for your shell",
    "config": "Find and check config.toml",
    "demo": "Try VibeLink with scripted agents; no agent or API key is needed",
    "doctor": "Check the server, the terminal, the hooks and the browser bridge",
    "events": "Print one JSON line for each event, until interrupted",
    "help": "Explain a group or a command",
    "hooks": "Connect agents, so that their answers reach Review",
    "host": "Other machines, whose agents join this inbox",
    "inbox": "Do what a key of Review does",
    "queue": "Prompts that wait for their agent",
    "review": "The inbox of answers, with their diffs",
    "server": "The background process that holds the panes",
    "skill": "SKILL.md packages that teach agents",
    "status": "Show the running server",
    "tab": "Switch and move tabs",
    "task": "Work in flight: its diff, checks, conflicts and landing",
    "terminal": "Open, read, type into and close panes",
    "view": "Open a screen of the attached terminal",
    "workspace": "One for each project folder",
    "worktree": "Git worktrees for agents to work in",
}

_OVERVIEW = """\
VibeLink: a terminal multiplexer for people who run many coding agents at once.

Usage:
  vibelink                    attach, and start the server if need be
  vibelink -- PROGRAM...      the same, with PROGRAM in a new tab
  vibelink [--json] [--timeout SECONDS] [--host NAME] GROUP ACTION [FLAGS]

Commands:
{commands}

Examples:
  vibelink demo               see the whole loop, with scripted agents
  vibelink hooks install      connect the agents on this machine
  vibelink -- claude          run Claude Code in a new tab
  vibelink --json review list --status unread

`vibelink GROUP [ACTION] --help` tells more, and `--version` the version.
Inside, press ctrl+b and then ? for the keys."""


def overview() -> str:
    width = max(map(len, GROUPS))
    rows = (f"  {group:<{width}}  {summary}" for group, summary in GROUPS.items())
    return _OVERVIEW.format(commands="\n".join(rows))
