"""Running a command in a container or on another host."""

from handrail_core.guard.bash.shell import Away, Shell
from handrail_core.guard.programs.call import Call

DATA = (
    r"^/(?:\*|var|var/lib)?$|^/var/lib/(?!apt|dpkg)|^/(?:var/www|srv|mnt|bitnami)"
    r"|/(?:\w*data|db|uploads?|storage|media|backups?)(?:/|$)|\.(?:db|sqlite3?|rdb|sql|dump|env)(?:\.gz)?$"
)


def elsewhere(call: Call, away: Away) -> Shell:
    shell = Shell(call.world, "/", {})
    shell.away, shell.stdin, shell.stdout = away, call.stdin, call.stdout
    shell.options.add("sourced")  # its variables are not known
    return shell
