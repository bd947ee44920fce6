"""How long an agent worked on a task, less the time that it waited for the user.

No log says when an approval was asked for or given, so a wait is known by its silence.
"""

from itertools import pairwise

from handrail_core.base.clock import HOUR, MINUTE
from handrail_core.store.database import db

LONGEST_REPLY = HOUR  # past that, the laptop was asleep
LONGEST_COMMAND = 10 * MINUTE
LONGEST_OTHER_CALL = MINUTE // 2  # a read, an edit, or a question to the user

# Each moment comes with the longest silence before it that counts as work.
_DURING = "session = ?1 AND at BETWEEN ?2 AND ?3"
_MOMENTS = f"""SELECT at, {LONGEST_REPLY} FROM request WHERE {_DURING}
    UNION ALL SELECT at, {LONGEST_REPLY} FROM tool_call WHERE {_DURING}
    UNION ALL SELECT ended_at, CASE WHEN outcome != 'refused' AND action IN ('shell', 'delegate')
        THEN {LONGEST_COMMAND} ELSE {LONGEST_OTHER_CALL} END
    FROM tool_call WHERE {_DURING} AND ended_at BETWEEN ?2 AND ?3 ORDER BY 1, 2"""


def worked(session: int, starts: int, ends: int) -> int:
    logged = db.execute_sql(_MOMENTS, (session, starts, ends))
    moments = [(starts, 0), *logged, (ends, LONGEST_COMMAND)]
    return sum(at - last for (last, _), (at, most) in pairwise(moments) if at - last <= most)
