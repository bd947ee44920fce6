"""The wiring: it hands the agents' adapters to the parts below, and joins those parts."""
