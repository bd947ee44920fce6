"""Plan limits, budgets and cold caches: where each stands, and when to speak of it."""
