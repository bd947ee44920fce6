"""What each reflex's switch comes to, given the models that this user has."""

from handrail_core import settings
from handrail_core.contracts.reflexes import Reflex
from handrail_core.models.classifier.builtin import model_files
from handrail_core.settings.classifiers import is_named

_NEEDS = {
    "system_one": "needs a System One model",
    "checker": "needs a System One model or chat checks",
    "classifier": "needs the built-in model or a System One model",
}


def lack(reflex: Reflex) -> str:
    """What it needs before it can do anything, or all that it might. Empty if it has that."""
    chosen = settings.last_good()
    if not reflex.requires or is_named(chosen.classifier):
        return ""
    if reflex.requires == "checker" and reflex.check in chosen.passed_chat_checks():
        return ""
    if reflex.requires == "classifier" and model_files.is_installed():
        return ""
    return _NEEDS[reflex.requires]


def state(reflex: Reflex) -> str:
    """Such as "on", "off" or "needs a System One model"."""
    if reflex not in settings.last_good().reflexes.switched_on():
        return "off"
    if not (needs := lack(reflex)):
        return "on"
    return f"{reflex.without_model}; the rest {needs}" if reflex.without_model else needs


def is_idle(reflex: Reflex) -> bool:
    """Whether it is switched on and yet can do nothing."""
    return state(reflex).startswith("needs")
