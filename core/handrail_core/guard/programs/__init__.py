"""What each program does to the model. A handler's module loads only when it is needed."""

import re
from importlib import import_module
from typing import TYPE_CHECKING

from handrail_core.guard.model.stream import Status, Stream
from handrail_core.guard.programs import service_table
from handrail_core.guard.programs.call import Call

if TYPE_CHECKING:
    from handrail_core.guard.bash.shell import Shell

# "module:function" in this package -> the programs that it stands for.
_HANDLERS = {
    "builtins:change_folder": "cd pushd popd",
    "builtins:constant": "true false : sleep wait",
    "builtins:leave": "exit return break continue",
    "builtins:set_options": "set shopt",
    "builtins:unset": "unset",
    "builtins:shift": "shift",
    "builtins:read": "read mapfile readarray",
    "builtins:evaluate": "eval",
    "builtins:source": "source .",
    "builtins:trap": "trap",
    "conditions:test": "test [ [[",
    "conditions:compare": "cmp diff",
    "output:describe": "wc du stat file md5sum sha1sum sha256sum shasum cksum",
    "output:echo": "echo printf yes",
    "output:cat": "cat pv",
    "output:list_folder": "ls",
    "output:spell_path": "pwd dirname basename realpath readlink",
    "output:which": "which",
    "output:make_temp": "mktemp",
    "output:date": "date",
    "filters:grep": "grep egrep fgrep rg",
    "editors:sed": "sed gsed",
    "editors:awk": "awk gawk",
    "editors:in_place": "sd yq",
    "filters:lines": "head tail sort uniq cut tr tac shuf",
    "files:remove": "rm unlink rimraf del-cli srm",
    "files:remove_folder": "rmdir",
    "files:make": "mkdir touch",
    "files:truncate": "truncate shred fallocate",
    "files:tee": "tee sponge",
    "files:dd": "dd",
    "files:write_output": "pg_dump mysqldump openssl gpg pandoc ffmpeg ssh-keygen iconv gcc g++ "
    "cc clang clang++ rustc",
    "files:empty_output": "venv virtualenv vite create-vite",
    "copies:copy": "cp install",
    "copies:move": "mv",
    "copies:link": "ln",
    "copies:ditto": "ditto",
    "copies:trash": "trash trash-put",
    "rsync:rsync": "rsync",
    "robocopy:robocopy": "robocopy",
    "archives:tar": "tar",
    "archives:zip_": "zip unzip",
    "archives:compress": "gzip gunzip zcat bzip2 xz pigz zstd brotli",
    "archives:seven_zip": "7z 7za 7zz",
    "archives:split": "split",
    "find:find": "find",
    "find:fd": "fd fdfind",
    "xargs:xargs": "xargs parallel",
    "wrappers:wrap": "sudo doas env timeout nohup nice ionice time command builtin exec stdbuf "
    "setsid caffeinate flock watch busybox shx npx bunx pnpx uvx cross-env dotenv xvfb-run noglob "
    "corepack strace ltrace chronic unbuffer taskset chrt gtimeout arch pkexec winpty",
    "wrappers:runner": "uv poetry pipenv pdm hatch bundle conda mise direnv pipx pip pixi rye "
    "mamba micromamba devbox asdf pyenv rbenv fnm volta doppler infisical op aws-vault nix",
    "interpreters:shell": "bash sh zsh dash ksh fish su script",
    "interpreters:interpreter": "python node nodejs tsx ts-node deno ruby perl php",
    "interpreters:windows": "powershell pwsh cmd remove-item del rd erase xcopy",
    "packages:package_script": "npm pnpm yarn bun",
    "packages:several": "npm-run-all run-s run-p concurrently",
    "makefiles:make": "make gmake just",
    "git:git": "git",
    "git:patch": "patch",
    "editors:apply_patch": "apply_patch applypatch",
    "version_control:discard": "hg chg sl svn bzr brz fossil p4 cvs darcs jj dvc",
    "devices:adb": "adb",
    "devices:wsl": "wsl",
    "databases:client": "psql mysql mariadb sqlcmd clickhouse-client cqlsh mongosh mongo pgcli "
    "mycli usql clickhouse cockroach cypher-shell",
    "databases:serve": "redis-server valkey-server",
    "databases:create": "createdb",
    "databases:embedded": "sqlite duckdb",
    "containers:docker": "docker podman nerdctl docker-compose podman-compose",
    "kubernetes:kubectl": "kubectl oc",
    "network:download": "curl wget",
    "network:send": "scp sftp nc ncat netcat socat http https mail",
    "network:lftp": "lftp",
    "network:ssh": "ssh",
    "system:permissions": "chmod chown chgrp",
    "system:kill": "kill pkill killall taskkill",
    "system:handrail": "handrail handrail_desktop",
}
# Commands that print a path which holds no work, as in `rm -rf "$(pip cache dir)"`.
_PRINTS_OWN_PATH = (
    r"(?:pip|uv|yarn|pnpm|bun pm|deno|composer|poetry|hatch|pdm|ccache|npm) "
    r"(?:cache(?: dir)?$|store path|config (?:get )?(?:-\S+ )?\S*(?:cache|store|virtualenvs)\S*$"
    r"|env (?:info (?:-p|--path)|find)|root|bin|(?:tool|python) dir)"
    r"|go env GO(?:MOD)?CACHE|brew --cache|pipenv --venv|bazel info (?:output_|bazel-)"
    r"|swift build --show-bin-path|getconf DARWIN_USER_(?:CACHE|TEMP)_DIR|npm pack"
    r"|(?:python|node) -[cep] (?s:.{0,200})(?:print|log)\([\w.'\"()]{0,40}?(?:mk[ds]temp|cache)"
)
_A_FILE = r"(?i)/|\.(?:bat|cmd|ps1)$"
_INSTALLED = r"(?i)(?:^|/)(?:\.?s?bin|platform-tools)/|\.exe$"
_BY_NAME = {name: handler for handler, names in _HANDLERS.items() for name in names.split()}


def run(shell: "Shell", argv: list[str]) -> Status:
    call = Call(shell, name_of(argv[0]), argv[1:])
    if call.stdout.heard and re.match(_PRINTS_OWN_PATH, " ".join([call.name, *call.args[:4]])):
        call.stdout.write_lines([f"{call.world.places.temps[0]}/{call.name}-own-folder"])
        shell = shell.subshell()
        shell.stdout = Stream(heard=False)  # whatever else it does still counts
        return run(shell, argv)
    handler = _BY_NAME.get(call.name)
    if call.name in service_table.PROGRAMS:  # by any path, as with `./manage.py`
        handler = "services:check"
    elif re.search(_A_FILE, argv[0]) and not (handler and re.search(_INSTALLED, argv[0])):
        from handrail_core.guard.programs.interpreters import script_file

        return script_file(call, argv[0], call.args)
    if handler is None:
        if not (shell.world.allowed or shell.world.scripted):
            shell.world.strangers.add(call.name)
        return call.opaque()
    module, function = handler.split(":")
    status: Status = getattr(import_module(f"{__name__}.{module}"), function)(call)
    return status


def name_of(program: str) -> str:
    """`/usr/bin/python3.12`, `mkfs.ext4` and `prisma@latest` go by their plain names."""
    name = program.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
    name = {"py": "python", "pythonw": "python"}.get(name, name)
    found = re.fullmatch(
        r"(python|pip|sqlite)[\d.]*|(mkfs|handrail_desktop)\..+|([\w-]+)(?:@|==).*", name
    )
    return found[found.lastindex or 0] if found else name
