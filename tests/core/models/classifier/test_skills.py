"""SKILL.md files as people save them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail_core.models.classifier import read_skills

CLEAN = "---\nname: pdf\ndescription: Fill in forms. Use when: a PDF is named.\n---\n# Body\n"
TEXT = "Fill in forms. Use when: a PDF is named."


def save(folder, content, name="SKILL.md"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def found(*folders):
    return [skill[:2] for skill in read_skills(*folders)]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "\n\n" + CLEAN.replace("---", "--- "),
        "<!-- generated -->\n<!-- licence -->\n" + CLEAN,
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(": ", ":\xa0").replace("---", "---\xa0"),
        CLEAN.replace("description", "\x1b[32mdescription").replace("named.", "named.\x1b[0m\0"),
        CLEAN.replace("name:", "Name :").replace("description", "DESCRIPTION"),
        f"---\n# about\nname: 'pdf' # short\n\ndescription: \"{TEXT}\"\n# end\n---",
        f"---\ndescription: {TEXT} # why\nmetadata:\n  name: other\n  description: no\n---\n",
        "---\ndescription: >-\n  Fill in forms.\n  Use when: a PDF\n\n  is named.\nid: x\n---\n",
        "---\ndescription: |\n\tFill in forms.\n\tUse when: a PDF is named.\n...\n",
        "---\ndescription:\n  Fill in forms.\n  Use when: a PDF is named.\n---\n",
        "---\ndescription: Fill in forms.\nwhen_to_use: 'Use when: a PDF is named.'\n---\n",
        f"---\n  name: pdf\n  description: {TEXT}\n---\n",
        f"---\nname: pdf\ndescription:\n---\n\n{TEXT}\n\nMore.",
        "# Fill in forms.\n\nUse when: a PDF is named.\n\nMore.",
    ],
)
def test_every_spelling_reads_alike(home, content):
    save(home / "skills" / "pdf", content)
    assert found(home / "skills") == [("pdf", TEXT)]


@pytest.mark.posix
def test_folders_links_and_strays(home):
    skills = home / "skills"
    save(skills / "group" / "nested", "Nested.", "skill.md")
    save(skills / "group" / "nested" / "examples", "An example, not a skill.")
    save(skills / "manual", "---\ndisable-model-invocation: True\n---\n")
    save(skills / "wide", CLEAN.encode("utf-16"))
    save(skills / "empty", "\r\n")
    save(skills, "Not a skill.", "README.md")
    (skills / "odd" / "SKILL.md").mkdir(parents=True)
    save(home / "elsewhere", "Linked.")
    (skills / "linked").symlink_to(home / "elsewhere")
    (skills / "loop").symlink_to(skills)
    (skills / "dangling").symlink_to(home / "gone")
    save(home / "more" / "nested", "Shadowed.")
    assert found(skills, home / "missing", home / "more") == [
        ("nested", "Nested."),
        ("linked", "Linked."),
    ]


@given(
    st.text(st.characters(categories=("L", "N", "P", "S", "Zs"), max_codepoint=0x2FFF)).filter(
        str.split
    ),
    st.booleans(),
)
def test_a_quoted_description_comes_back(home, text, escaped):
    text = " ".join(text.split())
    save(home / "s" / "one", f"---\ndescription: {json.dumps(text, ensure_ascii=escaped)}\n---\n")
    assert found(home / "s") == [("one", text)]


@given(
    st.lists(st.sampled_from([b"---\n", b"name:", b"description: ", b'"', b"\\", b"\xff", b">"]))
)
def test_no_content_is_an_error(home, pieces):
    save(home / "s" / "one", b"".join(pieces))
    assert all(name for name, _ in found(home / "s"))
