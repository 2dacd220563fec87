"""The sweep's folder: its state, its best settings, and a run folder for each trial."""

import json
import shutil
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter

from rinkside_proto.errors import UserError
from rinkside_rl.config.experiment import to_yaml
from rinkside_rl.config.settings import Settings
from rinkside_rl.storage.locked_folder import CHECKPOINTS, LockedFolder
from rinkside_rl.storage.run_folder import RunFolder, saved_settings
from rinkside_rl.storage.tensor_file import write_atomically
from rinkside_rl.sweeps.state import FORMAT, SweepState

STATE = "sweep.json"
BEST_SETTINGS = "best.yaml"
LOG = "sweep.log"
STOPPING = ".stopping"  # tells the trials to save at once, which a message through Tune cannot

_STATE = TypeAdapter(SweepState)


def read_state(path: Path) -> SweepState:
    try:
        tree = json.loads((path / STATE).read_bytes())
        if tree["format"] != FORMAT:
            raise UserError(
                f"{path / STATE} has format {tree['format']!r}, and this Rinkside reads format "
                f"{FORMAT}; upgrade it"
            )
        return _STATE.validate_python(tree)
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path / STATE} is damaged; the trials' folders are unharmed") from error


class SweepFolder(LockedFolder):
    writer, marker = "sweep", STATE

    @classmethod
    def create(cls, path: Path, state: SweepState) -> Self:
        (folder := cls.new(path)).save(state)
        return folder

    @classmethod
    def reopen(cls, path: Path) -> Self:
        if not (path / STATE).is_file():
            raise UserError(f"{path} is not a sweep's folder: it holds no {STATE}")
        folder = cls(path)
        (path / STOPPING).unlink(missing_ok=True)
        return folder

    def save(self, state: SweepState) -> None:
        write_atomically(self.path / STATE, _STATE.dump_json(state, indent=1))

    def save_best(self, settings: Settings) -> None:
        write_atomically(self.path / BEST_SETTINGS, to_yaml(settings).encode())

    def copy_trial(self, donor: str, heir: str) -> None:
        """The heir keeps its charts, and carries on from the donor's checkpoint."""
        with RunFolder(self.path / donor) as source, RunFolder(self.path / heir) as target:
            if not (checkpoint := source.latest()):
                raise UserError(f"{source.path} has lost its checkpoints")
            shutil.rmtree(target.path / CHECKPOINTS)  # they may be a few steps ahead of this one
            (target.path / CHECKPOINTS).mkdir()
            target.write_settings(saved_settings(source.path))
            target.save(checkpoint, keep=1)

    def discard(self) -> None:
        """Empty the folder of a sweep that failed before its first trial."""
        for name in (STATE, LOG):
            (self.path / name).unlink(missing_ok=True)
