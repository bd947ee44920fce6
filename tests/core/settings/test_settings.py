import json
import re
import subprocess
import sys

import keyring
import pytest
from hypothesis import given
from hypothesis import strategies as st
from keyring.backend import KeyringBackend

from handrail_core import settings
from handrail_core.base import paths
from handrail_core.base.errors import SettingsError
from handrail_core.settings import file, keys, quick
from support.systems import is_private

KEY = "reflection.api_key"


def write(text):
    paths.folder()
    paths.settings_file().write_bytes(text.encode())


def test_no_file_gives_the_defaults_and_makes_none():
    assert settings.current().reflexes.guard is True
    assert settings.current().reflection.model == ""
    assert not paths.settings_file().exists()


@pytest.mark.parametrize(
    "text",
    [
        "[reflexes]\nguard = false\n",
        "\ufeff[reflexes]\r\nguard = false\r\n",
        "# mine\n\n\n[Reflexes]  # switches\n\n  GUARD = false # for now",
        "reflexes.guard = false",
        'reflexes = { guard = "False" }',
        "[reflexes]\rguard = FALSE\r",
        "[reflexes]\n\xa0guard\xa0=\xa0False # it's \"off\n",
    ],
)
def test_a_file_as_people_save_it_is_read_and_changed(text):
    write(text)
    assert settings.current().reflexes.guard is False
    file.update({"reflexes.guard": True, "reflection.auto": True})
    assert settings.current().reflexes.guard is True
    assert settings.current().reflection.auto is True


def test_windows_paths_and_pasted_rules_mean_what_they_say():
    folders = r""" "D:\temp\bank", "C:\Users\O'Neil\", "E:\\done", 'F:\True' """
    rule = 'action = " Stop"\ncommand = "make\xa0True"'
    write(f"[privacy]\nexcluded_projects = [{folders}]\n[[guard.rules]]\n{rule}")
    for chosen in (settings.current(), file.update({"reflection.auto": True}), settings.current()):
        meant = [r"D:\temp\bank", "C:\\Users\\O'Neil\\", r"E:\done", r"F:\True"]
        assert chosen.privacy.excluded_projects == meant
        assert (chosen.guard.rules[0].action, chosen.guard.rules[0].command) == (
            "stop",
            "make True",
        )


def test_a_change_keeps_comments_and_line_ends():
    write("# mine\r\n[reflexes]\r\nguard = true # why\r\n")
    file.update({"reflexes.guard": "false", "reflection.auto": True})
    text = paths.settings_file().read_bytes().decode()
    assert text.startswith("# mine\r\n[reflexes]\r\nguard = false # why\r\n")
    assert "\n" not in text.replace("\r\n", "")


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("\n[reflexes]\n\nguard = 7\n", 4, "reflexes.guard"),
        ("[reflexes]\r\n# x\r\ngaurd = true\r\n", 3, "did you mean reflexes.guard"),
        ("# x\n[reflexs]\nguard = true\n", 2, "did you mean reflexes"),
        ("[reflection]\nauto = true\nmodel = smol\n", 3, "`model`"),
        ("[reflection]\nauto = true\nauto = false\n\n\n", 3, "`auto`"),
        ('[reflection]\n\nbase_url = "8080"\n', 3, "full address"),
        ("\n\nreflection.timeout_seconds = -1\n", 3, "reflection.timeout_seconds"),
        ('[history]\nextra_homes = [\n  "/a",\n  3,\n]\n', 4, "history.extra_homes"),
        ('\n[[history.prices]]\nmodel = "m"\ninput = 1\n', 2, "output"),
        (
            '[[history.prices]]\nmodel = "m"\ninput = -1\noutput = 1\n',
            3,
            "`input` in this entry of history.prices must be 0 or more",
        ),
        ("\n\n[old.thing]\nx = 1\n", 3, "old is not a setting"),
        ('[privacy]\nexcluded_projects = ["clients\\bank"]', 2, "single quotes"),
        ("\n\n[[old]]\nx = 1\n", 3, "old is not a setting"),
    ],
)
def test_a_mistake_names_its_line_and_key_and_leaves_the_file(text, line, words):
    write(text)
    for action in (settings.current, lambda: file.update({"reflection.auto": True})):
        with pytest.raises(SettingsError) as caught:
            action()
        assert f"line {line}" in str(caught.value)
        assert words in str(caught.value)
    assert paths.settings_file().read_bytes() == text.encode()


def test_a_mistake_leaves_the_last_good_settings_in_force():
    file.update({"history.extra_homes": ["/mnt/other"]})
    assert settings.last_good().history.extra_homes == ["/mnt/other"]
    write("[history")
    assert settings.last_good().history.extra_homes == ["/mnt/other"]
    assert "line 1" in settings.mistake()


def test_the_last_good_settings_of_the_released_version_stay_in_force():
    values = file.parse('guard.rules = [{action = "stop", command = "make"}]').model_dump()
    kept = {"model": 1, "text": "# as it was", "values": values}
    (paths.folder("cache") / "settings.json").write_text(json.dumps(kept))
    write("[guard")
    assert settings.last_good().guard.rules[0].command == "make"
    assert quick.last_good().rules == (quick.Rule("stop", "make"),)


