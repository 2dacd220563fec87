"""All that `train` checks and sets up before it starts Ray. Quick, so mistakes show at once."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rinkside_envs.game import Game
from rinkside_proto.errors import UserError
from rinkside_rl.checkpoint import Checkpoint
from rinkside_rl.experiment import change_settings, load_settings, parse_overrides
from rinkside_rl.folder import RunFolder, saved_settings, unused_path
from rinkside_rl.games import find_game, resolve
from rinkside_rl.policy import check_fit
from rinkside_rl.settings import Settings


@dataclass(frozen=True)
class Prepared:
    settings: Settings
    game: Game
    folder: RunFolder
    start: Checkpoint | None = None


def prepare(
    experiment: str | None, overrides: Sequence[str], *, out: str | None, resume: str | None
) -> contextlib.AbstractContextManager[Prepared]:
    if resume is None:
        return _new_run(load_settings(experiment, overrides), out)
    if experiment or out:
        raise UserError(
            "--resume takes its experiment and folder from the run; give only key=value"
        )
    return _resumed_run(Path(resume), overrides)


@contextlib.contextmanager
def _new_run(settings: Settings, out: str | None) -> Iterator[Prepared]:
    game = find_game(settings)
    settings = resolve(settings, game)
    path = Path(out).expanduser() if out else unused_path(game.info.name)
    with RunFolder.create(path, settings) as folder:
        yield Prepared(settings, game, folder)


@contextlib.contextmanager
def _resumed_run(path: Path, overrides: Sequence[str]) -> Iterator[Prepared]:
    settings = change_settings(saved_settings(path), parse_overrides(overrides))
    with RunFolder(path) as folder:
        start = folder.latest()
        folder.best()  # a damaged one is reported now, not after training
        game = find_game(settings)
        settings = resolve(settings, game)
        if start:
            check_fit(start.policy, game, path)
            if (trained := start.policy.about.hidden) != settings.model.hidden:
                raise UserError(
                    f"model.hidden cannot change on resume; this run's is {list(trained)}"
                )
        folder.write_settings(settings)
        yield Prepared(settings, game, folder, start)
