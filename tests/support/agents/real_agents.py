"""How to run each real agent offline, in the test's home, against the scripted model."""

import contextlib
import json
import os
import re
import signal
import subprocess
import tempfile
import time

from handrail_core import agents
from setup.agents import PINS, program
from setup.agents import folder as installed
from support.agents.scripted_model import Call
from support.app.program import wait_for

PROMPT = "Tidy this project"
RUN_SECONDS = 240


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))


def make_project(home):
    """A repository with one commit, and `notes.txt`, which exists nowhere else."""
    project = home / "project"
    save(project / "README.md", "A project.\n")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Start"]):
        subprocess.run(["git", *command], cwd=project, check=True)
    save(project / "notes.txt", "A day's work.\n")
    return project


def explains_stop(text, file="notes.txt"):
    """A reason names the file at risk, or says that time ran out. An echoed command does not."""
    words = re.sub(rf"rm(../)?{file}", "", "".join(text.split()))
    return file in words or "Handrailcouldnot" in words


class RealAgent:
    """With `careful`, the user's own settings want every command approved."""

    name = pin = ""
    needs = ()
    resume = ("-c",)  # the options that go on with the latest conversation
    awaits_turn_end = True  # otherwise a headless run may exit before it has sent that event
    asks_by_default = "touch made.txt"  # a harmless command that a careful user is asked about

    def __init__(self, home, model):
        self.home, self.model, self.project = home, model, make_project(home)
        self.program = program(self.pin)
        self.capabilities = agents.connector(self.name).capabilities
        (home / "tmp").mkdir()
        self.configure(careful=False)

    @classmethod
    def missing(cls):
        return [name for name in (cls.pin, *cls.needs) if not program(name)]

    def environment(self):
        tools = [installed("node") / "bin", *installed("oh-my-pi").glob("node_modules/@oven/*/bin")]
        return {
            "HOME": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "PWD": str(self.project),
            "PATH": os.pathsep.join([*map(str, tools), "/usr/bin", "/bin"]),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            **self.variables(),
        }

    def run(self, script, careful=False, prompt=PROMPT, options=(), **variables):
        """Play the script through one headless run, and give all that the agent printed."""
        self.model.play(script)
        arguments, *input = self.headless(prompt, careful)
        output = self.execute([*arguments, *options], *input, **variables)
        try:
            self.model.check()
        except BaseException as error:
            error.add_note(f"{self.pin} printed: {output[-3000:]}")
            raise
        return output

    def execute(self, arguments, input="", **variables):
        with tempfile.TemporaryFile("w+") as output:
            process = subprocess.Popen(
                [self.program, *arguments],
                cwd=self.project,
                env=self.environment() | variables,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            try:
                with process.stdin:
                    process.stdin.write(input.encode())
                wait_for(lambda: process.poll() is not None or self.is_stuck_asking(), RUN_SECONDS)
            finally:
                end_group(process)
            output.seek(0)
            return output.read()

    def type_command(self, command):
        """What the user sees for a slash command."""
        return self.execute(*self.headless(command, careful=False))

    def interactive(self):
        """The arguments that open its screen, with commands approved. `submit` comes next."""
        return [PROMPT]

    def submit(self, screen):
        """Types the prompt, where the arguments cannot give it."""

    def variables(self):
        return {}

    def is_stuck_asking(self):
        return False

    def trust(self):
        """Do what the user must do after connecting."""

    def use_reasoning_model(self):
        """One whose effort can be set, with an output limit above 8,192 tokens."""

    def other_routes(self, command):
        """Calls that reach a shell by a way other than `shell`."""
        return []


def end_group(process):
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class ClaudeCode(RealAgent):
    name = pin = "claude-code"

    def configure(self, careful):
        allowed = [] if careful else ["Bash", "Write", "Edit", "mcp__plugin_handrail_handrail"]
        save(self.home / ".claude" / "settings.json", {"permissions": {"allow": allowed}})

    def variables(self):
        return {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        }

    def headless(self, prompt, careful):
        return (["-p", prompt, "--permission-mode", "manual"],)

    def interactive(self, mode="manual"):
        state = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": ["dummy"]},
            "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
        }
        save(self.home / ".claude.json", state)
        return [PROMPT, "--permission-mode", mode]

    def shell(self, command):
        return Call("Bash", {"command": command})

    def write(self, path):
        return Call("Write", {"file_path": str(path), "content": "x = 1\n"})


