"""The statements that write history. Each gives the same result in any order, any number of times.

They are plain SQL for `executemany`, which is twelve times faster than peewee's bulk insert.
"""

from handrail_core.contracts.records import FORGOTTEN
from handrail_core.history.fields import UNKNOWN_MODEL


def _upsert(table: str, columns: str, conflict: str, *rules: tuple[str, str]) -> str:
    """Each rule names columns, and the condition under which a new copy's values replace them."""
    names = columns.split()
    changes = ", ".join(
        f"{name} = CASE WHEN {condition} THEN excluded.{name} ELSE {name} END"
        for group, condition in rules
        for name in group.split()
    )
    return (
        f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))}) "
        f"ON CONFLICT ({conflict}) DO UPDATE SET {changes} "
        f"WHERE {' OR '.join(f'({condition})' for _, condition in rules)}"
    )


def _once_known(name: str) -> tuple[str, str]:
    return name, f"{name} = '' AND excluded.{name} != ''"


def _as_claimed(name: str) -> tuple[str, str]:
    """A fork stamps its own branch and mode on what it copies."""
    return name, f"excluded.{name} != '' AND ({name} = '' OR {_BETTER_CLAIM})"


_EARLIER = ("at", "excluded.at < at")
_BETTER_CLAIM = "excluded.claim < claim"
_SIZE = "{0}share_of, {0}output, {0}input + {0}cache_read + {0}cache_write, {0}final"

SESSION = _upsert(
    "session",
    "id agent key project at headless remote checkout",
    "id",
    ("at project headless", "excluded.project != '' AND (project = '' OR excluded.at < at)"),
    _once_known("remote"),
    _once_known("checkout"),
)
NAMED_SESSION = """INSERT INTO session (id, agent, key, project, at, headless)
    VALUES (?, ?, ?, '', ?, 0) ON CONFLICT DO NOTHING"""
TASK = _upsert(
    "task",
    "id session claim at ended_at finished branch mode source follows",
    "id",
    _EARLIER,
    ("session claim source", _BETTER_CLAIM),
    _as_claimed("branch"),
    _as_claimed("mode"),
    # What follows an interruption is worked out again afterwards.
    ("follows", f"iif(follows = 'interruption', {_BETTER_CLAIM}, excluded.follows != '')"),
)
EXCERPT = _upsert(
    "excerpt", "task prompt answer answered_at", "task", ("prompt", f"prompt = '{FORGOTTEN}'")
)
PROGRESS = "UPDATE task SET ended_at = ?2, finished = ?3 WHERE id = ?1 AND ended_at <= ?2"
ANSWER = "UPDATE excerpt SET answer = ?2, answered_at = ?3 WHERE task = ?1 AND answered_at <= ?3"
_USAGE = """provider model effort tier input output cache_read cache_write cache_write_1h
    reasoning final share_of region"""
REQUEST_AS_LOGGED = f"kind thread at thought {_USAGE}"  # columns that are the record's fields too
_BETTER_USAGE = f"""({_SIZE.format("excluded.")}, excluded.model != '{UNKNOWN_MODEL}', claim)
    > ({_SIZE.format("")}, model != '{UNKNOWN_MODEL}', excluded.claim)"""
