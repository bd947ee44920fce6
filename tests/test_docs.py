import re

import pytest

from support.app.program import ROOT
from tools.write_reference import DOCS, PAGES

WRITTEN = [*ROOT.glob("*.md"), *DOCS.rglob("*.md"), *(ROOT / "skills").rglob("*.md")]


def prose_of(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text("utf-8"))


def anchors_of(page):
    """The names that GitHub gives to the page's headings."""
    headings = re.findall(r"(?m)^#+ (.+)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def dead_links(page):
    dead = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            dead.append(link)
    return dead


@pytest.mark.parametrize("name", PAGES)
def test_a_generated_page_is_current(name):
    assert (DOCS / name).read_text("utf-8") == PAGES[name](), "run tests/tools/write_reference.py"


@pytest.mark.parametrize("page", sorted(WRITTEN), ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    assert dead_links(page) == []


def test_a_link_to_a_missing_page_or_heading_is_dead(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("# It's `here`\n[a](#its-here) [b](a.md#gone) [c](b.md)\n```\n# gone\n```\n")
    assert dead_links(page) == ["a.md#gone", "b.md"]
