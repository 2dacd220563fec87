"""Where a run is kept: in a folder, or in S3 with a local folder as its mirror."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from rinkside_proto.errors import UserError

S3 = "s3://"
JOB_CONFIG = "RAY_JOB_CONFIG_JSON_ENV_VAR"  # set by `ray job submit`
RUNS = Path("runs")

open_mirrors: list[Callable[[], None]] = []  # each one's `close`


def finish_uploads() -> None:
    """For a process that must exit without unwinding."""
    for close in open_mirrors:
        close()


def lasting(path: Path) -> Path:
    """A submitted job works in a folder that Ray deletes, so there paths start at the home."""
    path = path.expanduser()
    return Path.home() / path if JOB_CONFIG in os.environ else path


def known_as(name: str) -> str:
    """What to tell the user, and to give later commands, for this --out or --resume."""
    return name.rstrip("/") if name.startswith(S3) else str(lasting(Path(name)))


@contextlib.contextmanager
def kept_at(name: str, *, resume: bool) -> Iterator[Path]:
    """The local folder for --out or --resume. If that names S3, whatever is in it goes there."""
    if name.startswith(S3):
        from rinkside_rl.storage.bucket import Bucket  # boto3 is slow to import
        from rinkside_rl.storage.mirror import mirrored

        bucket = Bucket(name)
        with mirrored(bucket, lasting(RUNS / "s3" / bucket.local_name), resume) as path:
            yield path
    elif "://" in name:
        raise UserError(f"{name} is neither a folder nor {S3}BUCKET/FOLDER")
    else:
        yield lasting(Path(name))


@functools.cache
def fetched(player: str) -> str:
    """A local copy of a run's latest policy or a policy file in S3. Other players stay the same."""
    if not player.startswith(S3):
        return player
    from rinkside_rl.storage.players import fetch_player

    return str(fetch_player(player))