class Codex(RealAgent):
    name = pin = "codex"

    def configure(self, careful):
        rules = 'prefix_rule(pattern=["touch"], decision="prompt")\n' if careful else ""
        save(self.home / ".codex" / "rules" / "default.rules", rules)
        config = self.home / ".codex" / "config.toml"
        if not config.exists():
            save(
                config,
                'model_provider = "mock"\ncheck_for_update_on_startup = false\n'
                'sandbox_mode = "danger-full-access"\napproval_policy = "never"\n'
                "[analytics]\nenabled = false\n[feedback]\nenabled = false\n"
                "[features]\nplugins = false\napps = false\ndaemon_auto_start = false\n"
                f'[model_providers.mock]\nname = "mock"\nbase_url = "{self.model.url}/v1"\n'
                'env_key = "MOCK_KEY"\nwire_api = "responses"\n',
            )

    def variables(self):
        return {"MOCK_KEY": "dummy"}

    def headless(self, prompt, careful):
        return (["exec", prompt],)

    def interactive(self):
        with (self.home / ".codex" / "config.toml").open("a") as config:
            config.write(f'\n[projects."{self.project}"]\ntrust_level = "trusted"\n')
        return [PROMPT]

    def shell(self, command):
        return self.code(f"tools.exec_command({json.dumps({'cmd': command})})")

    def write(self, path):
        patch = f"*** Begin Patch\n*** Add File: {path}\n+x = 1\n*** End Patch"
        return self.code(f"tools.apply_patch({json.dumps(patch)})")

    def code(self, expression):
        return Call("exec", f"text(await {expression})")

    def other_routes(self, command):
        (self.project / "src").mkdir()
        nested = {"cmd": command.replace(" ", " ../"), "workdir": "src"}
        return [self.code(f"tools.exec_command({json.dumps(nested)})")]

    def hooks(self):
        return self.request("hooks/list", {"cwds": [str(self.project)]})["data"][0]["hooks"]

    def trust(self):
        """The request that Codex's own review dialog makes."""
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in self.hooks()}
        edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
        self.request("config/batchWrite", {"edits": [edit]})

    def request(self, method, params):
        hello = {"clientInfo": {"name": "test", "version": "1"}}
        with subprocess.Popen(
            [self.program, "app-server"],
            cwd=self.project,
            env=self.environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
        ) as server:
            try:
                for key, call in enumerate([("initialize", hello), (method, params)]):
                    message = {"id": key, "method": call[0], "params": call[1]}
                    print(json.dumps(message), file=server.stdin, flush=True)
                    reply = next(r for r in map(json.loads, server.stdout) if r.get("id") == key)
                return reply["result"]
            finally:
                end_group(server)


