"""Version control other than git. What it has saved is not looked up, so any discard asks."""

import re

from handrail_core.guard.model.stream import Status
from handrail_core.guard.programs.call import Call

_EDITS = "discard uncommitted edits"
_UNTRACKED = "delete files that are not under version control"
_HISTORY = "delete saved versions"
_CLEAN = r".* (?:-[a-zA-Z]*C\w*|--clean)"
# Programs, how their arguments start, what that does, and a command to look first.
_DISCARDS = (
    ("hg chg sl", r"(?:purge|clean)(?!.* (?:-p|--print0?)\b)", _UNTRACKED, "status"),
    ("hg chg sl", rf"revert(?:{_CLEAN}|.* --no-backup)", _EDITS, "status"),
    ("hg chg sl", rf"(?:up|update|co|checkout|goto){_CLEAN}", _EDITS, "status"),
    ("hg chg sl", r"(?:rm|remove)(?!.* -\w*A).* (?:-f|--force)", _EDITS, "status"),
    (
        "hg chg sl",
        r"strip.* (?:--no-backup|-f|--force)|shelve.* (?:-d|--delete|--cleanup)",
        _HISTORY,
        "log",
    ),
    ("svn", r"revert|(?:rm|del|delete|remove)(?!.* --keep-local).* --force", _EDITS, "status"),
    ("svn", r"cleanup.* --remove-(?:unversioned|ignored)", _UNTRACKED, "status --no-ignore"),
    ("bzr brz", r"clean-tree", _UNTRACKED, "status"),
    ("bzr brz", r"revert.* --no-backup|shelve.* --destroy", _EDITS, "status"),
    ("fossil", r"clean(?!.* -n\b)", _UNTRACKED, "extras"),
    ("fossil", r"(?:co|checkout).* (?:-f|--force)", _EDITS, "changes"),
    ("p4", r"revert(?!.* -[akn]\b)|clean(?!.* -n\b)|sync(?!.* -n\b).* -f", _EDITS, "opened"),
    ("p4", r"obliterate.* -y|shelve.* -d", _HISTORY, "changes"),
    ("cvs", rf"(?:up|update){_CLEAN}", _EDITS, "status"),
    ("darcs", r"revert|obliterate|clean", _EDITS, "whatsnew"),
    ("jj", r"op(?:eration)? abandon|util gc.* --expire[ =]now", _HISTORY, "op log"),
    ("dvc", r"gc|destroy|exp (?:remove|gc)|remove.* --outs", _HISTORY, "status --cloud"),
    ("dvc", r"(?:checkout|pull).* (?:-f|--force)", _EDITS, "status"),
)
_VALUES = "--repository --cwd --cd --config --username --password -c -p -u -d"


def discard(call: Call) -> Status:
    options = call.options(_VALUES + " -R" * (call.name != "svn"), stop=True)
    if not {"--help", "-h", "--dry-run", "--dry"}.isdisjoint(call.args):
        return call.opaque()
    line = " ".join("…" if " " in word else word for word in options.operands[:50])
    for programs, words, what, look in _DISCARDS:
        if call.name in programs.split() and re.match(rf"(?:{words})(?!\S)", line):
            call.world.endanger(f"{what} ({call.name} {line})", f"{call.name} {look}")
            if what != _HISTORY:
                named = [word for word in options.operands[1:] if call.node(word)]
                for word in named or [options.value("-R --repository --cwd --cd") or "."]:
                    call.doubt(word)
    return call.opaque()
