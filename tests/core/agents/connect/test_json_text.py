import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail_core.agents.connect import json_text
from handrail_core.contracts.connector import Unparsable

words = st.text('ab/*,"\\]} é\n', max_size=5)
values = st.recursive(
    st.none() | st.integers() | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=6,
)
gaps = st.sampled_from(["", " ", "\n  ", "\r\n\t", " // a, ] note\n", '/* " } */', "\n\n"])


def spell(draw, value):
    """The value as someone might save it."""
    if not isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=draw(st.booleans()))
    is_list = isinstance(value, list)
    parts = [
        draw(gaps) + ("" if is_list else f"{json.dumps(key)}:{draw(gaps)}") + spell(draw, item)
        for key, item in (enumerate(value) if is_list else value.items())
    ]
    inside = ",".join(parts) + "," * (bool(parts) and draw(st.booleans())) + draw(gaps)
    return f"[{inside}]" if is_list else f"{{{inside}}}"


@given(st.data(), st.dictionaries(words, values, max_size=3), st.lists(values, max_size=3), values)
def test_an_item_is_added_and_removed_with_all_else_kept(data, others, items, new):
    text = spell(data.draw, others | {"hooks": {"Stop": items}})

    added = json_text.append(text, ("hooks", "Stop"), new)
    removed = json_text.remove(added, ("hooks", "Stop", len(items)))

    assert json_text.load(added) == others | {"hooks": {"Stop": [*items, new]}}
    assert json_text.load(removed) == json_text.load(text)
    assert "".join(removed.split()) == "".join(text.split())
    assert removed == text or not items or "//" in text  # those may gain a line break


@given(st.data(), st.lists(values, min_size=1, max_size=4))
def test_any_item_can_be_removed(data, items):
    text = spell(data.draw, {"list": items})
    index = data.draw(st.integers(0, len(items) - 1))

    removed = json_text.remove(text, ("list", index))

    assert json_text.load(removed) == {"list": items[:index] + items[index + 1 :]}


@pytest.mark.parametrize("text", ["", "\n", "// Mine\n", "{}", '{"hooks": {}}'])
def test_missing_levels_are_made(text):
    added = json_text.append(text, ("hooks", "Stop"), 1)
    assert json_text.load(added) == {"hooks": {"Stop": [1]}}


def test_an_addition_follows_the_files_indent_and_line_ends():
    added = json_text.append('{\r\n\t"a": 1 // one\r\n}\r\n', (), [2], "b")
    assert added == '{\r\n\t"a": 1, // one\r\n\t"b": [\r\n\t\t2\r\n\t]\r\n}\r\n'


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('{\n"a": 1\n"b": 2}', 3),
        ('{\n"a": "open\n}', 2),
        ("{\n\n/* open }", 3),
        ('/* one\ntwo */ {\n"hooks": []}', 3),
        ('{"hooks": {\n"Stop": null}}', 2),
        ("[]", 1),
        ('{"hooks": {"Stop": [\n,]}}', 2),
    ],
)
def test_a_mistake_names_its_line(text, line):
    with pytest.raises(Unparsable, match=f"^line {line}:"):
        json_text.get(text, ("hooks", "Stop"), list)
