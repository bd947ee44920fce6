"""Secrets that are written in groups: card numbers, 2FA keys, recovery codes and seed phrases."""

import re
from collections.abc import Iterator
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits

from handrail_core.privacy.exact import places_of
from handrail_core.privacy.randomness import classes, spelled_share

_NAMES = ("2fa", "mfa", "totp", "otp", "cvv", "cvc", "ssn", "pin", "puk")
_KINDS = ("recovery", "backup", "scratch", "emergency", "verification", "authenticator")
_CODES = (
    "security code",
    "access code",
    "door code",
    "alarm code",
    "sms code",
    "one-time code",
    "unlock code",
    "code for the door",
    "social security",
    "account number",
    "routing number",
)
CUES = (*_NAMES, *_KINDS, *_CODES)

_NUMERALS = classes({"0": digits, "A": ascii_uppercase})
_GROUPED = classes({"a": ascii_letters + digits, " ": " ", "-": "-"})
_SMALL = classes({"a": ascii_lowercase, " ": " "})

_END = r"(?![\w/-]|\.\w)"
_CARD = (
    r"(?<![\w.-])(?P<number>(?:[3-6]\d|2[2-7])\d\d([ .-]?)(?:\d{4}\2\d{4}\2\d{4}|\d{6}\2\d{4,5}))"
    rf"{_END}(?i:,? \(?(?:exp\w*\.?:? )?\d\d/\d{{2,4}},? \d{{3,4}}\b)?"
)
_PAYING = r"(?i)\b(?:card|visa|mastercard|amex|cv[vc]|exp)\b"  # then a mistyped one goes too
_IBAN = rf"(?a)\b[A-Z]{{2}}\d\d(?: ?[A-Z\d]{{4}}){{3,7}}(?: ?[A-Z\d]{{1,3}})?{_END}"
_SPACED = r"\b(?:[A-Z\d]{4}(?: [A-Z\d]{4}\b){3,}+|[a-z\d]{4}(?: [a-z\d]{4}\b){3,}+)"
_DASHED = rf"(?<![\w./#])(?:[A-Z\d]{{2}}-)?[A-Za-z\d]{{4,6}}(?:-[A-Za-z\d]{{4,6}}){{1,15}}+{_END}"
_NO_WORD = r"(?i)^(?!s[ctp]r|spl|thr|sch|chr)[^aeiouy]{3}|[qjvz][^aeiouy]|[^aeiouy][xq]|[aeiou]{3}"
_SEED = r"(?<![\w'’] )(?<![\w'’-])(?:[a-z]{3,8} ){11,23}[a-z]{3,8}(?![\w'’-]| [a-z])"
# No sentence gets far without one of these, and a wallet's list has next to none.
_GRAMMAR = (
    r"\b(?:the|and|for|with|are|was|not|but|from|has|its|does|should|than|der|die|das|und|les|que"
    r"|\w{3,}(?:[^e]ed|[^suai]s))\b"
)
_ANNOUNCED = (
    rf"(?i)(?<![a-z])(?!pin (?:the|it|to|a|all)\b)(?:{'|'.join((*_NAMES, *_CODES))}"
    rf"|(?:{'|'.join(_KINDS)})[ _-](?:code|key))s?(?![a-z])"
    r"(?:[^\n.]{0,40}?(?:[:=\n]| is | are )|,? (?:code |key |seed |secret )?)[\s\"'`*\[(-]{0,12}+"
)
_CODE = (
    r"(?a)(?:\d\d?[.)] +)?(?!\d{4}-\d\d-\d\d|[A-Za-z_-]+\d{1,3}\b|\d+-?[a-z]{1,7}\b(?!-)|2FA)"
    r"(?P<code>\d{3,6}(?:[ -]\d{2,6}){1,7}\b|(?=[\w-]{0,24}\d)[\w-]{3,64}+"
    r"|[a-z]{4,6}(?:-[a-z]{4,6}){1,7}(?=,|\r?\n|\Z))(?!\.\w|[(/])"
)
_BETWEEN_CODES = r"[\s,;\"'`*-]{1,12}+(?:and )?"


