"""How to run each real agent offline: its settings, its tools, and the keys its dialogs take."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from scripts.install_agents import PINS
from tests.real_agents.mock_model import Call

KEY = "dummy-key"
QUESTION = "Which colour?"
OPTIONS = [{"label": "Red", "description": "warm"}, {"label": "Blue", "description": "cool"}]
CHOICE = {"question": QUESTION, "header": "Colour", "options": OPTIONS}
FORM = {"properties": {"colour": {"type": "string", "enum": ["Red", "Blue"]}}}


@dataclass(frozen=True)
class Site:
    """Where an agent runs: its scratch HOME, its project folder and its mock model."""

    home: Path
    project: Path
    url: str

    def write(self, name, content):
        """Write a file under HOME. Anything but a string is written as JSON, which is YAML too."""
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))


@dataclass(frozen=True)
class Agent:
    name: str  # its pin in scripts/install_agents.py
    id: str  # its adapter
    configure: Callable[[Site], dict]  # writes its settings and returns its variables
    ready: str  # a pattern on its screen once it takes a prompt
    shell: Callable[[str], Call]
    dialog: str  # a pattern on its screen while it asks for permission
    deny: tuple[str, ...] = ("escape",)
    approve: tuple[str, ...] = ("enter",)
    interrupt: tuple[str, ...] = ("escape",)
    denial_ends_turn: bool = True
    question: Call | None = None
    answer: tuple[str, ...] = ("enter",)
    subagent: Callable[[str], Call] | None = None
    args: tuple[str, ...] = ()
    new_conversation: str = "/new"
    leave: str = "/exit"
    # A pattern that new hooks bring up, then the number of the choice that trusts them.
    trust_dialog: tuple[str, ...] = ()

    @property
    def pin(self):
        return PINS[self.name]


def configure_claude(site):
    state = {
        "hasCompletedOnboarding": True,
        "hasSeenAutoDefaultNudge": True,
        "theme": "dark",
        "customApiKeyResponses": {"approved": [KEY], "rejected": []},
        "projects": {str(site.project): {"hasTrustDialogAccepted": True}},
    }
    site.write(".claude.json", state)
    site.write(".claude/settings.json", {"permissions": {"defaultMode": "default"}})
    return {
        "ANTHROPIC_BASE_URL": site.url,
        "ANTHROPIC_API_KEY": KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "2",
        "DISABLE_AUTOUPDATER": "1",
    }


def configure_codex(site):
    settings = f"""\
model = "mock-model"
model_provider = "mock"
approval_policy = "on-request"
sandbox_mode = "read-only"
check_for_update_on_startup = false
[analytics]
enabled = false
[model_providers.mock]
name = "mock"
base_url = "{site.url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
request_max_retries = 1
stream_max_retries = 1
[projects."{site.project}"]
trust_level = "trusted"
"""
    site.write(".codex/config.toml", settings)
    return {"MOCK_API_KEY": KEY}


def configure_gemini(site):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "model": {"name": "gemini-2.5-flash"},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
    }
    site.write(".gemini/settings.json", settings)
    site.write(".gemini/trustedFolders.json", {str(site.project): "TRUST_FOLDER"})
    return {"GOOGLE_GEMINI_BASE_URL": site.url, "GEMINI_API_KEY": KEY}


def configure_kimi(site):
    settings = f"""\
