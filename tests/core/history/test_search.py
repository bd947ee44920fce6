"""Search, from logs to hits."""

import shutil
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handrail_core.agents import readers
from handrail_core.base import paths
from handrail_core.base.clock import DAY
from handrail_core.base.errors import HandrailError
from handrail_core.history import importer, reading
from handrail_core.history.search import find, index
from handrail_core.history.totals import Scope
from handrail_core.runtime.data import forget
from handrail_core.settings import known_secrets
from handrail_core.store.database import back_up_if_due, opened
from support.logs.agent_logs import SAMPLES, change, column, install, rows
from support.logs.transcript import START, Transcript

FILLER = "and so it goes on for a while. " * 300
SAID = {
    "chinese": "请修复数据库迁移的问题，用Redis缓存",
    "japanese": "東京のサーバーでログイン画面を直して。猫",
    "korean": "데이터베이스를 고쳐줘",
    "snake": "rename load_user_profile in src/auth/token_store.py",
    "camel": "why does parseHTTPResponse fail on GitHub",
    "signs": "port it to C++ and run git push --force, a => b, 100% done",
    "decoy": "plan c is to push with force, 100 times; the user will load a profile. 京、都 库数",
    "accents": "Le café est fermé",
    "forms": "the migration keeps stopping",
}


def hits(words, limit=20, **scope):
    importer.sync(readers(), for_search=True)
    return find.search(words, Scope(**scope), limit)


def sessions(words, **options):
    return [hit.session for hit in hits(words, **options)]


def marked(hit):
    return [text for text, is_marked in hit.pieces if is_marked]


def holding(word):
    files = (path for path in paths.home().rglob("*") if path.is_file())
    return [path.name for path in files if word.encode() in path.read_bytes()]


@pytest.fixture
def said(home):
    for name, prompt in SAID.items():
        Transcript(home, name).task(prompt)


def test_scripts_names_and_signs(said):
    for words, found, highlights in (
        ("数据库", ["chinese"], ["数据库"]),
        ("迁移 redis", ["chinese"], ["迁移", "Redis"]),
        ("猫", ["japanese"], ["猫"]),
        ("ログイン", ["japanese"], ["ログイン"]),
        ("데이터", ["korean"], ["데이터"]),
        ("load_user_profile", ["snake"], ["load_user_profile"]),
        ("userProfile", ["snake"], ["user_profile"]),
        ("auth/token_store.py", ["snake"], ["auth/token_store.py"]),
        (r"auth\token_store.py", ["snake"], ["auth/token_store.py"]),
        ("parseHTTPResponse()", ["camel"], ["parseHTTPResponse"]),
        ("http response", ["camel"], ["HTTP", "Response"]),
        ("github", ["camel"], ["GitHub"]),
        ("c++", ["signs"], ["C++"]),
        ("=>", ["signs"], ["=>"]),
        ("100%", ["signs"], ["100%"]),
        ("push --force", ["signs"], ["push", "--force"]),
        ('"with force"', ["decoy"], ["with force"]),
        ("CAFE", ["accents"], ["café"]),
        ("why do migrations stop?", ["forms"], ["migration", "stopping"]),
        ("migra", ["forms"], ["migration"]),
    ):
        result = hits(words)
        assert ([hit.session for hit in result], marked(result[0])) == (found, highlights), words
    for words in ("c#", "京都", "ロクイン", "café zebra", "*", "NOT NEAR(x)", "words:plan"):
        assert sessions(words) == [], words


def test_any_text_is_a_query(said):
    importer.sync(readers())
    pieces = st.sampled_from([*"\"'*^:()-+{}%_\\ \0\ud800é\u0301数，", "AND", "NEAR", "push", "c"])

    @settings(max_examples=150)
    @given(st.lists(pieces | st.text(max_size=3), max_size=8).map("".join))
    def check(words):
        for hit in find.search(words, Scope(), 5):
            assert "".join(text for text, _ in hit.pieces) in (SAID[hit.session], "Done.")

    check()
    with pytest.raises(HandrailError, match="fewer words"):
        find.search("word " * 1000, Scope(), 5)


def test_nothing_is_cut_short_and_it_outlives_the_logs(home):
    log = Transcript(home)
    log.prompt(f"{FILLER} aardvark {FILLER}")
    log.response("Halfway there: the bandicoot is to blame.")
    log.tool("Bash", {"command": f"echo '{FILLER} capybara {FILLER}'"})
    log.tool("Edit", {"file_path": "/work/shop/dingo.py"})
    log.response(f"{FILLER} echidna {FILLER}")
    importer.sync(readers())
    shutil.rmtree(home / ".claude")
    words = ("aardvark", "bandicoot", "capybara", "dingo", "echidna")
    found = [hits(word)[0] for word in words]
    assert [hit.kind for hit in found] == ["prompt", "answer", "command", "file", "answer"]
    assert [marked(hit) for hit in found] == [[word] for word in words]
    assert all(len("".join(text for text, _ in hit.pieces)) < 200 for hit in found)


def test_closer_words_rank_higher(home):
    Transcript(home, "row", START).task("the flaky login test again")
    Transcript(home, "passage", START + DAY).task("login is slow and one test is flaky")
    Transcript(home, "spread", START + 2 * DAY).task("flaky", "login").task("a test")
    Transcript(home, "partly", START + 3 * DAY).task("flaky test")
    assert sessions("flaky login test") == ["row", "passage", "spread"]
    assert sessions("flaky login test", limit=2) == ["row", "passage"]


