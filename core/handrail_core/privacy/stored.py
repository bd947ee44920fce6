"""A secret that becomes known later is taken out of the text that is already stored."""

from zlib import crc32

from handrail_core.privacy import exact
from handrail_core.scrub import scrub
from handrail_core.store.database import db, opened, renew_backups, writing
from handrail_core.store.tables import Meta

_NAME = "secrets"
_TEXTS = {
    "excerpt": ("prompt", "answer"),
    "tool_call": ("subject",),
    "mark": ("name",),
    "finding": ("observation", "evidence", "suggestion", "expected_impact"),
    "response": ("observation", "suggestion"),
}


@opened()
def catch_up() -> None:
    """Writes nothing unless a secret is new to the archive."""
    exact.look_in(
        [project for (project,) in db.execute_sql("SELECT DISTINCT project FROM session")]
    )
    secrets = exact.refresh()
    listed = (*secrets.fingerprints, *secrets.values, *(one.pattern for one in secrets.patterns))
    marks = {f"{crc32(ascii(secret).encode()):x}" for secret in listed}
    done = set((Meta.select(Meta.value).where(Meta.name == _NAME).scalar() or "").split())
    if marks <= done:
        return
    db.connection().create_function("holds", 1, lambda text: any(secrets.places(text)))
    db.connection().create_function("scrub", 1, scrub)
    with writing():
        changed = sum(
            db.execute_sql(
                f"UPDATE {table} SET {text} = scrub({text}) WHERE holds({text})"
            ).rowcount
            for table, texts in _TEXTS.items()
            for text in texts
        )
        if changed:  # the patterns' report quotes that text, and is made again when it is missed
            Meta.delete().where(Meta.name.startswith("patterns")).execute()
        Meta.insert(name=_NAME, value=" ".join(marks | done)).on_conflict_replace().execute()
    if changed:  # the old text is still in free pages, and in the log
        db.execute_sql("VACUUM")
        db.execute_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        renew_backups()
