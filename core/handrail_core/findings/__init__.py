"""A bounded model review of past tasks: select, scrub, bound, ask, accept, record."""
