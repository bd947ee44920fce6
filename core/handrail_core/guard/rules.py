"""The user's own rules. They live in the user's settings, so no repository can add one."""

import os
from collections.abc import Callable, Sequence

from handrail_core.base import places
from handrail_core.base.errors import SettingsError
from handrail_core.base.locks import lock
from handrail_core.guard.model.world import RuleFor
from handrail_core.settings import quick


def matcher(rules: Sequence[quick.Rule]) -> RuleFor:
    """A rule matches one whole command, or its first words. Stop outranks allow."""
    ordered = sorted(rules, key=lambda rule: rule.action != "stop")

    def rule_for(
        argv: list[str], variable: Callable[[str], str], folder: str
    ) -> tuple[str, str] | None:
        from handrail_core.guard import rule_patterns, rule_scopes

        for rule in ordered:
            if rule_patterns.matches(rule, argv, variable) and rule_scopes.holds(
                rule, argv, folder
            ):
                return rule.action, " ".join(rule.command.split())
        return None

    return rule_for if rules else lambda argv, variable, folder: None


def listed() -> list[dict[str, str]]:
    return [rule._asdict() for rule in quick.current().rules]


def add(action: str, command: str, project: str = "") -> None:
    if project and not (
        os.path.isabs(os.path.expanduser(project)) and os.path.isdir(_folder(project))
    ):
        raise SettingsError(f"{project} is not a folder. Give the project's full path.")
    rule = {"action": action, "command": command.strip(), "project": project and _folder(project)}
    with lock("rules"):
        if rule not in (rules := listed()):
            _save([*rules, rule])


def remove(action: str, command: str, project: str = "") -> None:
    rule = {"action": action, "command": command, "project": project}
    with lock("rules"):
        if rule not in (rules := listed()):
            raise SettingsError("That rule is no longer there. `handrail rules` lists them.")
        _save([other for other in rules if other != rule])


def _save(rules: list[dict[str, str]]) -> None:
    from handrail_core.settings import file

    file.update({"guard.rules": rules})


def _folder(project: str) -> str:
    return places.real(os.path.expanduser(project))