REQUEST = _upsert(
    "request",
    f"key session claim task task_known cost branch {REQUEST_AS_LOGGED}",
    "key",
    _EARLIER,
    ("session claim task task_known thread", _BETTER_CLAIM),
    ("kind", f"kind != 'side' AND (excluded.kind = 'side' OR {_BETTER_CLAIM})"),
    (f"cost {_USAGE}", _BETTER_USAGE),
    ("thought", "excluded.thought > thought"),
    _as_claimed("branch"),
)
_RESULT = "outcome failed result_size result error ended_at reason"
TOOL_CALL = _upsert(
    "tool_call",
    f"key session claim task request thread at name action subject arguments mode size"
    f" files {_RESULT}",
    "key",
    _EARLIER,
    ("session claim task thread", _BETTER_CLAIM),
    _once_known("subject"),
    ("size", "excluded.size > size"),
    _once_known("files"),
    _as_claimed("mode"),
    ("request", "request IS NULL AND excluded.request IS NOT NULL"),
    (
        _RESULT,
        "excluded.outcome IS NOT NULL AND (ended_at IS NULL OR excluded.ended_at < ended_at)",
    ),
)
TOOL_RESULT = f"""UPDATE tool_call SET ({_RESULT.replace(" ", ", ")}) = (?2, ?3, ?4, ?5, ?6, ?7, ?8)
    WHERE key = ?1 AND (ended_at IS NULL OR ?7 < ended_at)"""
CALLER = "UPDATE tool_call SET request = ?2 WHERE key = ?1 AND request IS NULL"
MARK = _upsert(
    "mark",
    "key session claim task thread at kind name branch size",
    "key",
    _EARLIER,
    ("session claim task thread", _BETTER_CLAIM),
    _as_claimed("branch"),
    ("size", "excluded.size > size"),
)
PULL_REQUEST = """UPDATE mark SET kind = 'pull_request', name = ?2
    WHERE key = ?1 AND kind = 'pull_request_call'"""
# A shell command may read a skill and then fail at something else.
UNUSED_SKILL = """DELETE FROM mark WHERE key = ?1 AND kind = 'skill_used' AND EXISTS (
    SELECT 1 FROM tool_call WHERE key = ?1 AND action != 'shell' AND outcome != 'ok')"""
VISIT = _upsert("visit", "path session turn at", "path, session, turn", _EARLIER)
PLAN_LIMIT = _upsert(
    "plan_limit",
    "agent hit window_minutes at used_percent resets_at limit_id name",
    "agent, limit_id, window_minutes, at, hit",
    ("used_percent resets_at", "excluded.used_percent > used_percent"),
)

_OPEN_TASK = """(SELECT id FROM task WHERE session = request.session AND at <= request.at
    ORDER BY at DESC LIMIT 1)"""
LINK_TO_TASK = f"""UPDATE request SET task = {_OPEN_TASK}
    WHERE session = ?1 AND NOT task_known AND task IS NOT {_OPEN_TASK}"""

FOLLOW_INTERRUPTION = """UPDATE task SET follows = 'interruption'
    WHERE follows = '' AND source != 'program' AND id IN (
        SELECT (SELECT id FROM task WHERE session = ?1 AND at >= mark.at AND id IS NOT mark.task
            ORDER BY at LIMIT 1)
        FROM mark WHERE session = ?1 AND kind = 'interruption')"""

# A side call logged with no model, such as a compaction, ran on its conversation's.
_LAST_MAIN = """FROM request AS main WHERE main.session = request.session AND main.kind = 'main'
    AND main.at <= request.at"""
INHERIT_MODEL = f"""UPDATE request
    SET (provider, model) = (SELECT provider, model {_LAST_MAIN} ORDER BY main.at DESC LIMIT 1)
    WHERE session = ? AND kind = 'side' AND model = '' AND EXISTS (SELECT 1 {_LAST_MAIN})"""

BUSY = "INSERT INTO busy VALUES (?, ?) ON CONFLICT DO NOTHING"
STALE_SLOT = "INSERT INTO stale_slot VALUES (?) ON CONFLICT DO NOTHING"

# A row is inserted before it is updated, and a session is described before it is only named.
IN_ORDER = (
    SESSION,
    NAMED_SESSION,
    REQUEST,
    TOOL_CALL,
    TOOL_RESULT,
    CALLER,
    TASK,
    EXCERPT,
    PROGRESS,
    ANSWER,
    MARK,
    PULL_REQUEST,
    UNUSED_SKILL,
    VISIT,
    PLAN_LIMIT,
)
