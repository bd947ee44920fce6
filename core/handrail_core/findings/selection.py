"""Which episodes a reflection should see: those with friction, of as many kinds as possible."""

from collections import Counter

from handrail_core.findings import backlog, episodes
from handrail_core.findings.episodes import Episode
from handrail_core.models.classifier import is_follow_up
from handrail_core.store.database import opened

NEWEST_READ = 200  # as these are covered, older ones come into reach

_CORRECTION = "correction"
_AGAIN = 0.4  # what a kind of friction is worth each further time
_CORRECTION_AGAIN = 0.7  # no two corrections say the same
_SAME_SESSION = 0.5
_MOST_WITH_ONE_PATTERN = 2


@opened()
def next_episodes(now: int) -> list[Episode]:
    """Best first. Where there is too little friction to fill a run, the newest tasks do."""
    ids = set(backlog.newest_waiting(now, NEWEST_READ))
    left = episodes.read(ids, backlog.withheld_tasks())
    chosen: list[Episode] = []
    while left and len(chosen) < backlog.TASKS_PER_RUN:
        seen = Counter(kind for one in chosen for kind in _friction(one))
        sessions = Counter(one.turn.session for one in chosen)
        best = max(left, key=lambda one: _worth(one, seen, sessions[one.turn.session]))
        left = [one for one in left if one is not best]
        chosen.append(best)
    return chosen


def _friction(episode: Episode) -> dict[str, float]:
    """By kind. The user's own words count most, and a single failed call is everyday work."""
    weights = {kind: min(count, 6) / 3 for kind, count in episode.errors.items() if count > 1}
    weights |= dict.fromkeys(episode.patterns, 1 / max(1, len(episode.patterns)))
    if episode.corrections:
        weights[_CORRECTION] = 3 + min(len(episode.corrections), 4)
    elif episode.refusals or episode.interruptions:
        weights["stopped"] = 1.5
    return weights


def _worth(episode: Episode, seen: Counter[str], from_its_session: int) -> tuple[float, ...]:
    friction = sum(
        weight * (_CORRECTION_AGAIN if kind == _CORRECTION else _AGAIN) ** seen[kind]
        for kind, weight in _friction(episode).items()
    )
    friction *= _SAME_SESSION ** (from_its_session + episode.turn.headless)
    is_more_of_the_same = not episode.corrections and any(
        seen[pattern] >= _MOST_WITH_ONE_PATTERN for pattern in episode.patterns
    )
    cost = episode.cost if friction else 0
    is_told = not is_follow_up(episode.turn.prompt)
    return not is_more_of_the_same, friction, is_told, cost, episode.turn.at
