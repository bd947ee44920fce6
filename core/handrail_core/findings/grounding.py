"""Checks that a finding's figures and quotations are in the data that the model was given."""

import re
from collections.abc import Iterator
from typing import Any

FEWEST_REQUESTS_TO_COMPARE = 10

# Not the digits inside a name such as t3, gpt-5.4 or calc_v2.
_FIGURE = re.compile(
    r"(?<![\w.])(?<![^\W\d]-)(\d{1,3}(?:,\d{3}){1,6}|\d{1,20}|(?=\.\d))(?:\.(\d{1,9}))?"
    r"( ?(?:[kKMB]|thousand|million|billion)\b)?"
    r"(?:[ -]?(?:(?:input|output|cached?|read|write|tool|model|API)[ -]){0,2}"
    r"(%|per ?cent|(?:dollar|USD|cent|request|token|call|sec(?:ond)?|min(?:ute)?|hour)s?\b))?"
)
_QUOTATION = re.compile(
    r'["“„«]([^"“”«»]+)["”“»]|(?<!\w)[\'‘]((?:[^\'‘’]|(?<=\w)[\'’](?=\w))+)[\'’](?!\w)|`([^`]+)`'
)
_SCALES = {"k": 1e3, "t": 1e3, "m": 1e6, "b": 1e9}
# By the first three letters of its word: what a figure measures, and in what multiple of that.
_UNITS = {
    **dict.fromkeys(("%", "per"), ("%", 1.0)),
    **dict.fromkeys(("dol", "USD"), ("$", 1.0)),
    "cen": ("$", 0.01),
    "req": ("requests", 1.0),
    "tok": ("tokens", 1.0),
    "cal": ("calls", 1.0),
    "sec": ("minutes", 1 / 60),
    "min": ("minutes", 1.0),
    "hou": ("minutes", 60.0),
}
# By the last word of a field's name.
_FIELDS = {
    "percent": ("%",),
    "usd": ("$",),
    "requests": ("", "requests", "calls"),
    "tokens": ("", "tokens"),
    "calls": ("", "calls"),
    "failed": ("", "calls"),
    "minutes": ("", "minutes"),
}
_ONES = re.findall(
    r"\w+",
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen",
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SPELLED = re.compile(
    rf"(?i)\b(?:({'|'.join(_TENS)})(?:[- ]({'|'.join(_ONES[1:10])}))?|({'|'.join(_ONES[2:])}))\b"
    r"( hundred\b)?"
)
_PROMISE = re.compile(r"(?i)[$€£] ?\.?\d|\d ?(?:%|[x×]\b|per ?cent|dollars?|cents?|usd)|usd ?\d")
_NOT_DATA = ("tasks", "earlier_advice", "dismissed_advice")


def fault(claims: str, cited: list[dict[str, Any]], sent: dict[str, Any]) -> str | None:
    """What kind of claim does not hold, if any."""
    totals = {name: value for name, value in sent.items() if name not in _NOT_DATA}
    leaves = list(_leaves([cited, totals]))
    texts = [_plain(text) for pair in leaves for text in pair if isinstance(text, str)]
    if not all(_is_quoted(one[one.lastindex or 0], texts) for one in _QUOTATION.finditer(claims)):
        return "quotation"
    models = _requests_per_model(sent)
    compared = [models[name] for name in _named(claims, list(models))]
    if len(compared) > 1 and min(compared) < FEWEST_REQUESTS_TO_COMPARE:
        return "comparison"
    claims = _QUOTATION.sub(" ", claims)  # a quotation's figures have just been checked with it
    for name in sorted(models, key=len, reverse=True):
        claims = re.sub(re.escape(name), " ", claims, flags=re.IGNORECASE)
    corrections = sum(len(task.get("corrections", ())) for task in cited)
    counts = (*range(max(len(cited), corrections) + 1), len(sent["tasks"]))
    known = _figures(leaves) | {(n, unit) for n in counts for unit in _FIELDS["requests"]}
    figures = _FIGURE.finditer(_in_digits(claims))
    return None if all(_is_known(match, known) for match in figures) else "figure"


def _named(claims: str, models: list[str]) -> set[str]:
    """By its full name, or by a word that only its name has, such as "opus"."""
    text, found = claims.casefold(), set()
    for name in sorted(models, key=len, reverse=True):
        if name.casefold() in text:
            found.add(name)
            text = text.replace(name.casefold(), " ")
    for word in set(re.findall("[a-z]{4,}", text)):
        owners = [name for name in models if word in re.findall("[a-z]+", name.casefold())]
        found.update(owners if len(owners) == 1 else ())
    return found


def _in_digits(text: str) -> str:
    def number(spelled: re.Match[str]) -> str:
        tens, ones = (spelled[1] or "").lower(), (spelled[2] or spelled[3] or "zero").lower()
        value = (20 + 10 * _TENS.index(tens) if tens else 0) + _ONES.index(ones)
        return str(value * 100 if spelled[4] else value)

    return _SPELLED.sub(number, re.sub(r"\b(?:[Aa]|[Oo]ne)(?= (?:thousand|[mb]illion))", "1", text))


def promises(impact: str) -> bool:
    """Nobody measured a saving that lies in the future."""
    return bool(_PROMISE.search(_in_digits(impact)))


def _leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield key, None
            yield from _leaves(inner, key)
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, name)
    else:
        yield name, value


