"""What plain words say about a prompt, with no model."""

import re
from typing import NamedTuple

from handrail_core.models.classifier.bounded import is_bounded
from handrail_core.models.classifier.questions import Level
from handrail_core.privacy.scrub import clip

LONGEST_PROMPT = 4000

_FOLLOW_UP_WORDS = """
    a absolutely again agreed ahead all alright and approved both broken but carry continue cool
    correct did didnt do does doesnt done error exactly failed failing fails fine finish first fix
    for from get go going good got great happening help hmm i is isnt it its just k keep last left
    lets lgtm looks makes me more next nice no nope not now of off ok okay on once one option
    perfect pick plan please pls proceed rest resume retry right same second sense so sounds start
    step still sure thank thanks that thats the them then there third this thx to try up us we
    where with work worked working works wrong y yeah yep yes you yup b c 1 2 3
    ja nein weiter mach bitte danke oui non continuez vas merci sí si sigue continúa continua
    adelante vale dale gracias sim prossiga pode vai avanti да нет продолжай давай дальше спасибо
    继续 好 好的 是 是的 可以 继续吧 请继续 はい 続けて 続けてください お願いします 네 계속 계속해
"""
_FOLLOW_UP = frozenset(_FOLLOW_UP_WORDS.split())

# What the user rules out, up to the end of its clause. "I don't know why…" rules nothing out.
_RULED_OUT = r"""(?x)
    (?:(?:^|(?<=[.!?,;:\n]))[ ]{0,3}(?:you[ ])?(?:don't|dont|do[ ]not|not|no(?![ ]downtime))\b
      |\b(?:but|and|please)[ ](?:don't|dont|do[ ]not)\b
      |\b(?:no[ ]need|never[ ]mind|forget[ ]about|instead[ ]of|rather[ ]than
        |nothing[ ]complicated
        |(?:i|we)[ ](?:don't|do[ ]not)[ ](?:want|need)|(?:i'm|am)[ ]not[ ]asking
        |(?:this|it|that)(?:[ ]is[ ]not|[ ]is[ ]no|[ ]isn't|'s[ ]not)[ ](?:an?|just|quick|simple)
        |without[ ]\w+ing)\b)
    (?:(?![ ](?:just|but|only)\b(?<!n't[ ]just)(?<!not[ ]just)(?<!n't[ ]only))
      [^.!?,;:\n—]|\.(?=\w))*+
"""
_HARD = r"""(?x)
    \b(?:race[ ]cond|data[ ]race|dead-?lock|livelock|(?:lock|wait)-free|thread-?[ ]?safe|concurren
    |lineari[sz]ab|seriali[sz]able[ ]iso|consensus|raft\b|paxos
    |byzantine|crdt|shard|distribu(?!tion)
    |replica|failover|fault[- ]toleran|exactly[- ]once|(?:zero|no|without)[- ]downtime|consisten[ct]
    |(?:re-?)?archite[ck]t|redesign|from[ ]scratch|monolith|microservi|multi-(?:region|tenan|thread)
    |memory[ ]leak|use-after-free|segfault|corrupt|heisenbug|intermittent|sporadi|nondetermin
    |root[ ]cause|under[ ]load|only[ ]in[ ]prod|prove\b|proof\b|formally|invariant|np-hard|o\(n
    |compiler\b|interpreter\b|jit\b|garbage[ ]collect|allocator|type[ ](?:infer|check|system)
    |cryptograph|threat[ ]model|numerical|simd|cuda|throughput|p99|scalab|trade-?offs
    |(?:entire|whole)[ ](?:codebase|system|platform)|reverse[- ]engineer|think[ ]hard|ultrathink
    |arquite[ct]|architett|verteilt|nebenläufig|speicherleck|interbloq|interblocage|concorr
    |condici[oó]n[ ]de[ ]carrera|condição[ ]de[ ]corrida|(?:fuga|fuite|vazamento)[ ]de[ ]m[eé]m
    |архитектур|распредел[её]нн|гонк[аиу]|утечк|многопоточ|взаимн\w+[ ]блокир|докажи)
    |架构|分布式|并发|死锁|竞态|内存泄|一致性|分散|デッドロック|競合|メモリリーク|アーキテクチャ|분산|아키텍처|교착|동시성
"""
_EASY = r"""(?x)
    \b(?:typos?\b|spell|misspel|renam|bump|gitignore|whitespace|indentation|docstring|one-?line
    |(?:un)?comment(?:[ ]out|\b(?<=uncomment))|(?:add|fix|update)[ ](?:a|the)[ ](?:todo|comment)
    |unused[ ](?:import|variable)|(?:which|what)[ ](?:file|folder|version|branch|port|command)
    |where[ ]is|how[ ]many|copyright|colou?r\b|font[ ]size|version[ ]number
    |tippfehler|umbenenn|benenne|faute[ ]de[ ]frappe|coquille|renomm|renombr|renome|rinomin|errata
    |ortogr[aá]f|digitação|refuso|literówk|опечатк|переимену|couleur|farbe\b|цвет)
    |错别字|拼写|重命名|颜色|版本号|誤字|タイポ|名前を変更|오타
"""
_WEB = r"""(?x)
    https?://|www\.|\w\.(?:com|org|io|dev|net)\b|\b(?:web|online
    |internet|google|brows|fetch|download
    |scrap|crawl|url|link|site|look[ ](?:\w+[ ])?up|search|research
    |survey|latest|newe(?:st|r)|recent
    |current|up[- ]to[- ]date|today|news|docs|documentation|reference|guide|tutorial|release[ ]notes
    |changelog|rfc|spec\b|paper|cve|advisor|upstream|github|stack[ ]?overflow|mdn|pypi|npm|wiki
    |upgrad|pricing|official|best[ ]practice|blog|article)
"""
_AGENTS = r"""(?x)
    \b(?:(?:sub-?)?agent|delegat|parallel|spawn|fan[ ](?:\w+[ ])?out|orchestrat|workers|helpers?\b
    |team|swarm|simultaneous|at[ ]the[ ]same[ ]time|in[ ]the[ ]background|skill|workflow
    |second[ ]opinion)
"""


