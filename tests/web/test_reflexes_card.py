import re

import pytest
from playwright.sync_api import expect

from handrail_core.base import paths
from support.logs.billed import Billed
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
    Billed(home).reads(60)
    replayed = handrail.json("savings", "replay")
    assert replayed["input_cost_ratio"] < 0.85
    assert sum(replayed["parts"].values()) == pytest.approx(1)
    assert "config set reflexes.fold_history true" in handrail.run("savings", "replay").stdout
    with browser_page(handrail.serve().link.replace("#/", "#/welcome/2")) as page:
        offer = page.get_by_role("switch", name="Shorten long conversations")
        expect(offer).to_be_visible()
        expect(page.get_by_role("switch", name="Cache more cheaply")).to_have_count(0)
        offer.click()
        expect(offer).to_be_checked()
        page.get_by_role("button", name="Skip setup").click()
        expect(page.get_by_role("heading", name="Today", level=1)).to_be_visible()

        agent = Outlined(home / "<i>shop")
        agent.prompt("Tidy up")
        agent.steps(60)
        agent.send(type="agent_end")
        go(page, "settings/savings")
        page.get_by_role("button", name="All history").click()
        expect(figure(page, "Would have saved")).to_have_text(f"${replayed['net_usd']:.2f}")
        expect(page.get_by_text("No gain for you")).to_have_count(1)
        card = page.get_by_role("region", name="By session")
        expect(card.get_by_text("<i>shop")).to_be_visible()
        saved = card.get_by_text(re.compile(r"^Saved \$0\.\d\d$"))
        expect(saved).to_be_visible()
        expect(figure(page, "Net saving")).to_have_text(saved.inner_text().removeprefix("Saved "))
        card.get_by_text(re.compile(r"\d changes?")).click()
        expect(card.get_by_text("old parts of the history").first).to_be_visible()
