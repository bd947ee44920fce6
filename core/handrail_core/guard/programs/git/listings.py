"""Git's lists and patches, for when a command feeds them to something else."""

import re

from handrail_core.guard.model.repository import Repository
from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs.call import Call
from handrail_core.guard.programs.git.pathspecs import matcher

# Git is asked only if every option is one of these, none of which writes or runs anything.
_HARMLESS = {
    "status": "--porcelain -s --short -u -n -o -a -l -z --untracked-files --ignored",
    "ls-files": "-o --others -m --modified -d --deleted -i --ignored -c --cached -z --directory "
    "--exclude-standard --full-name --error-unmatch",
    "check-ignore": "-q --quiet",
    "rev-parse": "--show-toplevel --abbrev-ref --short --verify --git-dir -q --quiet "
    "--git-path --git-common-dir --absolute-git-dir",
    "ls-tree": "-r -d -z --name-only --full-name",
    "grep": "-l -L -z -i -w -E -F -I --name-only --files-with-matches",
    "for-each-ref": "--format --merged --no-merged --sort",
    "diff": "--name-only --name-status --cached --staged --diff-filter -z --relative",
}
_ONLY_NAMES = (
    r"--name-only|--no-commit-id|--(?:pretty|format)=(?:format:)?|-r|-n?\d*|--|[^-\0][^\0]*"
)
_SETTINGS = ("-c", "diff.autoRefreshIndex=false", "-c", "color.ui=never")


def names(call: Call, repository: Repository) -> Status:
    harmless = all(name in _HARMLESS[call.name].split() for name, _ in call.options().given)
    harmless &= call.name != "grep" or call.options().has("-l -L --name-only --files-with-matches")
    extra = ("--no-ext-diff", "--no-textconv") if call.name == "diff" else ()
    answer = None
    if asked := harmless and not any(UNKNOWN in arg for arg in call.args):
        answer = repository.attempt(*_SETTINGS, call.name, *extra, *call.args, cwd=call.path("."))
    call.stdout.write(UNKNOWN if answer is None else answer.replace("\0", "\n"))
    is_test = call.name == "check-ignore" or "--error-unmatch" in call.args
    return answer is not None if is_test and asked and not call.world.surprises else None


def changed_by(call: Call, repository: Repository) -> Status:
    """The files that some commits touch."""
    plain = all(re.fullmatch(_ONLY_NAMES, arg) for arg in call.args) and "--name-only" in call.args
    quiet = ["--no-show-signature"] if call.name != "diff-tree" else []
    arguments = (*_SETTINGS, call.name, *quiet, "--no-ext-diff", "--no-textconv", *call.args)
    answer = repository.attempt(*arguments, cwd=call.path(".")) if plain else None
    call.stdout.write(UNKNOWN if answer is None else answer)
    return None


def diff(call: Call, repository: Repository) -> Status:
    options, index = call.options("--output -U"), repository.index
    if options.has("--name-only --name-status"):
        return names(call, repository)
    paths = options.after_dashes or [word for word in options.operands if call.node(word)]
    revisions = [word for word in options.operands if word not in paths]
    changed = index.modified(matcher(call, repository, paths))
    if len(revisions) > 1 or any(".." in word for word in revisions):
        tree = {}
    elif options.has("--cached --staged"):
        tree = {name: index.staged[name] for name in changed if name in index.staged}
    else:
        only_staged = {name for name, code in repository.edits.items() if code[1] == " "}
        tree = index.capture(name for name in changed if revisions or name not in only_staged)
    if options.has("--quiet --exit-code"):
        return None if revisions not in ([], ["HEAD"]) or call.disk.written else not tree
    out = call.write(options.value("--output")) if options.has("--output") else call.stdout
    out.write(UNKNOWN)
    if not options.has("--stat --numstat --shortstat --summary --check"):
        out.holds += filter(None, tree.values())  # a patch keeps the edits
    return None


def archive(call: Call, repository: Repository) -> Status:
    options = call.options("-o --output --format --prefix")
    out = call.write(options.value("-o --output")) if options.has("-o --output") else call.stdout
    out.write(UNKNOWN)
    names = filter(matcher(call, repository, options.operands[1:]), repository.edits)
    out.members = [options.value("--prefix") + name for name in names]
    return None
