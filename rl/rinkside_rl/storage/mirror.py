"""Keeps a folder in S3 the same as a local one, from a thread, so that training never waits.

New files go up before old ones are deleted, so whenever the machine dies, S3 holds a run that
resumes.
"""

import contextlib
import logging
import os
import shutil
import signal
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from rinkside_proto.errors import UserError
from rinkside_rl.storage.bucket import Bucket, BucketError
from rinkside_rl.storage.lease import Lease, LeaseLostError
from rinkside_rl.tensorfile import write_atomically

SYNC_SECONDS = 10.0

Stamp = tuple[int, int]  # a file's time of change, and its size

log = logging.getLogger(__name__)


@contextlib.contextmanager
def mirrored(bucket: Bucket, path: Path, resume: bool) -> Iterator[Path]:
    _check(bucket, resume)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path.with_name(f".{path.name}.lock"), blocking=False).acquire()
    except Timeout as error:
        raise UserError(f"another run is writing to {bucket.url}") from error
    with lock:
        mirror = Mirror(bucket, path)
        mirror.open(resume)
        try:
            yield path
        finally:
            mirror.close()


class Mirror:
    def __init__(self, bucket: Bucket, path: Path) -> None:
        self._bucket, self._path = bucket, path
        self._lease = Lease(bucket)
        self._renewed_at = 0.0
        self._sent: dict[str, Stamp | None] = {}  # all that is in S3; None if it may differ
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_up, daemon=True)

    def open(self, resume: bool) -> None:
        """S3 has the truth, unless this folder's last run died before it could send everything."""
        path = self._path
        owner = path.with_name(f".{path.name}.owner")
        inherited = self._lease.take(owner.read_text() if owner.exists() else "")
        try:
            _check(self._bucket, resume)  # a run may have come and gone meanwhile
        except UserError:
            self._lease.release()
            raise
        if path.exists() and not inherited:
            shutil.rmtree(path)
        write_atomically(owner, self._lease.owner.encode())
        for file in _files_in(self._bucket):
            self._sent[file] = None
            if not (path / file).exists():
                self._hold_lease()
                self._bucket.download(file, path / file)
                self._sent[file] = _stamp(path / file)
        self._thread.start()

    def sync(self) -> None:
        self._hold_lease(now=True)
        present = self._scan()
        for file in sorted(present, key=present.__getitem__):
            if self._sent.get(file) != present[file]:
                self._hold_lease()
                try:
                    self._bucket.upload(file, (self._path / file).read_bytes())
                except FileNotFoundError:
                    continue
                self._sent[file] = present[file]
        # A checkpoint that came and went during this pass must not cost S3 its last one.
        if all(file in self._sent for file in present):
            for file in self._sent.keys() - present.keys():
                self._hold_lease()
                self._bucket.delete(file)
                del self._sent[file]

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        try:
            self.sync()
            self._lease.release()
        except LeaseLostError as error:
            raise UserError(
                f"{error}, so this one stopped; its files are in {self._path}"
            ) from None
        except BucketError as error:
            raise OSError(
                f"{error}; the run is whole in {self._path}, and "
                f"--resume {self._bucket.url} from here sends it"
            ) from error

    def _keep_up(self) -> None:
        while not self._closing.wait(SYNC_SECONDS):
            try:
                self.sync()
            except LeaseLostError:
                os.kill(os.getpid(), signal.SIGTERM)  # the run saves and ends; `close` says why
                return
            except (BucketError, OSError) as error:
                log.warning("%s; trying again in %g s", error, SYNC_SECONDS)

    def _hold_lease(self, now: bool = False) -> None:
        if now or time.monotonic() - self._renewed_at >= SYNC_SECONDS:
            self._lease.renew()
            self._renewed_at = time.monotonic()

    def _scan(self) -> dict[str, Stamp]:
        """Without locks and half-written files, whose names start with a dot."""
        present = {}
        for folder, _, names in os.walk(self._path):
            for file in (Path(folder, name) for name in names if not name.startswith(".")):
                with contextlib.suppress(FileNotFoundError):
                    present[file.relative_to(self._path).as_posix()] = _stamp(file)
        return present


def _check(bucket: Bucket, resume: bool) -> None:
    files = _files_in(bucket)
    if resume and all("/" in file for file in files):
        raise UserError(f"{bucket.url} holds no run to resume")
    if files and not resume:
        raise UserError(
            f"{bucket.url} is not empty; continue its run with --resume, or choose another --out"
        )


def _files_in(bucket: Bucket) -> list[str]:
    return [file for file in bucket.files() if not Path(file).name.startswith(".")]


def _stamp(file: Path) -> Stamp:
    status = file.stat()
    return status.st_mtime_ns, status.st_size
