"""The schema, as numbered steps. A released step never changes; add another after it."""

from collections.abc import Callable

import msgspec
from peewee import SqliteDatabase

from handrail_core.store import legacy


def m001_history(db: SqliteDatabase) -> None:
    _run(
        db,
        "CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
        """CREATE TABLE log_file (
            agent TEXT NOT NULL, path BLOB NOT NULL, stamp TEXT NOT NULL, claim INTEGER NOT NULL,
            bookmark BLOB NOT NULL, rejected INTEGER NOT NULL, unreadable INTEGER NOT NULL,
            problem TEXT NOT NULL, PRIMARY KEY (agent, path))""",
        """CREATE TABLE session (
            id INTEGER PRIMARY KEY, agent TEXT NOT NULL, key TEXT NOT NULL, project TEXT NOT NULL,
            at INTEGER NOT NULL, headless INTEGER NOT NULL)""",
        """CREATE TABLE task (
            id INTEGER PRIMARY KEY, session INTEGER NOT NULL, claim INTEGER NOT NULL,
            at INTEGER NOT NULL, ended_at INTEGER NOT NULL DEFAULT 0,
            finished INTEGER NOT NULL DEFAULT 0)""",
        "CREATE INDEX task_at ON task (at)",
        "CREATE INDEX task_session ON task (session, at)",
        "CREATE INDEX task_elapsed ON task (ended_at - at)",
        """CREATE TABLE excerpt (
            task INTEGER PRIMARY KEY, prompt TEXT NOT NULL, answer TEXT NOT NULL DEFAULT '',
            answered_at INTEGER NOT NULL DEFAULT 0)""",
        # These two and `busy` have no NOT NULL: a statement that it could abort first copies every
        # page that it changes, which slows an import more, the larger the table is.
        """CREATE TABLE request (
            id INTEGER PRIMARY KEY, key INTEGER UNIQUE, session INTEGER, claim INTEGER,
            task INTEGER, task_known INTEGER, kind TEXT, thread TEXT, at INTEGER, provider TEXT,
            model TEXT, effort TEXT, tier TEXT, input INTEGER, output INTEGER, cache_read INTEGER,
            cache_write INTEGER, cache_write_1h INTEGER, reasoning INTEGER, final INTEGER,
            share_of INTEGER DEFAULT 0, cost REAL)""",
        "CREATE INDEX request_session ON request (session, at)",
        "CREATE INDEX request_without_model ON request (session) WHERE model = ''",
        """CREATE TABLE tool_call (
            id INTEGER PRIMARY KEY, key INTEGER UNIQUE, session INTEGER, claim INTEGER,
            task INTEGER, request INTEGER, thread TEXT, at INTEGER, name TEXT, action TEXT,
            subject TEXT, arguments INTEGER, failed INTEGER, result_size INTEGER, result INTEGER,
            error TEXT)""",
        "CREATE INDEX tool_call_session ON tool_call (session, name, at, failed)",
        """CREATE TABLE mark (
            id INTEGER PRIMARY KEY, key INTEGER NOT NULL UNIQUE, session INTEGER NOT NULL,
            claim INTEGER NOT NULL, task INTEGER, thread TEXT NOT NULL, at INTEGER NOT NULL,
            kind TEXT NOT NULL, name TEXT NOT NULL)""",
        "CREATE INDEX mark_at ON mark (at)",
        "CREATE INDEX mark_session ON mark (session)",
        """CREATE TABLE plan_limit (
            agent TEXT NOT NULL, window_minutes INTEGER NOT NULL, at INTEGER NOT NULL,
            used_percent REAL NOT NULL, resets_at INTEGER, PRIMARY KEY (agent, window_minutes))""",
    )


