"""The classifier and the reflection model. Neither is sent anything of the user's."""

from handrail_core import agents, settings
from handrail_core.base import clock
from handrail_core.findings import model, schedule
from handrail_core.models.classifier import builtin, setup
from handrail_core.models.classifier.builtin import model_files, runtime
from handrail_core.runtime.chat_checks import choice
from handrail_core.runtime.doctor.check import Check, Link
from handrail_core.settings.chat_providers import AGENT
from handrail_core.settings.classifiers import BUILTIN, is_verified


def check_classifier(link: Link) -> Check | None:
    chosen, download = settings.last_good().classifier, "Run `handrail classifier download`."
    if chosen.provider == BUILTIN:
        if why := runtime.why_missing():
            cause, _, fix = why.rpartition(". ")
            return link.off(f"{cause}. Rules stand in.", fix)
        if not any((model_files.folder() / file.name).exists() for file in model_files.FILES):
            return link.off("The built-in model is not downloaded, so rules stand in.", download)
        if not model_files.is_installed():
            return link.fault("The built-in model's files are incomplete.", download)
        builtin.self_test()
        return link.ok("The built-in model tells an easy prompt from a hard one.")
    if settings.mistake():
        return None  # the settings' own check says so, and until then nothing is sent
    if not chosen.model:
        return link.off("No model is named.", f"Run `handrail classifier use {chosen.provider}`.")

    answered = f"{chosen.model} answers in {setup.ping():,} ms"
    if not is_verified(chosen):
        return link.warning(f"{answered}, but is not verified.", "Run `handrail classifier test`.")
    return link.ok(f"{answered}.")


def check_reflection(link: Link) -> Check | None:
    if not (name := settings.last_good().reflection.model):
        return link.off("None is chosen.", "Run `handrail reflect model PROVIDER/MODEL`.")
    if settings.mistake():
        return None

    model.ping(agents)
    if paused := schedule.current(clock.now()).paused:
        return link.warning(
            f"Daily reflections are paused. {paused}", "Run `handrail reflect run`."
        )
    if name.lower().startswith(f"{AGENT}/"):
        return link.ok(f"{name}: its program is here. Only a reflection tries its sign-in.")
    return link.ok(f"{name}: its server answers. No tokens were spent.")


def check_chat_checks(link: Link) -> Check | None:
    if not settings.last_good().chat_checks.model:
        return None
    standing = choice.standing()
    if not standing.is_on:
        return link.warning(standing.summary, "Run `handrail chat-checks on`.")
    if standing.today.trouble:
        return link.warning(standing.summary, "They are tried again within five minutes.")
    return link.ok(standing.summary)
