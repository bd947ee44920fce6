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
)
from xxhash import xxh3_64_intdigest

from handrail_core.store.database import db
from handrail_core.store.fields import ENTRY, Code, Fields, Json, Place, Project, Words


def identity(agent: str, key: str) -> int:
    """63 bits: ten million rows collide with a chance of 1 in 180,000."""
    seed = xxh3_64_intdigest(agent.encode())
    return xxh3_64_intdigest(key.encode("utf-8", "surrogatepass"), seed) >> 1


class Table(Model):
    class Meta:
        database = db
        legacy_table_names = False


class WorkingTable(Table):
    """One that an export leaves out, or gives in another form."""


class Meta(WorkingTable):
    name = Code(primary_key=True)
    value = Code()  # but for the patterns' report, which goes whenever any text is erased


class Journal(WorkingTable):
    id = IntegerField(primary_key=True)
    kind = Code()
    key = Code()
    entry = Json(ENTRY)


class Bookmarks(WorkingTable):
    """How far a pass has read each log."""

    agent = Code()
    path = BlobField()
    stamp = Code()  # size and date when it was read to the end
    claim = IntegerField()
    bookmark = BlobField()
    rejected = IntegerField()
    unreadable = BooleanField()
    problem = Words()

    class Meta:
        primary_key = CompositeKey("agent", "path")


class LogFile(Bookmarks):
    """Of the pass that fills the archive."""


class SearchedLog(Bookmarks):
    """Of the pass that gathers passages."""


class SessionRow(Table):
    id = IntegerField(primary_key=True)
    agent = Code()
    key = Code()
    project = Project()
    at = IntegerField()
    headless = BooleanField()
    remote = Words(default="")  # as host/owner/name; empty when unknown
    checkout = Place(default="")  # where it was before a worktree, or its repository's root

    class Meta:
        table_name = "session"


class Task(Table):
    id = IntegerField(primary_key=True)
    session = IntegerField()
    claim = IntegerField()
    at = IntegerField()
    ended_at = IntegerField()  # its last activity; 0 before any
    finished = BooleanField()
    branch = Words(default="")  # here and below, empty when unknown
    mode = Code(default="")  # the permission mode, in the agent's own word
    source = Code(default="typed")  # or command, or program
    follows = Code(default="")  # interruption, or queue for one that was typed mid-turn


class Excerpt(Table):
    task = IntegerField(primary_key=True)
    prompt = Words()
    answer = Words()
    answered_at = IntegerField(default=0)


class Passage(Table):
    """A whole prompt, answer, command or path, for search."""

    id = IntegerField(primary_key=True)
    session = IntegerField()
    task = IntegerField(null=True)
    at = IntegerField()
    kind = Code()
    text = Words()


class Unindexed(WorkingTable):
    """Passages that the index has yet to take in."""

    id = IntegerField(primary_key=True)


class Request(Table):
    id = IntegerField(primary_key=True)
    key = IntegerField()
    session = IntegerField()
    claim = IntegerField()
    task = IntegerField(null=True)
    task_known = BooleanField()  # False where `task` was worked out from the time
    kind = Code()
    thread = Code()
    at = IntegerField()
    provider = Code()
    model = Code()
    effort = Code()
    tier = Code()
    input = IntegerField()
    output = IntegerField()
    cache_read = IntegerField()
    cache_write = IntegerField()
    cache_write_1h = IntegerField()
    reasoning = IntegerField(null=True)
    final = BooleanField()
    share_of = IntegerField(default=0)  # if set, the counts are a session's average, not measured
    cost = FloatField(null=True)  # None is unpriced
    branch = Words(default="")
    region = Code(default="")
    thought = IntegerField(default=0)  # characters of signed thinking, where the log shows them


class Echo(WorkingTable):
    """Kept by `history.echoes`."""

    signature = IntegerField()
    request = IntegerField()
    doubt = IntegerField()
    claim = IntegerField()
    at = IntegerField()
    task = IntegerField(null=True)

    class Meta:
        primary_key = CompositeKey("signature", "request")


class Outdated(WorkingTable):
    """Tasks whose end and answer are taken anew when an upgrade reads their log again."""

    task = IntegerField(primary_key=True)


class ToolCall(Table):
    id = IntegerField(primary_key=True)
    key = IntegerField()
    session = IntegerField()
    claim = IntegerField()
    task = IntegerField(null=True)
    request = IntegerField(null=True)
    thread = Code()
    at = IntegerField()
    name = Words()
    action = Code()
    subject = Words()
    arguments = IntegerField()
    failed = BooleanField(null=True)  # None unless the outcome is ok or failed
    result_size = IntegerField(null=True)
    result = IntegerField(null=True)
    error = Code(null=True)
    outcome = Code(null=True)  # a `records.Outcome`; None until a result is logged
    ended_at = IntegerField(null=True)
    reason = Words(default="")  # typed with a refusal
    files = Words(default="")  # those of a patch, one to a line
    mode = Code(default="")
    size = IntegerField(default=0)  # of its arguments; 0 if its log was gone before that was kept