def m002_daily_totals(db: SqliteDatabase) -> None:
    _run(
        db,
        "CREATE TABLE stale_slot (slot INTEGER PRIMARY KEY)",
        "CREATE TABLE busy (slot INTEGER, session INTEGER, UNIQUE (slot, session))",
        "CREATE TABLE day (day TEXT PRIMARY KEY, starts INTEGER NOT NULL, ends INTEGER NOT NULL)",
        """CREATE TABLE day_usage (
            day TEXT NOT NULL, agent TEXT NOT NULL, project TEXT NOT NULL, model TEXT NOT NULL,
            effort TEXT NOT NULL, tier TEXT NOT NULL, kind TEXT NOT NULL,
            requests INTEGER NOT NULL, input INTEGER NOT NULL, output INTEGER NOT NULL,
            cache_read INTEGER NOT NULL, cache_write INTEGER NOT NULL, cost REAL,
            unpriced INTEGER NOT NULL, unfinished INTEGER NOT NULL,
            PRIMARY KEY (agent, project, model, effort, tier, kind, day)) WITHOUT ROWID""",
        "CREATE INDEX day_usage_day ON day_usage (day)",
        """CREATE TABLE day_count (
            day TEXT NOT NULL, agent TEXT NOT NULL, project TEXT NOT NULL, what TEXT NOT NULL,
            name TEXT NOT NULL, count INTEGER NOT NULL, failed INTEGER NOT NULL,
            PRIMARY KEY (what, name, agent, project, day)) WITHOUT ROWID""",
        "CREATE INDEX day_count_day ON day_count (day)",
    )
    # Whoever changes a row, its quarter of an hour is noted, and its day is summed again. New rows
    # are noted by the importer: a trigger for each would slow it by a tenth.
    note = "INSERT INTO stale_slot SELECT at / 900000 FROM {} WHERE {} ON CONFLICT DO NOTHING;"
    new, old = (
        f"INSERT INTO stale_slot VALUES ({row}.at / 900000) ON CONFLICT DO NOTHING;"
        for row in ("new", "old")
    )
    summed = ("request", "task", "tool_call", "mark")
    for table in summed:
        _run(
            db,
            f"CREATE TRIGGER {table}_removed AFTER DELETE ON {table} BEGIN {old} END",
            f"CREATE TRIGGER {table}_changed AFTER UPDATE ON {table} BEGIN {old} {new} END",
        )
    busy = "INSERT INTO busy VALUES (new.at / 900000, new.session) ON CONFLICT DO NOTHING;"
    for table in ("request", "tool_call"):
        _run(
            db,
            f"CREATE TRIGGER {table}_moved AFTER UPDATE OF session, at ON {table} BEGIN {busy} END",
        )
    whole_session = "".join(note.format(table, "session = new.id") for table in summed)
    _run(
        db,
        f"""CREATE TRIGGER session_moved AFTER UPDATE OF project ON session
            WHEN old.project != new.project BEGIN {whole_session} END""",
    )


def m003_reflections(db: SqliteDatabase) -> None:
    _run(
        db,
        """CREATE TABLE lease (
            name TEXT PRIMARY KEY, owner TEXT NOT NULL, pid INTEGER NOT NULL,
            until INTEGER NOT NULL)""",
        """CREATE TABLE attempt (
            id TEXT PRIMARY KEY, source TEXT NOT NULL, model TEXT NOT NULL,
            started_at INTEGER NOT NULL, finished_at INTEGER, status TEXT, category TEXT,
            tasks INTEGER NOT NULL, input INTEGER, output INTEGER, cost REAL, retry_at INTEGER)""",
        """CREATE TABLE finding (
            id INTEGER PRIMARY KEY, attempt TEXT NOT NULL, position INTEGER NOT NULL,
            category TEXT NOT NULL, observation TEXT NOT NULL, evidence TEXT NOT NULL,
            suggestion TEXT NOT NULL, expected_impact TEXT NOT NULL, confidence TEXT NOT NULL,
            tasks TEXT NOT NULL, UNIQUE (attempt, position))""",
        "CREATE TABLE covered (task INTEGER PRIMARY KEY, attempt TEXT NOT NULL)",
    )


def m004_advice(db: SqliteDatabase) -> None:
    _run(
        db,
        """CREATE TABLE flag (
            task INTEGER NOT NULL, pattern TEXT NOT NULL, cost REAL NOT NULL,
            PRIMARY KEY (task, pattern)) WITHOUT ROWID""",
        """CREATE TABLE response (
            key TEXT PRIMARY KEY, observation TEXT NOT NULL, suggestion TEXT NOT NULL,
            dismissed_at INTEGER, tried_at INTEGER, follow_up TEXT, helped INTEGER)""",
    )


def m005_answering_model(db: SqliteDatabase) -> None:
    _run(db, "ALTER TABLE attempt ADD COLUMN answered_by TEXT")


def m006_visits(db: SqliteDatabase) -> None:
    _run(
        db,
        """CREATE TABLE visit (path TEXT, session INTEGER, turn INTEGER, at INTEGER,
            PRIMARY KEY (path, session, turn)) WITHOUT ROWID""",
        "INSERT INTO meta SELECT 'visits_due', 'yes' WHERE EXISTS (SELECT 1 FROM session)",
    )
    _replace_logs(db)


