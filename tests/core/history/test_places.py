"""Which paths a call or a prompt names."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail_core.history import places

HERE = "/work/shop"


def reaches(found, folder="/work/acme"):
    return any(f"{path}/".startswith(f"{folder}/") for path in found)


@pytest.mark.parametrize(
    "command",
    [
        "cat /work/acme/plan.md",
        "cat ../acme/plan.md | head",
        "cd .. && cat acme/plan.md",
        "cd ..; cd acme; cat plan.md",
        "cd /work && ls -la acme",
        "(cd '../acme' && make)",
        "git -C ../acme log",
        'bash -lc "cd .. && grep -r total acme"',
        "python run.py --input=../acme/x.csv",
        "python -c \"print(open('../acme/x').read())\"",
        "sort <../acme/names",
        "Have a look at @../acme/plan.md.",
        "echo " + "padding " * 200 + "../acme/x " + "padding " * 200,
        "*** Begin Patch\n*** Add File: a\n+x\n*** Update File: ../acme/b c\n*** End Patch",
    ],
)
def test_a_command_reaches_another_folder(command):
    assert reaches(places.in_text(HERE, command))


@pytest.mark.parametrize(
    "command",
    ["cat acme/plan.md", "cat ../acme2/x", "git commit -m acme", "curl https://a.test/work/acme/x"],
)
def test_a_likeness_is_not_that_folder(command):
    assert not reaches(places.in_text(HERE, command))


@pytest.mark.parametrize(
    ("cwd", "command", "folder"),
    [
        (HERE, 'cat "/work/Big Client/plan.md"', "/work/Big Client"),
        (HERE, r"cat ../Big\ Client/plan.md", "/work/Big Client"),
        (r"C:\work\shop", r"type ..\acme\plan.md", "C:/work/acme"),
        (r"C:\work\shop", r"Get-Content D:\acme\plan.md", "D:/acme"),
        (HERE, "cat ~/acme/x", "{home}/acme"),
        (HERE, 'cat "$HOME"/acme/x', "{home}/acme"),
    ],
)
def test_spaces_windows_and_the_home_folder(home, cwd, command, folder):
    assert reaches(places.in_text(cwd, command), folder.format(home=home.as_posix()))


@pytest.mark.parametrize(
    "arguments",
    [
        {"pattern": "total", "path": "../acme"},
        {"cmd": "ls", "workdir": "/work/acme"},
        {"cmd": "cat acme/x", "workdir": ".."},
        {"command": ["bash", "-lc", "cd .. && ls acme"]},
        {"paths": ["a", "/work/acme/b"]},
        {"AbsolutePath": '"/work/acme/b"'},
        {"prompt": "Sum up ../acme for me"},
    ],
)
def test_a_tools_arguments(arguments):
    assert reaches(places.in_arguments(HERE, arguments))


def test_a_key_with_slashes_is_no_path():
    command = "AWS_SECRET_ACCESS_KEY=wJalrXUtnF3MI/K7MDENG/bPxRfiCY9x2Qm7LkT4z aws s3 ls"
    assert places.in_text(HERE, command) == {HERE}


@given(st.text("cd ./\\~\"'\n;&a*$:\0\ud800"), st.sampled_from([HERE, "C:\\a", ""]))
def test_any_text_gives_paths_and_keeps_the_folder(text, cwd):
    found = places.in_arguments(cwd, {"command": text, "path": text, "paths": [text, 1]})
    assert all(found)
    assert found >= places.in_text(cwd, "")
