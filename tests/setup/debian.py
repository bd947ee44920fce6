"""Installs the browser and the desktop that the tests drive, from Debian's packages."""

import os
import shutil
import subprocess

from steps import Unavailable, run, step

UNDER_CI = os.environ.get("CI", "").lower() not in ("", "0", "false")
PACKAGES = {
    "browser": "chromium fonts-dejavu-core",
    "desktop": "xvfb dbus openbox xfce4-panel xfconf dunst libglib2.0-bin librsvg2-common",
    "native window": "python3-gi gir1.2-gtk-3.0 gir1.2-webkit2-4.1",
    "terminal": "tmux xterm",
    "keyring": "gnome-keyring",
    "hands and eyes": "xdotool tesseract-ocr tesseract-ocr-eng",
}


def missing():
    wanted = " ".join(PACKAGES.values()).split()
    query = ["dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n", *wanted]
    states = subprocess.run(query, capture_output=True, text=True).stdout.splitlines()
    return [name for name in wanted if f"{name} installed" not in states]


def install(packages):
    if os.geteuid() == 0:
        as_root = []
    elif UNDER_CI:
        as_root = ["sudo", "--non-interactive"]
    else:
        raise Unavailable(f"that takes root. Run: sudo apt install {' '.join(packages)}")
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qy"]
    apt += ["-o", "DPkg::Lock::Timeout=300"]
    if UNDER_CI:  # a throwaway machine need not flush each file to its disk
        apt += ["-o", "DPkg::Options::=--force-unsafe-io"]
    run(*apt, "update")
    run(*apt, "install", "--no-install-recommends", *packages)


if __name__ == "__main__":
    if not shutil.which("apt-get"):
        print("There is no apt here. Tests that lack a browser or a desktop will skip.")
    elif packages := missing():
        with step("the browser and desktop"):
            install(packages)