def m007_journal(db: SqliteDatabase) -> None:
    _run(
        db,
        """CREATE TABLE journal (
            id INTEGER PRIMARY KEY, kind TEXT NOT NULL, key TEXT NOT NULL, entry TEXT NOT NULL,
            UNIQUE (kind, key))""",
    )
    statement = "INSERT INTO journal (kind, key, entry) VALUES ('savings', ?, ?)"
    db.cursor().executemany(statement, legacy.accounts())


def m008_branches_and_outcomes(db: SqliteDatabase) -> None:
    texts = {
        "session": "remote checkout",
        "task": "branch mode follows",
        "request": "branch region",
        "tool_call": "reason mode",
        "mark": "branch",
    }
    for table, names in texts.items():
        _run(db, *(f"ALTER TABLE {table} ADD {name} TEXT DEFAULT ''" for name in names.split()))
    _run(
        db,
        "ALTER TABLE task ADD source TEXT DEFAULT 'typed'",
        "ALTER TABLE tool_call ADD outcome TEXT",
        "ALTER TABLE tool_call ADD ended_at INTEGER",
        "ALTER TABLE day_count ADD refused INTEGER DEFAULT 0",
        "ALTER TABLE day_count ADD cancelled INTEGER DEFAULT 0",
        # What can be told without the logs, which may be gone.
        "UPDATE tool_call SET outcome = iif(failed, 'failed', 'ok') WHERE failed IS NOT NULL",
        """UPDATE task SET source = 'command' WHERE id IN (SELECT key FROM mark
            WHERE kind = 'skill_used')""",
        """UPDATE task SET source = 'program' WHERE session IN (SELECT id FROM session
            WHERE headless)""",
        """UPDATE task SET follows = 'interruption' WHERE source != 'program' AND id IN (
            SELECT (SELECT id FROM task WHERE session = mark.session AND at >= mark.at
                AND id IS NOT mark.task ORDER BY at LIMIT 1)
            FROM mark WHERE kind = 'interruption')""",
        "DROP INDEX tool_call_session",
        "CREATE INDEX tool_call_session ON tool_call (session, name, at, outcome)",
    )
    _read_logs_again(db)


def m009_limits(db: SqliteDatabase) -> None:
    _run(
        db,
        "ALTER TABLE plan_limit RENAME TO latest_limit",
        """CREATE TABLE plan_limit (
            agent TEXT, limit_id TEXT, window_minutes INTEGER, at INTEGER, hit INTEGER,
            used_percent REAL, resets_at INTEGER, name TEXT,
            PRIMARY KEY (agent, limit_id, window_minutes, at, hit)) WITHOUT ROWID""",
        """INSERT INTO plan_limit SELECT agent, '', window_minutes, at, 0, used_percent,
            resets_at, '' FROM latest_limit""",
        "DROP TABLE latest_limit",
        """CREATE TABLE context (
            session INTEGER PRIMARY KEY, tokens INTEGER, at INTEGER, cold_at INTEGER,
            cold_usd REAL, warm_usd REAL)""",
    )
    _read_logs_again(db)


def m010_search(db: SqliteDatabase) -> None:
    _run(
        db,
        """CREATE TABLE searched_log (
            agent TEXT NOT NULL, path BLOB NOT NULL, stamp TEXT NOT NULL, claim INTEGER NOT NULL,
            bookmark BLOB NOT NULL, rejected INTEGER NOT NULL, unreadable INTEGER NOT NULL,
            problem TEXT NOT NULL, PRIMARY KEY (agent, path))""",
        """CREATE TABLE passage (
            id INTEGER PRIMARY KEY, session INTEGER NOT NULL, task INTEGER, at INTEGER NOT NULL,
            kind TEXT NOT NULL, text TEXT NOT NULL)""",
        "CREATE INDEX passage_session ON passage (session)",
        """CREATE VIRTUAL TABLE passage_index
            USING fts5(words, parts, content = '', tokenize = 'unicode61 remove_diacritics 2')""",
        "CREATE TABLE unindexed (id INTEGER PRIMARY KEY)",
        """CREATE TRIGGER passage_added AFTER INSERT ON passage
            BEGIN INSERT OR IGNORE INTO unindexed VALUES (new.id); END""",
        "REPLACE INTO meta SELECT 'search_due', 'yes' WHERE EXISTS (SELECT 1 FROM session)",
    )
    # FTS5 keeps the words of a deleted row in its pages, so the whole index goes with the first.
    for name, event in (("removed", "DELETE"), ("changed", "UPDATE OF text")):
        _run(
            db,
            f"""CREATE TRIGGER passage_{name} AFTER {event} ON passage
                WHEN EXISTS (SELECT 1 FROM passage_index_docsize) BEGIN
                INSERT INTO passage_index (passage_index) VALUES ('delete-all');
                INSERT INTO unindexed SELECT id FROM passage WHERE id NOT IN unindexed; END""",
        )