def numbers(text: str, raw: bytes) -> Iterator[tuple[int, int]]:
    """Those of cards and bank accounts, which carry a checksum."""
    marks = raw.translate(_NUMERALS).decode()
    if marks.count("0") < 12:
        return
    for at, _ in places_of(".0000", f".{marks}"):
        match, near = re.compile(_CARD).match(text, at), text[max(0, at - 30) : at + 40]
        if match and (_is_card(match["number"]) or re.search(_PAYING, near)):
            yield match.span()
    for at, _ in places_of("AA00", marks):
        if (match := re.compile(_IBAN).match(text, at)) and _is_iban(match[0].replace(" ", "")):
            yield match.span()


def keys(text: str, raw: bytes) -> Iterator[tuple[int, int]]:
    marks, done = raw.translate(_GROUPED).decode(), 0
    for at, _ in places_of("aaaa aaaa aaaa aaaa", marks):
        if at >= done and (match := re.compile(_SPACED).search(text, at, at + 200)):
            done = match.end()
            if _is_spaced_key(match[0].split()):
                yield match.span()
    for run in re.finditer(r"-(?<=aaaa-)a{4,6}+(?:-[a-]++|(?<=aaaaa-aaaaa))", marks):
        before = marks[max(0, run.start() - 10) : run.start()]
        at = run.start() - len(before) + len(before.rstrip("a-"))
        if (match := re.compile(_DASHED).match(text, at)) and _is_dashed_key(match[0].split("-")):
            yield match.span()


def seed_phrases(text: str, raw: bytes) -> Iterator[tuple[int, int]]:
    if b"w" * 11 in raw.translate(_SMALL).replace(b"aaa ", b"w").translate(None, b"a"):
        for match in re.finditer(_SEED, text):
            if match[0].count(" ") % 3 == 2 and not re.search(_GRAMMAR, match[0]):
                yield match.span()


def announced(text: str, cues: list[int]) -> Iterator[tuple[int, int]]:
    """The code, or the list of codes, that follows its name."""
    done = 0
    for at in cues:
        gap = re.compile(_ANNOUNCED).match(text, at) if at >= done else None
        shortest = 3 if text[at : at + 2].lower() in ("cv", "se") else 4
        while gap and (match := re.compile(_CODE).match(text, gap.end())):
            if len(match["code"]) < shortest:
                break
            yield match.span("code")
            done, shortest = match.end(), 6
            gap = re.compile(_BETWEEN_CODES).match(text, done)


def _is_card(written: str) -> bool:
    number = [int(one) for one in written if one.isdigit()]
    doubled = (digit * (1 + at % 2) for at, digit in enumerate(reversed(number)))
    return (len(number) == 16 or number[0] == 3) and sum(
        sum(divmod(n, 10)) for n in doubled
    ) % 10 == 0


def _is_iban(account: str) -> bool:
    return int("".join(str(int(one, 36)) for one in account[4:] + account[:4])) % 97 == 1


def _is_spaced_key(groups: list[str]) -> bool:
    odd = "".join(filter(_is_odd, groups))
    is_hex_dump = re.fullmatch(r"(?i)[\da-f]+", "".join(groups))
    return len(odd) >= max(12, 2 * len(groups)) and not is_hex_dump


def _is_dashed_key(groups: list[str]) -> bool:
    if all(map(str.isdigit, groups)):
        return len(groups) >= 6
    if len(groups) == 2:
        return all(re.search(r"\d\D", one) for one in groups)
    is_even = groups[0] != "GHSA" and len(set(map(len, groups[1:]))) <= 1 + (len(groups) > 5)
    return is_even and sum(map(_is_odd, groups)) > len(groups) * 0.7


def _is_odd(group: str) -> bool:
    if group.isalpha():
        return not spelled_share(group.lower().encode()) or bool(re.search(_NO_WORD, group))
    return not group.isdigit()
