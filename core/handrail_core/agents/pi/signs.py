"""Pi and oh-my-pi say with each event whether they have a screen."""

from handrail_core.contracts.signs import Clues, Signs

SIGNS = Signs(lambda payload, env: Clues(headless=not payload.get("hasUI")))
