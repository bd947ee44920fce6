"""What a person typed, sentence by sentence, without what they pasted or a program sent."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from handrail_core.findings import sayings
from handrail_core.findings.patterns.history import History, Prompt, Thread

LONGEST_SENTENCE = 240
SHORT_PROMPT = 400  # characters; of a longer one, only the first sentences are taken for typing
FIRST_SENTENCES = 2

_PASTED = re.compile(
    r'(?s)```.*?(?:```|\Z)|""".*?(?:"""|\Z)|<([a-z][\w-]{2,40})[ >].*?(?:</\1>|\Z)'
)
_HEADING = re.compile(r"(?m)^#{1,4} \S")
_BREAK = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) +|\n")
_NOT_TYPED = re.compile(r"[\s>\[{$#+=❯]|(?i:error|warning|traceback)|\S+(?:Error|Exception)\b")
_CODE = re.compile(r"[{}=|\t…]|\w[(\[]|\[redacted |;$")
_QUOTED = re.compile(r"`[^`]*`")
_OPENERS = re.compile(
    r"(?i)(?:(?:ok(?:ay)?|yes|yeah|yep|no(?=,| (?:don|do|let|please|just)\b)|nope|so|and|but|also"
    r"|now|then|please|pls|just|again|great|good|cool|nice|right|hm+|ah|oh|wait|sorry|actually"
    r"|(?:can|could|would|will|shall|should) (?:you|we|u)|let[’']?s|i (?:want|need) you to"
    r"|i[’']d like you to|(?:we|you) (?:should|need to|must)|go ahead and|remember(?: to)?"
    r"|i (?:told you|said)(?: to)?)\b[\s,:!.]*|-\s+)*"
)
_CLOSERS = re.compile(r"(?i)(?:[\s,]+(?:please|pls|again|for me|thanks))*[\s.!?:]*$")
_LONG_VERB = re.compile(
    r"(?i)^(?:(?:take|have) (?:a|another) look(?: at)?|look (?:at|over|through)|go (?:through|over)"
    r"|double[ -]check)\b"
)
_PATH = re.compile(r"(?<!\S)\S*/\S*")
_SPELLINGS = {
    re.compile(rf"\b(?:{forms})\b"): word
    for forms, word in {
        "(?:pull|merge) requests?|prs": "pr",
        "feedback": "comment",
        "check out": "checkout",
        "too (?:many|much)": "no",
        r"simpl\w+|over-?engineer\w*|too (?:complicated|complex)": "simple",
    }.items()
}
_VERBS = {
    verb: family.split()[0]
    for family in (
        "review check inspect eval evaluate address respond",
        "add write create make open generate draft raise",
        "fix resolve repair solve",
        "update refresh revise",
        "remove delete drop",
    )
    for verb in family.split()
}
_EMPTY = sayings.read(
    "i me my we our us there here some few more new one now up out about what which how why where "
    "yet too as well both really maybe quick quickly local current thing things anything "
    "something like want need was were did does will would could m ve ll d changes change code so "
    "far many much than add write use run make say"
).words


class Remark(NamedTuple):
    typed: str
    text: str  # without courtesies
    verb: str  # its first word, or one that means the same
    words: tuple[str, ...]  # the stems of the rest that carry meaning; `!` marks a denied one

    @property
    def denied(self) -> str:
        """The first word that it denies, if any."""
        return next((word for word in self.words if word.startswith("!")), "")


def typed_prompts(history: History) -> Iterator[tuple[Thread, Prompt]]:
    """A template has headings, or is long and begins as others do."""
    typed = [
        (thread, prompt)
        for thread in history.threads
        for prompt in thread.prompts
        if prompt.source == "typed" and not prompt.text.lstrip().startswith(("/", "<"))
    ]
    openings = Counter(one.text[:200] for _, one in typed if len(one.text) > SHORT_PROMPT)
    for thread, prompt in typed:
        if openings[prompt.text[:200]] < 3 and not _HEADING.search(prompt.text):
            yield thread, prompt


@lru_cache(8192)
def read(text: str) -> tuple[Remark, ...]:
    own = _PASTED.sub("\n", text).strip()
    sentences = _BREAK.split(own)[: FIRST_SENTENCES if len(own) > SHORT_PROMPT else None]
    return tuple(
        remark
        for sentence in sentences
        if len(sentence) <= LONGEST_SENTENCE
        and not (_NOT_TYPED.match(sentence) or _CODE.search(_QUOTED.sub("", sentence)))
        and (remark := _remark(sentence.strip())).text
    )


def clauses(text: str) -> Iterator[Remark]:
    """Each sentence, and each of its parts that could stand alone."""
    for remark in read(text):
        yield remark
        parts = remark.text.split(", ")
        if len(parts) > 1 and all(part.count(" ") >= 3 for part in parts):
            yield from (one._replace(typed=remark.typed) for one in map(_remark, parts) if one.text)


def _remark(typed: str) -> Remark:
    text = _CLOSERS.sub("", _OPENERS.sub("", typed, count=1))
    plain = _PATH.sub("", text.casefold())
    for form, word in _SPELLINGS.items():
        plain = form.sub(word, plain)
    verb, _, rest = _LONG_VERB.sub("review", plain).partition(" ")
    verb = verb.strip(",:;")
    is_denial = verb in ("don't", "don’t", "dont", "do", "never", "stop", "avoid", "no", "remove")
    saying = sayings.read(plain if is_denial else rest)
    words = (one for one in saying.order if one in saying.words and one.lstrip("!") not in _EMPTY)
    return Remark(
        typed, text, _VERBS.get(verb, verb), tuple(dict.fromkeys(filter("!".__ne__, words)))
    )


def as_sentence(remark: Remark) -> str:
    return f"{remark.text[0].upper()}{remark.text[1:]}."
