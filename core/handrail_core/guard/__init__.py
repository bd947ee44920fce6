"""Stops commands that would lose work."""
