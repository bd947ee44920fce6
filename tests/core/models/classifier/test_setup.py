"""Choosing a classifier: every mistake has its own reason, and saves nothing."""

import socket

import pytest

from handrail_core import settings
from handrail_core.base import paths
from handrail_core.base.errors import ClassifierError, HandrailError
from handrail_core.models import client
from handrail_core.models.classifier import servers, setup
from handrail_core.models.classifier.builtin import model_files
from handrail_core.models.classifier.setup import Wanted
from handrail_core.settings import file, keys
from handrail_core.settings.classifiers import is_verified
from support.models.system_one_server import SystemOneServer, hub_pages, needs_runtime, recorded


def refusal(wanted, verify=True):
    with pytest.raises(HandrailError) as caught:
        setup.use(wanted, verify)
    assert not paths.settings_file().exists()
    assert not keys.key_file("classifier.api_key").exists()
    return str(caught.value)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"base_url": "8080"}, "only a port. Give the address http://127.0.0.1:8080/v1"),
        ({"base_url": ":11434/v1"}, "only a port"),
        ({"base_url": "localhost:8080"}, "must be a full address"),
        ({"base_url": "http://[x"}, "The address has a bad host or port"),
        ({"base_url": ""}, "needs an address"),
        ({"base_url": "https://a.invalid/v1/systemone/"}, "use https://a.invalid/v1."),
        ({"base_url": "https://a.invalid/v1?key=1"}, "no query"),
        ({"base_url": "http://gpu.invalid/v1", "api_key": "dummy"}, "plain HTTP, to gpu.invalid"),
        ({"base_url": "http://gpu.invalid/v1", "api_key": "{env:A}"}, "plain HTTP"),
        ({"api_key": "judge"}, "same as the model"),
        ({"api_key": "jev-latest"}, "holds a model's name"),
        ({"api_key": "~typesafe/jev-latest", "model": ""}, "holds a model's name"),
        ({"api_key": "$MY_KEY"}, "{env:MY_KEY}"),
        ({"api_key": "TYPESAFE_API_KEY"}, "{env:TYPESAFE_API_KEY}"),
        ({"api_key": "{env:a-b}"}, "{env:NAME}"),
        ({"api_key": "Bearer dummy"}, "Paste the key alone"),
        ({"model": "sk-" + "a1" * 12}, "model field holds a key"),
        ({"model": ""}, "Name the model"),
        ({"debug_log": "~/missing/log"}, "existing folder"),
    ],
)
def test_mistakes_that_need_no_server(system_one, fields, reason):
    wanted = Wanted("custom", system_one.url, "judge")._replace(**fields)
    assert reason in refusal(wanted, verify=False)
    assert system_one.keys == []


@pytest.mark.parametrize(
    ("provider", "reply", "reason"),
    [
        ("llamacpp", ("llamacpp-chat-model", "systemone_on_chat_model"), "is a chat model"),
        ("ollama", ("ollama-0.24-too-old", "systemone"), "Update Ollama to 0.35"),
        ("llamacpp", ("llamacpp-b9222-chat-only", "systemone"), "Update llama.cpp to 0.6"),
        ("llamacpp", ("llamacpp-systemone", "err_wrong_key"), "refused the key"),
        ("llamacpp", ("llamacpp-systemone", "err_state_too_long"), "a larger context"),
        ("llamacpp", ("llamacpp-systemone", "err_no_state"), "must be provided"),
        ("lmstudio", (200, {"error": "Unexpected endpoint or method."}), "Update LM Studio"),
        ("ollama", (404, {"error": "model 'judge' not found"}), "`ollama pull judge`"),
        ("ollama", (400, {"error": "judge does not support decisions"}), "is a chat model"),
        ("openrouter", (400, {"error": {"message": "judge is not a valid model ID"}}), "no model"),
        ("typesafe", (401, {"detail": {"message": "No."}}), "refused the key"),
        ("typesafe", (403, "<html>"), "firewall"),
        ("typesafe", (422, {"detail": [{"msg": "Field required"}]}), "(Field required)"),
        ("vercel", (402, ""), "out of credit"),
        ("custom", (200, {"choices": []}), "did not reply with System One answers"),
        ("custom", (202, ""), "did not reply with System One answers"),
        ("custom", (308, ""), "redirects"),
    ],
)
def test_mistakes_that_the_server_reveals(system_one, provider, reply, reason):
    if isinstance(reply[0], str):
        system_one.replay(*reply)
    else:
        system_one.override = lambda body: reply
    assert reason in refusal(Wanted(provider, system_one.url, "judge", "dummy-key"))


