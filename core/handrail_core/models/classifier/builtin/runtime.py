"""Whether this machine can run the built-in model. pyproject.toml leaves onnxruntime out of an
install wherever it has no wheel."""

import platform
from importlib.util import find_spec

from handrail_core.base.errors import ClassifierError


def is_here() -> bool:
    return find_spec("onnxruntime") is not None


def why_missing() -> str:
    """The cause and the next step, or nothing if the model can run."""
    if is_here():
        return ""
    lead = "The built-in model is not available on this machine, since onnxruntime, which runs it,"
    system, newest = "", 14
    if platform.system() == "Darwin":
        release = int(platform.release().partition(".")[0])  # 22 is macOS 13
        if release < 22:
            return f"{lead} needs macOS 13 or newer. Choose a System One server instead."
        if platform.machine() != "arm64":
            system, newest = " on an Intel Mac", 13
        elif release == 22:
            system, newest = " on macOS 13", 13
    minor = int(platform.python_version_tuple()[1])
    if minor <= newest:
        return f"{lead} is not installed. Install Handrail again."
    return (
        f"{lead} has no build for Python 3.{minor}{system}. "
        f"Install Handrail with Python 3.{newest}, or choose a System One server."
    )


def require() -> None:
    if why := why_missing():
        raise ClassifierError(why)
