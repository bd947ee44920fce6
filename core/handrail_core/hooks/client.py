"""The program that an agent runs for each event: `python -I -S -c … ROOT HOME AGENT`.

It forwards stdin to the app unparsed and prints the reply. Starting Python is nearly all of its
time, so the way to the app imports only the transport. It exits with 0 unless it cannot even
report its own failure, and never with 2, which blocks.
"""

import sys

from handrail_core.contracts.transport import CALLER, ask_app

if sys.platform == "win32":
    import nt as _os
else:
    import posix as _os  # loaded already, which `os` is not


def main() -> None:
    code = 1
    try:
        home, agent = sys.argv[2:4]
        payload = sys.stdin.buffer.read()
        try:
            reply = ask_app(home, agent, payload)
        except (OSError, ValueError):
            reply = _decide_here(home, agent, payload)
        sys.stdout.buffer.write(reply)
        sys.stdout.buffer.flush()
        code = 0
    finally:  # never break the agent, nor keep it waiting while Python clears up
        vars(_os)["_exit"](code)  # Windows has it, though its type stubs do not


def _decide_here(home: str, agent: str, payload: bytes) -> bytes:
    """Where the app gives no decision, run the very code that it would have run."""
    import gc
    import os
    import site

    gc.disable()  # loading modules makes many objects and no garbage
    environment = dict(os.environ) | {CALLER: str(os.getppid())}
    os.environ["HANDRAIL_HOME"] = home
    try:
        site.main()  # -S left the installed libraries off the path
        from handrail_core.runtime.dispatch import answer

        return answer(agent, payload, environment)
    except Exception as error:
        from handrail_core.agents.calls import failure

        return failure.report(agent, payload, error)
