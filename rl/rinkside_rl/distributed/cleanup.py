"""Ends what is left of a local Ray, however the process that started it ends.

After a SIGKILL, Ray's agents would spend a minute trying to report it to servers that are gone.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import uuid
from collections.abc import Iterator

import psutil

MARK = "RINKSIDE_RAY_ID"


@contextlib.contextmanager
def cleaning_up(folder: str) -> Iterator[None]:
    """After the block, kill each process that inherited its mark, and delete the folder."""
    mark = uuid.uuid4().hex
    command = [sys.executable, "-P", __file__, mark, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0):
        os.environ[MARK] = mark
        os.environ["SPT_NOENV"] = "1"  # or Ray's process titles would overwrite the mark
        try:
            yield
        finally:
            os.environ.pop(MARK, None)


def _clean_up(mark: str, folder: str) -> None:
    sys.stdin.read()
    while marked := [
        process
        for process in psutil.process_iter(["environ"])
        if (process.info["environ"] or {}).get(MARK) == mark
    ]:
        for process in marked:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _clean_up(*sys.argv[1:])
