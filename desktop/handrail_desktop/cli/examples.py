"""The examples that end each command's --help. A test parses every one."""

import click

# By command. Each line follows the word `handrail`.
EXAMPLES = {
    "": ("demo", "connect", "activity --since 2026-12-01", "reflect patterns", "doctor"),
    "open": ("open", "open --print"),
    "serve": ("serve", "serve --reflect-daily"),
    "stop": ("stop",),
    "status": ("status", "status --json"),
    "demo": ("demo",),
    "now": ("now", "now --watch", "now --json"),
    "statusline": ("statusline",),
    "sync": ("sync", "sync --json"),
    "activity": (
        "activity --since 2026-12-01 --agent codex",
        "activity --days 7 --compare",
        "activity --project . --by branch",
        "activity --csv --by day > days.csv",
    ),
    "prices": ("prices", "prices refresh"),
    "prices refresh": ("prices refresh",),
    "search": ("search flaky login test", "search token_store.py --project . --json"),
    "reflect run": ("reflect run", "reflect run --json"),
    "reflect accept": ("reflect accept",),
    "reflect apply": ("reflect apply finding-3 --dry-run", "reflect apply finding-3"),
    "reflect auto": ("reflect auto on",),
    "reflect catch-up": ("reflect catch-up", "reflect catch-up --yes"),
    "reflect dismiss": ("reflect dismiss finding-3",),
    "reflect hidden": ("reflect hidden",),
    "reflect model": (
        "reflect model agent/claude-code",
        "reflect model anthropic/claude-haiku-4-5 --api-key - < key.txt",
        "reflect model openai-compatible/smol --base-url http://127.0.0.1:8080/v1",
        "reflect model clear",
    ),
    "reflect patterns": ("reflect patterns", "reflect patterns --all --json"),
    "reflect preview": ("reflect preview",),
    "reflect restore": ("reflect restore finding-3",),
    "reflect show": ("reflect show", "reflect show --json"),
    "reflect status": ("reflect status",),
    "reflect tried": ("reflect tried finding-3",),
    "reflect undo": ("reflect undo finding-3",),
    "connect": ("connect --dry-run", "connect claude-code codex"),
    "disconnect": ("disconnect", "disconnect codex"),
    "agents": ("agents", "agents --json"),
    "check": ("check 'git reset --hard'", "check 'rm -r build' --cwd ~/shop --json"),
    "stops": ("stops", "stops --json"),
    "allow": ("allow", "allow 3fa85c1e", "allow --withdraw"),
    "rewind": ("rewind", "rewind --list", "rewind 3fa85c1e --diff", "rewind 3fa85c1e src --yes"),
    "undo": ("undo --list", "undo", "undo 3fa85c1e"),
    "rules allow": ("rules allow 'docker compose down *' --project .",),
    "rules stop": ("rules stop 'make deploy'",),
    "rules remove": ("rules remove 2",),
    "classifier use": (
        "classifier use builtin",
        "classifier use ollama --model nimble",
        "classifier use typesafe --api-key - < key.txt",
    ),
    "classifier download": ("classifier download", "classifier download --folder ."),
    "classifier import": ("classifier import",),
    "classifier test": ("classifier test",),
    "classify": ("classify 'Fix the failing test'", "classify 'Fill in this form' --skills ."),
    "chat-checks": ("chat-checks",),
    "chat-checks on": ("chat-checks on",),
    "chat-checks off": ("chat-checks off",),
    "secrets add": ("secrets add staging-db", "secrets add deploy-key < key.txt"),
    "secrets list": ("secrets list",),
    "secrets remove": ("secrets remove staging-db",),
    "reflexes": ("reflexes", "reflexes loops --json"),
    "savings": ("savings", "savings --json", "savings replay"),
    "savings replay": ("savings replay", "savings replay --all --json"),
    "config get": ("config get reflexes.guard", "config get"),
    "config set": (
        "config set reflexes.loops false",
        "config set classifier.api_key ''",
        """config set privacy.excluded_projects '["~/clients"]'""",
    ),
    "config path": ("config path",),
    "restore": ("restore",),
    "doctor": ("doctor", "doctor --json"),
    "link": ("link", "link --dry-run", "link --remove"),
    "export": ("export", "export ~/backups/handrail.zip"),
    "forget": ("forget shop --dry-run", "forget ~/clients/acme", "forget acme --undo"),
    "uninstall": ("uninstall", "uninstall --purge"),
    "completion": (
        "completion bash > ~/.local/share/bash-completion/completions/handrail",
        "completion zsh >> ~/.zshrc",
        "completion fish > ~/.config/fish/completions/handrail.fish",
    ),
}


def add(command: click.Command, path: str, word: str) -> None:
    """To the command and to those inside it. A group shows the first example of each.

    `word` is what the user types for `handrail`.
    """
    inner = {f"{path} {name}": one for name, one in getattr(command, "commands", {}).items()}
    lines = EXAMPLES.get(path) or [EXAMPLES[name][0] for name in inner if name in EXAMPLES]
    if lines:
        command.epilog = "\n".join(["\b", "Examples:", *(f"  {word} {line}" for line in lines)])
    for name, one in inner.items():
        add(one, name, word)
