"""Lets one process at a time write to a folder in S3.

The holder rewrites one object every few seconds. Each write is conditional on the version that
the writer last saw, so of two rivals S3 lets one through. Ages come from S3's clock alone.
"""

import json
import secrets
import sys
import time
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from rinkside_proto.errors import UserError
from rinkside_rl.storage.s3_bucket import Bucket, BucketError

LEASE = ".lease"
FORMAT = 1
EXPIRY_SECONDS = 60.0
POLL_SECONDS = 1.0
OUTRACED = ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey")


class LeaseLostError(UserError):
    """Another run holds the lease."""


class _Seen(NamedTuple):
    owner: str
    version: str
    age: float  # seconds


class Lease:
    def __init__(self, bucket: Bucket) -> None:
        self.owner = secrets.token_hex(16)
        self._bucket = bucket
        self._version: str | None = None

    def take(self, predecessor: str) -> bool:
        """Returns whether it came from `predecessor`, an owner that is known to be dead."""
        seen = self._read()
        inherited = seen is not None and seen.owner == predecessor
        if seen and not inherited:
            seen = self._outwait(seen)
        self._version = seen.version if seen else None
        self.renew()
        return inherited

    def renew(self) -> None:
        bucket = self._bucket
        body = {"format": FORMAT, "owner": self.owner, "beat": secrets.token_hex(8)}
        condition = {"IfMatch": self._version} if self._version else {"IfNoneMatch": "*"}
        try:
            with bucket.errors():
                put = bucket.client.put_object(
                    **bucket.at(LEASE), Body=json.dumps(body), **condition
                )
            self._version = put["ETag"]
        except BucketError as error:
            if error.code not in OUTRACED:
                raise
            seen = self._read()
            if not (seen and seen.owner == self.owner):
                raise self._lost() from error
            self._version = seen.version  # an earlier write got through, but its answer did not

    def release(self) -> None:
        self._bucket.delete(LEASE)

    def _outwait(self, first: _Seen) -> _Seen | None:
        """A live holder shows itself by renewing."""
        seen: _Seen | None = first
        if first.age < EXPIRY_SECONDS:
            print(
                f"{self._bucket.url} was written to {first.age:.0f} s ago; "
                f"waiting up to {EXPIRY_SECONDS - first.age:.0f} s to see if that run is alive",
                file=sys.stderr,
            )
        while seen and seen.age < EXPIRY_SECONDS:
            time.sleep(POLL_SECONDS)
            seen = self._read()
            if seen and seen.version != first.version:
                raise self._lost()
        return seen

    def _read(self) -> _Seen | None:
        try:
            with self._bucket.errors():
                answer = self._bucket.client.get_object(**self._bucket.at(LEASE))
                body = answer["Body"].read()
        except BucketError as error:
            if error.code == "NoSuchKey":
                return None
            raise
        try:
            owner = str(json.loads(body)["owner"])
        except ValueError, LookupError, TypeError:
            owner = "a stranger"
        now = parsedate_to_datetime(answer["ResponseMetadata"]["HTTPHeaders"]["date"])
        return _Seen(owner, answer["ETag"], max((now - answer["LastModified"]).total_seconds(), 0))

    def _lost(self) -> LeaseLostError:
        return LeaseLostError(f"another run is writing to {self._bucket.url}")
