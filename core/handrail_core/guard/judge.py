"""Parse, find the effects, ask whether the work is saved, and give a verdict."""

import contextlib
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from handrail_core.base import places
from handrail_core.contracts.events import Edit, Shell, Verdict
from handrail_core.guard import limits, rules
from handrail_core.guard.model.world import LookCloser, World
from handrail_core.settings.quick import Rule

if TYPE_CHECKING:
    from handrail_core.guard.bash.shell import Shell as Bash
    from handrail_core.guard.model.history import LostCommits
    from handrail_core.guard.model.losses import LostFile

_LAST_LOOK_SECONDS = 0.1
_DESTRUCTIVE = (
    r"(?i)(?<![\w-])(?:rm|unlink(?:Sync)?|shred|rimraf|rmtree|rmSync|remove-item|del /\w|rd /s"
    r"|rmdir /s|mkfs|wipefs|truncate|dropdb|drop (?:table|database|schema)|flush(?:all|db)|destroy"
    r"|--?delete|delete from|dd [^\n]{0,200}of=\S*|os\.remove|down [^\n]{0,80}-v(?:olumes)?"
    r"|git [^\n]{0,80}(?:--hard|clean|restore|checkout (?:--|\.|-f)|stash (?:drop|clear)|-D"
    r"|--force|push -f))(?![a-z_])"
)


class Judgement(NamedTuple):
    verdict: Verdict = "pass"
    reason: str = ""
    files: Sequence["LostFile"] = ()
    commits: Sequence["LostCommits"] = ()
    removed: Sequence[str] = ()  # all that goes with the lost files
    staged: Mapping[str, list[str]] = {}  # by repository, those with a second version in its index
    only_files: bool = False  # whether lost files are all that is wrong
    is_only_unsure: bool = False  # whether it would pass, but for names that cannot be known
    is_dangerous: bool = False  # whether it does harm that no copy can mend
    written: Mapping[str, set[str]] = {}  # each with the files whose content it takes over
    mentioned: Sequence[str] = ()
    strangers: Sequence[str] = ()  # programs that no rule knows
    blind: str = ""  # why the guard could not see all that is at stake
    lacks_access: bool = False  # whether a process with the agent's access might see more


def judge(
    shell: Shell, cwd: str, env: Mapping[str, str], user_rules: Sequence[Rule] = ()
) -> Judgement:
    """Reads the disk and asks git. It changes nothing, and runs no part of the command."""
    from handrail_core.guard.bash.shell import Shell as Bash  # an edit needs no parser

    deadline = limits.TimeLimit(limits.SECONDS)
    project = places.real(cwd)
    rule_for = rules.matcher(user_rules)
    cwd = places.real(places.join(cwd, shell.cwd)) if shell.cwd else project
    world = World(env, deadline, rule_for)
    try:
        with contextlib.suppress(LookCloser):
            _follow(Bash(world, cwd, env), shell)
            found = _weigh(world, cwd)
            if found.commits or any(file.effect.rule or not file.spared for file in found.files):
                world.needs_facts()  # a later step may have saved them
            if not _is_all_guessed(found):
                return found
        world = World(env, deadline, rule_for, thorough=True)
        _follow(Bash(world, cwd, env), shell)
        if not _is_all_guessed(found := _weigh(world, cwd)):
            return found
        # A guess that takes a file hides what a later step is known to do to it.
        sure = World(env, deadline, rule_for, thorough=True)
        sure.guesses = False
        _follow(Bash(sure, cwd, env), shell)
        known = _weigh(sure, cwd)
        return found._replace(is_only_unsure=known.verdict == "pass" and not known.blind)
    except limits.Unreadable as error:
        cause = str(error)
    except RecursionError:
        cause = "it is nested too deeply"
    except Exception as error:  # a fault in the guard must not wave a deletion through
        cause = f"the guard failed on it with {type(error).__name__}"
    return _unsure(world, cwd, shell.command, cause)


def judge_edit(edit: Edit, cwd: str, env: Mapping[str, str]) -> Judgement:
    """An agent's editing tools have their own checks, so only Handrail's files are watched."""
    world = World(env, limits.TimeLimit(limits.SECONDS))
    for name in edit.paths:
        path = world.disk.resolve(places.join(places.slashed(cwd), name))
        world.protect(path)
        missing = (above for above in places.lineage(path) if not world.disk.get(above))
        world.disk.written |= dict.fromkeys([path, *missing])
    return _weigh(world, cwd)


