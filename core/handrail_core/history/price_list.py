"""Finding a model in the price tables: genai-prices' own, and a newer one if it was downloaded."""

import json
import os
import re
from collections.abc import Iterator
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from handrail_core.base import paths

if TYPE_CHECKING:
    from genai_prices.data_snapshot import DataSnapshot
    from genai_prices.types import ModelInfo

# Users name these themselves, as in `ollama-local` or `my_vllm`.
_LOCAL_PROVIDER = r"ollama|lm[-_ ]?studio|llama[-_. ]?(?:cpp|server|swap)|vllm|^(local|oss)$"
# What may follow a model's name and leave it the same model: a date, a revision, or a setting.
_SAME_MODEL = re.compile(
    r"(?:[-@](?:\d{8}|\d{4}|\d{4}-\d\d-\d\d|\d\d-\d\d|\d\d-\d{4}|0\d\d|v\d|latest|default"
    r"|preview|exp|thinking|customtools|minimal|low|medium|high|xhigh|max)|\[1m\]|:\d|:cloud)*"
)


def downloaded_file() -> Path:
    return paths.home() / "prices" / "table.json"


def stamp() -> str:
    """Changes with either table. It does not load the slow library."""
    library = find_spec("genai_prices")
    assert library
    assert library.origin
    files = (library.origin, downloaded_file())
    return " ".join(str(os.stat(file).st_mtime_ns) for file in files if os.path.exists(file))


@lru_cache(1)
def tables(stamp: str) -> "list[DataSnapshot]":
    """The newer first. A download from before the library was upgraded is taken to be older."""
    from genai_prices import __version__, data_snapshot

    data_snapshot.set_custom_snapshot(None)
    built_in = data_snapshot.get_snapshot()
    try:
        kept = json.loads(downloaded_file().read_bytes())
        downloaded, is_newer = parse(kept["table"]), kept["library"] == __version__
    except (OSError, ValueError, LookupError, TypeError):
        return [built_in]
    if not is_newer:
        return [built_in, downloaded]
    data_snapshot.set_custom_snapshot(downloaded)  # for any units that are new
    return [downloaded, built_in]


def parse(table: Any) -> "DataSnapshot":
    """The library has no public way to read a table that it did not fetch itself."""
    from genai_prices.data_snapshot import DataSnapshot
    from genai_prices.types import _providers_from_raw
    from genai_prices.units import UnitRegistry

    if isinstance(table, list):
        return DataSnapshot(_providers_from_raw(table), from_auto_update=True)
    units = UnitRegistry(table["units"])
    providers = _providers_from_raw(table["providers"], units)
    return DataSnapshot(providers, from_auto_update=True, _registry=units)


@lru_cache(4096)
def listing(stamp: str, provider: str, model: str) -> "ModelInfo | None":
    provider, model = provider.lower(), model.lower()
    if not model or re.search(_LOCAL_PROVIDER, provider):
        return None
    # A gateway's or a subscription's own name is often unlisted, while the model's maker is.
    providers: list[str | None] = [provider, None] if provider else [None]
    providers += ["aws"] * ("anthropic." in model) + ["openrouter"] * ("/" in model)
    providers += ["zai"] * model.startswith("glm-")  # its maker has two lists
    names = [model] + [f"{model}-preview"] * model.startswith("gemini-")  # some have no other name
    found = (
        listed
        for name in names
        for table in tables(stamp)
        for candidate in providers
        for listed in _matches(table, candidate, name)
    )
    return next(found, None)


def _matches(table: "DataSnapshot", provider: str | None, name: str) -> "Iterator[ModelInfo]":
    """The library's first match may be a model whose name only begins this one's."""
    try:
        seller, first = table.find_provider_model(name, None, provider, None)
    except LookupError:
        return
    if not first.is_match(name):  # found under another spelling of its date or provider
        name = re.sub(r"-(\d{4})(\d\d)(\d\d)$", r"-\1-\2-\3", name.partition("/")[2] or name)
    for listed in (first, *seller.models):
        rests = _rests(listed.match, name)
        if listed.is_match(name) and (name == listed.id or any(map(_SAME_MODEL.fullmatch, rests))):
            yield listed


def _rests(clause: object, name: str) -> Iterator[str]:
    """What is left of the name after each part of it that the clause matches."""
    ((kind, value),) = vars(clause).items()
    if kind in ("or_", "and_"):
        for inner in value:
            yield from _rests(inner, name)
        return
    text = re.escape(value.lower())
    patterns = {"equals": f"^{text}$", "starts_with": f"^{text}", "ends_with": f"{text}$"}
    if found := re.search(value if kind == "regex" else patterns.get(kind, text), name):
        yield name[found.end() :]
        # A clause may end inside a date, as `claude-sonnet-4-2025` does.
        if begun := re.search(r"[-@]\d*$", found[0]):
            yield begun[0] + name[found.end() :]
