"""A repository in which made-up agents and their user change files, with Rewind looking on."""

import contextlib
import itertools
import os
import stat
import subprocess

from handrail_core.contracts import events
from handrail_core.rewind import keeper, restore, turns

SETTINGS = "[user]\nname = Dev\nemail = dev@example.com\n[protocol 'file']\nallow = always\n"


def lines(name, count=20):
    return "".join(f"{name}{number} = value{number}\n" for number in range(count))


class Shop:
    """With `watching`, as in the app. Without, as in the hook's own process."""

    def __init__(self, home, watching=None, with_git=True):
        self.home, self.root, self._keeper = home, (home / "shop").resolve(), watching
        self.env = {"HOME": str(home), "PATH": os.environ["PATH"]}
        self.said = []  # the outcomes that had something to say
        self._calls = itertools.count()
        (home / ".gitconfig").write_text(SETTINGS.replace("'", '"'))
        self.write("src/app.py", lines("app"))
        self.write("src/cart.py", lines("cart"))
        self.write(".gitignore", ".env\nnode_modules\ndist\ndata\n*.log\n")
        if with_git:
            self.run("git init -q -b main && git add . && git commit -qm start")

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(text.encode())

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def run(self, script):
        options = {"cwd": self.root, "env": self.env, "text": True}
        return subprocess.check_output(["bash", "-ec", script], **options).strip()

    def tree(self):
        """Each file's mode and content, or a link's target."""
        found = {}
        for path in self.root.rglob("*"):
            name = path.relative_to(self.root)
            if path.is_symlink():
                found[name.as_posix()] = os.readlink(path)
            elif path.is_file() and ".git" not in name.parts:
                found[name.as_posix()] = stat.S_IMODE(path.stat().st_mode), path.read_bytes()
        return found

    def send(self, kind, *fields, session="one"):
        event = kind(events.Origin("some-agent", session, str(self.root)), self.env, *fields)
        finish = self._keeper.begin(event) if self._keeper else keeper.alone(event)
        outcome = finish("pass", 60)
        self.said += [outcome] if outcome.note or outcome.notice else []
        return outcome

    def prompt(self, text="Do it", session="one"):
        self.send(events.Prompt, text, True, session=session)

    @contextlib.contextmanager
    def call(self, *actions, tool="tool", kind="writing", session="one"):
        call = events.ToolCall(str(next(self._calls)), tool, {}, actions, kind)
        self.send(events.BeforeTool, call, True, session=session)
        yield
        self.send(events.AfterTool, call, "", False, session=session)

    def agent_runs(self, script, session="one"):
        with self.call(events.Shell(script), session=session):
            self.run(script)

    def agent_writes(self, name, text, session="one"):
        with self.call(events.Edit((name,)), session=session):
            self.write(name, text)

    def turns(self):
        with turns.opened() as book:
            return turns.listed(book, self.root.as_posix(), 100)

    def plan(self, id=None, *only):
        with turns.opened() as book:
            named = [(self.root / name).as_posix() for name in only]
            return restore.prepare(book, self.root.as_posix(), id, named)

    def rewind(self, id=None, *only):
        due = self.plan(id, *only)
        with turns.opened() as book:
            return restore.carry_out(book, due)
