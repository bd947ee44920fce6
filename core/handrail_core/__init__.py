"""All of Handrail's logic. The hook client imports this package, so it stays empty."""
