"""From an agent's hook to a decision. The client imports this package, so it stays empty."""
