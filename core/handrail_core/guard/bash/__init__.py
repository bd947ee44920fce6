"""Reads bash and follows it step by step, without running anything."""
