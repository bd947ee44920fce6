import json
import os

import pytest

from handrail_core.base.errors import ClassifierError
from handrail_core.models.classifier.setup import Wanted
from handrail_core.runtime import agent_reflex


def save(path, text, age=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    os.utime(path, (1e9 - age, 1e9 - age))
    return path


OPTIONS = """\ufeff{ // the classifier\r
  "provider": "ollama", "baseURL": "http://127.0.0.1:9/v1/", /* local */ "model": "nimble",\r
  "apiKey": "{env:KEY}", "fallbackModel": null, "protocol": "old", "colour": 1,\r
}"""


@pytest.mark.parametrize(
    "place",
    [
        ".claude/plugins/agent-reflex/agent-reflex.jsonc",
        ".codex/plugins/agent-reflex/agent-reflex.jsonc",
        ".hermes/plugins/agent-reflex/agent-reflex.jsonc",
        ".qwen/extensions/agent-reflex/agent-reflex.jsonc",
        ".gemini/config/plugins/agent-reflex/agent-reflex.jsonc",
        ".pi/agent/extensions/agent-reflex/agent-reflex.jsonc",
        ".config/mimocode/hooks/agent-reflex.jsonc",
        ".config/opencode/opencode.jsonc",
        ".opencode/opencode.json",
    ],
)
def test_agent_reflex_options_are_found(home, place):
    entry = f'{{"package": "github:psygreg/agent-reflex", "options": {OPTIONS[1:]}}}'
    nested = f'{{"model": "chat", "plugins": ["other", {entry}]}}'
    path = save(home / place, nested if "opencode" in place else OPTIONS)
    wanted = Wanted("ollama", "http://127.0.0.1:9/v1/", "nimble", "{env:KEY}")
    assert agent_reflex.find() == ((path, wanted, {}, ["colour"]), [])


def test_an_agents_own_model_is_not_mistaken_for_the_classifier(home):
    own = {"model": "chat", "provider": "custom", "instructions": ["reflexes.md"]}
    save(home / ".config/opencode/opencode.json", json.dumps(own))
    with pytest.raises(ClassifierError, match="agent-reflex"):
        agent_reflex.find()


def test_the_newest_sound_copy_wins_and_the_others_are_named(home):
    place = "plugins/agent-reflex/agent-reflex.jsonc"
    save(home / ".hermes" / place, '{\n"model": oops}')
    newer = save(home / ".codex" / place, '{"model": "new"}', age=1)
    save(home / ".claude" / place, '{"model": "old"}', age=2)
    copy, (broken, older) = agent_reflex.find()
    assert copy.path == newer
    assert "line 2" in broken
    assert ".claude" in older
