"""Agents' logs -> typed records -> the archive -> metrics."""
