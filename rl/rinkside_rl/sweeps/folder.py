"""The sweep's folder: its ledger, its best settings, and a run folder for each trial."""

import json
import shutil
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter

from rinkside_proto.errors import UserError
from rinkside_rl.experiment import to_yaml
from rinkside_rl.folder import CHECKPOINTS, RunFolder, lock, refuse_if_used, saved_settings
from rinkside_rl.settings import Settings
from rinkside_rl.sweeps.ledger import FORMAT, Ledger
from rinkside_rl.tensorfile import write_atomically

LEDGER = "sweep.json"
BEST_SETTINGS = "best.yaml"
LOG = "sweep.log"
STOPPING = ".stopping"  # tells the trials to save at once, which a message through Tune cannot

_LEDGER = TypeAdapter(Ledger)


def read_ledger(path: Path) -> Ledger:
    try:
        tree = json.loads((path / LEDGER).read_bytes())
        if tree["format"] != FORMAT:
            raise UserError(
                f"{path / LEDGER} has format {tree['format']!r}, and this Rinkside reads format "
                f"{FORMAT}; upgrade it"
            )
        return _LEDGER.validate_python(tree)
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path / LEDGER} is damaged; the trials' folders are unharmed") from error


class SweepFolder:
    """A folder that one sweep at a time writes to."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = lock(path, "sweep")
        (path / STOPPING).unlink(missing_ok=True)

    @classmethod
    def create(cls, path: Path, ledger: Ledger) -> Self:
        refuse_if_used(path, LEDGER, "sweep")
        folder = cls(path)
        refuse_if_used(path, LEDGER, "sweep")  # by a sweep that came and went just now
        folder.save(ledger)
        return folder

    @classmethod
    def reopen(cls, path: Path) -> Self:
        if not (path / LEDGER).is_file():
            raise UserError(f"{path} is not a sweep's folder: it holds no {LEDGER}")
        return cls(path)

    def save(self, ledger: Ledger) -> None:
        write_atomically(self.path / LEDGER, _LEDGER.dump_json(ledger, indent=1))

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
        for name in (LEDGER, LOG):
            (self.path / name).unlink(missing_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()
