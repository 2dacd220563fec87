"""Where a run is kept: in a folder, or in S3 with a local folder as its mirror."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from pathlib import Path

from rinkside_proto.errors import UserError
from rinkside_rl.storage.paths import RUNS, S3, lasting

_open_mirrors: list[Callable[[], None]] = []  # each one's `close`


def finish_uploads() -> None:
    """For a process that must exit without unwinding."""
    for close in _open_mirrors:
        close()


@contextlib.contextmanager
def kept_at(name: str, *, resume: bool) -> Iterator[Path]:
    """The local folder for --out or --resume. If that names S3, whatever is in it goes there."""
    if name.startswith(S3):
        from rinkside_rl.storage.s3_bucket import Bucket  # boto3 is slow to import
        from rinkside_rl.storage.s3_mirror import mirrored

        bucket = Bucket(name)
        with mirrored(bucket, lasting(RUNS / "s3" / bucket.local_name), resume) as mirror:
            _open_mirrors.append(mirror.close)  # which does nothing a second time
            yield mirror.path
    elif "://" in name:
        raise UserError(f"{name} is neither a folder nor {S3}BUCKET/FOLDER")
    else:
        yield lasting(Path(name))


@functools.cache
def fetched(player: str) -> str:
    """A local copy of a run's latest policy or a policy file in S3. Other players stay the same."""
    if not player.startswith(S3):
        return player
    from rinkside_rl.storage.s3_download import fetch_player

    return str(fetch_player(player))