class Mark(Table):
    id = IntegerField(primary_key=True)
    key = IntegerField()
    session = IntegerField()
    claim = IntegerField()
    task = IntegerField(null=True)
    thread = Code()
    at = IntegerField()
    kind = Code()
    name = Words()
    branch = Words(default="")
    size = IntegerField(default=0)


class Visit(WorkingTable):
    """A file or folder that a turn worked in, and when it first did."""

    path = Place()
    session = IntegerField()
    turn = IntegerField()  # a task's id, where the log names it
    at = IntegerField()

    class Meta:
        primary_key = CompositeKey("path", "session", "turn")


class Busy(WorkingTable):
    """The quarters of an hour in which a session has rows.

    Requests and tool calls are found by time through it: an index of their times slows an import.
    """

    slot = IntegerField()
    session = IntegerField()

    class Meta:
        primary_key = CompositeKey("slot", "session")


class PlanLimit(Table):
    agent = Code()
    limit_id = Code()
    window_minutes = IntegerField()
    at = IntegerField()
    hit = BooleanField()
    used_percent = FloatField(null=True)  # None for a hit
    resets_at = IntegerField(null=True)
    name = Code()

    class Meta:
        primary_key = CompositeKey("agent", "limit_id", "window_minutes", "at", "hit")


class Context(WorkingTable):
    """Kept by `history.contexts`."""

    session = IntegerField(primary_key=True)
    tokens = IntegerField()
    at = IntegerField()
    cold_at = IntegerField(null=True)
    cold_usd = FloatField(null=True)
    warm_usd = FloatField(null=True)


class StaleSlot(WorkingTable):
    slot = IntegerField(primary_key=True)


class Day(WorkingTable):
    day = Code(primary_key=True)
    starts = IntegerField()
    ends = IntegerField()


class DayTable(Table):
    """Sums per local day, kept by `history.days`."""

    day = Code()
    agent = Code()
    project = Project()
    branch = Words(default="")  # never set for tools

    class Meta:
        primary_key = False


class DayUsage(DayTable):
    model = Code()
    effort = Code()
    tier = Code()
    kind = Code()
    requests = IntegerField()
    input = IntegerField()
    output = IntegerField()
    cache_read = IntegerField()
    cache_write = IntegerField()
    cost = FloatField(null=True)
    unpriced = IntegerField()
    unfinished = IntegerField()


class DayCount(DayTable):
    what = Code()  # task, tool or skill
    name = Words()
    count = IntegerField()
    failed = IntegerField()
    refused = IntegerField(default=0)  # by the user, a rule or a hook
    cancelled = IntegerField(default=0)


class Lease(WorkingTable):
    name = Code(primary_key=True)
    owner = Code()
    pid = IntegerField()
    until = IntegerField()


class Attempt(Table):
    id = Code(primary_key=True)
    source = Code()  # "handrail", or the agent in whose logs it was found
    model = Code()
    started_at = IntegerField()
    finished_at = IntegerField(null=True)
    status = Code(null=True)  # None while it runs
    category = Code(null=True)  # why it failed
    tasks = IntegerField()
    input = IntegerField(null=True)
    output = IntegerField(null=True)
    cost = FloatField(null=True)
    retry_at = IntegerField(null=True)  # when the provider said to come back
    answered_by = Code(null=True)  # the model, where an agent chose it
    dropped = Code(default="")  # why each finding that it left out was, with spaces between


class Finding(Table):
    id = IntegerField(primary_key=True)
    attempt = Code()
    position = IntegerField()
    category = Code()
    observation = Words()
    evidence = Words()
    suggestion = Words()
    expected_impact = Words()
    confidence = Code()
    tasks = Code()  # a JSON list of task ids


class Covered(Table):
    """The watermark: tasks that a successful reflection has seen."""

    task = IntegerField(primary_key=True)
    attempt = Code()


class Flag(Table):
    """A task in which a waste pattern was found."""

    task = IntegerField()
    pattern = Code()
    cost = FloatField()

    class Meta:
        primary_key = CompositeKey("task", "pattern")


class Response(Table):
    """What the user did about a piece of advice. It keeps the words, as the finding may go."""

    key = Code(primary_key=True)
    observation = Words()
    suggestion = Words()
    dismissed_at = IntegerField(null=True)
    tried_at = IntegerField(null=True)
    follow_up = Json(Fields("", "project"), null=True)  # None where no rate can be computed
    helped = BooleanField(null=True)  # the user's own verdict


class Applied(Table):
    """What Apply added to one of the user's files, so that it can be taken out again."""

    id = IntegerField(primary_key=True)
    key = Code()  # the finding's
    project = Project()  # empty for a file that holds in every project
    file = Place()
    addition = Json(Fields(r"text|settings\.\d+\.(value|name)", ""))


def declared(base: type[Table] = Table) -> dict[str, type[Table]]:
    """By name, every table."""
    found: dict[str, type[Table]] = {}
    for table in base.__subclasses__():
        found |= declared(table) or {table._meta.table_name: table}
    return found
