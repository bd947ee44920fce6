"""Installs oxlint, which lints our JavaScript, in .cache/oxlint. It needs npm."""

import shutil

from steps import fill, run

PIN = "oxlint@1.100.0"


def install(folder):
    npm = shutil.which("npm") or "npm"  # on Windows it is npm.cmd
    run(npm, "install", "--ignore-scripts", "--no-audit", "--prefix", folder, PIN)


if __name__ == "__main__":
    fill("oxlint", PIN, "the JavaScript linter", install)