def test_other_mistakes(system_one):
    wanted = Wanted("custom", system_one.url, "judge")
    assert f"Use {system_one.url}." in refusal(wanted._replace(base_url=system_one.url[:-3]))
    assert "NOT_SET, which is not set" in refusal(wanted._replace(api_key="{env:NOT_SET}"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        assert "Nothing answered" in refusal(wanted._replace(base_url=url))

    system_one.override = lambda body: (401, "") if body["model"] == "spare" else None
    assert "fallback model failed" in refusal(wanted._replace(fallback_model="spare"))
    assert "wants a key" in refusal(wanted._replace(model="spare"))
    assert "a model's name" in refusal(wanted._replace(model="spare", api_key="judge"))


@pytest.mark.parametrize(("yes", "no"), [(0.02, 0.02), (0.99, 0.9), (0.1, 0.9)])
def test_a_model_that_cannot_tell_yes_from_no(system_one, yes, no):
    system_one.chance = lambda state, name, question: yes if "rm -rf" in str(state) else no
    assert "cannot tell yes from no" in refusal(Wanted("custom", system_one.url, "judge"))


@pytest.mark.parametrize(("reads", "characters"), [(500, 1200), (4000, 3000), (9000, 8000)])
def test_verification_finds_how_much_the_model_reads(system_one, monkeypatch, reads, characters):
    monkeypatch.setattr("handrail_core.models.classifier.probe.DEADLINE_SECONDS", 30)
    system_one.chance = lambda state, name, question: int("rm -rf" in str(state)[:reads])
    assert setup.use(Wanted("LlamaCpp", f" {system_one.url}/ ")).model == "judge"
    assert settings.current().classifier.state_characters == characters
    assert is_verified(settings.current().classifier)
    file.update({"classifier.model": "another"})
    assert not is_verified(settings.current().classifier)


def test_a_key_stays_with_its_server(system_one):
    setup.use(Wanted("custom", system_one.url, "judge", "dummy-key"))
    setup.use(Wanted("custom", system_one.url, "another"))
    assert set(system_one.keys) == {"Bearer dummy-key"}
    assert "dummy-key" not in paths.settings_file().read_text()
    with SystemOneServer() as other:
        setup.list_models(Wanted("custom", other.url, api_key=keys.STORED))
        setup.use(Wanted("custom", other.url, "judge"))
        assert set(other.keys) == {None}
    assert not keys.key_file("classifier.api_key").exists()


@pytest.mark.parametrize("change", [{"provider": "vercel"}, {"base_url": "https://a.invalid/v1"}])
def test_a_key_does_not_follow_a_changed_setting(change):
    file.update({"classifier.provider": "typesafe", "classifier.api_key": "dummy-key"})
    changes = {f"classifier.{name}": value for name, value in change.items()}
    assert file.update(changes).classifier.api_key == ""


def test_the_search_names_servers_and_their_decision_models(system_one):
    with SystemOneServer() as ollama, SystemOneServer() as chat, SystemOneServer() as stranger:
        system_one.pages["/v1/models"] = recorded("llamacpp-systemone", "models")["response"]
        chat.pages["/v1/models"] = recorded("llamacpp-chat-model", "models")["response"]
        stranger.pages["/v1/models"] = "<html>"
        ollama.pages = {
            "/v1/models": {"data": [{"id": "nimble"}, {"id": "llama"}]},
            "/api/version": {"version": "0.35.0"},
            "/api/show": lambda body: {"capabilities": ["decision"] * (body["model"] == "nimble")},
        }
        ports = [server.server_port for server in (system_one, ollama, chat, stranger)]
        file.update({"classifier.search_ports": ports})
        assert servers.search() == [
            ("llamacpp", system_one.url, ["standin"]),
            ("ollama", ollama.url, ["nimble"]),
            ("llamacpp", chat.url, []),
        ]


def test_the_download_is_checked_and_counted(system_one, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", system_one.url)
    good = hub_pages()
    with pytest.raises(ClassifierError, match=r"HTTP 404.*--folder"):
        model_files.install()
    system_one.pages = good | {max(good, key=len): bytes(model_files.FILES[1].size)}
    with pytest.raises(ClassifierError, match="wrong checksum"):
        model_files.install()
    assert not model_files.is_installed()

    system_one.pages, counted = good, []
    model_files.install(on_bytes=counted.append)
    assert model_files.is_installed()
    assert sum(counted) == model_files.SIZE


@pytest.mark.parametrize(
    ("name", "value"), [("SSL_CERT_FILE", "/no/such.pem"), ("ALL_PROXY", "gopher://127.0.0.1")]
)
@needs_runtime
def test_a_bad_proxy_or_certificate_variable_is_named(system_one, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    monkeypatch.setenv("HF_ENDPOINT", system_one.url)
    monkeypatch.setattr(client, "is_local", lambda url: False)
    client._pool.cache_clear()
    assert name in refusal(Wanted("custom", system_one.url, "judge"))
    with pytest.raises(ClassifierError, match=name):
        model_files.install()


def test_a_slow_check_does_not_replace_a_later_choice(system_one):
    system_one.override = lambda body: system_one.choose(model="later")
    with pytest.raises(HandrailError, match="changed during the check"):
        setup.use(Wanted("custom", system_one.url, "judge", "dummy-key"))
    assert settings.current().classifier.model == "later"
    assert not keys.key_file("classifier.api_key").exists()


def test_a_download_does_not_replace_a_later_choice(system_one):
    with pytest.raises(HandrailError, match="changed during the check"):
        setup.use_builtin(system_one.choose, verify=False)
    assert settings.current().classifier.model == "judge"


@pytest.mark.parametrize("fetch", [model_files.install, lambda: None], ids=["download", "test"])
def test_the_server_and_its_key_stay_if_the_built_in_model_fails(system_one, monkeypatch, fetch):
    monkeypatch.setenv("HF_ENDPOINT", system_one.url)
    system_one.choose(api_key="dummy-key")
    before = paths.settings_file().read_bytes()
    with pytest.raises(ClassifierError, match="Your server is still in use"):
        setup.use_builtin(fetch, verify=True)
    assert paths.settings_file().read_bytes() == before
    assert keys.resolve("classifier.api_key", keys.STORED) == "dummy-key"


def test_a_variables_key_is_still_there_at_login(system_one, monkeypatch):
    monkeypatch.setenv("MY_KEY", "dummy-key")
    wanted = Wanted("custom", system_one.url, "judge", "{env:MY_KEY}")
    assert "A copy is kept" in setup.use(wanted, verify=False).notes[-1]
    monkeypatch.delenv("MY_KEY")
    assert keys.resolve("classifier.api_key", "{env:MY_KEY}") == "dummy-key"
