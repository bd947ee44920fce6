"""`apply_patch`, which some agents offer as a command in their shell."""

from handrail_core.contracts import patches
from handrail_core.guard.model.stream import Status
from handrail_core.guard.programs.call import Call


def apply_patch(call: Call) -> Status:
    for command in patches.read(call.args[0] if call.args else call.input()).whole():
        call.run(command)
    return None
