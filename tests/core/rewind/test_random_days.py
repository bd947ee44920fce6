"""Random edits by two agents and the user, then a rewind, compared with copies of the tree."""

import random

import pytest

pytestmark = pytest.mark.posix

NAMES = [
    "a.py",
    "b.md",
    "src/app.py",
    "src/cart.py",
    "src/deep/c.py",
    "docs/d.md",
    "data/e.db",
    ".env",
]
EDITS = [
    "mkdir -p $(dirname {0}); rm -f {0}; echo {n} > {0}",
    "mkdir -p $(dirname {0}); [ -L {0} ] || echo {n} >> {0}",
    "rm -f {0}",
    "[ ! -e {0} ] || {{ mkdir -p $(dirname {1}); [ {0} = {1} ] || mv {0} {1}; }}",
    "[ -L {0} ] || [ ! -e {0} ] || chmod u+x,g+x,o+x {0}",
    "mkdir -p $(dirname {0}); ln -sfn nowhere{n} {0}",
    ": {0}; git add -A",
]
WHOLESALE = [
    "git commit -qam {n} --allow-empty",
    "git stash -q",
    "git reset -q --hard",
    "git clean -qfd",
    "rm -rf src",
]


def script(chance, names, kinds=EDITS):
    steps = (
        chance.choice(kinds).format(*chance.choices(names, k=2), n=chance.random())
        for _ in range(chance.randint(1, 3))
    )
    return "\n".join(steps)


@pytest.mark.parametrize("seed", range(6))
def test_turns_are_taken_back_one_by_one(seed, shop):
    chance, trees = random.Random(seed), []
    shop.run(script(chance, NAMES))
    for number in range(4):
        trees.append(shop.tree())
        shop.prompt(str(number), session=(session := chance.choice(["one", "two"])))
        for _ in range(chance.randint(1, 3)):
            shop.agent_runs(script(chance, NAMES, EDITS * 2 + WHOLESALE), session)
    ids = {told.turn.prompt: told.turn.id for told in shop.turns()}
    for number, tree in reversed(list(enumerate(trees))):
        assert str(number) not in ids or shop.rewind(ids[str(number)]).left == {}
        assert shop.tree() == tree


@pytest.mark.parametrize("then", ["mkdir src; echo 1 > src/new; rm -r src", "echo 1 > src"])
def test_an_earlier_deletion_is_not_laid_at_a_later_turns_door(then, shop):
    shop.prompt("first")
    shop.agent_runs("rm -r src; mkdir src; echo 1 > src/kept")
    before = shop.tree()
    shop.prompt("second")
    shop.agent_runs(f"rm -r src; {then}")
    assert shop.rewind(shop.turns()[0].turn.id).left == {}
    assert shop.tree() == before


@pytest.mark.parametrize("seed", range(6))
def test_only_one_agents_changes_go(seed, shop):
    chance = random.Random(seed)
    names = chance.sample(NAMES, len(NAMES))
    own, shares = names[:3], {"one": names[:3], "two": names[3:6], "user": names[6:]}
    shop.run(script(chance, NAMES))
    before = shop.tree()
    for who in chance.choices([*shares], k=10):
        shop.run(script(chance, shares[who])) if who == "user" else shop.agent_runs(
            script(chance, shares[who]), who
        )
    after = shop.tree()
    for told in shop.turns():
        assert told.turn.session != "one" or shop.rewind(told.turn.id).left == {}
    expected = {name: (before if name in own else after).get(name) for name in {*before, *after}}
    assert shop.tree() == {name: file for name, file in expected.items() if file}
