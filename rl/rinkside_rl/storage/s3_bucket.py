"""One folder of an S3 bucket. Credentials, region and endpoint are boto3's usual ones."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from rinkside_proto.errors import UserError
from rinkside_rl.storage.paths import S3
from rinkside_rl.storage.tensor_file import write_atomically

PATIENCE = Config(connect_timeout=5, read_timeout=20, retries={"mode": "standard"})


class BucketError(UserError):
    """S3 refused, or could not be reached."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


class Bucket:
    def __init__(self, url: str) -> None:
        self.url = url.rstrip("/")
        self.name, _, self.folder = url.removeprefix(S3).rstrip("/").partition("/")
        if not _is_plain(f"{self.name}/{self.folder}"):
            raise UserError(f"{url} should be {S3}BUCKET/FOLDER")
        with self.errors():
            self.client = boto3.Session().client("s3", config=PATIENCE)

    @property
    def local_name(self) -> Path:
        """Flat, so that no mirror lies inside another."""
        return Path(self.name, quote(self.folder, safe=""))

    def at(self, file: str) -> dict[str, str]:
        """With no `file`, the URL itself is taken to name one."""
        return {"Bucket": self.name, "Key": f"{self.folder}/{file}".rstrip("/")}

    def files(self) -> dict[str, str]:
        """Each one's ETag. Without folder markers, and keys that lead out of a local folder."""
        prefix = f"{self.folder}/"
        with self.errors():
            listing = self.client.get_paginator("list_objects_v2")
            pages = listing.paginate(Bucket=self.name, Prefix=prefix)
            tags = {
                each["Key"]: each["ETag"] for page in pages for each in page.get("Contents", [])
            }
        return {
            file: tag for key, tag in tags.items() if _is_plain(file := key.removeprefix(prefix))
        }

    def download(self, file: str, path: Path) -> None:
        with self.errors():
            content = self.client.get_object(**self.at(file))["Body"].read()
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)

    def upload(self, file: str, content: bytes) -> str:
        """Returns its ETag."""
        with self.errors():
            return str(self.client.put_object(**self.at(file), Body=content)["ETag"])

    def delete(self, file: str) -> None:
        with self.errors():
            self.client.delete_object(**self.at(file))

    @contextlib.contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except ClientError as error:
            code, reason = (error.response["Error"].get(key, "") for key in ("Code", "Message"))
            raise BucketError(f"cannot use {self.url}: {reason} ({code})", code) from error
        except BotoCoreError as error:
            raise BucketError(f"cannot use {self.url}: {error}") from error


def _is_plain(path: str) -> bool:
    return not {"", ".", ".."} & set(path.split("/"))
