"""Finding sessions by their words.

`passages` keeps the whole text of the logs, `index` hands it to FTS5, and `find` asks that.
"""
