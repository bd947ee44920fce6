"""Saved file contents, the manifests that say where they belong, and putting them back."""
