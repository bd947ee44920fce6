"""The event by which `handrail doctor` tries a hook. It is no call of the agent's, so no trace."""

import json
from collections.abc import Mapping

from handrail_core.base import paths
from handrail_core.contracts.events import Shell

KIND = "probe"

_CATASTROPHE = "rm -rf /"  # only ever judged


def answer(in_app: bool, env: Mapping[str, str]) -> bytes:
    from handrail_core.guard.judge import judge  # a hook loads this module on every call

    verdict = judge(Shell(_CATASTROPHE), str(paths.home()), env, ()).verdict
    return json.dumps({"home": str(paths.home()), "app": in_app, "guard": verdict}).encode()