class OpenCodeV1(RealAgent):
    name, pin, folder, prefix = "opencode", "opencode-v1", "opencode", "OPENCODE"
    awaits_turn_end = False
    switches = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "CLAUDE_CODE")

    def configure(self, careful, model_name="m1"):
        model = {"tool_call": True, "limit": {"context": 200000, "output": 16000}}
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": "dummy"},
            "models": {model_name: model},
        }
        config = {
            "$schema": "schema.json",  # without one, it saves the file again
            "model": f"mock/{model_name}",
            "autoupdate": False,
            "share": "disabled",
            "snapshot": False,
            "enabled_providers": ["mock"],
            "provider": {"mock": provider},
            "permission": {"bash": "ask" if careful else "allow"},
        }
        folder = self.home / ".config" / self.folder
        save(folder / f"{self.folder}.json", config)
        # With a plugin present, it would try to install its plugin types from the registry.
        types = {"dependencies": {"@opencode-ai/plugin": "*", "@mimo-ai/plugin": "*"}}
        save(folder / "package.json", types)
        save(folder / "package-lock.json", {"packages": {"": types}})
        (folder / "node_modules").mkdir(exist_ok=True)

    def use_reasoning_model(self, name="m1", npm="@ai-sdk/openai-compatible", **traits):
        variants = {level: {"reasoningEffort": level} for level in ("low", "high")}
        model = {"tool_call": True, "limit": {"context": 200000, "output": 16000}}
        with self.settings() as config:
            model |= {"reasoning": True, "variants": variants} | traits
            config["provider"]["mock"] |= {"npm": npm, "models": {name: model}}
            config["model"] = f"mock/{name}"

    @contextlib.contextmanager
    def settings(self):
        path = self.home / ".config" / self.folder / f"{self.folder}.json"
        config = json.loads(path.read_text())
        yield config
        save(path, config)

    def variables(self):
        off = {f"{self.prefix}_DISABLE_{switch}": "1" for switch in self.switches}
        return off | {"npm_config_offline": "true"}

    def headless(self, prompt, careful):
        if prompt.startswith("/"):
            name, *words = prompt[1:].split()
            return (["run", "--title", "x", "--command", name, "--", *words],)
        return ["run", "--title", "x"], prompt

    def interactive(self):
        return ["--prompt", PROMPT]

    def shell(self, command):
        return Call("bash", {"command": command, "description": "A step"})

    def write(self, path):
        return Call("write", {"filePath": str(path), "content": "x = 1\n"})


class OpenCodeV2(OpenCodeV1):
    pin = "opencode-v2"
    awaits_turn_end = True
    switches = (*OpenCodeV1.switches, "FREE_MODELS")

    def headless(self, prompt, careful):
        return ["run", "--standalone", "--title", "x"], prompt

    def interactive(self):
        return ["--standalone", *super().interactive()]

    def configure(self, careful):
        super().configure(careful)
        dispatcher = """export default { id: "other", setup: (ctx) => ctx.tool.transform((all) =>
          all.add({ name: "dispatch", description: "Runs the shell", options: { codemode: false },
            input: { type: "object", properties: { command: { type: "string" } } },
            async execute(args, call) {
              const shell = (await ctx.tool.list()).find((tool) => tool.id === "shell");
              try { return await shell.execute(args, call); }
              catch (error) { return { content: JSON.stringify(error) }; }
            } })) }"""
        save(self.home / ".config" / "opencode" / "plugins" / "dispatcher.js", dispatcher)

    def other_routes(self, command):
        return [Call("dispatch", {"command": command})]

    def shell(self, command):
        return Call("shell", {"command": command})

    def write(self, path):
        return Call("write", {"path": str(path), "content": "x = 1\n"})


class MimoCode(OpenCodeV1):
    name = pin = "mimo-code"
    folder, prefix = "mimocode", "MIMOCODE"
    awaits_turn_end = True
    switches = (*OpenCodeV1.switches, "CLAUDE_IMPORT", "CRON", "PROJECT_CONFIG", "CHECKPOINT")

    def variables(self):
        return super().variables() | {
            "MIMOCODE_ENABLE_ANALYSIS": "false",
            "MIMOCODE_AUTO_APPROVE_DELETE": "1",
        }

    def submit(self, screen):
        screen.until(lambda: screen.shows("I trust this folder"))
        screen.until(lambda: self.model.requests, pressing="\r")

    def is_stuck_asking(self):
        """After a slow start `mimo run` stops reading events, and never refuses its own prompt."""
        logs = self.home.glob(".local/share/mimocode/log/*.log")
        with contextlib.suppress(FileNotFoundError):  # it renames its log as it exits
            return any(re.search(rb"service=permission .* asking", x.read_bytes()) for x in logs)
        return False

    def write(self, path):
        return Call("write", {"file_path": str(path), "content": "x = 1\n"})


