import re

from playwright.sync_api import expect

from handrail_core.base import paths
from support.steering.outlined import Outlined
from support.window.browser import browser_page, figure, go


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


def test_the_wizard_offers_folding_and_settings_shows_what_it_saved(handrail, home):
    with browser_page(handrail.serve().link.replace("#/", "#/welcome/2")) as page:
        offer = page.get_by_role("switch", name="Shorten long conversations")
        offer.click()
        expect(offer).to_be_checked()
        page.get_by_role("button", name="Skip setup").click()
        expect(page.get_by_role("heading", name="Today", level=1)).to_be_visible()

        agent = Outlined(home / "<i>shop")
        agent.prompt("Tidy up")
        agent.steps(60)
        agent.send(type="agent_end")
        go(page, "settings/savings")
        card = page.get_by_role("region", name="By session")
        expect(card.get_by_text("<i>shop")).to_be_visible()
        saved = card.get_by_text(re.compile(r"^Saved \$0\.\d\d$"))
        expect(saved).to_be_visible()
        expect(figure(page, "Net saving")).to_have_text(saved.inner_text().removeprefix("Saved "))
        card.get_by_text("1 change").click()
        expect(card.get_by_text("old parts of the history")).to_be_visible()