class Cues(NamedTuple):
    asked: str  # the prompt without what it rules out
    request: str  # the closing sentences, where a long prompt says what it wants
    is_latin: bool
    hard: int
    easy: int
    tool_groups: frozenset[str]  # the optional ones that it hints at

    @property
    def may_be_low(self) -> bool:
        return is_bounded(self.asked, self.request, self.easy > 0)


def is_follow_up(prompt: str) -> bool:
    """Whether it only carries the conversation on, as "continue" or "that didn't work" do."""
    if len(prompt) > 200:
        return False
    return _FOLLOW_UP.issuperset(re.findall(r"\w+", re.sub("['’]", "", prompt.lower())))


def cues(prompt: str) -> Cues:
    text = clip(prompt, LONGEST_PROMPT).lower()
    asked = without_ruled_out(text)
    sentences = re.split(r"(?<=[.!?])\s+|\n+", asked.strip())
    request = sentences.pop()
    while sentences and len(request) < 40:
        request = f"{sentences.pop()} {request}"
    hints = {"web": _WEB, "agents": _AGENTS}
    return Cues(
        asked,
        request,
        len(re.findall(r"[^\W\x00-\u024f]", asked)) < 0.3 * len(asked),
        len(set(re.findall(_HARD, asked))),
        len(set(re.findall(_EASY, request))),
        frozenset(group for group, words in hints.items() if re.search(words, text)),
    )


def level(cues: Cues) -> Level | None:
    """For when no model can answer. It speaks only where the words all point one way."""
    if cues.hard > 1 and not cues.easy:
        return "high"
    if cues.easy and not cues.hard and len(cues.asked) < 60 and cues.may_be_low:
        return "low"
    return None


def without_ruled_out(text: str) -> str:
    text = text.lower().replace("’", "'").encode(errors="ignore").decode()
    return re.sub(_RULED_OUT, "", text).lstrip(" \n.,;:!") or text
