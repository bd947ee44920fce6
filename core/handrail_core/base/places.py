"""What a path's name and place say about it. Paths are absolute, with forward slashes."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import cached_property

_SYSTEM = (
    r"(?i)/|/(?:private/)?(?:bin|boot|dev|etc|home|lib\w*|opt|root|sbin|srv|usr|var|Applications"
    r"|Library|System|Users|Volumes|mnt|media)|/usr/(?:s?bin|lib\w*|local|share)|/var/lib"
    r"|/(?:home|Users)/[^/]+|(?:[a-z]:|/mnt/[a-z])(?:/|/Windows(?:/System32)?|/Program ?[^/]+"
    r"|/Users(?:/[^/]+)?)?"
)
_SERVICE_DATA = (
    r"(?i)(?:/var/lib|/usr/local/var|/opt/homebrew/var)/(?:postgres|pgsql|mysql|maria|mongo|redis"
    r"|docker|elastic|etcd|clickhouse|influx|rabbitmq|kubelet|libvirt|dpkg(?!/lock)|rpm)"
    r"(?!.*\.(?:pid|lock)$).*|/var/(?:www|backups|mail)(?:/[^/]+)?|/boot/.*"
    r"|/etc/(?:passwd|shadow|group|sudoers|fstab|hosts|ssh|nginx|letsencrypt|systemd)"
)
_DISK = r"(?i)/dev/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|md\d|dm-|mapper/)|//\./PhysicalDrive"
_HOME_CACHES = (
    r"(?:\.cache|\.npm|\.pnpm-store|\.yarn/(?:berry/)?cache|\.bun/install|\.cargo/(?:registry|git)"
    r"|\.m2/repository|\.gradle/(?:caches|daemon|wrapper)|\.ivy2/cache|\.nuget/packages|go/pkg"
    r"|\.node-gyp|\.ccache|\.pub-cache|\.cocoapods|\.composer/cache|\.conda/pkgs|\.rustup/toolchains"
    r"|\.nvm/versions|\.pyenv/versions|\.local/share/(?:pnpm|virtualenvs|uv)|\.kube/cache"
    r"|Library/(?:Caches|Logs|pnpm|Developer/Xcode/DerivedData)"
    r"|AppData/(?:Local|Roaming)/(?:Temp|npm-cache|\w+/[Cc]ache))(?:/|$)"
)
_SYSTEM_CACHES = (
    r"(?:/private)?/(?:var/(?:cache|log|run|lock|lib/apt/lists)|run|proc|sys|dev)(?:/|$)"
)
_TEMP_FOLDERS = ("/tmp", "/var/tmp", "/var/folders", "/dev/shm")


def slashed(path: str) -> str:
    """One spelling for Windows paths: `C:\\a` and Git Bash's `/c/a` are both `C:/a`."""
    if os.name == "nt":
        path = re.sub(r"^/(\w)(?:/|$)", r"\1:/", path.replace("\\", "/"))
    if path[1:3] in (":/", ":\\"):
        return path[0].upper() + path[1:].replace("\\", "/")
    return path


def join(folder: str, name: str) -> str:
    name = slashed(name)
    return name if name[1:3] == ":/" else posixpath.join(folder, name)


def real(path: str) -> str:
    try:
        return slashed(os.path.realpath(slashed(path)))
    except ValueError:  # no file can have that name
        return slashed(path.encode(errors="replace").decode().replace("\0", "?"))


def within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def lineage(path: str) -> Iterator[str]:
    """The path, then each folder above it."""
    yield path
    while "/" in path.rstrip("/"):
        path = path.rpartition("/")[0]
        yield path if "/" in path else f"{path}/"


def relative_lineage(relative: str) -> Iterator[str]:
    """The same inside a repository, where "" is its root."""
    while relative:
        yield relative
        relative = relative.rpartition("/")[0]
    yield ""


def is_system(path: str) -> bool:
    return bool(re.fullmatch(_SYSTEM, path))


def is_service_data(path: str) -> bool:
    return bool(re.fullmatch(_SERVICE_DATA, path))


def is_device(path: str) -> bool:
    return path.startswith("/dev/") and not path.startswith("/dev/shm/")


def is_disk(path: str) -> bool:
    return bool(re.match(_DISK, path))


class Places:
    """The agent's home and temp folders, which need not be the app's."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self.home = real(env.get("HOME") or env.get("USERPROFILE") or os.path.expanduser("~"))
        self._named_temps = [env[name] for name in ("TMPDIR", "TEMP", "TMP") if env.get(name)]

    @cached_property
    def temps(self) -> list[str]:
        return [real(folder) for folder in (*self._named_temps, *_TEMP_FOLDERS)]

    def is_temp(self, path: str) -> bool:
        """A home folder stays personal even if it lies under a temp folder."""
        personal = within(path, self.home)
        return any(
            within(path, temp) and not (personal and within(self.home, temp)) for temp in self.temps
        )

    def is_cache(self, path: str) -> bool:
        if within(path, self.home):
            return bool(re.match(_HOME_CACHES, path[len(self.home) + 1 :]))
        return bool(re.match(_SYSTEM_CACHES, path))

    def show(self, path: str, cwd: str) -> str:
        if within(path, cwd) and path != cwd:
            return path[len(cwd) :].lstrip("/")
        return f"~{path[len(self.home) :]}" if within(path, self.home) else path
