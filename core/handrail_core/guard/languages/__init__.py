"""Code in any language, followed into the same model as a bash command."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from handrail_core.guard.bash.shell import Shell

_MODULES = {"python": "python", "powershell": "windows", "cmd": "windows"}


def follow(shell: "Shell", language: str, text: str) -> None:
    if language == "bash":
        shell.script(text)
    else:
        module = import_module(f"{__name__}.{_MODULES.get(language, 'scripts')}")
        module.follow(shell, language, text)