def _figures(leaves: list[tuple[str, Any]]) -> set[tuple[float, str]]:
    """Each with its unit, so that a count of calls cannot pass for dollars or for minutes."""
    known: set[tuple[float, str]] = set()
    for name, value in leaves:
        if isinstance(value, int | float) and not isinstance(value, bool):
            known |= {(value, unit) for unit in _FIELDS.get(name.rpartition("_")[2], ("",))}
        elif value is None:
            known |= {(int(digits), "") for digits in re.findall(r"_(\d+)_days", name)}
        elif isinstance(value, str):  # money or a rate that an excerpt claims is not a measurement
            for match in _FIGURE.finditer(_in_digits(value)):
                if (unit := _unit(match)) not in ("$", "%"):
                    known |= {(_read(match)[0], one) for one in ("", unit)}
    return known


def _is_known(figure: re.Match[str], known: set[tuple[float, str]]) -> bool:
    value, step = _read(figure)
    unit = _unit(figure)
    return any(
        abs(value - candidate) <= min(step / 2, candidate * 0.35) + 1e-9
        for candidate, its_unit in known
        if its_unit == unit or (its_unit == "$" and not unit and figure[2])
    )


def _read(figure: re.Match[str]) -> tuple[float, float]:
    """Its value, and the step that it may have been rounded to."""
    whole, decimals = figure[1].replace(",", ""), figure[2] or ""
    scale = _SCALES[figure[3].strip()[0].lower()] if figure[3] else 1
    scale *= _UNITS[figure[4][:3]][1] if figure[4] else 1
    zeros = (
        0
        if decimals or len(whole) < 4
        else min(len(whole) - len(whole.rstrip("0")), len(whole) - 2)
    )
    return float(f"{whole}.{decimals}0") * scale, 10.0 ** (zeros - len(decimals)) * scale


def _unit(figure: re.Match[str]) -> str:
    if figure.string.endswith(("$", "$ ", "€", "£", "USD "), 0, figure.start()):
        return "$"
    return _UNITS[figure[4][:3]][0] if figure[4] else ""


def _is_quoted(quotation: str, texts: list[str]) -> bool:
    parts = [part.strip(" .,;:!?") for part in re.split(r"…|\.\.\.", _plain(quotation))]
    return any(all(part in text for part in parts) for text in texts)


def _plain(text: str) -> str:
    return " ".join(text.replace("\u200b", "").replace("’", "'").casefold().split())


def _requests_per_model(sent: dict[str, Any]) -> dict[str, int]:
    seen = {model: 0 for task in sent["tasks"] for model in task.get("models", ())}
    for task in sent["tasks"]:  # for history that is older than the totals
        if len(models := task.get("models", ())) == 1:
            seen[models[0]] += task.get("usage", {}).get("requests", 0)
    month = sent.get("models_last_30_days", {})
    return seen | {model: usage["requests"] for model, usage in month.items() if model}
