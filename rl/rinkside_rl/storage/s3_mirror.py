"""Keeps a folder in S3 the same as a local one, from a thread, so that training never waits.

New files go up before old ones are deleted, so whenever the machine dies, S3 holds a run that
resumes.
"""

import contextlib
import logging
import os
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from rinkside_proto.errors import UserError
from rinkside_rl.storage.s3_bucket import Bucket, BucketError
from rinkside_rl.storage.s3_lease import Lease, LeaseLostError
from rinkside_rl.storage.tensor_file import write_atomically

SYNC_SECONDS = 10.0

Stamp = tuple[int, int]  # a file's time of change, and its size

log = logging.getLogger(__name__)


@dataclass
class _Journal:
    """What this machine knows to be in S3. It is kept beside the folder."""

    owner: str = ""  # of the lease
    tags: dict[str, str] = field(default_factory=dict)  # the ETag of every file there
    sent: dict[str, Stamp] = field(default_factory=dict)  # the local files that are the same there


_JOURNAL = TypeAdapter(_Journal)


@contextlib.contextmanager
def mirrored(bucket: Bucket, path: Path, resume: bool) -> Iterator[Mirror]:
    _check(bucket, path, resume)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path.with_name(f".{path.name}.lock"), blocking=False).acquire()
    except Timeout as error:
        raise UserError(f"another run is writing to {bucket.url}") from error
    with lock:
        mirror = Mirror(bucket, path)
        mirror.open(resume)
        with contextlib.closing(mirror):
            yield mirror


class Mirror:
    def __init__(self, bucket: Bucket, path: Path) -> None:
        self._bucket, self.path = bucket, path
        self._journal_path = path.with_name(f".{path.name}.journal")
        self._lease = Lease(bucket)
        self._renewing, self._renewed_at = threading.Lock(), 0.0
        self._syncing = threading.RLock()
        self._ended = threading.Event()
        self._failure: Exception | None = None  # of `close`, which two threads may call

    def open(self, resume: bool) -> None:
        """The local folder has the truth, unless another machine has written to S3 since."""
        path, saved = self.path, self._journal_path
        last = _JOURNAL.validate_json(saved.read_bytes()) if saved.exists() else _Journal()
        inherited = self._lease.take(last.owner)
        try:
            tags = _check(self._bucket, path, resume)  # a run may have come and gone meanwhile
        except UserError:
            self._lease.release()
            raise
        self._renewed_at = time.monotonic()
        self._repeat(self._hold_lease)  # apart from the uploads, since one may outlast the lease
        if not (resume and (inherited or tags.items() <= last.tags.items())):
            self._clear_folder(last)
            last = _Journal()
        sent = {
            file: last.sent[file]
            for file, _ in tags.items() & last.tags.items()
            if file in last.sent
        }
        self._journal = journal = _Journal(self._lease.owner, tags, sent)
        for file in tags:
            if not (path / file).exists():
                self._bucket.download(file, path / file)
                journal.sent[file] = _stamp(path / file)
        self._save_journal()
        self._repeat(self.sync)

    def sync(self, last: bool = False) -> None:
        with self._syncing:
            present, journal = _scan(self.path), self._journal
            for file in sorted(present, key=present.__getitem__):
                if journal.sent.get(file) != present[file]:
                    with contextlib.suppress(FileNotFoundError):
                        content = (self.path / file).read_bytes()
                        self._hold_lease()
                        journal.tags[file] = self._bucket.upload(file, content)
                        journal.sent[file] = present[file]
                        self._save_journal()
            # A scan may miss both the old checkpoint and the new. So while the folder is in use, a
            # file goes only once another from its folder is there to stay.
            kept = {PurePosixPath(file).parent for file in present.keys() & journal.sent.keys()}
            for file in journal.tags.keys() - present.keys():
                if last or PurePosixPath(file).parent in kept:
                    self._hold_lease()
                    self._bucket.delete(file)
                    del journal.tags[file]
                    journal.sent.pop(file, None)

    def close(self) -> None:
        with self._syncing:
            try:
                if not self._ended.is_set():
                    self._hold_lease(now=True)
                    self.sync(last=True)
                    with self._renewing:
                        self._ended.set()
                        self._lease.release()
            except LeaseLostError as error:
                self._failure = UserError(
                    f"{error}, so this one stopped; its files are in {self.path}"
                )
            except BucketError as error:
                self._failure = OSError(
                    f"{error}; the run is whole in {self.path}, and "
                    f"--resume {self._bucket.url} from here sends it"
                )
            finally:
                self._ended.set()
            if self._failure:
                raise self._failure

    def _clear_folder(self, last: _Journal) -> None:
        path = self.path
        if _scan(path).items() <= last.sent.items():
            shutil.rmtree(path, ignore_errors=True)
        else:
            aside = path.rename(path.with_name(f"{path.name}-unsent-{time.time_ns()}"))
            print(
                f"Files that never reached {self._bucket.url} are now in {aside}", file=sys.stderr
            )

    def _repeat(self, job: Callable[[], None]) -> None:
        def loop() -> None:
            while not self._ended.wait(SYNC_SECONDS):
                try:
                    job()
                except LeaseLostError:
                    if not self._ended.is_set():
                        os.kill(os.getpid(), signal.SIGTERM)  # it saves and ends; `close` says why
                    return
                except (BucketError, OSError) as error:
                    log.warning("%s; trying again in %g s", error, SYNC_SECONDS)

        threading.Thread(target=loop, daemon=True).start()

    def _hold_lease(self, now: bool = False) -> None:
        with self._renewing:
            if self._ended.is_set():
                raise LeaseLostError(f"{self._bucket.url} was released")
            if now or time.monotonic() - self._renewed_at >= SYNC_SECONDS:
                self._lease.renew()
                self._renewed_at = time.monotonic()

    def _save_journal(self) -> None:
        write_atomically(self._journal_path, _JOURNAL.dump_json(self._journal))


def _check(bucket: Bucket, path: Path, resume: bool) -> dict[str, str]:
    """Returns the ETags of the files in S3."""
    tags = {
        file: tag for file, tag in bucket.files().items() if not Path(file).name.startswith(".")
    }
    if resume and all("/" in file for file in (*tags, *_scan(path))):
        raise UserError(f"{bucket.url} holds no run to resume")
    if tags and not resume:
        raise UserError(
            f"{bucket.url} is not empty; continue its run with --resume, or choose another --out"
        )
    return tags


def _scan(path: Path) -> dict[str, Stamp]:
    """Without locks and half-written files, whose names start with a dot."""
    present = {}
    for folder, _, names in path.walk():
        for file in (folder / name for name in names if not name.startswith(".")):
            with contextlib.suppress(FileNotFoundError):
                present[file.relative_to(path).as_posix()] = _stamp(file)
    return present


def _stamp(file: Path) -> Stamp:
    status = file.stat()
    return status.st_mtime_ns, status.st_size