def m011_sizes(db: SqliteDatabase) -> None:
    _run(
        db,
        "ALTER TABLE request ADD thought INTEGER DEFAULT 0",
        "ALTER TABLE tool_call ADD size INTEGER DEFAULT 0",
    )
    _read_logs_again(db)


def m012_days_by_branch(db: SqliteDatabase) -> None:
    """SQLite 3.40 takes a table with no rowid for damaged, unless its key's columns come first."""
    keys = {
        "day_usage": "agent, project, branch, model, effort, tier, kind, day",
        "day_count": "what, name, agent, project, branch, day",
    }
    for table, key in keys.items():
        types = {one.name: one.data_type for one in db.get_columns(table)}
        columns = dict.fromkeys(key.split(", "), "TEXT") | types
        declared = ", ".join(map(" ".join, columns.items()))
        _run(
            db,
            f"CREATE TABLE wider ({declared}, PRIMARY KEY ({key})) WITHOUT ROWID",
            f"INSERT INTO wider ({', '.join(types)}, branch) SELECT *, '' FROM {table}",
            f"DROP TABLE {table}",
            f"ALTER TABLE wider RENAME TO {table}",
            f"CREATE INDEX {table}_day ON {table} (day)",
        )
    _run(
        db,
        "INSERT OR IGNORE INTO stale_slot SELECT starts / 900000 FROM day",
        "ALTER TABLE tool_call ADD files TEXT DEFAULT ''",
    )


def m013_dropped_findings(db: SqliteDatabase) -> None:
    _run(db, "ALTER TABLE attempt ADD COLUMN dropped TEXT NOT NULL DEFAULT ''")


def m014_echoes(db: SqliteDatabase) -> None:
    _run(
        db,
        """CREATE TABLE echo (
            signature INTEGER, request INTEGER, doubt INTEGER, claim INTEGER, at INTEGER,
            task INTEGER, PRIMARY KEY (signature, request)) WITHOUT ROWID""",
        # A task was given the time and answer of any slash command that followed it.
        "CREATE TABLE outdated (task INTEGER PRIMARY KEY)",
        "INSERT INTO outdated SELECT id FROM task",
        """CREATE TRIGGER task_read_again AFTER UPDATE OF claim ON task
            WHEN new.claim < old.claim AND new.id IN outdated BEGIN
            DELETE FROM outdated WHERE task = new.id;
            UPDATE task SET ended_at = 0, finished = 0 WHERE id = new.id;
            UPDATE excerpt SET answered_at = 0 WHERE task = new.id; END""",
    )
    _read_logs_again(db)


def m015_applying(db: SqliteDatabase) -> None:
    _run(
        db,
        "ALTER TABLE mark ADD size INTEGER DEFAULT 0",
        """CREATE TABLE applied (
            id INTEGER PRIMARY KEY, key TEXT NOT NULL, project TEXT NOT NULL, file TEXT NOT NULL,
            addition TEXT NOT NULL)""",
    )
    _read_logs_again(db)


MIGRATIONS: list[Callable[[SqliteDatabase], None]] = [
    m001_history,
    m002_daily_totals,
    m003_reflections,
    m004_advice,
    m005_answering_model,
    m006_visits,
    m007_journal,
    m008_branches_and_outcomes,
    m009_limits,
    m010_search,
    m011_sizes,
    m012_days_by_branch,
    m013_dropped_findings,
    m014_echoes,
    m015_applying,
]


def _run(db: SqliteDatabase, *statements: str) -> None:
    for statement in statements:
        db.execute_sql(statement)


def _read_logs_again(db: SqliteDatabase) -> None:
    """Each log's claim gets better by one, so what it says now replaces what it said before."""
    _replace_logs(db)
    _run(db, "UPDATE log_file SET claim = claim - 1")


def _replace_logs(db: SqliteDatabase) -> None:
    # Each log is read again as one that was replaced. Its reader's state stays, since that keeps
    # a log whose start was cut off from being counted twice.
    for row, saved in db.execute_sql("SELECT rowid, bookmark FROM log_file").fetchall():
        old = msgspec.msgpack.decode(saved)
        new = msgspec.msgpack.encode(old | {"inode": ""} if old.get("inode") else {})
        db.execute_sql("UPDATE log_file SET stamp = '', bookmark = ? WHERE rowid = ?", (new, row))
