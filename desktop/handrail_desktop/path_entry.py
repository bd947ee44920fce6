"""Putting `handrail` on the user's PATH: a link, and a line for a shell that lacks its folder."""

import os
import stat
import sys
from pathlib import Path

from handrail_core.base import own_command, paths
from handrail_core.base.errors import HandrailError
from handrail_core.base.files import write_atomically
from handrail_desktop import entry_formats

_LINE = 'export PATH="$HOME/.local/bin:$PATH" # added by Handrail\n'  # fish takes this form too
_LINKED = "linked"
_LOGIN_FILES = (".bash_profile", ".bash_login", ".profile")  # bash reads the first that exists


def plan() -> list[str]:
    """What `add` would do, in sentences. Empty if there is nothing to do."""
    if own_command.is_on_path():
        return []
    link, steps = own_command.link(), []
    if other := own_command.found() or _other_at(link):
        raise HandrailError(
            f"{paths.shorten(other)} is another program, or another copy of Handrail. "
            "Remove it, and run `handrail link`."
        )
    if not own_command.is_ours(link):
        steps.append(f"Create {paths.shorten(link)}, a link to {paths.shorten(_program())}.")
    if profile := _profile_to_change():
        steps.append(f"Add a line to {paths.shorten(profile)}: `{_LINE.strip()}`")
    return steps


def add() -> None:
    if not plan():
        return
    link = own_command.link()
    paths.folder("connect")
    _note().touch(mode=0o600)
    if not own_command.is_ours(link):
        with entry_formats.changing(link):
            _make_link(link)
        _note().write_text(_LINKED)
    if profile := _profile_to_change():
        with entry_formats.changing(profile):
            profile.parent.mkdir(parents=True, exist_ok=True)
            is_ended = _content(profile)[-1:] in (b"", b"\n")
            with profile.open("a", encoding="utf-8") as file:
                file.write(_LINE if is_ended else f"\n{_LINE}")


def remove() -> bool:
    """Takes back what `add` did. False if it did nothing: an installer's own link stays."""
    if not _note().exists():
        return False
    link = own_command.link()
    with entry_formats.changing(link):
        if _note().read_text() == _LINKED and not _other_at(link):
            link.unlink(missing_ok=True)
    for profile in _profiles():
        with entry_formats.changing(profile):
            _remove_line(profile)
    _note().unlink()
    return True


def _make_link(link: Path) -> None:
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)  # left by a copy that has moved
    if os.name == "nt":
        program = str(_program()).replace("%", "%%")
        link.write_text(f'@"{program}" %*\n', "oem")  # as cmd reads it
    else:
        link.symlink_to(_program())


def _note() -> Path:
    """It exists once `add` has changed anything, and says whether the link is ours."""
    return paths.home() / "connect" / "on-path"


def _program() -> Path:
    if program := own_command.program():
        return program
    raise HandrailError("This copy has no command to link to. Install Handrail again.")


def _other_at(link: Path) -> Path | None:
    return link if link.exists() and not own_command.is_ours(link) else None


def _profile_to_change() -> Path | None:
    folders = map(Path, own_command.users_path().split(os.pathsep))
    if os.name == "nt" or own_command.link().parent in folders:
        return None
    zsh, fish, bashrc, *login = _profiles()
    at_login = next(filter(Path.exists, login), login[-1])
    bash = at_login if sys.platform == "darwin" else bashrc  # its terminals start login shells
    shell = Path(os.environ.get("SHELL", "")).name
    profile = {"zsh": zsh, "fish": fish, "bash": bash}.get(shell, login[-1])
    return None if _LINE.encode() in _content(profile) else profile


def _profiles() -> list[Path]:
    home = Path.home()
    config = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    return [
        Path(os.environ.get("ZDOTDIR") or home, ".zshrc"),
        config / "fish" / "conf.d" / "handrail.fish",
        *(home / name for name in (".bashrc", *_LOGIN_FILES)),
    ]


def _content(profile: Path) -> bytes:
    return profile.read_bytes() if profile.is_file() else b""


def _remove_line(profile: Path) -> None:
    before = _content(profile)
    if (after := before.replace(_LINE.encode(), b"")) == before:
        return
    if after or profile.is_symlink():
        write_atomically(profile, after, stat.S_IMODE(profile.stat().st_mode))
    else:
        profile.unlink()
