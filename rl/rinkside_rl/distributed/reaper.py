"""Ends what is left of a local Ray, however the process that started it ends.

After a SIGKILL, Ray's agents would spend a minute trying to report it to servers that are gone.
"""

import contextlib
import os
import subprocess
import sys
import uuid
from collections.abc import Iterator

import psutil

MARK = "RINKSIDE_RAY_ID"


@contextlib.contextmanager
def reaping() -> Iterator[None]:
    """Every process started within the block inherits a mark, and is killed after it."""
    mark = uuid.uuid4().hex
    command = [sys.executable, "-P", __file__, mark]
    with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0):
        os.environ[MARK] = mark
        os.environ["SPT_NOENV"] = "1"  # or Ray's process titles would overwrite the mark
        try:
            yield
        finally:
            del os.environ[MARK]


def _reap(mark: str) -> None:
    sys.stdin.read()
    while marked := [
        process
        for process in psutil.process_iter(["environ"])
        if (process.info["environ"] or {}).get(MARK) == mark
    ]:
        for process in marked:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


if __name__ == "__main__":
    _reap(sys.argv[1])