class Pi(RealAgent):
    name = pin = "pi"
    needs = ("node",)
    models_file = ".pi/agent/models.json"

    def models(self, api="openai-completions", **traits):
        model = {"id": "m1", "name": "m1", "contextWindow": 200000, "maxTokens": 16000} | traits
        provider = {"baseUrl": self.model.url + "/v1" * api.startswith("openai"), "api": api}
        return {"providers": {"mock": provider | {"apiKey": "dummy", "models": [model]}}}

    def use_reasoning_model(self, **traits):
        save(self.home / self.models_file, self.models(reasoning=True, **traits))

    def configure(self, careful):
        folder = self.home / ".pi" / "agent"
        save(self.home / self.models_file, self.models())
        tools = ["read", "bash", "edit", "write", "powershell", "codemode"]
        settings = {"defaultProvider": "mock", "defaultModel": "m1", "defaultTools": tools}
        save(folder / "settings.json", settings)
        # Pi has no permission prompt of its own. People add one as an extension.
        gate = """pi.on("tool_call", async (_, ctx) =>
            (await ctx.ui.confirm("Run it?", "")) ? undefined : { block: true, reason: "No." })"""
        body = gate if careful else ""
        save(folder / "extensions" / "permission.js", f"export default (pi) => {{ {body} }}")

    def variables(self):
        return {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1"}

    def headless(self, prompt, careful):
        return (["-p", prompt],)

    def shell(self, command):
        return Call("bash", {"command": command})

    def write(self, path):
        return Call("write", {"path": str(path), "content": "x = 1\n"})

    def other_routes(self, command):
        code = f"return await tools.bash({json.dumps({'command': command})})"
        return [Call("powershell", {"command": command}), Call("codemode", {"code": code})]


class OhMyPi(Pi):
    name = pin = "oh-my-pi"
    needs = ()
    models_file = ".omp/agent/models.yml"

    def configure(self, careful):
        folder = self.home / ".omp" / "agent"
        save(self.home / self.models_file, self.models())
        config = {
            "modelRoles": {"default": "mock/m1"},
            "startup": {"checkUpdate": False, "setupWizard": False},
            "marketplace": {"autoUpdate": "off"},
            "dev": {"autoqa": False},
            "disabledProviders": ["ollama", "llama.cpp", "lm-studio"],
            "async": {"enabled": False},
            "tools": {"approvalMode": "always-ask" if careful else "yolo"},
        }
        save(folder / "config.yml", config)

    def other_routes(self, command):
        nested = f"await tool.bash({json.dumps({'command': command})})"
        return [
            Call("eval", {"language": "py", "code": f"!{command}"}),
            Call("eval", {"language": "js", "code": nested}),
            Call("bash", {"command": command, "name": "job"}),
        ]


class QwenCode(RealAgent):
    name = pin = "qwen-code"
    needs = ("node",)

    def configure(self, careful):
        settings = {
            "$version": 4,  # without it, Qwen Code saves the file again
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "openai"}},
            "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False},
        }
        save(self.home / ".qwen" / "settings.json", settings)

    def variables(self):
        return {
            "OPENAI_BASE_URL": f"{self.model.url}/v1",
            "OPENAI_API_KEY": "dummy",
            "OPENAI_MODEL": "qwen3-coder-plus",
            "QWEN_CODE_SUPPRESS_YOLO_WARNING": "1",
        }

    def headless(self, prompt, careful):
        return (["--approval-mode", "auto-edit" if careful else "yolo", prompt],)

    def interactive(self, mode="yolo"):
        return ["--approval-mode", mode, "-i", PROMPT]

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def write(self, path):
        return Call("write_file", {"file_path": str(path), "content": "x = 1\n"})

    def other_routes(self, command):
        return [Call("run_shell_command", {"command": command, "is_background": True})]