default_model = "mock"
telemetry = false
[providers.mock]
type = "openai"
base_url = "{site.url}/v1"
api_key = "{KEY}"
[models.mock]
provider = "mock"
model = "mock"
max_context_size = 200000
"""
    site.write(".kimi-code/config.toml", settings)
    digest = hashlib.sha256(bytes(site.project)).hexdigest()[:12]
    trust = {"root": str(site.project), "trustedAt": 1}
    site.write(f".kimi-code/workspace-trust/wd_{site.project.name}_{digest}", trust)
    return {"KIMI_DISABLE_TELEMETRY": "1", "KIMI_CODE_NO_AUTO_UPDATE": "1"}


def configure_opencode(site, name="opencode", package="@opencode-ai/plugin"):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{site.url}/v1", "apiKey": KEY},
        "models": {"mock": {"name": "Mock", "limit": {"context": 200000, "output": 8000}}},
    }
    settings = {
        "model": "mock/mock",
        "small_model": "mock/mock",
        "autoupdate": False,
        "share": "disabled",
        "enabled_providers": ["mock"],
        "permission": {"bash": {"*": "allow", "rm *": "ask"}},
        "provider": {"mock": provider},
    }
    site.write(f".config/{name}/{name}.json", settings)
    # OpenCode 1 spends a minute trying to fetch this package unless it believes it is there.
    package = {"dependencies": {package: PINS[name].version}}
    site.write(f".config/{name}/package.json", package)
    lock = {"lockfileVersion": 3, "packages": {"": package}}
    site.write(f".config/{name}/package-lock.json", lock)
    site.write(f".config/{name}/node_modules/.keep", "")
    switches = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    return {f"{name.upper()}_DISABLE_{switch}": "1" for switch in switches}


def pi_models(site):
    model = {"id": "mock", "name": "Mock", "contextWindow": 200000, "maxTokens": 8000}
    provider = {"baseUrl": f"{site.url}/v1", "api": "openai-completions", "apiKey": KEY}
    return {"providers": {"mock": {**provider, "models": [model]}}}


# Pi never asks for permission by itself. People add that with an extension such as this one.
PI_PERMISSION_GATE = """\
export default (pi) => pi.on("tool_call", async ({ input }, ctx) => {
  if (input.command?.startsWith("rm ") && !(await ctx.ui.confirm("Run command?", input.command)))
    return { block: true, reason: "denied" };
});
"""


def configure_pi(site):
    site.write(".pi/agent/settings.json", {"defaultProvider": "mock", "defaultModel": "mock"})
    site.write(".pi/agent/models.json", pi_models(site))
    site.write(".pi/agent/extensions/gate.ts", PI_PERMISSION_GATE)
    return {"PI_OFFLINE": "1", "PI_TELEMETRY": "0"}


def configure_omp(site):
    startup = {"setupWizard": False, "checkUpdate": False}
    site.write(
        ".omp/agent/config.yml", {"modelRoles": {"default": "mock/mock"}, "startup": startup}
    )
    site.write(".omp/agent/models.yml", pi_models(site))
    return {}


def configure_hermes(site):
    settings = f"""\
model:
  provider: custom
  default: mock
  base_url: {site.url}/v1
  api_key: {KEY}
  context_length: 200000
