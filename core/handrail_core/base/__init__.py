"""Paths, files, time, errors and processes. Nothing here knows what Handrail does."""
