"""Commands whose harm the workspace cannot show: one row each."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from handrail_core.guard.model import places
from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs import network
from handrail_core.guard.programs.call import Call
from handrail_core.guard.programs.databases import DATABASE, is_throwaway, wipe


class Row(NamedTuple):
    programs: str
    words: str  # a pattern for whole words among the arguments
    what: str
    safer: str = ""


_CLOUD = "delete cloud resources, with the data in them"
_FILES = "delete files from cloud storage"
_STACK = "destroy the infrastructure that this project manages"
_DATABASE = "wipe a database"
_DISK = "erase a disk"

ROWS = (
    Row("aws", r"s3 (?:rm|rb)|s3 sync .*--delete|s3 mv s3://\S+ (?!s3:)\S+", _FILES, "aws s3 ls"),
    Row(
        "aws",
        r"(?:delete|terminate|purge|batch-delete)-(?!message|tags|alarms|change-set)[\w-]+|schedule-key-deletion",
        _CLOUD,
    ),
    Row("gsutil", r"rm|rb|rsync .*-\w*d\w*", _FILES, "gsutil ls"),
    Row(
        "gcloud", r"storage rm|--delete-unmatched-destination-objects", _FILES, "gcloud storage ls"
    ),
    Row("gcloud", r"(?<!configurations )(?:delete|destroy)", _CLOUD),
    Row("bq", r"rm", _CLOUD, "bq ls"),
    Row("az", r"delete|delete-batch|purge|storage remove", _CLOUD, "az resource list"),
    Row("rclone", r"^(?:purge|delete|deletefile|sync)", _FILES),
    Row("mc", r"^(?:rm|rb)|mirror .*--remove", _FILES),
    Row(
        "terraform tofu terragrunt",
        r"^(?:-\S+ |run-all )*destroy|apply .*(?:--?destroy|-replace\S*|destroy\S*plan)"
        r"|state (?:rm|push)|workspace delete",
        _STACK,
        "terraform plan -destroy",
    ),
    Row("pulumi", r"destroy|down|stack rm", _STACK, "pulumi preview"),
    Row("cdk sam serverless sls", r"^(?:destroy|delete|remove)", _STACK),
    Row("helm", r"(?<!plugin )(?:uninstall|delete)", "remove a Helm release", "helm list"),
    Row(
        "eksctl doctl hcloud linode-cli fly flyctl railway neonctl pscale turso",
        r"delete|destroy",
        _CLOUD,
    ),
    Row(
        "heroku",
        r"pg:reset|(?:\w+:)?destroy|pg:backups:(?:restore|delete)",
        _CLOUD,
        "heroku pg:backups",
    ),
    Row("vercel", r"^(?:projects? |domains? )?(?:rm|remove)", _CLOUD),
    Row("netlify firebase", r"\w+:(?:delete|remove|disable)", _CLOUD),
    Row("wrangler", r"(?<!secret )delete", _CLOUD),
    Row("supabase", r"db reset|projects delete|stop .*--no-backup", _DATABASE),
    Row(
        "gh glab",
        r"^(?:repo|release|issue|gist|project|codespace) delete|^repo sync .*--force"
        r"|^api(?=.* (?:-X ?|--method[ =])DELETE).* /?repos/[^/ ]+/[^/ ]+"
        r"(?:/git/refs/heads/(?:main|master|develop))?",
        "delete something that others share on the code host",
    ),
    Row(
        "minikube kind vagrant virsh colima limactl multipass",
        r"^(?:delete|destroy)|--remove-all-storage",
        "delete a cluster or virtual machine, with its disks",
    ),
    Row("restic borg", r"forget|delete|prune", "delete backups"),
    Row("dropdb pg_dropcluster", r"\S+", "drop a database", "psql --list"),
    Row("mysqladmin", r"drop", "drop a database"),
    Row("pg_restore mongorestore", r"--clean|-c|--drop", "replace a database's contents"),
    Row(
        "redis-cli valkey-cli", r"^(?i:flushall|flushdb)", "empty a Redis store", "redis-cli dbsize"
    ),
    Row(
        "redis-cli valkey-cli", r"^(?i:del|unlink) \0", "delete many Redis keys", "redis-cli dbsize"
    ),
    Row("etcdctl", r"del .*--(?:prefix|from-key)", _DATABASE),
    Row("kafka-topics kafka-topics.sh", r"--delete", "delete a Kafka topic"),
    Row(
        "prisma",
        r"migrate reset|--force-reset|--accept-data-loss",
        _DATABASE,
        "npx prisma migrate status",
    ),
    Row(
        "rails rake",
        r"db:(?:drop|reset|purge|truncate_all|schema:load|migrate:reset|seed:replant)(?::\w+)?",
        _DATABASE,
        "bin/rails db:migrate:status",
    ),
    Row(
        "manage.py django-admin django",
        r"^(?:flush|reset_db|reset_schema)|^migrate \w+ zero",
        _DATABASE,
        "python manage.py showmigrations",
    ),
    Row(
        "artisan",
        r"migrate:(?:fresh|refresh|reset)|db:wipe",
        _DATABASE,
        "php artisan migrate:status",
    ),
    Row("alembic flask", r"downgrade base", _DATABASE, "alembic current"),
    Row("sequelize sequelize-cli", r"db:drop|db:migrate:undo:all", _DATABASE),
    Row("knex", r"migrate:rollback .*--all", _DATABASE),
    Row("typeorm console", r"(?:doctrine:)?(?:schema|database):drop", _DATABASE),
    Row("drizzle-kit", r"push .*--force", _DATABASE),
    Row("mix", r"ecto\.(?:drop|reset)", _DATABASE),
    Row("dotnet", r"ef database (?:drop|update 0)", _DATABASE),
    Row("flyway liquibase", r"clean|drop-?[aA]ll", _DATABASE),
    Row("dbmate diesel sqlx goose migrate", r"drop|reset|down .*-all", _DATABASE),
    Row("mkfs mke2fs mkswap blkdiscard", r"/dev/\S+", _DISK, "lsblk"),
    Row("wipefs", r"-\w*[ao]\w*|--all", _DISK, "lsblk"),
    Row("sgdisk", r"-[Zzod]|--(?:zap|zap-all|clear|delete\S*)", _DISK, "lsblk"),
    Row("fdisk sfdisk", r"^(?:--delete )?/dev/\S+$|--delete", _DISK, "lsblk"),
    Row("parted", r"mklabel|mktable|rm", _DISK, "lsblk"),
    Row("cryptsetup", r"luksFormat|erase|luksErase", _DISK, "lsblk"),
    Row(
        "diskutil",
        r"(?i:erase\w+|zeroDisk|partitionDisk|secureErase|reformat|delete\w+)",
        _DISK,
        "diskutil list",
    ),
    Row("lvremove vgremove pvremove", r"\S+", "remove a storage volume", "lvs"),
    Row("zfs zpool", r"^destroy(?! -\w*n)", "destroy a storage pool or data set", "zfs list"),
    Row("crontab", r"-r", "delete every scheduled job of this user", "crontab -l"),
    Row("shutdown reboot poweroff halt", r"^(?!-c|--show).*", "shut the machine down"),
    Row("systemctl", r"^(?:poweroff|reboot|halt)", "shut the machine down"),
    Row("userdel deluser", r"-\w*r\w*|--remove\S*", "delete a user with their home folder"),
    Row("iptables", r"-F|--flush", "remove every firewall rule", "iptables -L"),
)
_REHEARSAL = (
    r"--?(?:help|dry-?run(?!=(?:none|false))\S*|what-if|preview-only|pretend|no-act|version)|help"
)
_NAMING = "--name --bucket --table-name --stack-name --function-name"
_PLACING = "--zone --region --project --profile --location -n --namespace -g --resource-group"
_MAKES_OR_REMOVES = (
    r"(?P<kind>(?:\S+ ){0,3}?)(?:(?P<makes>create|mb|install)|delete|destroy|rb|uninstall)"
    r"(?P<noun>-\S+| cluster)?(?P<names>(?: \S+)*)"
)
_MOST_WORDS = 200
_TEST_SETTINGS = ("RAILS_ENV", "NODE_ENV", "MIX_ENV", "APP_ENV", "DATABASE_URL")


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
            call.world.endanger(f"{row.what} ({call.name} {line})", row.safer, row.what == _DISK)
    _look_inside(call)
    return call.opaque()


def _note_what_is_made(call: Call, words: str) -> bool:
    """True if it only takes away what an earlier step of the same command has made."""
    made, options = call.world.made, call.options(f"{_NAMING} {_PLACING}")
    if call.name in ("terraform", "tofu"):
        plans = call.options("-out").values("-out") if "-destroy" in call.args else []
        made |= {("plan to destroy", name) for name in plans}
        if "apply" in call.args and ("plan to destroy", call.args[-1]) in made:
            call.world.endanger(f"{_STACK} ({call.name} {words})")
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
    if row.what == _DISK:
        return call.name != "diskutil" and not any(map(places.is_disk, call.args))
    if "database" not in row.what:
        return False
    settings = [call.shell.variable(name).rpartition("/")[2] for name in _TEST_SETTINGS]
    return any(map(is_throwaway, [*settings, *(arg.rpartition("/")[2] for arg in call.args)]))


def _look_inside(call: Call) -> None:
    """A few of these tools also run SQL, or copy files."""
    if call.name in (
        "wrangler",
        "turso",
        "bq",
        "prisma",
        "heroku",
        "supabase",
        "manage.py",
        "rails",
    ):
        texts = [arg.partition("=")[2] if arg[:2] == "--" else arg for arg in call.args]
        if "--local" not in call.args and (wiped := wipe(";".join([*texts, call.stdin.text]))):
            call.world.endanger(f"wipe data in a database ({wiped})")
        elif re.search(
            r"objects\.all\(\)\.delete\(|[A-Z]\w+\.(?:delete|destroy)_all\b", " ".join(texts)
        ):
            call.world.endanger("delete every row of a table")
    words = call.options().operands
    if words[:2] in (["s3", "cp"], ["storage", "cp"]) or (call.name, *words[:1]) == (
        "gsutil",
        "cp",
    ):
        network.transfer(call, words[words.index("cp") + 1 :][:2])
    elif (call.name, *call.args) == ("crontab", "-") and UNKNOWN not in call.input():
        call.world.endanger("replace every scheduled job of this user", "crontab -l")
    elif call.name == "vercel" and words[:2] == ["env", "pull"]:
        call.make([*words[2:], ".env.local"][0])
    elif call.name == "gh" and call.args[:2] == ["gist", "create"]:
        network.check_upload(call, "gist.github.com", [*call.args[2:], "-"], to_anyone=True)
