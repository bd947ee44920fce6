"""Newer prices come from a server on this machine, by command, by button and daily."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from genai_prices import data_snapshot
from genai_prices.data_units import unit_data
from playwright.sync_api import expect

from handrail_core.base import clock
from handrail_core.base.errors import HandrailError
from handrail_core.history import price_list, price_updates
from handrail_core.settings import file
from handrail_desktop.jobs.prices import DailyPrices
from support.logs.agent_logs import imported
from support.logs.transcript import Transcript
from support.window.browser import browser_page, press


def table(**prices):
    def model(name, rates):
        return {"id": name, "match": {"starts_with": name}, "prices": rates}

    models = [model("claude-opus-4-1", {"input_mtok": 15}), model("claude-opus-4-10", prices)]
    maker = {"id": "anthropic", "name": "Anthropic", "api_pattern": "x", "models": models}
    return json.dumps([maker]).encode()


@pytest.fixture
def server(home):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.calls += 1
            self.send_response(served.status)
            self.end_headers()
            self.wfile.write(served.body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.status, served.body, served.calls = 200, table(input_mtok=2, output_mtok=10), 0
        threading.Thread(target=served.serve_forever, args=[0.01], daemon=True).start()
        file.update({"history.prices_url": f"http://127.0.0.1:{served.server_port}/prices"})
        Transcript(home).task().task(message={"model": "claude-opus-4-10"})
        yield served
        served.shutdown()
    data_snapshot.set_custom_snapshot(None)
    price_list.tables.cache_clear()


def test_the_command_prices_a_new_model_whose_log_is_gone(server, home, handrail):
    assert handrail.json("prices")["unpriced"] == ["claude-opus-4-10"]
    Transcript(home).path.unlink()
    assert server.calls == 0
    assert handrail.json("prices", "refresh")["unpriced"] == []
    assert imported().cost_usd == pytest.approx(0.0045 + 0.003)


def test_a_bad_reply_leaves_the_prices_as_they_were(server):
    server.body = json.dumps({"units": unit_data, "providers": json.loads(server.body)}).encode()
    price_updates.refresh()
    stamp = price_list.stamp()
    price_updates.refresh()
    for server.status, server.body, cause in [
        (503, b"", "HTTP 503"),
        (200, b"<html>Sign in</html>", "no price table"),
        (200, b"[]", "empty"),
        (200, table(input_mtok=2)[:-9], "no price table"),
        (200, table(input_mtok=-2), "no price table"),
    ]:
        with pytest.raises(HandrailError, match=cause):
            price_updates.refresh()
    assert price_list.stamp() == stamp
    assert imported().unpriced_requests == 0
    price_list.downloaded_file().write_text("{")
    assert imported().cost_usd == pytest.approx(0.0045)


def test_the_daily_refresh_is_off_until_asked_for(server):
    assert not price_updates.is_due(clock.now())
    file.update({"history.refresh_prices": True})
    daily = DailyPrices((done := threading.Event()).set)
    daily.check()
    assert done.wait(60)
    daily.close()
    assert [price_updates.is_due(clock.now() + n * clock.HOUR) for n in (2, 24)] == [False, True]
    server.status = 500
    with pytest.raises(HandrailError):
        price_updates.refresh()
    assert [price_updates.is_due(clock.now() + n * clock.HOUR) for n in (0, 1)] == [False, True]


def test_settings_refresh_the_table_and_check_a_price(server, home, handrail):
    Transcript(home).task(message={"model": "house"}, usage={"cache_read_input_tokens": 9})
    link = handrail.serve().link.replace("#/?", "#/settings/data?price=house&")
    with browser_page(link, expected_errors=["status of 400"]) as page:
        expect(page.get_by_text("Unpriced now: claude-opus-4-10, house.")).to_be_visible()
        expect(page.get_by_role("switch", name="Refresh daily")).not_to_be_checked()
        press(page, "Refresh prices")
        expect(page.get_by_text("Unpriced now: house.")).to_be_visible()
        for label in ("Input", "Output"):
            page.get_by_label(label, exact=True).fill("1")
        press(page, "Add price")
        expect(page.get_by_role("alert")).to_contain_text("no cache read rate is known")
        page.get_by_label("Model name").fill("hous")
        press(page, "Add price")
        expect(page.get_by_text("Did you mean house?")).to_be_visible()
