"""The run folder. Whenever a run is killed, what it leaves here resumes."""

from pathlib import Path
from typing import Self

from rinkside_envs.game import Game
from rinkside_proto.errors import UserError
from rinkside_rl.config.experiment import read_file, to_yaml
from rinkside_rl.config.settings import Settings
from rinkside_rl.config.validation import validate
from rinkside_rl.model.policy import Policy, check_fit
from rinkside_rl.storage.checkpoint import Checkpoint, read_checkpoint, write_checkpoint
from rinkside_rl.storage.locked_folder import CHECKPOINTS, LockedFolder
from rinkside_rl.storage.migration import migrate_settings
from rinkside_rl.storage.policy_file import read_policy, write_policy
from rinkside_rl.storage.tensor_file import PARTIAL, write_atomically

SETTINGS = "settings.yaml"
POLICY = "policy.safetensors"
BEST = "best.safetensors"
LOG = "train.log"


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
    return validate(Settings, migrate_settings(tree))


class RunFolder(LockedFolder):
    writer, marker = "run", SETTINGS

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        (path / CHECKPOINTS).mkdir(exist_ok=True)

    @classmethod
    def create(cls, path: Path, settings: Settings) -> Self:
        (folder := cls.new(path)).write_settings(settings)
        return folder

    def write_settings(self, settings: Settings) -> None:
        write_atomically(self.path / SETTINGS, to_yaml(settings).encode())

    def save(self, checkpoint: Checkpoint, keep: int) -> None:
        steps = checkpoint.policy.metadata.steps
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

        The best on another exam cannot be compared, so it is set aside, named by its steps,
        until that exam returns. One with no grade only stood in, and is replaced.
        """
        best, grade = self.best(), policy.metadata.grade
        rivals, old = [best] if best else [], best and best.metadata.grade
        if best and old and not (grade and grade.exam == old.exam):
            write_policy((self.path / BEST).with_stem(f"best-{best.metadata.steps:013d}"), best)
            rivals = [read_policy(file) for file in self.path.glob("best-*.safetensors")]
        for rival in rivals:
            theirs = rival.metadata.grade
            if grade and theirs and theirs.exam == grade.exam and theirs.score > grade.score:
                policy, grade = rival, theirs
        if policy is not best:
            write_policy(self.path / BEST, policy)

    def discard(self) -> None:
        """Empty the folder of a new run that failed before it learned anything."""
        ours = (SETTINGS, POLICY, LOG, "events.out.tfevents.*", f"{CHECKPOINTS}/step-*")
        for file in [file for pattern in ours for file in self.path.glob(pattern)]:
            file.unlink()

    def _checkpoints(self) -> list[Path]:
        return sorted((self.path / CHECKPOINTS).glob("step-*.safetensors"))