def test_one_talkative_session_hides_no_other(home, monkeypatch):
    monkeypatch.setattr(find, "RANKED", 5)
    Transcript(home, "old").task("number one")
    Transcript(home, "new", START + DAY).tasks(20)
    assert sorted(sessions("number")) == ["new", "old"]


@pytest.mark.parametrize("few", [0, 1])
def test_filters(home, monkeypatch, few):
    monkeypatch.setattr(find, "_FEW_SESSIONS", few)
    Transcript(home, "shop").task("zebra")
    Transcript(home, "blog", START + DAY, "/work/blog").task("zebra")
    assert sessions("zebra", project="blog") == ["blog"]
    assert sessions("zebra", since=date(2026, 3, 5), until=date.max) == ["blog"]
    assert sessions("zebra", since=date.min, until=date(2026, 3, 4)) == ["shop"]
    assert sessions("zebra", agent="codex") == []


def test_a_fork_is_found_by_its_own_words_only(home):
    first = Transcript(home, "first").task("zebra", "striped")
    importer.sync(readers())
    fork = Transcript(home, "fork", START + DAY)
    fork.path.write_text(first.path.read_text().replace('"first"', '"fork"'))
    fork.task("walrus")
    assert [sessions(word) for word in ("zebra", "striped", "walrus")] == [
        ["first"],
        ["first"],
        ["fork"],
    ]


@pytest.mark.parametrize(
    "sample", sorted(str(path.relative_to(SAMPLES)) for path in SAMPLES.glob("**/home"))
)
def test_every_agents_text_is_found(home, sample):
    install(sample, home)
    importer.sync(readers())
    texts = column("SELECT prompt FROM excerpt UNION SELECT answer FROM excerpt")
    texts += column("SELECT DISTINCT subject FROM tool_call")
    assert any(texts)
    for text in filter(None, texts):
        assert find.search(" ".join(text.split()[:6]), Scope(), 1), text


def test_each_file_of_a_patch_is_found(home):
    patch = "*** Begin Patch\n*** Add File: one.py\n+x\n*** Add File: lib/two.py\n+y\n*** End Patch"
    log = Transcript(home)
    log.prompt()
    log.tool("Edit", {"patch": patch})
    assert sessions("one.py") == sessions("lib/two.py") == ["one"]


def test_secrets_are_not_indexed_and_a_later_one_leaves_no_trace(home):
    key = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
    Transcript(home).task(f"{FILLER} {key} then xylophonist {FILLER}")
    assert sessions(key) == holding(key[4:].lower()) == []
    assert sessions("xylophonist") == ["one"]
    back_up_if_due()
    known_secrets.remember("word", "xylophonist")
    assert sessions("xylophonist") == holding("ylophonist") == []
    assert sessions("then redacted") == ["one"]


def test_forgetting_reaches_the_index_and_remembering_fills_it(home):
    Transcript(home, "shop").task("xylophonist")
    log = Transcript(home, "blog", cwd="/work/blog").task("walrus")
    log.prompt("Look next door")
    log.response("First the quokka.")
    log.tool("Read", {"file_path": "/work/shop/notes.txt"})
    assert sessions("quokka") == ["blog"]
    back_up_if_due()
    forget.forget("/work/shop")
    assert holding("ylophonist") == holding("uokka") == []
    log.response("And the jerboa.")
    assert sessions("xylophonist") == sessions("jerboa") == holding("erboa") == []
    assert sessions("walrus") == ["blog"]
    forget.remember("/work/shop")
    assert sessions("xylophonist") + sessions("quokka") == ["shop", "blog"]


def test_an_older_archive_is_indexed_from_its_logs_or_else_its_excerpts(home):
    Transcript(home, "kept").task(f"{FILLER} aardvark {FILLER}")
    gone = Transcript(home, "gone").task("bandicoot", "capybara")
    gone.tool("Bash", {"command": "make dingo"})
    importer.sync(readers())
    before = sorted(rows("SELECT session, task, at, kind, text FROM passage"))
    undo = "DELETE FROM passage; DELETE FROM searched_log; REPLACE INTO meta VALUES ('{}', 'yes')"
    change(paths.database_file(), undo.format(index.DUE))
    gone.path.unlink()
    assert importer.is_behind(readers())
    assert sessions("aardvark") + sessions("bandicoot capybara dingo") == ["kept", "gone"]
    assert sorted(rows("SELECT session, task, at, kind, text FROM passage")) == before
    assert not importer.is_behind(readers())


def test_a_long_import_is_shared_and_leaves_search_for_later(home, monkeypatch):
    monkeypatch.setattr(reading, "LONG_PASS_BYTES", 1)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    for number in range(4):
        Transcript(home, f"s{number}").task("zebra")
    shown = []
    report = importer.sync(readers(), lambda *progress: shown.append(progress))
    assert (report.new_requests, report.new_tasks) == (4, 4)
    assert shown[-1][0] == shown[-1][1] > 0
    with opened():
        assert index.is_behind()
    assert len(sessions("zebra")) == 4


def test_the_command_on_a_fresh_home(home, handrail):
    log = Transcript(home).task("Why did git push --force fail?")
    [hit] = handrail.json("search", "push", "--force")
    assert hit.pop("resume").endswith("claude --resume one")
    assert hit == {
        "agent": "claude-code",
        "session": "one",
        "at": "2026-03-04T12:00:01+00:00",
        "repository": "/work/shop",
        "snippet": "Why did git push --force fail?",
        "title": "Why did git push --force fail?",
        "kind": "prompt",
        "highlights": [[12, 16], [17, 24]],
    }
    log.task("Feed the zebra")
    assert "prompt: Feed the zebra" in handrail.run("search", "zebra").stdout
    assert handrail.json("search", "zebra", "--agent", "codex") == []
