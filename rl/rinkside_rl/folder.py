"""The run folder. Whenever a run is killed, what it leaves here resumes."""

import itertools
import time
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from rinkside_envs.game import Game
from rinkside_proto.errors import UserError
from rinkside_rl.checkpoint import Checkpoint, read_checkpoint, write_checkpoint
from rinkside_rl.experiment import read_file, to_yaml
from rinkside_rl.policy import Policy, check_fit, read_policy, write_policy
from rinkside_rl.settings import Settings
from rinkside_rl.storage import RUNS, lasting
from rinkside_rl.tensorfile import PARTIAL, write_atomically
from rinkside_rl.validation import validate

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


def fitting_policy(player: Path, game: Game) -> Policy:
    policy = read_policy(path := policy_path(player))
    check_fit(policy, game, path)
    return policy


def run_folder_of(player: Path) -> Path:
    """Where the settings of this run, policy or checkpoint lie, if it has not been moved."""
    folder = player if player.is_dir() else player.absolute().parent
    in_checkpoints = folder.name == CHECKPOINTS and not (folder / SETTINGS).exists()
    return folder.parent if in_checkpoints else folder


def saved_settings(path: Path) -> Settings:
    if not (path / SETTINGS).is_file():
        raise UserError(f"{path} is not a run folder: it holds no {SETTINGS}")
    if "game" not in (tree := read_file(path / SETTINGS)):
        raise UserError(
            f"{path / SETTINGS} is empty or damaged: it names no game. Restore it, or copy the "
            "run's experiment there with its `game`"
        )
    return validate(Settings, tree)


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


def refuse_if_used(path: Path, marker: str, writer: str) -> None:
    """A new folder may hold only what a writer leaves that dies before its `marker` file."""
    if (path / marker).exists():
        raise UserError(
            f"{path} already holds a {writer}; continue it with --resume, or choose another --out"
        )
    ours = {path / LOCK, path / CHECKPOINTS, path / f".{marker}{PARTIAL}"}
    if path.is_file() or any(file not in ours for file in path.rglob("*")):
        raise UserError(f"{path} exists and is not an empty folder; choose another --out")


class RunFolder:
    """A folder that this process alone writes to, until `close` or its death."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = lock(path, "run")
        (path / CHECKPOINTS).mkdir(exist_ok=True)

    @classmethod
    def create(cls, path: Path, settings: Settings) -> Self:
        refuse_if_used(path, SETTINGS, "run")
        folder = cls(path)
        refuse_if_used(path, SETTINGS, "run")  # by a run that came and went just now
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
        for leftover in (self.path / CHECKPOINTS).glob(f".*{PARTIAL}"):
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
        """Keep this graded policy, unless an earlier one did better on the same exam.

        The best on another exam cannot be compared, so it is set aside, named by its steps.
        One with no grade only stood in, and is replaced.
        """
        best = self.best()
        old, new = best and best.about.grade, policy.about.grade
        if old and new and old.exam == new.exam:
            if old.score > new.score:
                return
        elif best and old:
            write_policy((self.path / BEST).with_stem(f"best-{best.about.steps:013d}"), best)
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
