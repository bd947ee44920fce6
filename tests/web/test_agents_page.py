import httpx
from playwright.sync_api import expect

from handrail_core.agents.calls import last_call
from handrail_core.base import paths
from handrail_core.contracts import transport
from support.agents.real_agents import save
from support.window.browser import browser_page, press, visit


def test_an_agent_is_connected_repaired_and_disconnected_from_the_page(handrail, home, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    hooks = home / ".codex" / "hooks.json"
    save(hooks, '{"description": "<b>Mine</b>"}\n')
    save(home / ".hermes" / "config.yaml", "a: 1\n b: 2\n")

    with browser_page(handrail.serve().link.replace("#/", "#/agents")) as page:
        skip_welcome(page)
        codex = page.get_by_role("listitem").filter(has_text="Codex")
        expect(page.get_by_role("alert")).to_contain_text("config.yaml, line 2")
        expect(page.get_by_role("row", name="Antigravity")).to_contain_text("Experimental")

        def change(button):
            codex.get_by_role("button", name=button).click()
            expect(codex.get_by_role("region")).to_contain_text("~/.codex/")
            codex.get_by_role("button", name="Make this change").click()
            expect(codex.get_by_role("region")).to_have_count(0)

        change("Connect Codex")
        expect(codex).to_contain_text("until you trust them")
        expect(codex).to_contain_text("It has not called yet")

        (home / ".codex" / "handrail" / "hook.sh").write_text("old")
        handrail.hook("codex", {"hook_event_name": "Stop"})
        expect(codex).to_contain_text("Last called")
        change("Repair Codex")
        change("Disconnect Codex")

    assert hooks.read_text() == '{"description": "<b>Mine</b>"}\n'


def skip_welcome(page):
    (paths.home() / "welcomed").touch()
    visit(page, "Agents")


def test_the_hooks_credential_opens_nothing_else(handrail, home, monkeypatch):
    monkeypatch.setenv("HANDRAIL_HOME", str(home / ("long" * 25)))
    handrail.serve()
    port, key = (paths.home() / "run" / "hook.tcp").read_text().split()
    body = b'{"hook_event_name": "Stop"}'
    signed = {"Nonce": "n", "Signature": transport.sign(key.encode(), b"caller", b"n" + body)}

    with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as app:
        assert app.post("/hook/codex", content=body).status_code == 401
        assert last_call.read("codex") is None
        assert app.post("/hook/codex", content=body, headers=signed).status_code == 200
        assert last_call.read("codex")
        headers = signed | {"Authorization": f"Bearer {key}"}
        assert app.post("/api/pause", json={"on": True}, headers=headers).status_code == 401


def test_the_socket_opens_nothing_else_and_drops_calls_that_came_too_late(handrail):
    handrail.serve()
    home = str(paths.home())
    socket = httpx.HTTPTransport(uds=transport.socket_path(home))

    with httpx.Client(base_url="http://127.0.0.1", transport=socket) as app:
        assert app.post("/api/pause", json={"on": True}).status_code == 401
        open(transport.stalled_path(home), "w").close()
        assert app.post("/hook/codex", json={"hook_event_name": "Stop"}).status_code == 409
    assert last_call.read("codex") is None


def test_an_edit_made_while_the_change_is_shown_is_kept(handrail, home, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    config = home / ".hermes" / "config.yaml"
    save(config, "model: a\n")
    with browser_page(handrail.serve().link.replace("#/", "#/agents"), ["400"]) as page:
        skip_welcome(page)
        page.get_by_role("button", name="Connect Hermes").click()
        dialog = page.get_by_role("dialog")
        expect(dialog).to_contain_text("model: a")
        save(config, "model: edited\n")
        press(dialog, "Make this change")
        expect(dialog.get_by_role("alert")).to_contain_text("edited since this change was shown")
        expect(dialog).to_contain_text("model: edited")
        assert config.read_text() == "model: edited\n"
        press(dialog, "Make this change")
        expect(dialog).to_have_count(0)
    assert config.read_text().startswith("model: edited\nplugins:")