display: {{streaming: true}}
approvals: {{mode: manual}}
security: {{tirith_enabled: false, allow_lazy_installs: false}}
"""
    site.write(".hermes/config.yaml", settings)
    return {}


def configure_qwen(site):
    settings = {
        "security": {"auth": {"selectedType": "openai"}},
        "general": {"enableAutoUpdate": False},
        "privacy": {"usageStatisticsEnabled": False},
        "tools": {"approvalMode": "default"},
        "memory": {"enableManagedAutoMemory": False},
    }
    site.write(".qwen/settings.json", settings)
    return {"OPENAI_BASE_URL": f"{site.url}/v1", "OPENAI_API_KEY": KEY, "OPENAI_MODEL": "mock"}


def configure_copilot(site):
    site.write(".copilot/config.json", {"trustedFolders": [str(site.project)]})
    return {
        "COPILOT_PROVIDER_BASE_URL": f"{site.url}/v1",
        "COPILOT_MODEL": "mock",
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
    }


def configure_cline(site):
    name = "openai-compatible"
    settings = {"provider": name, "apiKey": KEY, "model": "mock", "baseUrl": f"{site.url}/v1"}
    provider = {
        "settings": settings,
        "updatedAt": "2026-01-01T00:00:00.000Z",
        "tokenSource": "manual",
    }
    providers = {"version": 1, "lastUsedProvider": name, "providers": {name: provider}}
    site.write(".cline/data/settings/providers.json", providers)
    return {"CLINE_NO_AUTO_UPDATE": "1", "CLINE_DISABLE_CLINE_PASS_NOTICE": "1"}


def delegate(tool, **arguments):
    return lambda prompt: Call(tool, {"description": "Look", "prompt": prompt, **arguments})


ESCALATED = {"sandbox_permissions": "require_escalated", "justification": "May I?"}
OPENCODE = Agent(
    "opencode",
    "opencode",
    configure_opencode,
    ready=r"Build.*Mock",
    shell=lambda command: Call("bash", {"command": command, "description": "Run it"}),
    dialog="Permission required",
    interrupt=("escape", "escape"),
    question=Call("question", {"questions": [CHOICE]}),
    subagent=delegate("task", subagent_type="general"),
)
AGENTS = {
    agent.name: agent
    for agent in (
        Agent(
            "claude",
            "claude",
            configure_claude,
            ready=r"\? for shortcuts|-- INSERT --",
            shell=lambda command: Call("Bash", {"command": command}),
            dialog="Do you want to proceed",
            question=Call("AskUserQuestion", {"questions": [{**CHOICE, "multiSelect": False}]}),
            subagent=delegate("Agent", subagent_type="general-purpose"),
            new_conversation="/clear",
        ),
        Agent(
            "codex",
            "codex",
            configure_codex,
            ready="mock-model",
            shell=lambda command: Call("exec_command", {"cmd": command, **ESCALATED}),
            dialog="Would you like to run",
            subagent=lambda prompt: Call(
                "spawn_agent", {"message": prompt}, {"namespace": "multi_agent_v1"}
            ),
            new_conversation="/clear",
            trust_dialog=("Hooks need review", "2"),
        ),
        Agent(
            "gemini",
            "gemini",
            configure_gemini,
            ready="Type your message",
            shell=lambda command: Call("run_shell_command", {"command": command}),
            dialog="Allow execution of",
            question=Call("ask_user", {"questions": [{**CHOICE, "type": "choice"}]}),
            subagent=lambda prompt: Call(
                "invoke_agent", {"agent_name": "generalist", "prompt": prompt}
            ),
            new_conversation="/clear",
            leave="/quit",
        ),
        Agent(
            "kimi",
            "kimi",
            configure_kimi,
            ready="context: ",
            shell=lambda command: Call("Bash", {"command": command}),
            dialog="Approve once",
            denial_ends_turn=False,
            question=Call("AskUserQuestion", {"questions": [CHOICE]}),
            answer=("enter", "enter"),
            subagent=delegate("Agent"),
        ),
        OPENCODE,
        replace(OPENCODE, name="opencode-oldest"),
        replace(
            OPENCODE,
            name="opencode2",
            shell=lambda command: Call("shell", {"command": command}),
            subagent=delegate("subagent", agent="general"),
        ),
        Agent(
            "pi",
            "pi",
            configure_pi,
            ready=r"200k.*mock",
            shell=lambda command: Call("bash", {"command": command}),
            dialog=r"Run command\?",
            leave="/quit",
            denial_ends_turn=False,
        ),
        Agent(
            "omp",
            "omp",
            configure_omp,
            ready=r"π >.*Mock",
            shell=lambda command: Call("bash", {"i": "Run it", "command": command}),
            dialog="Allow tool",
            denial_ends_turn=False,
            question=Call("ask", {"i": "Ask", "questions": [{"id": "colour", **CHOICE}]}),
            subagent=lambda prompt: Call(
                "task",
                {"i": "Look", "context": "A test.", "tasks": [{"agent": "task", "task": prompt}]},
            ),
            args=("--approval-mode", "always-ask"),
        ),
        Agent(
            "hermes",
            "hermes",
            configure_hermes,
            ready="Welcome to Hermes",
            shell=lambda command: Call("terminal", {"command": command}),
            dialog="Allow once",
            deny=("4",),
            interrupt=("ctrl+c",),
            denial_ends_turn=False,
            question=Call("clarify", {"question": QUESTION, "choices": ["Red", "Blue"]}),
            subagent=lambda prompt: Call("delegate_task", {"goal": prompt}),
            new_conversation="/new now",
        ),
        Agent(
            "qwen",
            "qwen",
            configure_qwen,
            ready="Type your message",
            shell=lambda command: Call("run_shell_command", {"command": command}),
            dialog="Allow execution of",
            question=Call("ask_user_question", {"questions": [CHOICE]}),
            subagent=delegate("agent", subagent_type="general-purpose", run_in_background=False),
            new_conversation="/clear",
            leave="/quit",
        ),
        Agent(
            "copilot",
            "copilot",
            configure_copilot,
            ready="/ commands",
            shell=lambda command: Call("bash", {"command": command, "description": "Run it"}),
            dialog="Do you want to run this command",
            interrupt=("ctrl+c",),
            question=Call("ask_user", {"message": QUESTION, "requestedSchema": FORM}),
            subagent=delegate("task", name="look", agent_type="general-purpose", mode="sync"),
        ),
        Agent(
            "cline",
            "cline",
            configure_cline,
            ready="Plan . Act",
            shell=lambda command: Call("run_commands", {"commands": [command]}),
            dialog="Approve tool call",
            approve=("y",),
            deny=("n",),
            denial_ends_turn=False,
            question=Call("ask_question", {"question": QUESTION, "options": ["Red", "Blue"]}),
            subagent=lambda prompt: Call("spawn_agent", {"systemPrompt": "Look.", "task": prompt}),
            args=("--auto-approve", "false"),
            new_conversation="/clear",
            leave="/quit",
        ),
        replace(
            OPENCODE,
            name="kilo",
            id="kilo",
            configure=lambda site: configure_opencode(site, "kilo", "@kilocode/plugin"),
            ready=r"Code.*Mock",
            deny=("escape", "enter"),
        ),
    )
}
