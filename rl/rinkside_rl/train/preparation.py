"""All that `train` checks and sets up before it starts Ray. Quick, so mistakes show at once."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rinkside_envs.game import Game
from rinkside_proto.errors import UserError
from rinkside_rl.config.experiment import change_settings, load_settings, parse_overrides
from rinkside_rl.config.games import find_game
from rinkside_rl.config.resolution import resolve
from rinkside_rl.config.run_config import RunConfig, saved_opponents
from rinkside_rl.config.settings import Settings
from rinkside_rl.model.policy import check_fit
from rinkside_rl.storage.checkpoint import Checkpoint
from rinkside_rl.storage.location import kept_at
from rinkside_rl.storage.locked_folder import unused_path
from rinkside_rl.storage.paths import known_as
from rinkside_rl.storage.run_folder import RunFolder, fitting_policy, saved_settings


@dataclass(frozen=True)
class Prepared:
    config: RunConfig
    folder: RunFolder
    name: str  # what --resume and eval take: the folder's path, or its place in S3
    start: Checkpoint | None = None
    resumed: bool = False  # perhaps with no checkpoint yet

    @property
    def first_steps(self) -> int:
        return self.start.policy.metadata.steps if self.start else 0


def prepare(
    experiment: str | None, overrides: Sequence[str], *, out: str | None, resume: str | None
) -> contextlib.AbstractContextManager[Prepared]:
    if resume is None:
        return _new_run(load_settings(experiment, overrides), out)
    if experiment or out:
        raise UserError(
            "--resume takes its experiment and folder from the run; give only key=value"
        )
    return _resumed_run(resume, overrides)


@contextlib.contextmanager
def _new_run(settings: Settings, out: str | None) -> Iterator[Prepared]:
    settings, game = _resolved(settings)
    config, name = RunConfig(settings, game), out or str(unused_path(game.info.name))
    with kept_at(name, resume=False) as path, RunFolder.create(path, settings) as folder:
        yield Prepared(config, folder, known_as(name))


@contextlib.contextmanager
def _resumed_run(name: str, overrides: Sequence[str]) -> Iterator[Prepared]:
    changes = parse_overrides(overrides)
    with contextlib.ExitStack() as stack:
        path = stack.enter_context(kept_at(name, resume=True))
        settings = change_settings(saved := saved_settings(path), changes)
        folder = stack.enter_context(RunFolder(path))
        start = folder.latest()
        folder.best()  # a damaged one is reported now, not after training
        settings, game = _resolved(settings)
        if start:
            check_fit(start.policy, game, path)
            if (trained := start.policy.metadata.hidden) != settings.model.hidden:
                raise UserError(
                    f"model.hidden cannot change on resume; this run's is {list(trained)}"
                )
            if settings.model.critic != saved.model.critic:
                raise UserError(
                    f"model.critic cannot change on resume; this run's is {saved.model.critic}"
                )
        yield Prepared(RunConfig(settings, game), folder, known_as(name), start, resumed=True)


def _resolved(settings: Settings) -> tuple[Settings, Game]:
    if not (settings.stop.steps or settings.stop.seconds):
        raise UserError(
            "stop names no limit, so the run would never end; set stop.steps or stop.seconds"
        )
    game = find_game(settings)
    return resolve_with_opponents(settings, game), game


def resolve_with_opponents(settings: Settings, game: Game) -> Settings:
    """Resolve the settings, and refuse a saved opponent that does not fit the game."""
    settings = resolve(settings, game)
    for path in saved_opponents(settings, game):
        fitting_policy(Path(path), game)
    return settings
