"""Code in any language, followed into the same model as a bash command."""

from importlib import import_module

from handrail_core.guard.bash.shell import Shell
from handrail_core.guard.programs.call import Call

_OWN_MODULE = ("python", "powershell", "cmd")


def follow(shell: Shell, language: str, text: str) -> None:
    if language == "bash":
        shell.script(text)
    else:
        module = import_module(f"{__name__}.{language if language in _OWN_MODULE else 'scripts'}")
        module.follow(Call(shell, language, [text]), text)
