"""The tables, as peewee sees them. `migrations` makes them.

Times are milliseconds since 1970, UTC. A session's or task's `id`, and any `key`, is `identity()`
of the agent's own key. Of several copies of a row, the one with the lowest `claim` says which
session it belongs to.
"""

from peewee import (
    BlobField,
    BooleanField,
    CompositeKey,
    FloatField,
    IntegerField,
    Model,
    TextField,
)
from xxhash import xxh3_64_intdigest

from handrail_core.store.database import db


def identity(agent: str, key: str) -> int:
    """63 bits: ten million rows collide with a chance of 1 in 180,000."""
    seed = xxh3_64_intdigest(agent.encode())
    return xxh3_64_intdigest(key.encode("utf-8", "surrogatepass"), seed) >> 1


class Table(Model):
    class Meta:
        database = db
        legacy_table_names = False


class Meta(Table):
    name = TextField(primary_key=True)
    value = TextField()


class LogFile(Table):
    agent = TextField()
    path = BlobField()
    stamp = TextField()  # size and date when it was read to the end
    claim = IntegerField()
    bookmark = BlobField()
    rejected = IntegerField()
    unreadable = BooleanField()
    problem = TextField()

    class Meta:
        primary_key = CompositeKey("agent", "path")


class SessionRow(Table):
    id = IntegerField(primary_key=True)
    agent = TextField()
    key = TextField()
    project = TextField()
    at = IntegerField()
    headless = BooleanField()

    class Meta:
        table_name = "session"


class Task(Table):
    id = IntegerField(primary_key=True)
    session = IntegerField()
    claim = IntegerField()
    at = IntegerField()
    ended_at = IntegerField()  # its last activity; 0 before any
    finished = BooleanField()


class Excerpt(Table):
    task = IntegerField(primary_key=True)
    prompt = TextField()
    answer = TextField()
    answered_at = IntegerField(default=0)


class Request(Table):
    id = IntegerField(primary_key=True)
    key = IntegerField()
    session = IntegerField()
    claim = IntegerField()
    task = IntegerField(null=True)
    task_known = BooleanField()  # False where `task` was worked out from the time
    kind = TextField()
    thread = TextField()
    at = IntegerField()
    provider = TextField()
    model = TextField()
    effort = TextField()
    tier = TextField()
    input = IntegerField()
    output = IntegerField()
    cache_read = IntegerField()
    cache_write = IntegerField()
    cache_write_1h = IntegerField()
    reasoning = IntegerField(null=True)
    final = BooleanField()
    share_of = IntegerField(default=0)  # if set, the counts are a session's average, not measured
    cost = FloatField(null=True)  # None is unpriced


class ToolCall(Table):
    id = IntegerField(primary_key=True)
    key = IntegerField()
    session = IntegerField()
    claim = IntegerField()
    task = IntegerField(null=True)
    request = IntegerField(null=True)
    thread = TextField()
    at = IntegerField()
    name = TextField()
    action = TextField()
    subject = TextField()
    arguments = IntegerField()
    failed = BooleanField(null=True)  # None until a result is logged
    result_size = IntegerField(null=True)
    result = IntegerField(null=True)
    error = TextField(null=True)


class Mark(Table):
    id = IntegerField(primary_key=True)
    key = IntegerField()
    session = IntegerField()
    claim = IntegerField()
    task = IntegerField(null=True)
    thread = TextField()
    at = IntegerField()
    kind = TextField()
    name = TextField()


class Visit(Table):
    """A file or folder that a turn worked in, and when it first did."""

    path = TextField()
    session = IntegerField()
    turn = IntegerField()  # a task's id, where the log names it
    at = IntegerField()

    class Meta:
        primary_key = CompositeKey("path", "session", "turn")


class Busy(Table):
    """The quarters of an hour in which a session has rows.

    Requests and tool calls are found by time through it: an index of their times slows an import.
    """

    slot = IntegerField()
    session = IntegerField()

    class Meta:
        primary_key = CompositeKey("slot", "session")


class PlanLimit(Table):
    agent = TextField()
    window_minutes = IntegerField()
    at = IntegerField()
    used_percent = FloatField()
    resets_at = IntegerField(null=True)

    class Meta:
        primary_key = CompositeKey("agent", "window_minutes")


class DayTable(Table):
    """Sums per local day, kept by `history.days`."""

    day = TextField()
    agent = TextField()
    project = TextField()

    class Meta:
        primary_key = False


class DayUsage(DayTable):
    model = TextField()
    effort = TextField()
    tier = TextField()
    kind = TextField()
    requests = IntegerField()
    input = IntegerField()
    output = IntegerField()
    cache_read = IntegerField()
    cache_write = IntegerField()
    cost = FloatField(null=True)
    unpriced = IntegerField()
    unfinished = IntegerField()

    class Meta:
        primary_key = False


class DayCount(DayTable):
    what = TextField()  # task, tool or skill
    name = TextField()
    count = IntegerField()
    failed = IntegerField()

    class Meta:
        primary_key = False


class Lease(Table):
    name = TextField(primary_key=True)
    owner = TextField()
    pid = IntegerField()
    until = IntegerField()


class Attempt(Table):
    id = TextField(primary_key=True)
    source = TextField()  # "handrail", or the agent in whose logs it was found
    model = TextField()
    started_at = IntegerField()
    finished_at = IntegerField(null=True)
    status = TextField(null=True)  # None while it runs
    category = TextField(null=True)  # why it failed
    tasks = IntegerField()
    input = IntegerField(null=True)
    output = IntegerField(null=True)
    cost = FloatField(null=True)
    retry_at = IntegerField(null=True)  # when the provider said to come back
    answered_by = TextField(null=True)  # the model, where an agent chose it


class Finding(Table):
    id = IntegerField(primary_key=True)
    attempt = TextField()
    position = IntegerField()
    category = TextField()
    observation = TextField()
    evidence = TextField()
    suggestion = TextField()
    expected_impact = TextField()
    confidence = TextField()
    tasks = TextField()  # a JSON list of task ids


class Covered(Table):
    """The watermark: tasks that a successful reflection has seen."""

    task = IntegerField(primary_key=True)
    attempt = TextField()


class Flag(Table):
    """A task in which a waste pattern was found."""

    task = IntegerField()
    pattern = TextField()
    cost = FloatField()

    class Meta:
        primary_key = CompositeKey("task", "pattern")


class Response(Table):
    """What the user did about a piece of advice. It keeps the words, as the finding may go."""

    key = TextField(primary_key=True)
    observation = TextField()
    suggestion = TextField()
    dismissed_at = IntegerField(null=True)
    tried_at = IntegerField(null=True)
    follow_up = TextField(null=True)  # JSON; None where no rate can be computed
    helped = BooleanField(null=True)  # the user's own verdict
