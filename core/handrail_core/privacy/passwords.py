"""Passwords, known by how they are spelled.

One that no version, path or name in code would resemble goes wherever it stands. One that could be
a name, such as `hunter2`, goes where the words around it are about signing in.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase, digits, punctuation

from handrail_core.privacy import labels
from handrail_core.privacy.randomness import classes, disorder, spelled_share
from handrail_core.privacy.vocabulary import is_dated, is_product, is_technical


class Likeness(IntEnum):
    NONE = 0
    POSSIBLE = 1  # admin42, which is more often a name
    LIKELY = 2  # hunter2
    PLAIN = 3  # Summer2024!


SHORTEST, LONGEST = 6, 64

_SYMBOL = "!@#$%^&*?+~"
_MARKS = classes(
    {"a": ascii_lowercase + punctuation, "A": ascii_uppercase, " ": "\"'`", "-": "-"}
    | {"!": digits + "!@#$%^&"},
    other=" ",
)
# Every password that is sought here has a digit or symbol, three dashed words, or restless case.
_SIGN = rb"!|-(?<=aa-)[aA]a+-[aA]a|A(?:aA|a[aA]AA|A(?<=aAA)a)"
_WORD = r"[!#-&(-_a-~À-ɏА-я]++"
_PIECE = r"(?:(?<=\\[nt])|(?<!\\))[^,;:=|/\\()\[\]{}<>]{6,}+"
_PATH = r"(?<!<)/.*(?<!<)/|\\.*\\|^[~.]*/(?!\w+:)|/.*\.[A-Za-z]\w{0,4}\b"

_OTHER_THING = (
    r"[-$@&*#%^~+!.]*(?:0x)?[\da-f.-]+$|[-$@&*#%^~+!.]*[\dA-F.-]+$"  # a number, an id or a colour
    r"|[$@&*%.!#]+[A-Za-z_][A-Za-z_.-]*\d?$|\$[A-Z_][A-Z\d_]+$|--?[a-z]"  # a variable or a flag
    r"|.*\.(?:[a-z][a-z\d]{0,5}|[a-z][A-Za-z_]+)[!?]?$"  # a file, a host, an address or a member
    r"|-?[\w.]+[*+][A-Za-z]+\.\w+$|.*\.[A-Z]+\+$|.*(?:\.md\b|#L\d)|.*[aAzZ]-[zZ]|.*%\w%"  # code
    r"|.*\d\.[\dx]|.*@(?:v\d|[\^~]|latest|next|sha)|[a-z_-]+@\d\d?$|\d+x\d|\w+_v\d+$"  # a version
    r"|.*(?:&&|\+\+|\?\.|!\.|\*\*\w|\.\.|%[2357][\dA-F].*%|%20|&#|![A-Z]{1,2}\d+$)"
    r"|\+\w+\+$"  # joined to strings
    r"|[\d.,_-]+[A-Za-z%]{1,4}$|\d{4}-\d\d-|(?:%\w\W?)+$"  # a quantity, a date or a format
)
_NOT_NOISE = (  # code that is as dense: patterns, formats, markup, numbers and ids
    r"a-z|A-Z|0-9|\\[dswnSx]|\(\?[P:]|\$\{\w+\}|%[\dA-F]{2}.*%|%\w\W?%\w|</\w+>|\b0x|[\da-f]{7}"
    r"|\d\.\d+\.|\w\+[A-Z][a-z]+\+|\.[a-z]{2,4}(?::\d+)*$|//|^[\w.]+\(\)|\*\*\w+\*\*"
    r"|^[A-Z]{2,}[-_][a-z\d_-]+$"
)
_ONE_CASE = r"(?=(?:.*?\d[a-z]){2})[a-z\d]{12,}|(?=.*\d[A-Z])[A-Z2-7]{16,}"  # the second is base32
_MORE = r"[!#%^&~]|\w[$*]|\w@(?!\w+\.)"
_SERIAL = r"\D(?:0\d|16|32|64|128|256|512)(?!\d)"  # of a machine, or a width
_FAVOURITE = (
    r"(?i:passw(?:or)?d|qwerty|letmein|welcome|changeme|iloveyou)\d+|(?:[A-Z][a-z]+|admin)123\d*"
)
_NUMBERED_WORDS = (
    r"(?:[A-ZÀ-Þ][a-zß-ɏ]{2,}+[-_.]?){1,5}\d{2,6}(?:[A-Z][a-z]{2,})?"
    r"|(?=[^\W\d_]{5})[a-zß-ɏ]++(?:[A-Z][a-z]{2,}+){0,3}(?:_(?=\d{4}))?\d{2,6}(?:[a-z]{3,})?"
    r"|(?:[A-Z][a-z]{2,}+\d?[-.]){2,}[A-Z][a-z]{2,}+\d?(?:-\d)?"
)
_COINED = r"(?=\w[^\W\d])(?:[A-ZÀ-ÞА-Я]?[a-zß-ɏа-я]++|\d++|_(?=[^_]*$))+"
_FOR_A_VOWEL = r"[b-df-hj-np-tv-z]0+[b-df-hj-np-tv-z]|^[A-Z][a-z]*[13][b-df-hj-np-tv-z][a-z]{2}"
_PHRASE = r"[A-Za-z][a-z]{2,}(?:-[A-Za-z][a-z]+){2,}"
_GRAMMAR = r"(?i)\b(?:token|role|login|password|secret|cli|aws|the|and|for|per|only|based|not)\b"

_SIGNING_IN = (
    r"(?i)(?<![a-z])(?:log(?:s|ged|ging)?[ -]?(?:in|on)|sign(?:s|ed|ing)?[ -]?in|ssh|s?ftp|rdp|vnc"
    r"|vpn|wi-?fi|ssid|sudo|root|admin|user(?:name)?|account|cred(?:ential)?s?|authenticat"
    r"|unlock|(?:de|en)crypt|protected|keystore|secret|router|connect|access)| [-/]u[ :]|\w@\w+\.\w"
)
_LEADS_TO_ONE = (
    r"(?i)(?:\b(?:with|using|use[sd]?|try|tried|typed?|enter(?:ed)?|answer|paste|(?P<weak>and)|is|was|it['’]s|now|still"
    r"|(?:set|changed|reset|rotated) (?:\w+ ){0,3}to|mit|avec|con|com|med|met):? "
    r"| -[pwak] ?| / |(?:admin|root|\w@[\w.]+)[:/ ]|/p:)[\"'`*]{0,2}$"
)
_NAMES_WHO = (
    r"(?i)(?:\b(?:as|into|on|user(?:name)?|login|host|server|ssh)\"?[:=]? ?|@| -[uh] )[\"'`]?$"
)
_NEAR = 60


def places(text: str, raw: bytes) -> Iterator[tuple[int, int]]:
    """`raw` has a byte for each character."""
    marks, end, search = raw.translate(_MARKS) + b" ", 0, re.compile(_SIGN).search
    while sign := search(marks, end):
        start, end = marks.rfind(b" ", 0, sign.start()) + 1, marks.find(b" ", sign.start())
        if end - start >= SHORTEST:
            seek = _candidates if end - start <= 4 * LONGEST else _candidates.__wrapped__
            for first, last, like in seek(text[start:end]):
                if like is Likeness.PLAIN or _is_announced(text, start + first, start + last, like):
                    yield start + first, start + last


def likeness(word: str) -> Likeness:
    if not SHORTEST <= len(word) <= LONGEST or re.match(_OTHER_THING, word):
        return Likeness.NONE
    if re.fullmatch(_PHRASE, word):
        return (
            Likeness.NONE if is_technical(word) or re.search(_GRAMMAR, word) else Likeness.POSSIBLE
        )
    letters = "".join(filter(str.isalpha, word))
    if len(letters) < 3:
        return Likeness.NONE
    has_digit, is_mixed = any(map(str.isdigit, word)), not (letters.islower() or letters.isupper())
    symbols = re.findall(f"[{_SYMBOL}]+", word)
    if len(word) >= 8 and (
        _has_odd_symbols(word, symbols, has_digit, is_mixed)
        or (has_digit and _has_odd_digits(word, is_mixed))
    ):
        return Likeness.PLAIN
    if symbols and re.search(rf"[{_SYMBOL}]\w|\d[{_SYMBOL}]|[a-z][A-Z].*!", word):
        return Likeness.POSSIBLE if has_digit or is_mixed else Likeness.NONE
    if re.fullmatch(r"(?=(?:.*\d[A-Z]){2})[A-Z\d]{8,}", word):
        return Likeness.POSSIBLE
    if not has_digit or is_product(word) or re.fullmatch(r"[A-Z\d_-]+|\w+_\w+_\w+", word):
        return Likeness.NONE
    is_coined = (
        re.fullmatch(_COINED, word) and not is_technical(word) and not re.search(_SERIAL, word)
    )
    return Likeness.LIKELY if is_coined and len(letters) >= 5 else Likeness.POSSIBLE


@lru_cache(4096)
def _candidates(run: str) -> tuple[tuple[int, int, Likeness], ...]:
    return tuple(found for word in re.finditer(_WORD, run) for found in _in_word(word))


def _in_word(word: re.Match[str]) -> Iterator[tuple[int, int, Likeness]]:
    """The whole of it, or a part between the marks that set values apart."""
    whole = word[0].rstrip(".,")
    if _is_noise(whole):
        yield word.start(), word.start() + len(whole), Likeness.PLAIN
        return
    is_path = re.search(_PATH, whole[: 4 * LONGEST])
    if re.match(r"(?a)(?!admin|root)[\w-]+/[\w.-]{2,}(?:#\d+|@\w+)$", whole):  # in a repository
        return
    for piece in re.finditer(_PIECE, whole):
        if is_path and not re.search("[!$]", piece[0]):
            continue
        if re.compile("[([{=]|<(?!/)").match(whole, piece.end()):  # code calls or assigns it
            continue
        bare = piece[0].rstrip(".?")
        if bare.startswith(("*", "_", "~~", "&")):  # Markdown, or a pointer
            bare = bare.strip("*_~&").rstrip(".")
        if like := likeness(bare.removesuffix("**")):
            start = piece.start() + piece[0].find(bare)
            end = start + len(bare)
            if like is Likeness.PLAIN and len(whole) <= 32:  # a separator may be part of it
                start = 0 if re.search(_MORE, whole[:start]) else start
                end = len(whole) if re.search(_MORE, whole[end:]) else end
            yield word.start() + start, word.start() + end, like


def _is_noise(word: str) -> bool:
    """From a generator, which may leave out digits, or use brackets and separators too."""
    if not (12 if word.isalpha() else 10) <= len(word) <= LONGEST or not word.isascii():
        return False
    if (word.islower() or word.isupper()) and not re.fullmatch(_ONE_CASE, word):
        return False
    if (odds := disorder(word)) < 1 + word.isalpha() or re.search(_NOT_NOISE, word):
        return False
    return odds > 12 or not is_technical(word)


def _has_odd_symbols(word: str, symbols: list[str], has_digit: bool, is_mixed: bool) -> bool:
    if not symbols:
        return False
    if not has_digit:  # P@ssword, xK#mQ!vLpz
        return is_mixed and bool(
            re.search(r"^[A-Z][a-z]?(?:@|\$\$)[a-z]|\w[!#$%^&]\w+[!#%^]", word)
        )
    if is_technical(word) and re.fullmatch(r"[\w-]+(?:#\d+|[~^$]\d|[*?+])", word):
        return False
    if re.fullmatch(r"[a-z_]\w*(?:[*+%^]\w+)+|[\w-]+[*?+]|[a-z][\w-]*@[A-Za-z][\w-]+", word):
        return _has_odd_digits(re.sub(r"\W", "", word), is_mixed)  # a sum, a glob or a host
    return is_mixed or bool(re.search(r"!|[a-z]@\d{3}|[a-z\d]\$|\d[#&]|#.*[a-z]", word))


def _has_odd_digits(word: str, is_mixed: bool) -> bool:
    """Digits that stand for letters, follow a word as people add them, or fall at random."""
    if re.fullmatch(_FAVOURITE, word):
        return True
    if re.fullmatch(r"[A-Z][a-z]+(?:19|20)\d\d", word):
        return not is_dated(word)
    if re.fullmatch(_NUMBERED_WORDS, word):
        return not is_technical(word) and not re.search(_SERIAL, word)
    if re.fullmatch(r"[A-Za-z\d]{6}(?:-[A-Za-z\d]{6}){2}", word):  # as Safari makes them
        return is_mixed and spelled_share(word.encode()) < 0.9
    if not re.fullmatch(r"[^\W_]+|[A-Z][^\W_]+(?:[_-][^\W_]+){1,2}", word):
        return False
    if is_technical(word) and spelled_share(word.encode()) > 0.3:
        return False
    stand_ins = re.findall(r"(?<=[A-Za-z])(?:00|33|[013457])(?=[a-z])", word)
    if len(stand_ins) >= 2 or re.search(_FOR_A_VOWEL, word):
        return is_mixed or not re.search(r"[25689]", word)  # else an id, such as a pod's
    is_label = re.search(r"[_-](?:[A-Z\d]+|[a-z\d]+)(?:[_-]|$)", word)  # as in Q4_K_M
    return is_mixed and not is_label and disorder(word) > 3 and bool(re.search(r"\d[A-Za-z]", word))


def _is_announced(text: str, start: int, end: int, like: Likeness) -> bool:
    before, after = (
        text[max(0, start - _NEAR) : start],
        text[end : end + _NEAR].partition("[red")[0],
    )
    sentence = re.split(r"\[redacted \w+|[.!?] (?!.{0,12}$)|\n(?!\s*$)", before)[-1]
    word, is_led_to = text[start:end], re.search(_LEADS_TO_ONE, before)
    if re.fullmatch(_PHRASE, word) and not is_led_to:
        return False
    if re.search(labels.ANY, re.sub(r"(?i)\bpass\b(?! \S{0,2}$)", "", sentence)):
        return True
    if re.match(rf"[^\n.,;:|=]{{0,24}}?(?<![ -]a ){labels.ANY}(?![\w\"']* ?[:=])", after):
        return not re.search(r"(?i)pass\b|(?:with|and|its|whose) ", after)
    is_signing_in = re.search(_SIGNING_IN, f"{sentence} {after.partition(chr(10))[0][:30]}")
    if like is Likeness.LIKELY:
        is_who = re.search(_NAMES_WHO, before) or after.startswith("@")
        return bool(
            (is_signing_in and not is_who)
            or (is_led_to and not is_led_to["weak"] and len(word) >= 7)
        )
    is_one_word = re.fullmatch(rf"[^\W_]+|.*[{_SYMBOL}].*|{_PHRASE}(?:-?\d+)?", word)
    return bool(is_led_to and is_signing_in and is_one_word)
