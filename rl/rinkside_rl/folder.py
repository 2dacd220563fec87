"""The run folder. Whenever a run is killed, what it leaves here resumes."""

import itertools
import time
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from rinkside_proto.errors import UserError
from rinkside_rl.checkpoint import Checkpoint, read_checkpoint, write_checkpoint
from rinkside_rl.experiment import read_file, to_yaml, validate
from rinkside_rl.policy import Policy, read_policy, write_policy
from rinkside_rl.settings import Settings
from rinkside_rl.storage import RUNS, lasting
from rinkside_rl.tensorfile import write_atomically

SETTINGS = "settings.yaml"
POLICY = "policy.safetensors"
BEST = "best.safetensors"
CHECKPOINTS = "checkpoints"
LOG = "train.log"
LOCK = ".lock"


def policy_path(player: Path) -> Path:
    """A run folder stands for its latest policy."""
    if player.is_dir() and not (player / POLICY).is_file():
        raise UserError(f"{player} holds no {POLICY}; it is not the folder of a run that has saved")
    return player / POLICY if player.is_dir() else player


def saved_settings(path: Path) -> Settings:
    if not (path / SETTINGS).is_file():
        raise UserError(f"{path} is not a run folder: it holds no {SETTINGS}")
    return validate(Settings, read_file(path / SETTINGS))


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


def lock(path: Path, writer: str) -> FileLock:
    """Make the folder if need be, and keep every other writer out of it."""
    held = FileLock(path / LOCK, blocking=False, thread_local=False)
    try:
        path.mkdir(parents=True, exist_ok=True)
        held.acquire()
    except Timeout as error:
        raise UserError(f"another {writer} is writing to {path}") from error
    except OSError as error:
        raise UserError(f"cannot write to {path}: {error.strerror}") from error
    return held


class RunFolder:
    """A folder that this process alone writes to, until `close` or its death."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = lock(path, "run")
        (path / CHECKPOINTS).mkdir(exist_ok=True)

    @classmethod
    def create(cls, path: Path, settings: Settings) -> Self:
        _refuse_if_used(path)
        folder = cls(path)
        _refuse_if_used(path)  # by a run that came and went just now
        folder.write_settings(settings)
        return folder

    def write_settings(self, settings: Settings) -> None:
        write_atomically(self.path / SETTINGS, to_yaml(settings).encode())

    def save(self, checkpoint: Checkpoint, keep: int) -> None:
        steps = checkpoint.policy.about.steps
        write_checkpoint(self.path / CHECKPOINTS / f"step-{steps:013d}.safetensors", checkpoint)
        write_policy(self.path / POLICY, checkpoint.policy)
        for old in self._checkpoints()[:-keep]:
            old.unlink()
        for leftover in (self.path / CHECKPOINTS).glob(".*.partial"):
            leftover.unlink()

    def latest(self) -> Checkpoint | None:
        saved = self._checkpoints()
        if not saved and (self.path / POLICY).exists():
            raise UserError(f"{self.path} has a policy but no checkpoint left to resume from")
        try:
            return read_checkpoint(saved[-1]) if saved else None
        except UserError as error:
            hint = f"; move it away to resume from {saved[-2].name}" if saved[:-1] else ""
            raise UserError(f"{error}{hint}") from error

    def best(self) -> Policy | None:
        return read_policy(self.path / BEST) if (self.path / BEST).exists() else None

    def offer_best(self, policy: Policy) -> None:
        """Keep this graded policy, unless an earlier one did better on the same exam."""
        best = self.best()
        old, new = best and best.about.grade, policy.about.grade
        if not (old and new and old.exam == new.exam and old.score > new.score):
            write_policy(self.path / BEST, policy)

    def discard(self) -> None:
        """Empty the folder of a new run that failed before it learned anything."""
        ours = (SETTINGS, POLICY, LOG, "events.out.tfevents.*", f"{CHECKPOINTS}/step-*")
        for file in [file for pattern in ours for file in self.path.glob(pattern)]:
            file.unlink()

    def close(self) -> None:
        self._lock.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _checkpoints(self) -> list[Path]:
        return sorted((self.path / CHECKPOINTS).glob("step-*.safetensors"))


def _refuse_if_used(path: Path) -> None:
    if (path / SETTINGS).exists():
        raise UserError(
            f"{path} already holds a run; continue it with --resume, or choose another --out"
        )
    ours = {path / LOCK, path / CHECKPOINTS, path / f".{SETTINGS}.partial"}
    if path.is_file() or any(file not in ours for file in path.rglob("*")):
        raise UserError(f"{path} exists and is not an empty folder; choose another --out")
