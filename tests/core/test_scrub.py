import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail_core.scrub import clip, scrub

SECRET = "Zq7Xw2Lm9Rt4Vb8Nk3Hs6Jd1"
FORMS = [
    "my key is sk-ant-api03-{}, keep it",
    "sk-ant-oat01-{}",
    "(sk-or-v1-{})",
    "ghp_{} and more",
    "xoxb-1234-{}",
    "gsk_{}",
    "AIza{}",
    "curl -H 'Authorization: Bearer {}' host",
    '"authorization": "Token {}"',
    "send it as bearer {}",
    "postgres://admin:{}@db.example/shop",
    "redis://:p@{}@cache",
    "DB_PASSWORD={}",
    "export AWS_SECRET_ACCESS_KEY = '{}'",
    '{{"apiKey": "{}"}}',
    '{{\\"client_secret\\": \\"{}\\"}}',
    "  password: {}",
    "password = 'two words {}'",
    "https://host/path?access_token={}&x=1",
    "mysql -u root -p{} shop",
    "sshpass -p {} ssh host",
    "tool --api-key {}",
    "tool --password={}",
    "curl -u me:{} host",
    "the password is {} I think",
    "The password for the staging database is {}",
    "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{}",
    "-----BEGIN OPENSSH PRIVATE KEY-----\n{}\n-----END OPENSSH PRIVATE KEY-----",
    "-----BEGIN RSA PRIVATE KEY-----\nabc\n{}",
    "https://hooks.slack.com/services/T00/B00/{}",
]


@pytest.mark.parametrize("form", FORMS)
def test_a_secret_is_replaced(form):
    cleaned = scrub(form.format(SECRET))
    assert SECRET[:8] not in cleaned
    assert SECRET[-8:] not in cleaned
    assert "[redacted " in cleaned


@pytest.mark.parametrize(
    "text",
    [
        "Add basic authentication to the admin pages",
        "the password is not checked when the user is new",
        "max_tokens: 4096, input_tokens=12",
        "git checkout 4b825dc642cb6eb9a060e54bf8d69288fbee4904",
        "see https://example.com:8080/docs and task-runner-with-a-long-name",
        "export API_KEY=$API_KEY",
        "if token == other: return",
        "mkdir -p build && docker run -p 80:80 image",
        "Füge eine Prüfung hinzu 🙏\n\tdanke",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert scrub(text) == text


def test_a_hidden_character_cannot_split_a_key():
    assert SECRET[8:] not in scrub(f"s\u200bk-\x1b[31m{SECRET[:4]}\x00{SECRET[4:]}")


def test_known_values_are_replaced_whatever_their_shape():
    assert scrub("use opensesame here", ["opensesame", ""]) == "use [redacted key] here"


@pytest.mark.parametrize(
    "unit", ["key", "sk-", "eyJ", "://a:", "mysql ", "password for ", 'token="', "--", "bearer a"]
)
def test_a_megabyte_of_near_misses_is_got_through(unit):
    assert scrub(f"{unit * (1_000_000 // len(unit))}\n\nend").endswith("end")


@given(
    st.text(max_size=30),
    st.sampled_from(FORMS),
    st.text(string.ascii_letters + string.digits, min_size=20, max_size=60).map("9Qx".__add__),
    st.text(max_size=30),
)
def test_no_surrounding_text_saves_a_secret(before, form, secret, after):
    assert secret not in scrub(f"{before}.\n{form.format(secret)}\n{after}")


@given(st.text(), st.integers(1, 50))
def test_clipping_keeps_the_limit_and_the_start(text, limit):
    clipped = clip(text, limit)
    assert len(clipped) == min(len(text), limit)
    assert clipped.startswith(text[: (limit - 1) // 2])
