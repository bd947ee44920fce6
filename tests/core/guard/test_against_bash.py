"""The model beside real bash and git, on generated file operations inside a throwaway folder."""

import os
import random
import re
import shutil
import subprocess

import pytest

from handrail_core.contracts.events import Shell
from handrail_core.guard.bash.shell import Shell as Bash
from handrail_core.guard.judge import judge
from handrail_core.guard.limits import TimeLimit
from handrail_core.guard.model.stream import UNKNOWN, Stream
from handrail_core.guard.model.world import World

SETUP = """
git init -q -b main . && mkdir src loose dist
printf 'dist/\\n*.secret\\n' > .gitignore
echo one > clean.txt; echo two > edited.txt; echo three > src/staged.txt; echo four > src/kept.txt
git add -A && git commit -qm first
echo ONLY-edited >> edited.txt; echo ONLY-staged >> src/staged.txt; git add src/staged.txt
echo ONLY-new > new.txt; echo ONLY-loose > 'loose/a b.txt'; echo ONLY-secret > key.secret
echo built > dist/out.txt
"""
MARKS = {"ONLY-edited", "ONLY-staged", "ONLY-new", "ONLY-loose", "ONLY-secret"}
FILES = [
    "clean.txt",
    "edited.txt",
    "src/staged.txt",
    "src/kept.txt",
    "new.txt",
    "'loose/a b.txt'",
    "key.secret",
    "dist/out.txt",
]
FREE = ["spare.txt", "dist/spare.txt", "src/spare.txt"]
FOLDERS = ["src", "loose", "dist"]
STEPS = [
    "rm -f {file}",
    "rm -f {free}",
    "rm -rf {folder}",
    "rm -f {folder}/*.txt",
    "rm -f *.txt",
    "cp {file} {free}",
    "cp {file} {file}",
    "cp -n {file} {file}",
    "cp -r {folder} {folder}2",
    "mv {file} {free}",
    "mv {file} {file}",
    "mv {file} {folder}/",
    "mv {folder} dist/",
    "echo x > {file}",
    "echo x >> {file}",
    "cat {file} > {free}",
    "echo x | tee {file}",
    "(cd {folder} && rm -f *.txt)",
    "[ -f {free} ] && rm -f {file}",
    "ln -sf clean.txt {free}",
    'for f in {file} {free}; do rm -f "$f"; done',
    "find {folder} -name '*.txt' -delete",
    "git add -A",
    "git add {file}",
    "git commit -qm next",
    "git commit -qam next",
    "git reset -q",
    "git stash -q",
    "git stash -qu",
    "git stash drop -q",
    "git reset -q --hard",
    "git checkout -q -- .",
    "git checkout -q HEAD -- src",
    "git clean -fdq",
    "git clean -fdxq",
    "git clean -fq",
    "git rm -qf {file}",
]
RUNS = int(os.environ.get("GUARD_RUNS", "60"))


def generate(dice):
    pools = {"file": FILES, "free": FREE, "folder": FOLDERS}
    steps = dice.choices(STEPS, k=dice.randint(1, 4))
    return "; ".join(re.sub(r"\{(\w+)\}", lambda m: dice.choice(pools[m[1]]), s) for s in steps)


def bash(script, folder):
    command = ["bash", "-c", script]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def marks_left(folder):
    """In the files, or in any commit or stash. The index alone is no safe place."""
    commits = "$(git rev-list --all $(git stash list --format=%H))"
    found = bash(f"grep -rh ONLY- . --exclude-dir=.git; git grep -h ONLY- {commits}", folder)
    return set(re.findall(r"ONLY-[a-z]+", found))


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_it_stops_exactly_when_content_is_really_lost(seed, home):
    (home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
    template = home / "template"
    template.mkdir()
    bash(SETUP, template)
    assert marks_left(template) == MARKS
    dice, missed, needless, losses = random.Random(seed), [], [], 0
    for number in range(RUNS):
        script, folder = generate(dice), home / f"run{number}"
        shutil.copytree(template, folder)
        stopped = judge(Shell(script), str(folder), os.environ).verdict != "pass"
        bash(script, folder)
        lost = marks_left(folder) != MARKS
        losses += lost
        if lost != stopped:
            (missed if lost else needless).append(script)
        shutil.rmtree(folder)
    assert 0.2 < losses / RUNS < 0.8
    assert (missed, needless) == ([], [])


PIECES = [
    "a",
    "x.txt",
    "*",
    "*.txt",
    "?",
    "[ab]",
    "/",
    "d/",
    "~",
    "=",
    "==",
    "-",
    ":",
    "%",
    "+",
    "@",
    "$A",
    "${A}",
    '"$A"',
    "$B",
    '"$B"',
    "$NONE",
    '"$NONE"',
    "${NONE:-d e}",
    '"${NONE:-d e}"',
    "${A%.txt}",
    "${A#*.}",
    "${B/ /_}",
    "${A:+y}",
    '"${L[@]}"',
    "${L[1]}",
    '"$A $B"',
    '" $A"',
    "{a,b}",
    "{1..3}",
    "{x}",
    "'q r'",
    "'$A'",
    '""',
    "\\ ",
    "\\*",
    '"\\$"',
    "$'t\\tu'",
    "é",
    "$(echo s t)",
    '"$(echo s t)"',
    "`echo v`",
    '"`echo v`"',
    "\\\n",
    " ",
    " ",
    " ",
    " 2>&1 ",
]


def test_words_expand_as_in_bash(home):
    bash("mkdir d; touch a b x.txt 'y z.txt' d/in.txt", home)
    dice, wrong = random.Random(1), []
    for _ in range(5 * RUNS):
        words = "".join(dice.choices(PIECES, k=dice.randint(1, 5)))
        if re.search(r"\$\w+\{|~:", words):
            continue  # not modelled: braces that lengthen a variable's name, and `~` before `:`
        script = f"A=x.txt B='p q' L=(m 'n o'); printf '<%s>' . {words}\n"
        shell = Bash(World(os.environ, TimeLimit(60)), str(home), os.environ)
        shell.stdout = Stream()
        shell.script(script)
        known = not shell.world.unread and UNKNOWN not in shell.stdout.text
        if not known or shell.stdout.text != bash(script, home):
            wrong.append((words, shell.stdout.text, bash(script, home)))
    assert wrong == []
