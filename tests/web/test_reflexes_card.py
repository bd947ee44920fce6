from playwright.sync_api import expect

from handrail_core import paths
from support.browser import browser_page


def test_a_firing_shows_in_settings_and_on_the_command_line_and_has_a_switch(handrail, home):
    (paths.folder() / "welcomed").touch()
    link = handrail.serve().link.replace("#/", "#/settings")
    call = {"hook_event_name": "PostToolUse", "cwd": str(home), "tool_name": "Bash"}
    call |= {"tool_input": {"command": "echo <b>hi</b>"}, "tool_response": "hi"}
    assert [bool(handrail.hook("claude-code", call)) for _ in range(3)] == [False, False, True]
    assert [row["reflex"] for row in handrail.json("reflexes")] == ["loops"]

    with browser_page(link) as page:
        card = page.get_by_role("region", name="Reflexes")
        card.get_by_text("Last fired").click()
        expect(card.get_by_text("echo <b>hi</b>")).to_be_visible()
        switch = card.get_by_role("switch", name="Stuck loops")
        switch.click()
        expect(switch).not_to_be_checked()

    assert handrail.json("config", "get", "reflexes.loops") is False
