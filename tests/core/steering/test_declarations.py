import re

from handrail_core import agents
from handrail_core.contracts import reflexes
from tools.write_reference import DOCS


def test_adapters_name_only_declared_rewrites():
    rewrites = {reflex.name for reflex in reflexes.ALL if reflex.rewrites}
    for agent in agents.having("connect"):
        can = agents.connector(agent.name).capabilities
        assert set(can.savings_notes) <= set(can.savings) <= rewrites


def test_each_reflex_has_the_section_that_its_row_in_the_docs_links_to():
    for reflex in reflexes.ALL:
        page = DOCS / ("savings.md" if reflex.rewrites else "reflexes.md")
        assert reflex.title in re.findall(r"(?m)^## (.*)", page.read_text("utf-8"))
