"""Where a name from the command line points."""

import os
from pathlib import Path

S3 = "s3://"
JOB_CONFIG = "RAY_JOB_CONFIG_JSON_ENV_VAR"  # set by `ray job submit`
RUNS = Path("runs")


def lasting(path: Path) -> Path:
    """A submitted job works in a folder that Ray deletes, so there paths start at the home."""
    path = path.expanduser()
    return Path.home() / path if JOB_CONFIG in os.environ else path


def known_as(name: str) -> str:
    """What to tell the user, and to give later commands, for this --out or --resume."""
    return name.rstrip("/") if name.startswith(S3) else str(lasting(Path(name)))
