"""A verified classifier, and work with much output, for the reflexes that rewrite requests."""

import random

from support.steering.advised import Judge

RULE = "Never touch the vendor folder."
EASY, HARD = f"Fix the typo in the title. {RULE}", "Now find the race in the scheduler."


class VerifiedJudge(Judge):
    """Only a prompt about a race is hard, and each needs the same groups of tools."""

    def __init__(self, needed=("read", "edit")):
        super().__init__()
        self.needed = needed
        self.choose(verified=f"judge at {self.url}")
        self.chance = self.odds

    def odds(self, state, name, question):
        is_hard = name in ("involved", "hard") and "race" in state["request"]
        is_needed = name == "needed" and "decided" in state["message"]
        return 0.9 if is_hard or is_needed or name in self.needed else 0.05


def printing(agent, name, size):
    """A call whose output has about `size` characters, and begins with `name`."""
    chance = random.Random(name)
    rows = [f"row {at} {chance.randbytes(32).hex()}"[:63] for at in range(size // 64)]
    (agent.project / "logs").mkdir(exist_ok=True)
    (agent.project / "logs" / name).write_text("\n".join([f"begin {name}.", *rows]))
    return agent.shell(f"cat logs/{name}")
