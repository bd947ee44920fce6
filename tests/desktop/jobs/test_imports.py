from handrail_core.base import paths
from handrail_desktop.jobs.imports import Imports
from support.app.program import api, wait_for
from support.logs.transcript import Transcript


def test_failures_in_a_row_wait_longer_and_a_success_ends_the_retries(home):
    Transcript(home).task()
    database = paths.folder() / "handrail.sqlite"
    database.write_bytes(b"damaged" * 1000)
    imports, waits = Imports(), []
    imports.on_done = lambda: waits.append(imports.retry_seconds())

    def attempt():
        before = len(waits)
        imports.retry()
        wait_for(lambda: len(waits) > before)

    attempt()
    attempt()
    assert "cannot be used" in imports.problem
    database.unlink()
    attempt()
    imports.close()
    assert (waits, imports.problem) == ([5, 30, None], "")


def test_the_app_tries_a_failed_import_again_by_itself(handrail):
    database = paths.folder() / "handrail.sqlite"
    database.write_bytes(b"damaged" * 1000)
    link = handrail.serve().link
    wait_for(lambda: api(link, "status")["work"]["problem"])
    database.unlink()
    wait_for(lambda: not api(link, "status")["work"]["problem"], seconds=60)