def _is_all_guessed(found: Judgement) -> bool:
    hows = {file.effect.how for file in found.files if not file.spared}
    return found.only_files and not found.blind and hows == {"guess"}


def _follow(bash: "Bash", shell: Shell) -> None:
    if len(shell.command) > limits.LARGEST_COMMAND:
        raise limits.Unreadable("it is longer than 1 MB")
    bash.world.start = bash.cwd
    if bash.world.env.get("SHELL", "").endswith("zsh"):
        bash.options.add("globstar")
    if shell.language == "bash":
        bash.script(shell.command)
    else:
        from handrail_core.guard import languages

        languages.follow(bash, shell.language, shell.command)


def _weigh(world: World, cwd: str) -> Judgement:
    found = Judgement(
        written=_written(world), mentioned=world.mentioned, strangers=sorted(world.strangers)
    )
    if world.effects or world.risks or world.repositories or world.dangers or world.waived:
        found = _with_losses(world, cwd, found)
    if world.unread and found.verdict == "pass":
        found = _by_words(found, "\n".join(world.unread), "it does not parse")
    return found._replace(lacks_access=world.git_failed or bool(world.disk.denied))


def _with_losses(world: World, cwd: str, found: Judgement) -> Judgement:
    from handrail_core.guard import reasons
    from handrail_core.guard.model import losses

    if world.is_catastrophe():
        return found._replace(verdict="deny", reason=reasons.explain(world, cwd, [], []))
    files, commits = losses.lost_files(world), losses.lost_commits(world)
    found = found._replace(
        files=files,
        commits=commits,
        removed=losses.removed(world) if files or commits else [],
        staged=losses.lost_from_index(world, files),
        blind=reasons.obstacle(world, files),
    )
    work = [file for file in files if not file.spared]
    history = [one for one in commits if not one.spared]
    if not (work or history or world.dangers or world.unseen):
        return found._replace(reason=reasons.excuse(world, cwd, files, commits, found.staged))
    return found._replace(
        verdict="ask",
        reason=reasons.explain(world, cwd, work, history),
        is_dangerous=bool(world.dangers),
        only_files=not (history or world.dangers or world.unread or world.unseen),
    )


def _written(world: World) -> dict[str, set[str]]:
    gone, found = {effect.path for effect in world.effects}, {}
    for path in world.disk.written:
        node = world.disk.get(path)
        content = node.content if node else None
        holders = [node, *(content.holds if content else ())]
        sources = {holder.origin for holder in holders if holder and holder.origin}
        found[path] = sources | (content.derived & gone if content else set())
    return found


def _unsure(world: World, cwd: str, command: str, cause: str) -> Judgement:
    """What was found before the reading broke off still counts. Words stand in for the rest."""
    world.deadline = limits.TimeLimit(max(world.deadline.left(), _LAST_LOOK_SECONDS))
    try:
        found = _weigh(world, cwd)
    except Exception:  # the same fault again
        found = Judgement()
        if world.effects or world.dangers:
            reason = f"Handrail could not check what this would discard, because {cause}."
            found = Judgement("deny" if world.is_catastrophe() else "ask", reason)
    found = found._replace(only_files=False, blind=found.blind or cause)
    return _by_words(found, command, cause) if found.verdict == "pass" else found


def _by_words(found: Judgement, text: str, cause: str) -> Judgement:
    opening = f"Handrail could not check this command, because {cause}"
    half = limits.LARGEST_COMMAND // 2
    in_sight = text if len(text) <= 2 * half else f"{text[:half]}\n{text[-half:]}"
    if verb := re.search(_DESTRUCTIVE, in_sight):
        word = " ".join(verb[0].replace("`", "").split()[:2])
        advice = "Run that part as a short command of its own."
        reason = f'{opening}, and it contains "{word}". {advice}'
        return found._replace(verdict="ask", reason=reason, blind=cause)
    return found._replace(reason=f"{opening}. Nothing destructive was in sight.")
