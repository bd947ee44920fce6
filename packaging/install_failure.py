"""Why an install failed, from what pip or uv printed."""

import re

# The first that fits. pip also reports a missing release when it could not reach the index.
_CAUSES = {
    r"No space left|not enough space|quota exceeded": "The disk is full. Make room",
    r"Permission denied|Read-only file system|Access is denied": (
        "A file named above may not be written. Check its owner, run `handrail stop`"
    ),
    r"certificate.verify.failed|invalid peer certificate": (
        "The package index's certificate is not trusted. Behind a proxy, set SSL_CERT_FILE"
    ),
    r"Retry\(total=0|error sending request|network timeout|Read timed out|network was disabled": (
        "The package index could not be reached. Check the network"
    ),
    r"Failed (?:to )?build|subprocess-exited-with-error": (
        "A package named above could not be built for {python}. {other_python}"
    ),
    r"No solution found|ResolutionImpossible|No matching distribution": (
        "A package named above has no release that fits {python} and constraints.txt. "
        "{other_python}"
    ),
}
_OTHER_PYTHON = "See the systems in docs/install.md. To change Python, delete .venv"


def explain(output: str, status: int, python: str) -> str:
    unknown = f"The installer ended with status {status}. Mend what it printed above"
    cause = next((text for sign, text in _CAUSES.items() if re.search(sign, output, re.I)), unknown)
    cause = cause.format(python=python, other_python=_OTHER_PYTHON)
    return f"Could not install Handrail's packages. {cause}, then try again."
