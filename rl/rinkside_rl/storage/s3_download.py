"""Downloads a player that is kept in S3."""

import atexit
import shutil
import tempfile
from pathlib import Path

from rinkside_proto.errors import UserError
from rinkside_rl.storage.run_folder import POLICY, SETTINGS
from rinkside_rl.storage.s3_bucket import Bucket, BucketError


def fetch_player(url: str) -> Path:
    """A policy file comes alone. Of a run's folder come the latest policy and the settings."""
    bucket = Bucket(url)
    copy = Path(tempfile.mkdtemp(prefix="rinkside-"))
    atexit.register(shutil.rmtree, copy)
    target = copy / Path(bucket.folder).name
    try:
        if target.suffix == Path(POLICY).suffix:
            bucket.download("", target)
        else:
            for file in (POLICY, SETTINGS):
                bucket.download(file, target / file)
    except BucketError as error:
        if error.code != "NoSuchKey":
            raise
        raise UserError(
            f"{url} is no policy file, nor the folder of a run that has saved"
        ) from None
    return target
