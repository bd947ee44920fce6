"""Containers. Their volumes are taken to hold real data."""

import re

from handrail_core.guard.bash.shell import DATA, Away
from handrail_core.guard.model.stream import Status, Stream
from handrail_core.guard.programs import throwaway
from handrail_core.guard.programs.call import Call, Options
from handrail_core.guard.programs.network import transfer

_GLOBAL = "-f --file -p --project-name --profile --env-file --project-directory -H --host --context"
_EMPTY = "container with no volume"
_EVERY = "every-container"
_VOLUMES = "-v --volume --mount --volumes-from"
_RUN = (
    "-v --volume --mount -w --workdir -e --env --env-file -p --publish -u --user --name --network "
    "--net --entrypoint --platform -l --label -m --memory --cpus -h --hostname --add-host --gpus "
    "--restart --cap-add --device --pull --shm-size --tmpfs --index --volumes-from --security-opt"
)


def docker(call: Call) -> Status:
    outer = call.options(_GLOBAL, stop=True)
    if outer.operands[:1] in (["compose"], ["container"]):
        outer = Options(outer.operands[1:], _GLOBAL, stop=True)
    words, options = outer.operands, Options(outer.operands[1:])
    if "--help" in call.args or "--dry-run" in call.args:
        return call.opaque()
    match words:
        case ["run" | "create" | "exec", *rest]:
            inner = Options(rest, _RUN, stop=True)
            if words[0] != "exec":
                _start(call, inner)
            is_service = words[0] == "exec" or "compose" in call.name + call.args[0]
            if words[0] != "create":
                _enter(call, inner, lasting=is_service)
        case ["volume", "create", *rest]:
            call.world.made |= {("volume", name) for name in rest[-1:]}
        case ["down", *_] if _is_test_project(call, outer):
            pass
        case ["rm", *_] if call.world.has_made("container", options.operands):
            pass
        case ["volume", "rm" | "remove", *_] if call.world.has_made("volume", options.operands[1:]):
            pass
        case ["down" | "rm", *_] if options.has("-v --volumes"):
            safer = "docker volume ls"
            call.world.endanger("delete the containers' volumes, with the data in them", safer)
        case ["rm", *_] if options.has("-f --force") and _EVERY in options.operands:
            call.world.endanger("delete every container, with the files in it", "docker ps --all")
        case ["ps" | "ls", *_] if options.has("-q --quiet") and not options.has("-f --filter"):
            call.stdout.write_lines([_EVERY])
            return True
        case ["volume", "rm" | "remove" | "prune", *_] | ["system", "reset", *_]:
            names = options.operands[1:]
            if not names or not all(map(_is_spare_volume, names)):
                call.world.endanger(
                    "delete container volumes, with the data in them", "docker volume ls"
                )
        case ["up", *_] if options.has("-V --renew-anon-volumes"):
            call.world.endanger("replace the containers' unnamed volumes", "docker volume ls")
        case ["cp", *_]:
            transfer(call, options.operands)
        case ["system", "prune", *_] if options.has("--volumes"):
            call.world.endanger(
                "delete every unused container volume", "docker system df --verbose"
            )
    return call.opaque()


def _start(call: Call, options: Options) -> None:
    names = [*options.values("--name"), id := f"new-container-{len(call.world.made)}"]
    call.world.made |= {("container", name) for name in names}
    if "compose" not in call.name + call.args[0] and not options.has(_VOLUMES):
        call.world.made |= {(_EMPTY, name) for name in names}
        ports = (spec.split(":")[-2] for spec in options.values("-p --publish") if ":" in spec)
        throwaway.start_server(call, ports)
    if options.has("-d --detach") or "create" in call.args[:2]:
        call.stdout.write_lines([id])
        call.shell = call.shell.subshell()
        call.stdout = call.shell.stdout = Stream(heard=False)


def _is_test_project(call: Call, options: Options) -> bool:
    name = options.value("-p --project-name") or call.shell.variable("COMPOSE_PROJECT_NAME")
    files = options.values("-f --file") or call.shell.variable("COMPOSE_FILE").split(":")
    return throwaway.is_named_so(name) or all(map(throwaway.is_named_so, files))


def _is_spare_volume(name: str) -> bool:
    return bool(re.search(r"cache|node_modules|(?<![a-z])(?:test|tmp)", name))


def _enter(call: Call, options: Options, lasting: bool) -> None:
    mounts, volumes = {}, []
    for spec in options.values("-v --volume --mount"):
        fields = dict(field.partition("=")[::2] for field in spec.split(","))
        source, target, mode = [*re.split(r"(?<!^\w):", spec), "", ""][:3]
        if "=" in spec:
            source = fields.get("source", fields.get("src", ""))
            target = fields.get("target", fields.get("dst", fields.get("destination", "")))
        if not target or "ro" in mode.split(",") or "readonly" in fields:
            continue
        if source.startswith(".") or "/" in source:
            mounts[target.rstrip("/")] = call.path(source)
        elif not _is_spare_volume(source):
            volumes.append(f"^{re.escape(target.rstrip('/'))}(?:/|$)")
    pattern = "|".join(volumes + ([DATA] if lasting else [])) or "(?!)"
    is_new = call.world.has_made(_EMPTY, options.operands[:1])
    shell = call.shell.elsewhere(Away("on a container's volume", pattern, mounts, is_new=is_new))
    shell.cwd = options.value("-w --workdir", "/")
    shell.export(
        dict(pair.partition("=")[::2] for pair in options.values("-e --env") if "=" in pair)
    )
    shell.run(options.values("--entrypoint") + options.operands[1:])
