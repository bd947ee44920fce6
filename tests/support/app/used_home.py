"""A home with something in each of Handrail's stores."""

import threading

from handrail_core import agents
from handrail_core.agents import readers
from handrail_core.base import paths
from handrail_core.contracts.events import BeforeTool, Origin, Shell, ToolCall
from handrail_core.findings import model, runner
from handrail_core.guard import reflex
from handrail_core.history import importer
from handrail_core.steering import record
from handrail_core.store import backups, journal
from handrail_core.store.database import back_up_if_due
from support.logs.transcript import Transcript
from support.models.chat_server import FINDING, completion


class UsedHome:
    """Handrail has been at work on two projects. Each has a word of its own."""

    def __init__(self, home, chat):
        self.home, self.shop, self.blog = home, home / "shop", home / "shop.blog"
        self.logs = {}
        for folder, word in ((self.shop, "zebra"), (self.blog, "walrus")):
            log = self.logs[word] = Transcript(home, f"s{len(self.logs)}", cwd=str(folder))
            log.prompt(f"Feed the {word}")
            log.tool("Bash", {"command": f"make {word}"})
            log.response(f"The {word} is fed.")
            importer.sync(readers())
            self._reflect(chat, word)
            self._stop(folder, word)
        journal.drain()
        back_up_if_due()
        self.backup = backups.listed()[0].path
        lines = f"Failed in {self.shop}/zebra.py\nFailed in {self.blog}/walrus.py\n"
        (paths.folder("logs") / "handrail.log").write_text(lines)

    def holding(self, word):
        files = (path for path in paths.home().rglob("*") if path.is_file())
        return {path for path in files if word.encode() in path.read_bytes()}

    def _reflect(self, chat, word):
        model.pin("openai-compatible/smol", chat.url)
        chat.body = completion(FINDING | {"evidence": f"It began with the {word}."})
        assert runner.reflect(agents, threading.Event()).status == "success"

    def _stop(self, folder, word):
        folder.mkdir()
        (folder / "notes.txt").write_text(f"Unsaved notes on the {word}")
        origin = Origin("some-agent", word, str(folder))
        call = ToolCall("call", "tool", {}, (Shell(f"rm notes.txt # {word}"),))
        assert reflex.decide(BeforeTool(origin, {"HOME": str(self.home)}, call, True)).reason
        record.add("loops", origin, f"The call `make {word}` repeats.")
