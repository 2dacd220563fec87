"""A folder that one process at a time writes to."""

import itertools
import time
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from rinkside_proto.errors import UserError
from rinkside_rl.storage.paths import RUNS, lasting
from rinkside_rl.storage.tensor_file import PARTIAL

LOCK = ".lock"
CHECKPOINTS = "checkpoints"


def unused_path(name: str) -> Path:
    """Claim a new folder under runs/, named by the time."""
    stem = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
    for attempt in itertools.count(1):
        path = lasting(RUNS) / (stem if attempt == 1 else f"{stem}-{attempt}")
        try:
            path.mkdir(parents=True)
        except FileExistsError:
            continue
        except OSError as error:
            raise UserError(f"cannot create {path}: {error.strerror}") from error
        break
    return path


class LockedFolder:
    """It is this process's until `close` or its death."""

    writer: str  # what a message calls the process
    marker: str  # the file that is written first

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(path / LOCK, blocking=False, thread_local=False)
        try:
            path.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
        except Timeout as error:
            raise UserError(f"another {self.writer} is writing to {path}") from error
        except OSError as error:
            raise UserError(f"cannot write to {path}: {error.strerror}") from error

    @classmethod
    def new(cls, path: Path) -> Self:
        cls._refuse_if_used(path)
        folder = cls(path)
        cls._refuse_if_used(path)  # by a writer that came and went just now
        return folder

    def close(self) -> None:
        self._lock.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @classmethod
    def _refuse_if_used(cls, path: Path) -> None:
        """A new folder may hold only what a writer leaves that dies before its `marker`."""
        if (path / cls.marker).exists():
            raise UserError(
                f"{path} already holds a {cls.writer}; continue it with --resume, or choose "
                "another --out"
            )
        ours = {path / LOCK, path / CHECKPOINTS, path / f".{cls.marker}{PARTIAL}"}
        if path.is_file() or any(file not in ours for file in path.rglob("*")):
            raise UserError(f"{path} exists and is not an empty folder; choose another --out")
