import os
import signal
import subprocess
import sys
import time
from functools import partial

import pytest

from handrail_core.base.errors import HandrailError
from handrail_core.base.worker import Worker, report_progress
from support.app.program import wait_for


def running(source):
    return partial(exec, source, {})


@pytest.fixture
def children(monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1]
    )
    return started


@pytest.fixture
def worker(children):
    worker = Worker("test", idle_seconds=60, grace_seconds=30)
    yield worker
    worker.close()
    worker.submit(int).exception()
    assert all(child.returncode is not None for child in children)


def test_the_child_starts_on_demand_and_is_kept_until_a_last_call(worker, children):
    assert children == []
    first = worker.submit(os.getpid).result()
    assert worker.submit(os.getpid, is_last=True).result() == first != os.getpid()
    assert worker.submit(os.getpid).result() != first
    assert children[0].returncode == 0


def test_an_idle_child_goes_and_the_next_call_gets_another(children):
    worker = Worker("test", idle_seconds=0.05, grace_seconds=30)
    for _ in range(2):
        assert worker.submit(partial(max, 1, 2)).result() == 2
        wait_for(lambda: not worker.is_running)
    assert [child.returncode for child in children] == [0, 0]


def test_a_child_that_died_while_idle_costs_no_call(worker, children):
    worker.submit(int).result()
    children[0].kill()
    children[0].wait()
    assert worker.submit(int).result() == 0


def test_a_crash_gives_what_was_printed_and_the_queue_goes_on(worker):
    crash, after = worker.submit(partial(divmod, 1, 0)), worker.submit(int)
    with pytest.raises(ChildProcessError, match="ZeroDivisionError"):
        crash.result()
    assert after.result() == 0


def test_a_stuck_child_is_killed(children):
    with pytest.raises(ChildProcessError):
        Worker("test", stuck_seconds=0.2).submit(partial(time.sleep, 600)).result(30)
    assert children[0].returncode


def test_an_error_for_the_user_keeps_its_words(worker):
    call = running("from handrail_core.base.errors import *; raise StoreError('It is full.')")
    with pytest.raises(HandrailError, match=r"^It is full\.$"):
        worker.submit(call).result()


def test_progress_and_results_arrive_among_other_output(worker):
    shares = []
    assert worker.submit(partial(os.write, 1, b"\xff no line end")).result() == 13
    worker.submit(partial(report_progress, 0.5), shares.append).result()
    assert shares == [0.5]


def test_closing_lets_a_call_finish_up_and_starts_no_other(worker, children):
    begun = []
    source = "from handrail_core.base.worker import *; report_progress(0); ending.wait()"
    job = worker.submit(running(source), begun.append)
    wait_for(lambda: begun)
    worker.close()
    assert job.result(30) is None
    assert isinstance(worker.submit(int).exception(), ChildProcessError)
    assert [child.returncode for child in children] == [0]


@pytest.mark.linux
def test_the_child_ends_when_its_parent_is_killed():
    program = (
        "import os; from handrail_core.base.worker import Worker;"
        "print(Worker('test', idle_seconds=600).submit(os.getpid).result(), flush=True);"
        "os.kill(os.getpid(), 9)"
    )
    parent = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert parent.returncode == -signal.SIGKILL
    wait_for(lambda: not os.path.exists(f"/proc/{int(parent.stdout)}/exe"))
