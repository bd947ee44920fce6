"""What the agents' hook calls share: reading a payload, and the trace that a call leaves."""