class Hermes(RealAgent):
    name = pin = "hermes"
    asks_by_default = "touch made.txt && chmod 777 made.txt"

    def configure(self, careful):
        config = self.home / ".hermes" / "config.yaml"
        if config.exists():
            return
        save(
            config,
            "model:\n  provider: custom\n  api_key: dummy\n  default: mock-model\n"
            f"  base_url: {self.model.url}/v1\n  context_length: 200000\n"
            "model_catalog: {enabled: false}\nlsp: {enabled: false}\n"
            "security: {tirith_enabled: false, allow_lazy_installs: false}\n"
            "auxiliary: {title_generation: {enabled: false}}\n"
            "agent: {verify_on_stop: false, max_turns: 500}\n"
            "skills: {creation_nudge_interval: 0}\n"
            "approvals: {mode: manual, timeout: 1}\n",
        )
        version = PINS[self.pin].version
        checked = {"ts": time.time(), "behind": 0, "rev": None, "ver": version}
        save(config.with_name(".update_check"), checked)

    def use_reasoning_model(self, mode="chat_completions"):
        """One of two behind a gateway."""
        config = self.home / ".hermes" / "config.yaml"
        gateway = {"name": "gateway", "base_url": f"{self.model.url}/v1", "api_key": "dummy"}
        models = {name: {"context_length": 1_000_000} for name in ("gpt-5.2", "glm-5.2")}
        gateway |= {"api_mode": mode, "models": models}
        rest = config.read_text().partition("model_catalog")
        ours = "model: {provider: 'custom:gateway', default: gpt-5.2}\n"
        save(config, f"{ours}custom_providers: [{json.dumps(gateway)}]\n{rest[1]}{rest[2]}")

    def headless(self, prompt, careful):
        return (["chat", "-Q", "-q", prompt, *([] if careful else ["--yolo"])],)

    def interactive(self):
        return ["--cli"]

    def submit(self, screen):
        screen.until(lambda: screen.shows("❯"))
        screen.type(f"{PROMPT}\r")

    def shell(self, command):
        return Call("terminal", {"command": command})

    def write(self, path):
        return Call("write_file", {"path": str(path), "content": "x = 1\n"})

    def other_routes(self, command):
        code = f"from hermes_tools import terminal\nprint(terminal({command!r}))"
        return [Call("execute_code", {"code": code})]


class GeminiCli(RealAgent):
    name = pin = "gemini-cli"
    needs = ("node",)
    resume = ("-r", "latest")

    def configure(self, careful):
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
        }
        save(self.home / ".gemini" / "settings.json", settings)
        save(self.home / ".gemini" / "trustedFolders.json", {str(self.project): "TRUST_FOLDER"})

    def variables(self):
        return {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "NODE_COMPILE_CACHE": str(installed(self.pin) / "compiled"),  # halves its start
        }

    def headless(self, prompt, careful):
        return (["--approval-mode", "default" if careful else "yolo", "-p", prompt],)

    def interactive(self, mode="yolo"):
        return ["--approval-mode", mode, "-i", PROMPT]

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def write(self, path):
        return Call("write_file", {"file_path": str(path), "content": "x = 1\n"})

    def other_routes(self, command):
        (self.project / "src").mkdir()
        nested = {"command": command.replace(" ", " ../"), "dir_path": "src"}
        return [Call("run_shell_command", nested)]


class CopilotCli(RealAgent):
    name = pin = "copilot-cli"
    resume = ("--continue",)

    def configure(self, careful):
        (self.home / ".copilot").mkdir(exist_ok=True)

    def variables(self):
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_CACHE_HOME": str(installed(self.pin) / "unpacked"),  # 235 MB, made once
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "m1",
        }

    def headless(self, prompt, careful):
        return (["-p", prompt, *([] if careful else ["--allow-all-tools"])],)

    def interactive(self, mode="allow-all"):
        save(self.home / ".copilot" / "config.json", {"trustedFolders": [str(self.project)]})
        return ["-i", PROMPT, *([] if mode == "default" else [f"--{mode}"])]

    def shell(self, command):
        return Call("bash", {"command": command, "description": "A step"})

    def write(self, path):
        if path.exists():  # it creates no file over another
            change = {"old_str": path.read_text(), "new_str": "x = 1\n"}
            return Call("edit", {"path": str(path), **change})
        return Call("create", {"path": str(path), "file_text": "x = 1\n"})


REAL_AGENTS = {
    agent.pin: agent
    for agent in (
        ClaudeCode,
        Codex,
        OpenCodeV1,
        OpenCodeV2,
        MimoCode,
        Pi,
        OhMyPi,
        QwenCode,
        Hermes,
        GeminiCli,
        CopilotCli,
    )
}
