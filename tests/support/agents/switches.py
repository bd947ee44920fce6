"""Settings that switch Handrail off in an agent, and look-alikes that do not."""

import json
from pathlib import Path
from typing import NamedTuple

import yaml

from support.agents.real_agents import save

ALL_OFF = {"disableAllHooks": True}
PLUGIN = "handrail@skills-dir"
CLAUDE, PI, GEMINI = ".claude/settings.json", ".pi/agent/settings.json", ".gemini/settings.json"
MODULE = {"disabledExtensions": ["extension-module:handrail-omp"]}


class Switch(NamedTuple):
    pin: str
    files: dict  # by path in the home: values to add, or a line to put under a TOML file's features
    is_off: bool = True

    def set(self, home):
        for name, values in self.files.items():
            file = Path(home, name)
            text = file.read_text() if file.exists() else ""
            if isinstance(values, str):
                text += "\n[features]\n" * ("[features]" not in text)
                save(file, text.replace("[features]\n", f"[features]\n{values}\n"))
            else:
                where = Path(home).resolve().as_posix().lstrip("/")
                added = json.loads(json.dumps(values).replace("HOME", where))
                save(file, (yaml.safe_load(text) or {}) | added)


def _rules(pin, folder):
    file = f"{folder}/extensions/extension-enablement.json"
    for rules, is_off in (
        (["!/HOME/*"], True),
        (["!/HOME/project/*"], True),
        (["!/HOME/other/*"], False),
    ):
        yield Switch(pin, {file: {"handrail": {"overrides": rules}}}, is_off)


SWITCHES = [
    Switch("claude-code", {CLAUDE: {"enabledPlugins": {PLUGIN: False}}}),
    Switch("claude-code", {CLAUDE: {"enabledPlugins": {PLUGIN: True, "a@b": False}}}, False),
    Switch("claude-code", {CLAUDE: ALL_OFF}),
    Switch("claude-code", {CLAUDE: {"allowManagedHooksOnly": True}}, False),
    Switch("claude-code", {CLAUDE: {"env": {"CLAUDE_CODE_SIMPLE": "1"}}}),
    Switch("claude-code", {CLAUDE: {"env": {"CLAUDE_CODE_SAFE_MODE": "1"}}}),
    Switch("claude-code", {f"project/{CLAUDE}": ALL_OFF}),
    Switch(
        "claude-code", {"project/.claude/settings.local.json": {"enabledPlugins": {PLUGIN: False}}}
    ),
    Switch("pi", {PI: {"extensions": ["-extensions/handrail.js"]}}),
    Switch("pi", {PI: {"extensions": ["-./extensions/handrail.js"]}}),
    Switch("pi", {PI: {"extensions": ["-~/.pi/agent/extensions/handrail.js"]}}),
    Switch("pi", {PI: {"extensions": ["!hand*"]}}),
    Switch("pi", {PI: {"extensions": ["!**/*.js"]}}),
    Switch("pi", {PI: {"extensions": ["!*", "+extensions/handrail.js"]}}, False),
    Switch("pi", {PI: {"extensions": ["-handrail.js", "!ext*"]}}, False),
    Switch("codex", {".codex/config.toml": "hooks = false"}),
    Switch("codex", {".codex/config.toml": "codex_hooks = false"}),
    Switch("codex", {"project/.codex/config.toml": "hooks = false"}),
    Switch("oh-my-pi", {".omp/agent/config.yml": MODULE}),
    Switch("oh-my-pi", {".omp/agent/config.yml": {"disabledProviders": ["native"]}}),
    Switch("oh-my-pi", {"project/.omp/config.yml": MODULE}),
    Switch("oh-my-pi", {"project/.omp/settings.json": MODULE}),
    Switch("opencode-v2", {".config/opencode/opencode.json": {"plugins": ["-handrail"]}}),
    Switch("opencode-v2", {"project/opencode.json": {"plugins": ["-handrail"]}}),
    Switch("opencode-v2", {"project/opencode.json": {"plugins": ["-handrail", "handrail"]}}, False),
    Switch("qwen-code", {".qwen/settings.json": ALL_OFF}),
    Switch("qwen-code", {"project/.qwen/settings.json": ALL_OFF}),
    *_rules("qwen-code", ".qwen"),
    Switch("gemini-cli", {GEMINI: {"hooksConfig": {"enabled": False}}}),
    Switch("gemini-cli", {GEMINI: {"hooksConfig": {"disabled": ["handrail"]}}}),
    Switch("gemini-cli", {f"project/{GEMINI}": {"hooksConfig": {"disabled": ["handrail"]}}}),
    Switch("gemini-cli", {f"project/{GEMINI}": {"security": {"allowedExtensions": ["^https"]}}}),
    *_rules("gemini-cli", ".gemini"),
    Switch("copilot-cli", {".copilot/settings.json": ALL_OFF}, False),
    Switch("copilot-cli", {"project/.github/copilot/settings.json": ALL_OFF}),
    Switch("copilot-cli", {f"project/{CLAUDE}": ALL_OFF}),
    Switch(
        "hermes",
        {".hermes/config.yaml": {"plugins": {"enabled": ["handrail"], "disabled": ["handrail"]}}},
    ),
]
