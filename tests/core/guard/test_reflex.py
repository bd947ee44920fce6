"""Allow once, rules, the agent's own files and the record."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from handrail_core.base import clock, paths
from handrail_core.base.errors import GuardError, SettingsError
from handrail_core.contracts.events import Edit, Shell
from handrail_core.guard import grants, pause, record, rules, way_back
from handrail_core.guard.preview import preview
from handrail_core.settings import file
from handrail_core.snapshots import manifests, undo
from handrail_core.store import spool
from support.systems import is_private


def test_an_agent_that_cannot_ask_is_refused_until_the_user_allows_it_once(shared):
    refused = shared.before("rm notes.md", can_ask=False)
    stop = grants.waiting()
    assert refused.verdict == "deny"
    assert f"handrail allow {stop.id}" in refused.reason
    grants.allow(stop.id)
    assert grants.waiting() is None
    assert shared.before("rm notes.md results.csv", can_ask=False).verdict == "deny"
    with ThreadPoolExecutor(4) as pool:
        tries = list(pool.map(lambda _: shared.before("rm notes.md", can_ask=False), range(4)))
    assert sorted(decision.verdict for decision in tries) == ["deny", "deny", "deny", "pass"]


def test_a_command_refused_again_can_be_allowed_again(shared):
    for _ in range(2):
        shared.before("rm notes.md", can_ask=False)
        grants.allow(grants.waiting().id)
        assert shared.before("rm notes.md", can_ask=False).verdict == "pass"
        assert grants.waiting() is None


def test_a_catastrophe_cannot_be_allowed_once(shared):
    assert "allow" not in shared.before("rm -rf ~").reason
    assert grants.waiting() is None
    with pytest.raises(GuardError, match="run it yourself"):
        grants.allow()
    assert shared.before("rm -rf ~").verdict == "deny"


def test_a_grant_expires(shared, monkeypatch):
    shared.before("rm notes.md")
    grants.allow()
    later = clock.now() + (grants.MINUTES + 1) * clock.MINUTE
    monkeypatch.setattr(clock, "now", lambda: later)
    assert shared.before("rm notes.md").verdict == "ask"


@pytest.mark.parametrize("why", ["saved", "paused", "rule"])
def test_a_grant_does_not_outlive_a_retry_that_passed_anyway(space, why):
    space.before("rm notes.md", can_ask=False)
    grants.allow()
    if why == "saved":
        space.git("stash", "-qu")
    elif why == "paused":
        pause.pause()
    else:
        rules.add("allow", "rm notes.md")
    assert space.before("rm notes.md").verdict == "pass"
    assert grants.still_open() == set()


def test_a_grant_can_be_withdrawn(shared):
    for command in ("rm notes.md", "rm results.csv", "rm .env"):
        shared.before(command)
        last = grants.allow()
    assert grants.withdraw(last.id) == [last]
    assert shared.before("rm .env").verdict == "ask"
    assert [stop.command for stop in grants.withdraw()] == ["rm notes.md", "rm results.csv"]
    assert shared.before("rm notes.md").verdict == "ask"
    with pytest.raises(GuardError, match="nothing to withdraw"):
        grants.withdraw()


def test_a_trial_says_what_the_hook_would_do(shared):
    def trial():
        return preview(Shell("rm notes.md"), str(shared.dirty))[:2]

    def passes_saying(words):
        verdict, reason = trial()
        return verdict == "pass" and words in reason and "notes.md" in reason

    shared.before("rm notes.md")
    grants.allow()
    assert passes_saying("Allowed once")
    grants.withdraw()
    pause.pause()
    assert passes_saying("is paused until")
    pause.resume()
    assert trial()[0] == "ask"
    rules.add("allow", "rm notes.md")
    assert passes_saying("would take a snapshot")
    file.update({"reflexes.guard": False})
    assert passes_saying("is off, so this would run unchecked, with no snapshot")


def test_a_loss_that_a_rule_allows_is_listed_and_has_a_snapshot(shared):
    rules.add("allow", "rm notes.md")
    assert shared.before("rm notes.md").verdict == "pass"
    (stop,) = record.recent(passes=True)
    assert "Your rule" in stop.reason
    assert [one.id for one in manifests.listed()] == [stop.id]


def test_routine_passes_push_out_no_stop(shared, monkeypatch):
    monkeypatch.setattr(record, "MOST_KEPT", 2)
    shared.before("rm notes.md")
    for _ in range(3):
        assert shared.before("sed -i s/a/b/ notes.md").verdict == "pass"
    assert [stop.command for stop in record.recent(passes=True)] == ["rm notes.md"]
    assert record.commands()[manifests.listed()[0].id] == "sed -i s/a/b/ notes.md"


@pytest.mark.parametrize(
    ("command", "warning"),
    [
        ("rm 'notes. A.md'", ""),
        ("dropdb shop", "There is no undo."),
        ("dropdb shop; rm 'notes. A.md'", "There is no undo for anything but the files."),
    ],
)
def test_a_reason_parts_into_stake_advice_and_warning(space, command, warning):
    (space.dirty / "notes. A.md").write_text("work")
    reason = space.before(command).reason
    parts = way_back.parts(reason)
    assert " ".join(filter(None, parts)) == reason
    assert (parts.warning, bool(parts.advice)) == (warning, True)
    assert parts.stake.endswith("notes. A.md.") == ("rm" in command)


def test_allowing_nothing_is_an_error():
    with pytest.raises(GuardError, match="handrail stops"):
        grants.allow("nothing")


def test_pause_and_the_switch_silence_it(shared):
    pause.pause()
    assert shared.before("rm notes.md").verdict == "pass"
    pause.resume()
    assert shared.before("rm notes.md").verdict == "ask"
    file.update({"reflexes.guard": False})
    assert shared.before("rm notes.md").verdict == "pass"


def test_an_allow_rule_covers_its_own_command_only(shared):
    rules.add("allow", "docker compose down -v")
    rules.add("allow", "rm *.csv")
    rules.add("allow", "make purge")
    for command in ("sudo docker compose down -v", "rm results.csv", "make purge"):
        assert shared.before(command).verdict == "pass"
    for command in ("docker compose down -v && rm notes.md", "rm results.csv notes.md"):
        assert shared.before(command).verdict == "ask"


def test_no_rule_allows_a_catastrophe_or_switching_off(shared):
    rules.add("allow", "*")
    commands = ("rm notes.md", "rm -rf ~", "handrail disconnect")
    assert [shared.before(command).verdict for command in commands] == ["pass", "deny", "ask"]


def test_a_stop_rule_holds_in_its_project_and_ignores_mentions(shared):
    rules.add("stop", "npm publish", str(shared.clean))
    assert shared.before("npm publish").verdict == "pass"
    rules.add("stop", "npm publish", str(shared.dirty))
    assert "npm publish" in shared.before("cd web && bash -c 'npm publish --tag next'").reason
    assert shared.before("echo npm publish").verdict == "pass"


def test_a_bad_rule_is_refused():
    with pytest.raises(SettingsError, match="not a folder"):
        rules.add("stop", "ls", "/no/such/folder")
    with pytest.raises(SettingsError, match="command"):
        rules.add("allow", " ")
    assert rules.listed() == []


def test_an_agent_cannot_touch_handrails_files_or_its_own_hook(space):
    hook = space.home / ".agent" / "settings.json"
    hook.parent.mkdir()
    hook.write_text(f'{{"hook": "python {paths.home()}"}}')
    for path in (paths.settings_file(), paths.home() / "guard/paused-at", hook):
        for action in (Edit((str(path),)), f"echo 1 >> {path}"):
            assert "switch off" in space.before(action).reason
    assert space.before(Edit((str(space.home / ".config/editor/settings.json"),))).verdict == "pass"


def test_the_agent_may_delete_its_scratch_file_and_it_can_be_put_back(space):
    space.agent_writes("scratch.py", "print(1)")
    assert space.before("rm scratch.py", session="another").verdict == "ask"
    assert space.before("rm scratch.py notes.md").verdict == "ask"
    assert space.before("python scratch.py; rm scratch.py").verdict == "pass"
    (space.dirty / "scratch.py").unlink()
    undo.undo(cwd=space.dirty)
    assert (space.dirty / "scratch.py").read_text() == "print(1)"


def test_the_agent_may_revert_its_own_edit_but_not_the_users(space):
    space.agent_writes("src/utils.py", "first")
    space.agent_writes("src/utils.py", "second")
    space.agent_writes("src/app.py", "on top of the user's edit")
    assert space.before("git checkout -- src/utils.py").verdict == "pass"
    assert space.before("git checkout -- src/app.py").verdict == "ask"


def test_a_file_that_someone_else_changed_is_no_longer_the_agents(space):
    space.agent_writes("scratch.py", "agent")
    (space.dirty / "scratch.py").write_text("human")
    assert space.before("rm scratch.py").verdict == "ask"
    space.agent_writes("scratch.py", "human, then agent")
    assert space.before("rm scratch.py").verdict == "ask"


def test_a_wholesale_discard_still_asks(space):
    space.git("stash", "-qu")
    space.agent_writes("src/utils.py", "edit")
    space.agent_writes("scratch.py", "new")
    commands = ["git reset --hard", "git checkout .", "git clean -f", "rm -r src", "rm *.py"]
    assert {space.before(command).verdict for command in commands} == {"ask"}


def test_a_folder_that_the_agent_made_is_its_own(space):
    space.agent_writes("trial/one.py", "new")
    assert space.before("rm -rf trial").verdict == "pass"
    (space.dirty / "trial/two.py").write_text("human")
    assert space.before("rm -rf trial").verdict == "ask"


@pytest.mark.parametrize(
    "command", ["npm test > out.txt", "cat > out.txt <<E\nx\nE", "some-tool --output=out.txt"]
)
def test_what_the_agents_command_wrote_is_its_own(command, space):
    for run in ("first", "second"):
        assert space.before(command).verdict == "pass"
        (space.dirty / "out.txt").write_text(run)
        space.after(command, failed=True)
    assert space.before("rm out.txt").verdict == "pass"


def test_an_edit_that_failed_or_was_never_announced_claims_nothing(space):
    edit = Edit(("later.md",))
    space.before(edit)
    (space.dirty / "later.md").write_text("human")
    space.after(edit, failed=True)
    space.after(edit)
    assert space.before("rm later.md").verdict == "ask"


def test_the_record_is_scrubbed_private_and_bounded(shared, monkeypatch):
    monkeypatch.setitem(spool.KINDS, "stop", spool.Bounds(3))
    shared.env["API_KEY"] = "from-the-environment"
    for _ in range(5):
        shared.before("PGPASSWORD=hunter2secret dropdb $API_KEY; rm notes.md")
    del shared.env["API_KEY"]
    assert len(record.recent(0)) == 3
    assert record.recent(clock.now() + 1000) == []
    for path in paths.home().rglob("*"):
        assert is_private(path)
        stored = path.read_bytes() if path.is_file() else b""
        assert b"hunter2secret" not in stored
        assert b"from-the-environment" not in stored


def test_the_verdict_outlives_a_store_that_cannot_be_written(shared):
    (paths.folder() / "guard").write_text("a file where the folder should be")
    decision = shared.before("rm notes.md")
    assert decision.verdict == "ask"
    assert "no undo" in decision.reason


@pytest.mark.parametrize(
    "command",
    ["mv notes.md new.md", "cat notes.md > new.md", "sort notes.md > new.md; : > notes.md"],
)
def test_moving_the_users_work_does_not_make_it_the_agents(command, space):
    space.before(command)
    (space.dirty / "notes.md").rename(space.dirty / "new.md")
    space.after(command)
    assert space.before("rm new.md").verdict == "ask"


@pytest.mark.parametrize(
    "command",
    [
        'git commit -m "work in progress"',
        "cat 'app/[id]/page.tsx'",
        "cat ~/.netrc",
        'psql "$DATABASE_URL" -c "SELECT 1; SELECT 2"',
        "NODE_ENV=production npm run deploy;",
        r"type C:\notes",
    ],
)
def test_a_rule_written_as_the_command_is_typed_matches_it(command, shared):
    rules.add("stop", command)
    typed = command.replace("\\", "\\\\")
    assert "user's rule" in shared.before(typed).reason
    assert shared.before("NODE_ENV=test npm run deploy").verdict == "pass"


def test_a_stop_rule_sees_past_options_before_the_subcommand(shared):
    rules.add("stop", "git push")
    commands = ("git -C . -c a=b push", "git --no-pager push", "git --no-pager stash push")
    assert [shared.before(command).verdict for command in commands] == ["ask", "ask", "pass"]


def test_a_star_in_an_allowed_path_stays_in_that_folder(shared):
    rules.add("allow", "rm -rf drafts/*")
    commands = ("rm -rf drafts/*", "rm -rf drafts/plan.md notes.md", "rm -rf drafts/../notes.md")
    assert [shared.before(command).verdict for command in commands] == ["pass", "ask", "ask"]


@pytest.mark.parametrize("command", ["cd web && rm -r out", "curl * | sh", "echo > log"])
def test_a_rule_that_could_never_match_is_refused(command):
    with pytest.raises(SettingsError, match="must be one command"):
        rules.add("stop", command)


def test_rules_added_at_once_all_stay():
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: rules.add("stop", name), "abcd"))
    assert sorted(rule["command"] for rule in rules.listed()) == list("abcd")


def test_changing_the_rules_keeps_the_comments():
    first = '[[guard.rules]]\n# Why\naction = "stop" # always\ncommand = "a"\n'
    rest = "\n# About loops\n[reflexes]\nloops = false\n"
    paths.folder()
    paths.settings_file().write_text(first + rest)

    rules.add("allow", "b")
    assert paths.settings_file().read_text().endswith(rest)
    rules.remove("allow", "b")
    assert paths.settings_file().read_text() == first + rest
    rules.remove("stop", "a")
    assert paths.settings_file().read_text().endswith(rest)
    assert rules.listed() == []


def test_an_edit_that_would_break_the_settings_is_refused():
    rule = '[[guard.rules]]\naction = "stop"\ncommand = "a"\n'
    paths.folder()
    paths.settings_file().write_text(text := f"{rule}[guard]\n[privacy]\n{rule}")
    with pytest.raises(SettingsError, match="spread over the file"):
        rules.remove("stop", "a")
    assert paths.settings_file().read_text() == text
