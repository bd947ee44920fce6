"""The archive: one SQLite file. Agents delete their logs, so it is migrated and never rebuilt."""
