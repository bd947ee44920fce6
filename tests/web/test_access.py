import httpx
import pytest
from litestar.routes import HTTPRoute

from handrail_web.access import Credentials
from handrail_web.app import create_app


@pytest.fixture
def client(handrail):
    address, key = handrail.serve().link.split("/#/?key=")
    with httpx.Client(base_url=address) as client:
        client.signed = {"Authorization": f"Bearer {key}"}
        yield client


def test_every_api_route_needs_the_windows_key(client):
    routes = [
        route
        for route in create_app(None, Credentials(), None).routes
        if isinstance(route, HTTPRoute)
    ]
    examples = {"day": "2026-01-01", "session": "1"}
    asked = 0
    for route in (route for route in routes if route.path.startswith("/api/")):
        path = route.path_format.format(
            **{name: examples.get(name, "x") for name in route.path_parameters}
        )
        for method in route.methods - {"OPTIONS"}:
            for headers in ({}, {"Authorization": "Bearer wrong"}):
                assert client.request(method, path, headers=headers).status_code == 401, path
                asked += 1
    assert asked > 40
    assert client.get("/api/status", headers=client.signed).status_code == 200


@pytest.mark.parametrize("foreign", [{"Host": "other.example"}, {"Origin": "http://other.example"}])
def test_another_site_is_refused_even_with_the_key(client, foreign):
    for path in ("/", "/api/status"):
        assert client.get(path, headers=client.signed | foreign).status_code == 403
    assert client.post("/hook/codex", headers=foreign, json={}).status_code == 403


def test_pages_carry_a_strict_policy_and_no_file_outside_is_served(client):
    for path in ("/", "/main.js", "/icons/handrail.svg"):
        response = client.get(path)
        assert response.status_code == 200
        assert "default-src 'none'" in response.headers["content-security-policy"]
    assert client.get("/%2e%2e/app.py").status_code == 404


def test_a_hook_over_tcp_needs_its_own_signature(client):
    assert client.post("/hook/claude-code", headers=client.signed, json={}).status_code == 401


def test_bad_requests_are_explained(client):
    for path in (
        "summary?since=soon",
        "sessions?since=0001-01-01",
        "csv?by=../x",
        "summary?compare=1",
        "no/route",
    ):
        response = client.get(f"/api/activity/{path}", headers=client.signed)
        assert response.status_code in (400, 404), path
        assert response.json()["error"]
        assert response.headers["handrail-proof"]  # or the page would say that the app has stopped


def test_a_ticket_works_once():
    credentials = Credentials()
    ticket = credentials.new_ticket()
    assert [credentials.redeem(one) for one in ("guess", ticket, ticket)] == [False, True, False]
