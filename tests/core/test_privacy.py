import pytest

from handrail_core import paths
from handrail_core.errors import HandrailError
from handrail_core.privacy import is_excluded, known
from handrail_core.settings import file


@pytest.mark.parametrize(
    ("entry", "folder", "excluded"),
    [
        ("/srv/acme", "/srv/acme", True),
        ("/srv/acme/", "/srv/acme/api/src", True),
        ("/srv/acme", "/srv/acme-two", False),
        ("/srv/acme", "/other/srv/acme", False),
        ("acme", "/srv/Acme/api", True),
        ("acme", "/srv/not-acme", False),
        ("clients/*", "/srv/clients/one/api", True),
        ("/srv/[old]", "/srv/[old]/api", True),
        ("C:\\Work\\Acme", "c:/work/acme/api", True),
        ("~/acme", "{home}/acme/api", True),
        ("acme", "", False),
    ],
)
def test_a_project_is_excluded_by_folder_or_name(home, entry, folder, excluded):
    assert not is_excluded(folder)
    file.update({"privacy.excluded_projects": [entry]})
    assert is_excluded(folder.format(home=home)) == excluded


def test_a_link_to_an_excluded_folder_is_excluded(home):
    (home / "real").mkdir()
    (home / "link").symlink_to(home / "real")
    file.update({"privacy.excluded_projects": [str(home / "real")]})
    assert is_excluded(home / "link")


def test_a_mistake_in_the_settings_excludes_everything():
    (paths.folder() / "settings.toml").write_text('[privacy]\nexcluded_project = ["acme"]\n')
    assert is_excluded("/srv/acme")


def test_a_listed_secret_is_found_but_not_stored():
    known.remember("staging", "plum-Tree-41")
    [fingerprint] = known.stored()["staging"]
    assert list(fingerprint.places("plum-Tree-40 or plum-Tree-41")) == [16]
    assert "Tree" not in known.file().read_text()
    known.forget("staging")
    assert known.stored() == {}


def test_a_secret_too_short_to_find_is_refused():
    with pytest.raises(HandrailError, match="6 to"):
        known.remember("pin", "1234")
