"""Sorts what was said and done in a session into eleven buckets, by its words alone."""

import re

from handrail_core.privacy.scrub import clip, excerpt, scrub

Facts = dict[str, list[str]]

LONGEST_FACT = 200
LONGEST_TEXT = 12_000

# How many facts each bucket keeps, in the order that they are given.
ROOM = {
    "goal": 3,
    "architecture": 2,
    "requirements": 4,
    "constraints": 8,
    "interfaces": 2,
    "decisions": 3,
    "files": 12,
    "verification": 3,
    "state": 3,
    "environment": 2,
    "pending": 3,
}
# A sentence goes to the first bucket whose words it has.
_SIGNS = {
    bucket: re.compile(rf"(?i)\b(?:{words})\b")
    for bucket, words in {
        "constraints": r"never|don['’]?t|do not|must not|mustn['’]t|avoid|only|always|without"
        r"|not allowed|keep|leave",
        "pending": r"todo|next|remain(?:s|ing)|still (?:needs?|have to)|not yet|later|afterwards",
        "decisions": r"decided?|decision|chose|agreed|instead of|going with|let['’]s use"
        r"|(?:we|i)(?:['’]ll| will) use|switched to",
        "requirements": r"must|should|needs? to|has to|have to|required?|requirements?|make sure",
        "state": r"fail(?:s|ed|ing)?|errors?|bug|broken|root cause|caused by|found|turns out",
        "verification": r"tests? pass(?:es|ed)?|verif(?:y|ied)|pytest|run the tests|checked",
        "interfaces": r"api|endpoints?|signature|schema|interface|returns|parameters?|protocol",
        "architecture": r"architecture|modules?|layers?|components?|services?|database|design",
        "environment": r"version|python ?3|node ?\d+|docker|port|macos|linux|windows|branch"
        r"|environment|staging|production",
    }.items()
}
_FROM_THE_USER_ONLY = ("constraints", "requirements")
_CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_LAST_WORD = re.compile(r"(?<![!-~])[!-~]++\Z")
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+|\n")


def add(facts: Facts, bucket: str, fact: str) -> None:
    """A full bucket drops from its middle: what came first set the task, and the last is now."""
    kept = facts.setdefault(bucket, [])
    fact = clip(" ".join(excerpt(fact, 8 * LONGEST_FACT).split()), LONGEST_FACT)
    if fact not in kept:
        kept.append(fact)
    if len(kept) > ROOM[bucket]:
        del kept[ROOM[bucket] // 2 if bucket in ("goal", *_FROM_THE_USER_ONLY) else 0]


def read(facts: Facts, text: str, human: bool) -> None:
    prose = _CODE_BLOCK.sub("\n", scrub(beginning(text)))
    sentences = [part.strip(" \t-*#>") for part in _SENTENCE_END.split(prose)]
    sentences = [sentence for sentence in sentences if len(sentence) > 11]
    if human and sentences:
        add(facts, "goal", sentences[0])
    for sentence in sentences:
        fitting = (name for name, signs in _SIGNS.items() if signs.search(sentence))
        if bucket := next((n for n in fitting if human or n not in _FROM_THE_USER_ONLY), None):
            add(facts, bucket, sentence)


def beginning(text: str) -> str:
    """A cut ends before the word that it falls in: part of a secret would not be recognised."""
    return text if len(text) < LONGEST_TEXT else _LAST_WORD.sub("", text[:LONGEST_TEXT])


def listed(facts: Facts) -> str:
    rows = ((bucket, facts.get(bucket)) for bucket in ROOM)
    return "\n".join(
        f"- {bucket.capitalize()}: {' | '.join(kept)}" for bucket, kept in rows if kept
    )
