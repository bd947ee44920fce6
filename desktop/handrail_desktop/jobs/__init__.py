"""Imports, scans and reflections. They run in child processes, so that no hook waits for them."""
