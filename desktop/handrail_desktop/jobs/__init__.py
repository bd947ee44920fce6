"""Imports and reflections. They run in child processes, so that a hook never waits for them."""
