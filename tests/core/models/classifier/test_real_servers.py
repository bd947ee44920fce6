"""Real llama.cpp servers. See tests/setup/system_one.py for the opt-in one."""

import pytest

from handrail_core.base.errors import ClassifierError
from handrail_core.models import classifier
from handrail_core.models.classifier import Choice, Noul, setup
from handrail_core.models.classifier.setup import Wanted
from support.app.program import ROOT
from support.models.llama import llama_server

BUILD = ROOT / ".cache" / "system-one"
PROGRAM = BUILD / "build" / "bin" / "llama-server"


def test_a_build_from_before_system_one_is_called_too_old():
    with llama_server(512) as url, pytest.raises(ClassifierError, match=r"llama\.cpp to 0\.6"):
        setup.use(Wanted("llamacpp", url))


@pytest.mark.opt_in
def test_a_chat_model_is_refused():
    with llama_server(512, PROGRAM) as url, pytest.raises(ClassifierError, match="a chat model"):
        setup.use(Wanted("llamacpp", url, "smol"))


@pytest.mark.opt_in
def test_a_system_one_server(monkeypatch):
    monkeypatch.setattr("handrail_core.models.classifier.system_one.LONGEST_REQUEST_SECONDS", 600)
    with llama_server(2048, PROGRAM, BUILD / "standin.gguf", "--api-key dummy-key") as url:
        wanted = Wanted("llamacpp", url, "smol", "dummy-key")
        assert setup.list_models(wanted) == ["smol"]
        for mistake, reason in (
            (wanted._replace(api_key="wrong-key"), "refused the key"),
            (wanted, "cannot tell yes from no"),  # the stand-in has not been trained
        ):
            with pytest.raises(ClassifierError, match=reason):
                setup.use(mistake)

        setup.use(wanted, verify=False)
        questions = {
            "deletes": Noul("Does `command` delete files?"),
            "tool": Choice("Which tool is it?", {"shell": "Runs a command", "none": ""}),
        }
        answers = classifier.ask({"command": "rm -rf build"}, questions, project=None, seconds=600)
        assert 0 < answers["deletes"].value < 1
        assert answers["tool"].choice in ("shell", "none")
        assert sum(answers["tool"].probabilities) == pytest.approx(1)
        judged = classifier.judge("Add a search box", project=None, tools=False, seconds=600)
        assert judged.source == "system_one"
