"""Matches a command against the table of services."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from handrail_core.base import places
from handrail_core.guard import languages
from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs import network, throwaway
from handrail_core.guard.programs.call import Call
from handrail_core.guard.programs.service_table import DISK, ROWS, STACK, Row
from handrail_core.guard.programs.sql import DATABASE, wipe

_REHEARSAL = (
    r"--?(?:help|dry-?run(?!=(?:none|false))\S*|what-if|preview-only|pretend|no-act|version)|help"
)
_NAMING = "--name --bucket --table-name --stack-name --function-name"
_PLACING = "--zone --region --project --profile --location -n --namespace -g --resource-group"
_MAKES_OR_REMOVES = (
    r"(?P<kind>(?:\S+ ){0,3}?)(?:(?P<makes>create|mb|install)|delete|destroy|rb|uninstall)"
    r"(?P<noun>-\S+| cluster)?(?P<names>(?: \S+)*)"
)
_RUN_SQL = ("wrangler", "turso", "bq", "prisma", "heroku", "supabase", "manage.py", "rails", "wp")
_CONSOLES = {
    "rails": ("ruby", ("runner", "r", "console", "c")),
    "artisan": ("php", ("tinker",)),
    "manage.py": ("python", ("shell", "shell_plus")),
    "django-admin": ("python", ("shell",)),
}
_COPIES = r"(?:aws s3|gcloud storage|gsutil|rclone) (?:cp|(?P<whole>r?sync|copy)) "
_MOST_WORDS = 200


def check(call: Call) -> Status:
    line = " ".join(call.args)
    if any(re.fullmatch(_REHEARSAL, arg) for arg in call.args):
        return call.opaque()
    words = " ".join(islice(_without_data(call), _MOST_WORDS))
    if _note_what_is_made(call, words):
        return call.opaque()
    for row in ROWS:
        applies = call.name in row.programs.split()
        if (
            applies
            and re.search(rf"(?<!\S)(?:{row.words})(?!\S)", words)
            and not _is_spared(call, row)
        ):
            call.world.endanger(f"{row.what} ({call.name} {line})", row.safer, row.what == DISK)
    _look_inside(call)
    return call.opaque()


def _note_what_is_made(call: Call, words: str) -> bool:
    """True if it only takes away what an earlier step of the same command has made."""
    made, options = call.world.made, call.options(f"{_NAMING} {_PLACING}")
    if call.name in ("terraform", "tofu"):
        plans = call.options("-out").values("-out") if "-destroy" in call.args else []
        made |= {("plan to destroy", name) for name in plans}
        if "apply" in call.args and ("plan to destroy", call.args[-1]) in made:
            call.world.endanger(f"{STACK} ({call.name} {words})")
    if call.name == "dropdb":
        return (DATABASE, "".join(call.args[-1:])) in made
    found = re.fullmatch(_MAKES_OR_REMOVES, " ".join(options.operands[:8]))
    if not found:
        return False
    names = options.values(_NAMING)[:1] or found["names"].split()
    things = [(f"{call.name} {found['kind']}{found['noun'] or ''}", name) for name in names]
    if found["makes"]:
        made.update(things[:1])
    return not found["makes"] and bool(things) and made.issuperset(things)


def _without_data(call: Call) -> Iterator[str]:
    """The arguments, less quoted text and the values of options that follow the subcommand."""
    if call.name.endswith(("redis-cli", "valkey-cli")):
        yield from call.options("-h -p -a -n -u --user", stop=True).operands or call.input().split()
        return
    operands = 0
    for before, arg in pairwise(["", *call.args]):
        is_value = (
            operands > 1
            and re.fullmatch(r"--(?!method|force|yes|quiet)[\w-]+", before)
            and arg[:1] != "-"
        )
        operands += not arg.startswith("-")
        yield "…" if is_value or arg.split() != [arg] else arg


def _is_spared(call: Call, row: Row) -> bool:
    if row.what == DISK:
        return call.name != "diskutil" and not any(map(places.is_disk, call.args))
    options = call.options("--endpoint-url -h --host -U -u --user --username")
    if endpoint := options.value("--endpoint-url"):  # an emulator
        return network.is_local(endpoint)
    if "database" not in row.what:
        return "Redis" in row.what and throwaway.is_new_server(call)
    if call.name == "artisan" and call.node(".env") and not call.node(".env.testing"):
        return throwaway.is_named_so(call.shell.variable("DB_DATABASE"))  # it falls back to .env
    names = [*options.operands, *options.values("--env --settings --dbname --database --url")]
    named = any(map(throwaway.is_named_so, names))
    return named or throwaway.is_configured(call) or throwaway.is_new_server(call)


def _follow_console(call: Call) -> None:
    language, verbs = _CONSOLES.get(call.name, ("", ()))
    options = call.options("-c --command --execute -e --environment")
    verb, *rest = options.operands or [""]
    if verb in verbs and not throwaway.is_named_so(options.value("-e --environment")):
        given = (call.shell.read(word).text if call.node(word) else word for word in rest[:1])
        code = options.value("-c --command --execute") or "".join(given).removeprefix("-")
        shell = call.child()
        shell.options.add("console")  # its database is already connected
        languages.follow(shell, language, code or call.input())


def _look_inside(call: Call) -> None:
    """A few of these tools also run SQL, or copy files."""
    if call.name in _RUN_SQL:
        texts = [arg.partition("=")[2] if arg[:2] == "--" else arg for arg in call.args]
        if "--local" not in call.args and (wiped := wipe(";".join([*texts, call.stdin.text]))):
            call.world.endanger(f"wipe data in a database ({wiped})")
    _follow_console(call)
    shadow = call.options("--shadow-database-url").value("--shadow-database-url")
    if (
        shadow
        and shadow == call.shell.variable("DATABASE_URL")
        and not throwaway.is_named_so(shadow)
    ):
        call.world.endanger("wipe the project's database, by using it as Prisma's shadow")
    words = call.options().operands
    if found := re.match(_COPIES, " ".join([call.name, *words[:2], ""])):
        ends = words[found[0].count(" ") - 1 :][:2]
        if ends[1:] and (found["whole"] is None or network.is_remote(ends[1])):
            network.transfer(call, ends)
    elif (call.name, *call.args) == ("crontab", "-") and UNKNOWN not in call.input():
        call.world.endanger("replace every scheduled job of this user", "crontab -l")
    elif call.name == "vercel" and words[:2] == ["env", "pull"]:
        call.make([*words[2:], ".env.local"][0])
    elif call.name == "gh" and call.args[:2] == ["gist", "create"]:
        network.check_upload(call, "gist.github.com", [*call.args[2:], "-"], to_anyone=True)
