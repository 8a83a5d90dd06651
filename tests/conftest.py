import sys
import time
from contextlib import suppress

import psutil
import pytest


@pytest.fixture
def launch():
    """Start Python in a process of its own, which ends with the test, as do its children."""
    started = []

    def start(*arguments, **options):
        started.append(psutil.Popen([sys.executable, *arguments], text=True, **options))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            for member in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.communicate()


@pytest.fixture
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not (result := condition()):
            assert time.monotonic() < deadline, "gave up waiting"
            time.sleep(0.05)
        return result

    return wait
