import pytest

from handrail_core.settings import file


def tool(name, *required, **optional):
    properties = dict.fromkeys(required, "string") | optional
    schema = {"properties": {key: {"type": kind} for key, kind in properties.items()}}
    return {"name": name, "description": name, "parameters": schema | {"required": required}}


POOL = [
    tool("read", "path", limit="number"),
    tool("ls", path="string"),
    tool("move_card", "card", "column"),
    tool("apply_patch", "patch"),
    tool("task", "prompt"),
    tool("reflex_run", "task"),
]


def run(agent, pool=POOL, **arguments):
    return agent.send(handrail="call", name="reflex_run", arguments=arguments, pool=pool)


def picking(judge, **odds):
    judge.override = lambda body: (200, {"answers": {"tool": {"probabilities": odds}}})


def test_the_target_goes_unchanged_to_the_chosen_tool(agent, judge):
    picking(judge, read=0.8, none=0.2)
    reply = run(agent, task="Show it", target="a b.txt")
    assert reply == {"run": {"name": "read", "arguments": {"path": "a b.txt"}}}
    offered = judge.bodies[-1]["questions"]["tool"]["criteria"]
    assert set(offered) == {"read", "ls", "move_card", "apply_patch", "none"}
    picking(judge, ls=1)
    assert run(agent, task="List")["run"]["arguments"] == {}
    assert run(agent, task="List", target="src")["run"]["arguments"] == {"path": "src"}


@pytest.mark.parametrize(
    ("odds", "target", "told"),
    [
        ({"none": 0.7, "ls": 0.3}, "x", "Call one of these yourself: ls, "),
        ({"read": 0.55, "ls": 0.45}, "x", "Call one of these yourself: read, ls"),
        ({"move_card": 1}, "x", "move_card fits. Call it yourself"),
        ({"apply_patch": 1}, "x", "apply_patch fits. Call it yourself"),
        ({"read": 1}, None, "needs `path`"),
    ],
)
def test_nothing_is_guessed(agent, judge, odds, target, told):
    picking(judge, **odds)
    reply = run(agent, task="Do it", target=target)
    assert "run" not in reply
    assert told in reply["text"]


def test_with_no_classifier_it_names_the_candidates(agent):
    file.update({"reflexes.dispatch": True})
    assert "yourself: move_card, " in run(agent, task="Move the card")["text"]


def test_a_large_pool_is_cut_to_the_closest(agent, judge):
    pool = [*(tool(f"other{number}", "x") for number in range(60)), tool("weather", "city")]
    assert run(agent, pool, task="Get the weather", target="Oslo")["run"]["name"] == "weather"
