"""The scripts in a package.json."""

import contextlib
import fnmatch
import json
import shlex

from handrail_core.base import places
from handrail_core.guard.bash.shell import Shell
from handrail_core.guard.model.stream import Status
from handrail_core.guard.programs.call import Call, Options
from handrail_core.guard.programs.interpreters import script_file

_FOLDER_OPTIONS = "--prefix -C --dir --cwd"
_BUILT_IN = ("install", "i", "ci", "add", "remove", "update", "cache", "init", "link", "publish")


def package_script(call: Call) -> Status:
    options = call.options(f"{_FOLDER_OPTIONS} --filter -F -w --workspace --loglevel", stop=True)
    verb, *rest = options.operands or [""]
    shell = call.child(
        options.value(_FOLDER_OPTIONS) or Options(rest, "--prefix").value("--prefix")
    )
    if verb in ("exec", "dlx", "x"):
        return shell.run(["npx", *rest])
    if verb in ("create", "init") and rest[:1] and rest[0].partition("@")[0] == "vite":
        return shell.run(["create-vite", *(word for word in rest[1:] if word != "--")])
    if verb == "unpublish":
        call.world.endanger("remove a published package from its registry", "npm view")
    if verb == "ci":
        shell.run(["rm", "-rf", "node_modules"])
    if verb in ("run", "run-script"):
        verb, *rest = Options(rest, _FOLDER_OPTIONS, stop=True).operands or [""]
    elif verb in _BUILT_IN or (call.name == "npm" and verb not in ("test", "start", "stop")):
        return call.opaque()
    scripts = _scripts(shell)
    if options.has("--filter -F -w --workspace"):
        return call.opaque()
    if verb in scripts:
        with call.world.in_script():
            for name in filter(scripts.__contains__, (f"pre{verb}", verb, f"post{verb}")):
                extra = [word for word in rest if word != "--" and name == verb]
                shell.child().script(f"{scripts[name]} {shlex.join(extra)}")
    elif call.name == "bun" and (verb.endswith(("js", "ts")) or options.has("-e")):
        if options.has("-e"):
            return call.run(["node", "-e", verb])
        return script_file(call, verb, rest, "javascript")
    elif call.name != "npm" and verb:
        call.run([verb, *rest])
    return call.opaque()


def several(call: Call) -> Status:
    for word in call.options("-n -c --names").operands:
        if call.name == "concurrently" and not word.startswith("npm:"):
            call.child().script(word)
        else:
            for name in fnmatch.filter(_scripts(call.child()), word.removeprefix("npm:")):
                call.run(["npm", "run", name])
    return None


def _scripts(shell: Shell) -> dict[str, str]:
    """Also moves the shell to the package's folder, where scripts run."""
    for folder in places.lineage(shell.cwd):
        if node := shell.node(f"{folder}/package.json"):
            shell.cwd = folder
            with contextlib.suppress(ValueError, KeyError, TypeError, AttributeError):
                return {
                    name: str(text) for name, text in json.loads(node.text())["scripts"].items()
                }
            break
    return {}
