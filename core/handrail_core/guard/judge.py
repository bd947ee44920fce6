"""Parse, find the effects, ask whether the work is saved, and give a verdict."""

import contextlib
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from handrail_core.guard import limits, rules
from handrail_core.guard.model import places
from handrail_core.guard.model.world import LookCloser, World
from handrail_core.hooks.events import Edit, Shell, Verdict

if TYPE_CHECKING:
    from handrail_core.guard.bash.shell import Shell as Bash
    from handrail_core.guard.model.history import LostCommits
    from handrail_core.guard.model.losses import LostFile
    from handrail_core.settings.model import Rule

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
    written: Mapping[str, set[str]] = {}  # each with the files whose content it takes over
    mentioned: Sequence[str] = ()
    strangers: Sequence[str] = ()  # programs that no rule knows
    blind: str = ""  # why the guard could not see all that is at stake
    lacks_access: bool = False  # whether a process with the agent's access might see more


def judge(
    shell: Shell, cwd: str, env: Mapping[str, str], user_rules: Sequence["Rule"] = ()
) -> Judgement:
    """Reads the disk and asks git. It changes nothing, and runs no part of the command."""
    from handrail_core.guard.bash.shell import Shell as Bash  # an edit needs no parser

    deadline = limits.Deadline(limits.SECONDS)
    project = places.real(cwd)
    rule_for = rules.matcher(user_rules)
    cwd = places.real(places.join(cwd, shell.cwd)) if shell.cwd else project
    world = World(env, deadline, rule_for)
    try:
        with contextlib.suppress(LookCloser):
            _follow(Bash(world, cwd, env), shell)
            found = _weigh(world, cwd)
            if found.files or found.commits:
                world.needs_facts()  # a later step may have saved them
            return found
        world = World(env, deadline, rule_for, thorough=True)
        _follow(Bash(world, cwd, env), shell)
        return _weigh(world, cwd)
    except limits.Unreadable as error:
        cause = str(error)
    except RecursionError:
        cause = "it is nested too deeply"
    except Exception as error:  # a fault in the guard must not wave a deletion through
        cause = f"the guard failed on it with {type(error).__name__}"
    return _unsure(world, cwd, shell.command, cause)


def judge_edit(edit: Edit, cwd: str, env: Mapping[str, str]) -> Judgement:
    """An agent's editing tools have their own checks, so only Handrail's files are watched."""
    world = World(env, limits.Deadline(limits.SECONDS))
    for name in edit.paths:
        path = world.disk.resolve(places.join(places.slashed(cwd), name))
        world.protect(path)
        missing = (above for above in places.lineage(path) if not world.disk.get(above))
        world.disk.written |= dict.fromkeys([path, *missing])
    return _weigh(world, cwd)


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
    strangers = sorted(world.strangers)
    found = Judgement(written=_written(world), mentioned=world.mentioned, strangers=strangers)
    if world.effects or world.repositories or world.dangers:
        from handrail_core.guard import reasons
        from handrail_core.guard.model import losses

        catastrophe = world.is_catastrophe()
        files = [] if catastrophe else losses.lost_files(world)
        commits = [] if catastrophe else list(losses.lost_commits(world))
        kept = [file for file in files if not file.is_script_output()]
        removed = losses.removed(world) if files else []
        staged = losses.lost_from_index(world, files)
        found = found._replace(files=files, commits=commits, removed=removed, staged=staged)
        if kept or commits or world.dangers:
            return found._replace(
                verdict="deny" if catastrophe else "ask",
                reason=reasons.explain(world, cwd, kept, commits),
                only_files=not (commits or world.dangers or world.unread),
            )
    if world.unread:
        unsure = _unsure(world, cwd, "\n".join(world.unread), "it does not parse")
        return found._replace(verdict=unsure.verdict, reason=unsure.reason)
    return found


def _written(world: World) -> dict[str, set[str]]:
    gone, found = {effect.path for effect in world.effects}, {}
    for path in world.disk.written:
        node = world.disk.get(path)
        content = node.content if node else None
        holders = [node, *(content.holds if content else ())]
        sources = {holder.origin for holder in holders if holder and holder.origin}
        found[path] = sources | (content.derived & gone if content else set())
    return found


def _unsure(world: World, cwd: str, text: str, cause: str) -> Judgement:
    if world.dangers:
        from handrail_core.guard import reasons

        verdict: Verdict = "deny" if world.is_catastrophe() else "ask"
        return Judgement(verdict, reasons.explain(world, cwd, [], []))
    opening = f"Handrail could not check this command, because {cause}"
    half = limits.LARGEST_COMMAND // 2
    in_sight = text if len(text) <= 2 * half else f"{text[:half]}\n{text[-half:]}"
    if verb := re.search(_DESTRUCTIVE, in_sight):
        word = " ".join(verb[0].replace("`", "").split()[:2])
        advice = "Run that part as a short command of its own."
        return Judgement("ask", f'{opening}, and it contains "{word}". {advice}')
    return Judgement("pass", f"{opening}. Nothing destructive was in sight.")
