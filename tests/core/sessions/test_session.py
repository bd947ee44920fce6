import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from handrail_core.contracts.events import Origin
from handrail_core.sessions.session import MOST_SESSIONS, Sessions

ORIGIN = Origin("a", "one", "/")


@dataclass
class Count:
    value: int = 0


def test_the_session_unused_longest_is_forgotten():
    sessions = Sessions()
    origins = [Origin("a", str(at), "/") for at in range(MOST_SESSIONS + 1)]
    first, second, *_ = map(sessions.of, origins[:-1])
    sessions.of(origins[0])
    sessions.of(origins[-1])
    assert sessions.of(origins[0]) is first
    assert sessions.of(origins[1]) is not second


def test_a_session_follows_its_id_or_else_its_folder():
    sessions, nameless = Sessions(), ORIGIN._replace(session="")
    assert sessions.of(ORIGIN) is sessions.of(ORIGIN._replace(cwd="/other"))
    assert sessions.of(ORIGIN) is not sessions.of(ORIGIN._replace(agent="b"))
    assert sessions.of(nameless) is not sessions.of(nameless._replace(cwd="/other"))


def test_subagents_have_their_own_state_and_push_no_conversation_out():
    sessions = Sessions()
    other = sessions.of(ORIGIN._replace(session="two"))
    for at in range(2 * MOST_SESSIONS):
        with (helper := sessions.of(ORIGIN._replace(subagent=str(at)))).state(Count) as count:
            assert count.value == 0
            count.value = 1
    assert list(sessions) == [other, helper.top]
    assert helper.top.origin == ORIGIN


def test_a_state_is_made_once_and_changed_by_one_thread_at_a_time():
    sessions = Sessions()

    def add(_):
        with sessions.of(ORIGIN).state(Count, lambda: Count(100)) as count:
            value = count.value
            time.sleep(0.001)
            count.value = value + 1
            return count.value

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(add, range(20))) == list(range(101, 121))
