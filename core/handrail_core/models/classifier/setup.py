"""Choosing the classifier. The command line and the window both come here."""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from handrail_core import settings
from handrail_core.base.addresses import is_local
from handrail_core.base.errors import ClassifierError
from handrail_core.contracts import reflexes
from handrail_core.models.classifier import builtin, mistakes, probe, servers
from handrail_core.models.classifier.builtin import model_files
from handrail_core.models.classifier.failures import explain
from handrail_core.models.classifier.system_one import DEADLINE_SECONDS
from handrail_core.models.classifier.wire import Endpoint
from handrail_core.models.client import CallError
from handrail_core.settings import classifiers, file, keys
from handrail_core.settings.classifiers import BUILTIN, KEY_SETTING, PROVIDERS
from handrail_core.settings.pending import Pending

_EMPTY = dict.fromkeys(("base_url", "model", "api_key", "fallback_model", "verified"), "")


class Wanted(NamedTuple):
    provider: str
    base_url: str = ""
    model: str = ""
    api_key: str | None = None  # None keeps the saved key, if this is its server
    fallback_model: str = ""
    debug_log: str | None = None  # None keeps the saved one
    may_rewrite: bool | None = None  # None keeps an earlier answer, and is else a no

    def __repr__(self) -> str:
        return f"Wanted({self.provider})"


class Outcome(NamedTuple):
    provider: str
    base_url: str = ""
    model: str = ""
    latency_ms: int | None = None  # None if it was not verified
    notes: tuple[str, ...] = ()


def use(wanted: Wanted, verify: bool = True) -> Outcome:
    """Raises `ClassifierError` and saves nothing, unless every check passes."""
    pending = Pending("classifier")
    provider, endpoint, reference = _endpoint(wanted, needs_key=verify)
    fallback = wanted.fallback_model.strip()
    mistakes.check_key(endpoint.key, (endpoint.model, fallback))
    endpoint = endpoint._replace(model=endpoint.model or _usual_model(provider, endpoint, verify))
    for model in (endpoint.model, fallback):
        mistakes.check_model(model)
    values: dict[str, object] = {
        "provider": provider,
        "base_url": endpoint.base_url,
        "model": endpoint.model,
        "api_key": reference,
        "fallback_model": fallback,
        "debug_log": _log_path(wanted.debug_log),
        "state_characters": probe.SHORT_STATE,
        "verified": "",
        "may_rewrite": _was_allowed() if wanted.may_rewrite is None else wanted.may_rewrite,
    }
    outcome = Outcome(provider, endpoint.base_url, endpoint.model)
    if verify:
        outcome, values["state_characters"] = _verify(provider, endpoint, fallback)
        values["verified"] = classifiers.label(endpoint.model, endpoint.base_url)
    pending.save({f"classifier.{name}": value for name, value in values.items()})
    keys.keep_copy(KEY_SETTING, reference)
    return outcome._replace(notes=(*outcome.notes, *_key_notes(reference)))


def use_builtin(fetch: Callable[[], None] | None, verify: bool) -> Outcome:
    """A chosen server and its key go only once the model has been fetched, and works."""
    pending, chosen = Pending("classifier"), settings.current().classifier
    try:
        if fetch:
            fetch()
        outcome = _test_builtin() if verify else Outcome(BUILTIN)
    except ClassifierError as error:
        if chosen.provider == BUILTIN:
            raise
        raise ClassifierError(
            f"{error} Your server is still in use. To stop that without the model, run "
            "`handrail classifier use builtin --no-download`."
        ) from error
    pending.save({f"classifier.{k}": v for k, v in (_EMPTY | {"provider": BUILTIN}).items()})
    return outcome


def test() -> Outcome:
    """Check the saved classifier again. A pass marks it as verified."""
    chosen = settings.current().classifier
    if chosen.provider == BUILTIN:
        return _test_builtin()
    return use(Wanted(chosen.provider, chosen.base_url, chosen.model, None, chosen.fallback_model))


def ping() -> int:
    """Ask the saved server one fixed question, and save nothing. Gives the milliseconds."""
    chosen = settings.current().classifier
    provider, endpoint, _ = _endpoint(Wanted(chosen.provider, chosen.base_url, chosen.model), True)
    with _explained(provider, endpoint, is_fallback=False):
        return probe.ping(endpoint)


def list_models(wanted: Wanted) -> list[str]:
    provider, endpoint, _ = _endpoint(wanted, needs_key=True)
    mistakes.check_key(endpoint.key, ())
    try:
        return servers.models(provider, endpoint.base_url, endpoint.key)
    except CallError as error:
        if error.category == "no_route" and endpoint.base_url.endswith("/v1"):
            raise ClassifierError("The server lists no models. Type the model's name.") from error
        raise ClassifierError(explain(error, provider, endpoint)) from error


