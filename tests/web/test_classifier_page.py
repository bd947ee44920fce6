"""The classifier's wizard step and Settings card, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from handrail_core import settings
from handrail_core.agents.connect.status import status
from handrail_core.models.classifier.builtin import model_files
from handrail_core.settings import file, keys
from handrail_core.settings.classifiers import is_verified
from support.app.program import wait_for
from support.models.system_one_server import hub_pages
from support.window.browser import browser_page, go, press, visit

MARKUP = "<img src=x onerror=alert(1)>"


def reach_the_step(page):
    go(page, "welcome/3")
    press(page, "Set up: Quick judgements while you work")
    expect(page.get_by_role("heading", name="Choose a classifier")).to_be_visible()


def rewriting():
    return {one.name for one in settings.current().reflexes.switched_on() if one.rewrites}


def test_the_wizard_downloads_the_built_in_model(handrail, system_one, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", system_one.url)
    (tokenizer_path, tokenizer), (model_path, model) = hub_pages().items()
    with browser_page(handrail.serve().link, expected_errors=["400"]) as page:
        reach_the_step(page)
        expect(page.get_by_text("In use: rules only")).to_be_visible()
        assert system_one.keys == []
        press(page, "Download and use")
        expect(page.get_by_role("alert")).to_contain_text("HTTP 404")

        system_one.pages = {
            tokenizer_path: tokenizer,
            model_path: lambda: system_one.released.wait() and model,
        }
        press(page, "Download and use")
        expect(page.get_by_role("progressbar")).to_have_js_property(
            "value", len(tokenizer) / model_files.SIZE
        )
        system_one.released.set()
        expect(page.get_by_text("In use: the built-in model")).to_be_visible()
        press(page, "Done")
        expect(page.get_by_text("In use: the built-in model")).to_be_visible()


def test_the_wizard_finds_a_server_and_saves_only_once_it_passes(handrail, system_one, home):
    (home / ".claude").mkdir()
    file.update({"classifier.search_ports": [system_one.server_port]})
    system_one.pages["/v1/models"] = {"data": [{"id": MARKUP, "owned_by": "llamacpp"}]}
    system_one.replay("llamacpp-chat-model", "systemone_on_chat_model")
    with browser_page(handrail.serve().link, expected_errors=["400"]) as page:
        reach_the_step(page)
        handrail.run("connect")
        assert system_one.keys == []
        press(page, "Look for servers on this machine")
        press(page, f"Choose {system_one.url}")
        expect(page.get_by_label("Kind of classifier")).to_have_value("llamacpp")
        press(page, "Test and use")
        expect(page.get_by_role("alert")).to_contain_text(f"{MARKUP} is a chat model")
        assert settings.current().classifier.provider == "builtin"

        system_one.override = lambda body: None
        press(page, "Test and use")
        expect(page.get_by_text("It answered the test questions")).to_contain_text(" ms")
        expect(page.get_by_role("button", name="Done")).to_be_visible()
        assert is_verified(settings.current().classifier)
        assert status("claude-code").problem is None  # its files follow the new settings at once

        assert not rewriting()
        offer = page.get_by_role("switch", name="Also let it change your agents’ requests")
        expect(offer).to_have_accessible_description(re.compile("Dynamic effort.*Tool dispatch"))
        offer.click()
        expect(offer).to_be_checked()
        assert rewriting() == {"effort", "tool_exposure", "dispatch"}


def test_the_settings_card(handrail, system_one, home, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", system_one.url)
    system_one.pages |= hub_pages()
    system_one.choose(api_key="dummy-key")
    with browser_page(handrail.serve().link, expected_errors=["400"]) as page:
        press(page, "Skip setup")
        visit(page, "Settings", "Classifier")
        card = page.get_by_role("region", name="Classifier")
        expect(card).to_contain_text("judge on Custom endpoint, not verified")
        press(card, "List the server’s models")
        expect(card).to_contain_text("1 model: judge")
        card.get_by_label("Fallback model").fill("spare")
        card.get_by_label("Debug log").fill("~/debug.jsonl")
        press(card, "Test and use")
        expect(card).to_contain_text("judge on Custom endpoint. ")
        saved = settings.current().classifier
        assert (saved.fallback_model, saved.debug_log) == ("spare", str(home / "debug.jsonl"))
        assert set(system_one.keys) == {"Bearer dummy-key"}
        assert "dummy-key" not in page.content()
        press(card, "Download the built-in model for that")
        expect(card).to_contain_text("judge on Custom endpoint. The built-in model stands in")

        assert keys.key_file("classifier.api_key").exists()
        press(card, "Remove the key")
        expect(card.get_by_label("Classifier key")).to_have_attribute("placeholder", "Optional")
        assert not keys.key_file("classifier.api_key").exists()
        card.get_by_label("Debug log").fill("debug.jsonl")
        press(card, "Test and use")
        expect(card.get_by_role("alert")).to_contain_text("The debug log needs a full path")

        card.get_by_label("Kind of classifier").select_option("Ollama")
        press(card, "Another machine")
        card.get_by_label("Classifier address").fill("11434")
        press(card, "Test and use")
        expect(card.get_by_role("alert")).to_contain_text("11434 is only a port")

        card.get_by_label("Kind of classifier").select_option("TypeSafe")
        expect(card).to_contain_text("api.typesafe.ai will see excerpts of your prompts")
        expect(card.get_by_label("Decision model")).to_have_value("jev-latest")


@pytest.mark.parametrize("way", ["Back", "Cancel", "edit", "close"])
def test_a_test_that_the_user_leaves_is_not_saved(handrail, system_one, way):
    system_one.stalled.add("judge")
    with browser_page(handrail.serve().link) as page:
        reach_the_step(page)
        page.get_by_label("Kind of classifier").select_option("custom")
        page.get_by_label("Classifier address").fill(system_one.url)
        page.get_by_label("Decision model").fill("judge")
        press(page, "Test and use")
        wait_for(lambda: page.evaluate("1") and system_one.bodies)
        if way == "close":
            page.goto("about:blank")
        elif way == "edit":
            page.get_by_label("Decision model").fill("another")
        else:
            press(page, way)
        expect(page.get_by_role("button", name="Working…")).to_have_count(0)
        expect(page.get_by_role("alert")).to_have_count(0)
        handrail.run("classifier")  # long enough for the app to have heard
        system_one.released.set()
        handrail.run("config", "get")
        assert settings.current().classifier.provider == "builtin"
        handrail.run("classifier", "use", "custom", "--base-url", system_one.url, "--model", "new")
    assert settings.current().classifier.model == "new"
    assert [body["model"] for body in system_one.bodies].count("judge") == 1


def test_a_failed_download_keeps_the_server_and_its_key(handrail, system_one, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", system_one.url)
    system_one.choose(api_key="dummy-key")
    link = handrail.serve().link.replace("#/", "#/settings/classifier")
    with browser_page(link, expected_errors=["400"]) as page:
        page.get_by_label("Kind of classifier").select_option("builtin")
        press(page, "Download and use")
        expect(page.get_by_role("alert")).to_contain_text("Your server is still in use")
        expect(page.get_by_text("In use: judge on Custom endpoint")).to_be_visible()
        assert keys.resolve("classifier.api_key", keys.STORED) == "dummy-key"
        press(page, "Stop using the server")
        expect(page.get_by_text("In use: rules only")).to_be_visible()