@pytest.mark.parametrize("kept", ["", "[]", '{"text": "reflexes.guard = false", "values": 1}'])
def test_a_damaged_copy_is_made_again(kept):
    write("reflexes.guard = false")
    (paths.folder("cache") / "settings.json").write_text(kept)
    assert quick.current().guard is False
    write("[guard")
    assert quick.last_good().guard is False


def test_no_file_and_an_empty_one_give_the_same_quick_settings():
    without = quick.current()
    write("# nothing yet")
    assert quick.current() == without


def test_unchanged_settings_are_read_without_pydantic():
    (paths.folder() / "settings.toml").write_text("[reflexes]\nguard = false\n")
    script = (
        "import sys; from handrail_core.settings import quick;"
        "print(quick.current().guard, 'pydantic' in sys.modules)"
    )
    runs = [subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2)]
    assert runs == ["False True\n", "False False\n"]
    file.update({"reflexes.guard": True})
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True False\n"


def test_a_wrong_value_changes_nothing():
    with pytest.raises(SettingsError, match="time limit"):
        file.update({"reflection.auto": True, KEY: "hunter2", "reflection.timeout_seconds": "x"})
    assert not paths.settings_file().exists()
    assert not keys.key_file(KEY).exists()


def test_without_a_keyring_a_key_goes_to_an_owner_only_file():
    chosen = file.update({KEY: "very-private"}).reflection
    assert "very-private" not in paths.settings_file().read_text()
    assert is_private(keys.key_file(KEY))
    assert keys.resolve(KEY, chosen.api_key) == "very-private"
    file.update({KEY: ""})
    assert not keys.key_file(KEY).exists()


def test_with_a_keyring_a_key_is_in_no_file():
    class Memory(KeyringBackend):
        priority = 0

        def get_password(self, service, username):
            return held.get((service, username))

        def set_password(self, service, username, password):
            held[service, username] = password

    held, before = {}, keyring.get_keyring()
    keyring.set_keyring(Memory())
    try:
        assert keys.resolve(KEY, file.update({KEY: "private"}).reflection.api_key) == "private"
    finally:
        keyring.set_keyring(before)
    files = [path for path in paths.home().rglob("*") if path.is_file()]
    assert not any(b"private" in path.read_bytes() for path in files)


def test_a_variable_stays_a_reference(monkeypatch):
    file.update({KEY: "{env:MY_KEY}"})
    with pytest.raises(SettingsError, match="MY_KEY"):
        keys.resolve(KEY, "{env:MY_KEY}")
    monkeypatch.setenv("MY_KEY", "from-outside")
    assert keys.resolve(KEY, settings.current().reflection.api_key) == "from-outside"
    assert "{env:MY_KEY}" in paths.settings_file().read_text()


def test_a_key_typed_into_the_file_is_refused_and_not_repeated():
    write('[reflection]\napi_key = "very-private"\n')
    assert "line 2" in settings.mistake()
    assert "very-private" not in settings.mistake()


PIECES = "[ ] { } = . , \" ' \n \r\n # reflexes guard history prices true 1 model reflection"


@given(st.lists(st.sampled_from(PIECES.split(" ")) | st.text(max_size=3), max_size=14))
def test_any_text_is_settings_or_a_mistake_with_a_line(pieces):
    try:
        outcome = str(file.parse("".join(pieces)))
    except SettingsError as error:
        outcome = str(error)
    assert "guard=" in outcome or ", line " in outcome


@given(
    st.lists(st.text(st.characters(codec="utf-8", min_codepoint=14)).map("/".__add__), max_size=3)
)
def test_any_folder_name_survives_the_file(homes):
    saved = file.update({"history.extra_homes": homes})
    assert settings.current().history.extra_homes == saved.history.extra_homes


PRICE = {"model": "m", "input": 1, "output": 1}


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        (
            "history.prices",
            [PRICE, PRICE | {"input": -1}],
            "The input rate of price 2 must be 0 or more",
        ),
        ("history.prices", [{"model": "m", "input": 1}], "The output rate of price 1 is missing"),
        ("history.prices", [PRICE | {"model": " "}], "The model of price 1 must not be empty"),
        ("history.extra_homes", ["sync"], "Home folder 1 must be a full path"),
        ("limits.daily_budget", 2e6, "The daily budget must be 1,000,000 or less"),
        ("limits.daily_budget", "ten", "The daily budget must be a number"),
        ("reflection.base_url", "8080", "The server address must be a full address"),
        ("reflexes.guard", "maybe", "The switch for guard must be true or false"),
    ],
)
def test_a_refused_change_says_what_is_wrong_in_plain_words(key, value, words):
    with pytest.raises(SettingsError, match=f"^{words}.*Nothing was changed"):
        file.update({key: value})


@pytest.mark.parametrize("value", [-1, 1e99, 0.5, float("nan"), "?", None, [7], [{}], {"a": 1}])
def test_no_refusal_of_any_setting_shows_its_key_or_the_validators_words(value):
    refusals = []
    for key in file.names():
        try:
            file.preview({key: value})
        except SettingsError as error:
            refusals.append(str(error))
    assert refusals
    assert not [one for one in refusals if re.search(r"^\S*\w\.\w|_|should|not valid", one)]
