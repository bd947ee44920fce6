"""`handrail classifier` and `handrail classify`."""

import json

from handrail_core import settings
from handrail_core.base import paths
from support.models.system_one_server import minilm_folder, needs_runtime

ALL_GROUPS = ["web", "shell", "edit", "read", "agents", "other"]


@needs_runtime
def test_classify_before_and_after_the_model_arrives(handrail, home):
    for name, purpose in (("slides", "Build PowerPoint decks."), ("sql", "Tune slow queries.")):
        (home / "skills" / name).mkdir(parents=True)
        (home / "skills" / name / "SKILL.md").write_text(f"---\ndescription: {purpose}\n---\n")
    command = ("classify", "Make a presentation for the board", "--skills", home / "skills")
    before = handrail.json(*command)
    assert (before["complexity"], before["tool_groups"], before["skills"]) == (None, ALL_GROUPS, [])
    assert "not downloaded" in handrail.run("classifier", "test", check=False).stderr

    assert (
        "verified"
        in handrail.run("classifier", "use", "builtin", "--folder", minilm_folder()).stdout
    )
    assert handrail.json(*command)["skills"] == ["slides"]
    assert "Complexity:  low" in handrail.run("classify", "-", input="Fix the typo").stdout


def test_use_test_and_back_to_builtin(handrail, system_one):
    use = ("classifier", "use", "llamacpp", "--base-url", system_one.url, "--api-key", "-")
    assert handrail.json(*use, input="dummy-key\n")["latency_ms"] >= 0
    assert handrail.json("classifier")["verified"]
    assert handrail.json("classify", "Add a search box")["source"] == "system_one"
    assert set(system_one.keys) == {"Bearer dummy-key"}

    system_one.override = lambda body: (401, "")
    failed = handrail.run("classifier", "test", check=False)
    assert (failed.returncode, "refused the key" in failed.stderr) == (1, True)
    assert "refused the key" in handrail.run("classify", "Add a search box").stderr

    handrail.run("classifier", "download", "--folder", minilm_folder())
    assert handrail.json("classify", "Add a search box")["source"] == "builtin"

    handrail.run("classifier", "use", "builtin", "--no-download")
    assert (settings.current().classifier.model, list((paths.home() / "keys").iterdir())) == (
        "",
        [],
    )


def test_no_verify_says_what_a_hosted_service_will_see(handrail):
    said = handrail.run("classifier", "use", "typesafe", "--api-key", "{env:UNSET}", "--no-verify")
    for part in ("jev-latest", "not verified", "api.typesafe.ai will see", "UNSET is not set"):
        assert part in said.stdout


def test_import(handrail, system_one, home):
    path = home / ".claude" / "plugins" / "agent-reflex" / "agent-reflex.jsonc"
    assert "No agent-reflex options" in handrail.run("classifier", "import", check=False).stderr
    path.parent.mkdir(parents=True)
    options = {"baseURL": system_one.url, "model": "judge", "fallbackModel": "spare"}
    path.write_text("// mine\n" + json.dumps(options | {"loopDetection": "off"}))
    assert handrail.json("classifier", "import")["source"] == str(path)
    assert settings.current().classifier.fallback_model == "spare"
    assert {body["model"] for body in system_one.bodies} == {"judge", "spare"}


def test_a_server_rewrites_no_request_until_the_user_says_so(handrail, system_one):
    use = ("classifier", "use", "custom", "--base-url", system_one.url, "--model", "judge")
    assert "classifier.may_rewrite true" in handrail.run(*use).stderr
    assert not settings.current().reflexes.effort
    handrail.run(*use, "--rewrite")
    assert not handrail.run(*use).stderr
    assert settings.current().reflexes.effort


def test_a_server_that_was_rewriting_before_the_question_existed_goes_on(handrail, system_one):
    system_one.choose(verified=f"judge at {system_one.url}")
    handrail.run("classifier", "test")
    assert settings.current().reflexes.effort
