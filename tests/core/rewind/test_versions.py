"""Reading versions back."""

import sys

import pytest

from handrail_core.rewind import versions
from handrail_core.snapshots.checkpoints import Version
from support.rewinding.shop import Shop


@pytest.mark.skipif(sys.platform == "win32", reason="no file there can have such names")
def test_reading_many_at_once_gives_what_reading_each_does(home):
    shop = Shop(home)
    plain = {"a b.bat": "one\r\ntwo\r\n", "empty": "", "open": "no end", "bin": "\0\n\n"}
    files = plain | {" first.bat": "one\r\n", "line\nbreak": "one\n"}
    shop.write(".gitattributes", "*.bat text eol=crlf\n")
    for name, text in files.items():
        shop.write(name, text)
    shop.run("git add . && git commit -qm more")
    wanted = {
        name: (f"{shop.root}/{name}", Version(0o100644, shop.run(f"git rev-parse 'HEAD:{name}'")))
        for name in files
    }
    expected = {wanted[name]: text.encode() for name, text in plain.items()}
    assert versions.read_from_git(wanted.values()) == expected
    assert {one: versions.read(*one) for one in expected} == expected
    gone = (f"{shop.root}/gone", Version(0o100644, "1" * 40))
    assert versions.read_from_git([wanted["open"], gone, wanted["bin"]]) == {}
