import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from handrail_core.agents.connect import yaml_text
from handrail_core.contracts.connector import Unparsable

KEYS = ("plugins", "enabled")
SAVED = [
    "",
    "# Only a comment",
    "---\n",
    "model: x",
    "model: x\n...\n",
    "prompt: |\n  one\n  two\n\n# The end\n",
    "prompt: |\n  no line end",
    "plugins:\nmodel: x\n",
    "plugins: ~ # none\n",
    "plugins: {}\n",
    "plugins:\n    disabled: [a]\nmodel: x\n",
    "plugins:\n  enabled:\n  # - old\nmodel: x\n",
    "plugins:\n  enabled: []  # none yet\n",
    "plugins:\n  enabled: [a, 'b']\n",
    "plugins:\n  enabled: [\n    a,  # first\n    b,\n  ]\n",
    "plugins:\n  enabled:\n  - a-b  # mine\n  - 'c'\n\n# Next\nmodel: 😀\n",
    "plugins:\n  enabled:\n    -   a",
    '{"model": {"default": "x"}}',
    '{\n  "plugins": {"enabled": ["a"]}\n}\n',
    "base: &base {a: 1}\nother: *base\n",
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("saved", SAVED)
def test_a_word_is_added_and_removed_with_all_else_kept(saved, newline):
    text = saved.replace("\n", newline)
    words = yaml_text.get(text, KEYS)

    added = yaml_text.add(text, KEYS, "handrail")
    removed = yaml_text.remove(added, KEYS, "handrail")

    assert sorted(yaml.safe_load(added)["plugins"]["enabled"]) == sorted([*words, "handrail"])
    assert yaml_text.add(added, KEYS, "handrail") == added
    assert added.count("#") == text.count("#")
    assert "\n" not in added.replace("\r\n", "") or "\r\n" not in text
    assert yaml_text.get(removed, KEYS) == words
    assert removed.rstrip() == text.rstrip() or not words


names = st.text("ab-: #'\n", min_size=1, max_size=4)
settings = st.dictionaries(names, names | st.lists(names) | st.dictionaries(names, names))


@given(settings, st.none() | st.lists(names, max_size=3), st.sampled_from([None, True, False]))
def test_any_dumped_config_keeps_its_meaning(others, words, flow):
    config = others | ({} if words is None else {"plugins": {"enabled": words}})
    added = yaml.safe_load(yaml_text.add(yaml.dump(config, default_flow_style=flow), KEYS, "ours"))

    assert sorted(added.pop("plugins")["enabled"]) == sorted([*(words or []), "ours"])
    assert added == others


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("a: 1\n b: 2\n", 2),
        ("a: 1\n\tb: 2\n", 2),
        ("a: 1\nplugins: [x]\n", 2),
        ("plugins:\n  enabled: yes\n", 2),
        ("a: 1\nb: \x00\n", 2),
        ("shared: &list [a]\nplugins:\n  enabled: *list\n", 1),
    ],
)
def test_what_cannot_be_edited_safely_names_its_line(text, line):
    with pytest.raises(Unparsable, match=f"^line {line}:"):
        yaml_text.add(text, KEYS, "handrail")