def rewriting() -> list[str]:
    """What `classifier.may_rewrite` turns on, line by line. Empty while it has no say."""
    following = [
        reflex
        for reflex in reflexes.ALL
        if reflex.follows_classifier and not file.is_written(f"reflexes.{reflex.name}")
    ]
    if not (following and classifiers.is_verified(settings.current().classifier)):
        return []
    each = (f"{one.title}: {one.description}" for one in following)
    return [*each, "These can cost less, but their effect on answers is not measured."]


def disclosure(base_url: str) -> str:
    """What a server on another machine will see; empty for one on this machine."""
    if not base_url or is_local(base_url):
        return ""
    return f"{urlsplit(base_url).hostname} {classifiers.WILL_SEE}"


def _was_allowed() -> bool:
    """A server that was verified before the question existed has had them on, and keeps them."""
    chosen = settings.current().classifier
    is_settled = classifiers.is_verified(chosen) or file.is_written("classifier.may_rewrite")
    return is_settled and chosen.may_rewrite


def _test_builtin() -> Outcome:
    return Outcome(BUILTIN, model=model_files.REPOSITORY, latency_ms=builtin.self_test())


def _endpoint(wanted: Wanted, needs_key: bool) -> tuple[str, Endpoint, str]:
    provider = wanted.provider.strip().lower()
    if provider not in PROVIDERS:
        raise ClassifierError(f"The provider must be one of {BUILTIN}, {', '.join(PROVIDERS)}.")
    base_url = mistakes.checked_address(classifiers.address(provider, wanted.base_url.strip()))
    if not base_url:
        raise ClassifierError("A custom endpoint needs an address, such as https://host/v1.")
    reference = _reference(wanted.api_key, provider, base_url)
    mistakes.check_key_field(reference)
    if keys.unset_variable(KEY_SETTING, reference) and not needs_key:
        key = ""
    else:
        key = keys.resolve(KEY_SETTING, reference) if keys.is_reference(reference) else reference
    mistakes.check_encryption(base_url, reference)
    return provider, Endpoint(base_url, wanted.model.strip(), key), reference


def _reference(given: str | None, provider: str, base_url: str) -> str:
    if given is not None and given.strip() != keys.STORED:
        return given.strip()
    moved = {"classifier.provider": provider, "classifier.base_url": base_url}
    return file.preview(moved).classifier.api_key


def _usual_model(provider: str, endpoint: Endpoint, may_ask: bool) -> str:
    if PROVIDERS[provider].model:
        return PROVIDERS[provider].model
    listed = list_models(Wanted(provider, endpoint.base_url, "", endpoint.key)) if may_ask else []
    if len(listed) == 1:
        return listed[0]
    if listed:
        raise ClassifierError(f"Name the model. The server has: {', '.join(listed[:20])}.")
    none = " The server lists no decision model; it may have chat models only." if may_ask else ""
    raise ClassifierError(f"Name the model.{none}")


def _verify(provider: str, endpoint: Endpoint, fallback: str) -> tuple[Outcome, int]:
    results: list[probe.Result] = []
    for model in dict.fromkeys(filter(None, (endpoint.model, fallback))):
        with _explained(provider, endpoint._replace(model=model), bool(results)) as tried:
            results.append(probe.probe(tried))
    first, notes = results[0], []
    if first.model != endpoint.model:
        notes.append(f"The server answered as {first.model}.")
    if first.prompt_ms > DEADLINE_SECONDS * 900:
        notes.append(
            f"Judging a first prompt took {first.prompt_ms:,} ms, and an agent waits only "
            f"{DEADLINE_SECONDS:g} s, so the built-in model will often stand in. "
            "A smaller model or a GPU would help."
        )
    outcome = Outcome(provider, endpoint.base_url, endpoint.model, first.latency_ms, tuple(notes))
    return outcome, min(result.state_characters for result in results)


@contextlib.contextmanager
def _explained(provider: str, endpoint: Endpoint, is_fallback: bool) -> Iterator[Endpoint]:
    try:
        yield endpoint
    except CallError as error:
        if endpoint.key and error.category in ("auth", "no_model"):
            with contextlib.suppress(CallError):
                mistakes.check_key(
                    endpoint.key, (), servers.models(provider, endpoint.base_url, "")
                )
        lead = "The fallback model failed. " if is_fallback else ""
        raise ClassifierError(lead + explain(error, provider, endpoint)) from error


def _log_path(given: str | None) -> str:
    if given is None:
        return settings.current().classifier.debug_log
    if not given.strip():
        return ""
    path = Path(os.path.expanduser(given.strip())).absolute()
    if path.is_dir() or not path.parent.is_dir():
        raise ClassifierError(f"The debug log cannot be {path}. Name a file in an existing folder.")
    return str(path)


def _key_notes(reference: str) -> list[str]:
    if name := keys.unset_variable(KEY_SETTING, reference):
        return [f"The variable {name} is not set. Nothing is sent until it is."]
    return [keys.copy_note(KEY_SETTING, reference)] if keys.variable(reference) else []
