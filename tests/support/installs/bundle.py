"""The standalone bundle's archive, unpacked as a user would."""

import shutil
import subprocess
import sys

from support.app.program import ROOT


def archive():
    """The one that was last built for this system, or None."""
    system = {"darwin": "osx", "win32": "win"}.get(sys.platform, "linux")
    built = ROOT.glob(f"dist/handrail-*-{system}-*")
    return max(built, key=lambda path: path.stat().st_mtime, default=None)


def unpack(folder):
    """Gives its `handrail` command."""
    folder.mkdir(parents=True, exist_ok=True)
    if sys.platform == "win32":
        shutil.unpack_archive(archive(), folder)
        return folder / "handrail" / "bin" / "handrail.exe"
    subprocess.run(["tar", "-xmf", archive(), "-C", folder], check=True)
    inside = "Handrail.app/Contents/Resources" if sys.platform == "darwin" else "handrail"
    return folder / inside / "bin" / "handrail"
