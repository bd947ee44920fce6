"""Keeps all unsaved work around each tool call, so that any turn can be taken back."""
