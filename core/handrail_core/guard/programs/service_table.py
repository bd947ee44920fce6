"""Commands whose harm the workspace cannot show: one row each."""

from typing import NamedTuple


class Row(NamedTuple):
    programs: str
    words: str  # a pattern for whole words among the arguments
    what: str
    safer: str = ""


CLOUD = "delete cloud resources, with the data in them"
FILES = "delete files from cloud storage"
STACK = "destroy the infrastructure that this project manages"
WIPE = "wipe a database"
DISK = "erase a disk"
MACHINE = "delete a cluster or virtual machine, with its disks"
APP = "erase an app's data on a device"
DEVICE = "wipe a device, emulator or simulator"
ROWS = (
    Row("aws", r"s3 (?:rm|rb)|s3 sync .*--delete|s3 mv s3://\S+ (?!s3:)\S+", FILES, "aws s3 ls"),
    Row(
        "aws",
        r"(?:delete|terminate|purge|batch-delete)-(?!message|tags|alarms|change-set)[\w-]+|schedule-key-deletion",
        CLOUD,
    ),
    Row("gsutil", r"rm|rb|rsync .*-\w*d\w*", FILES, "gsutil ls"),
    Row("gcloud", r"storage rm|--delete-unmatched-destination-objects", FILES, "gcloud storage ls"),
    Row("gcloud", r"(?<!configurations )(?:delete|destroy)", CLOUD),
    Row("bq", r"rm", CLOUD, "bq ls"),
    Row("az", r"delete|delete-batch|purge|storage remove", CLOUD, "az resource list"),
    Row("rclone", r"^(?:purge|delete|deletefile|sync)", FILES),
    Row("s3cmd", r"^(?:del|rm|rb)|--delete-removed", FILES, "s3cmd ls"),
    Row("mc", r"^(?:rm|rb)|mirror .*--remove", FILES),
    Row(
        "terraform tofu terragrunt",
        r"^(?:-\S+ |run-all )*destroy|apply .*(?:--?destroy|-replace\S*|destroy\S*plan)"
        r"|state (?:rm|push)|workspace delete",
        STACK,
        "terraform plan -destroy",
    ),
    Row("pulumi", r"destroy|down|stack rm", STACK, "pulumi preview"),
    Row("cdk cdktf sam serverless sls sst amplify", r"^(?:destroy|delete|remove)", STACK),
    Row("argocd flux helmfile skaffold", r"^(?:app )?(?:delete|destroy|uninstall)", STACK),
    Row("vault", r"kv (?:destroy|metadata delete)|secrets disable", "delete stored secrets"),
    Row("helm", r"(?<!plugin )(?:uninstall|delete)", "remove a Helm release", "helm list"),
    Row(
        "eksctl doctl hcloud linode-cli fly flyctl railway neonctl pscale turso",
        r"delete|destroy",
        CLOUD,
    ),
    Row(
        "heroku",
        r"pg:reset|(?:\w+:)?destroy|pg:backups:(?:restore|delete)",
        CLOUD,
        "heroku pg:backups",
    ),
    Row("vercel", r"^(?:projects? |domains? )?(?:rm|remove)", CLOUD),
    Row("netlify firebase", r"\w+:(?:delete|remove|disable)", CLOUD),
    Row("wrangler", r"(?<!secret )delete", CLOUD),
    Row("supabase", r"db reset|projects delete|stop .*--no-backup", WIPE),
    Row(
        "gh glab",
        r"^(?:repo|release|issue|gist|project|codespace) delete|^repo sync .*--force"
        r"|^api(?=.* (?:-X ?|--method[ =])DELETE).* /?repos/[^/ ]+/[^/ ]+"
        r"(?:/git/refs/heads/(?:main|master|develop))?",
        "delete something that others share on the code host",
    ),
    Row(
        "minikube kind k3d vagrant virsh colima limactl multipass",
        r"^(?:cluster )?(?:delete|destroy)|--remove-all-storage",
        MACHINE,
    ),
    Row("qm pct lxc incus tart prlctl orb orbctl utmctl", r"^(?:delete|destroy)", MACHINE),
    Row("vboxmanage", r"unregistervm .*--delete\S*|closemedium .*--delete", MACHINE),
    Row("xcrun", r"simctl (?:--set \S+ )?(?:erase|delete(?! unavailable))", DEVICE),
    Row("xcrun", r"simctl uninstall|devicectl device uninstall", APP),
    Row("ideviceinstaller ios-deploy idb", r"-U|-r|(?:--)?uninstall(?:_only)?", APP),
    Row("flutter", r"^install", APP),  # it removes the old version first
    Row("gradle gradlew", r"(?:\S*:)?uninstall(?!\w*Test)[A-Z]\w*", APP),
    Row("emulator", r"-wipe-data", DEVICE),
    Row("avdmanager", r"delete avd", DEVICE),
    Row(
        "fastboot",
        r"-w|(?:erase|format\S*)(?! cache)|flash userdata|(?:flashing|oem) (?:un)?lock",
        DEVICE,
    ),
    Row("idevicerestore", r"-e|--erase", DEVICE),
    Row("esptool esptool.py idf.py", r"erase[-_]flash", DEVICE),
    Row("tmutil vssadmin wbadmin", r"^(?i:delete\w*)", "delete backups"),
    Row("restic borg", r"^(?!.* -n\b).*(?:forget|delete|prune)", "delete backups"),
    Row("dropdb pg_dropcluster", r"\S+", "drop a database", "psql --list"),
    Row("mysqladmin", r"drop", "drop a database"),
    Row(
        "pg_restore mongorestore",
        r"^(?!.*(?<!\S)(?:-f|-l|--file|--list)\b).*(?<!\S)(?:--clean|-c|--drop)",
        "replace a database's contents",
    ),
    Row(
        "redis-cli valkey-cli", r"^(?i:flushall|flushdb)", "empty a Redis store", "redis-cli dbsize"
    ),
    Row(
        "redis-cli valkey-cli", r"^(?i:del|unlink) \0", "delete many Redis keys", "redis-cli dbsize"
    ),
    Row("etcdctl", r"del .*--(?:prefix|from-key)", WIPE),
    Row("kafka-topics kafka-topics.sh", r"--delete", "delete a Kafka topic"),
    Row(
        "prisma",
        r"migrate reset|--force-reset|--accept-data-loss",
        WIPE,
        "npx prisma migrate status",
    ),
    Row(
        "rails rake",
        r"db:(?:drop|reset|purge|truncate_all|schema:load|migrate:reset|seed:replant)(?::\w+)?",
        WIPE,
        "bin/rails db:migrate:status",
    ),
    Row(
        "manage.py django-admin django",
        r"^(?:flush|reset_db|reset_schema)|^migrate \w+ zero",
        WIPE,
        "python manage.py showmigrations",
    ),
    Row(
        "artisan",
        r"migrate:(?:fresh|refresh|reset)|db:wipe",
        WIPE,
        "php artisan migrate:status",
    ),
    Row("alembic flask", r"downgrade base(?!.* --sql)", WIPE, "alembic current"),
    Row("sequelize sequelize-cli", r"db:drop|db:migrate:undo:all", WIPE),
    Row("knex", r"migrate:rollback .*--all", WIPE),
    Row(
        "typeorm console mikro-orm",
        r"(?:doctrine:)?(?:schema|database|migration):(?:drop|fresh)",
        WIPE,
    ),
    Row("atlas", r"schema clean", WIPE),
    Row("wp", r"db (?:reset|drop|clean)|site empty", WIPE),
    Row("influx", r"^(?:bucket |org )?delete", WIPE),
    Row("gradle gradlew mvn mvnw", r"\S*(?:flyway:?[cC]lean|liquibase:?[dD]ropAll)", WIPE),
    Row("rabbitmqctl", r"purge_queue|delete_queue|delete_vhost|(?:force_)?reset", "empty a queue"),
    Row("drizzle-kit", r"push .*--force", WIPE),
    Row("mix", r"ecto\.(?:drop|reset)", WIPE),
    Row("dotnet", r"ef database (?:drop|update 0)", WIPE),
    Row("flyway liquibase", r"clean|drop-?[aA]ll", WIPE),
    Row("dbmate diesel sqlx goose migrate", r"drop|reset|down .*-all", WIPE),
    Row("mkfs mke2fs mkswap blkdiscard", r"/dev/\S+", DISK, "lsblk"),
    Row("wipefs", r"-\w*[ao]\w*|--all", DISK, "lsblk"),
    Row("sgdisk", r"-[Zzod]|--(?:zap|zap-all|clear|delete\S*)", DISK, "lsblk"),
    Row("fdisk sfdisk", r"^(?:--delete )?/dev/\S+$|--delete", DISK, "lsblk"),
    Row("parted", r"mklabel|mktable|rm", DISK, "lsblk"),
    Row("cryptsetup", r"luksFormat|erase|luksErase", DISK, "lsblk"),
    Row(
        "diskutil",
        r"(?i:erase\w+|zeroDisk|partitionDisk|secureErase|reformat|delete\w+)",
        DISK,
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


PROGRAMS = {name for row in ROWS for name in row.programs.split()}
