"""All that `train` checks and sets up before it starts Ray. Quick, so mistakes show at once."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rinkside_envs.game import Game
from rinkside_proto.errors import UserError
from rinkside_rl.config.experiment import change_settings, load_settings, parse_overrides
from rinkside_rl.config.games import find_game
from rinkside_rl.config.resolution import resolve, trained_roles
from rinkside_rl.config.run_config import RunConfig, saved_opponents
from rinkside_rl.config.settings import Settings
from rinkside_rl.model.limits import Limits
from rinkside_rl.model.policy import check_fit
from rinkside_rl.storage.checkpoint import Checkpoint
from rinkside_rl.storage.demonstration_file import fitting_demonstrations
from rinkside_rl.storage.location import fetched, kept_at
from rinkside_rl.storage.locked_folder import unused_path
from rinkside_rl.storage.paths import known_as
from rinkside_rl.storage.policy_file import read_policy
from rinkside_rl.storage.run_folder import RunFolder, fitting_policy, policy_path, saved_settings
from rinkside_rl.train.first_policy import (
    check_design,
    check_frozen_roles,
    saved_roles,
    with_copied_roles,
)
from rinkside_rl.train.warm_run import warm_policy, warm_settings


@dataclass(frozen=True)
class Prepared:
    config: RunConfig
    folder: RunFolder
    name: str  # what --resume and eval take: the folder's path, or its place in S3
    start: Checkpoint | None = None
    resumed: bool = False  # perhaps with no checkpoint yet
    note: str = ""  # for the user

    @property
    def first_steps(self) -> int:
        return self.start.policy.metadata.steps if self.start else 0


def prepare(
    experiment: str | None,
    overrides: Sequence[str],
    *,
    out: str | None,
    resume: str | None,
    source: str | None = None,
) -> contextlib.AbstractContextManager[Prepared]:
    """`source` is the run or policy of --from."""
    if resume is not None:
        if experiment or out or source:
            raise UserError(
                "--resume takes its experiment, policy and folder from the run; give only key=value"
            )
        return _resumed_run(resume, overrides)
    if source is not None:
        return _warm_run(Path(fetched(source)), experiment, overrides, out)
    settings, game = _resolved(load_settings(experiment, overrides))
    check_frozen_roles(settings, None)
    return _new_run(settings, game, out)


@contextlib.contextmanager
def _warm_run(
    source: Path, experiment: str | None, overrides: Sequence[str], out: str | None
) -> Iterator[Prepared]:
    old = read_policy(policy_path(source))
    settings, game = _resolved(*warm_settings(source, old, experiment, overrides))
    check_frozen_roles(settings, old)
    policy, note = warm_policy(source, old, settings, game)
    with _new_run(settings, game, out) as prepared:
        # So that a run which is killed early does not resume from nothing.
        prepared.folder.save(start := Checkpoint(policy), settings.checkpoint.keep)
        yield replace(prepared, start=start, note=note)


@contextlib.contextmanager
def _new_run(settings: Settings, game: Game, out: str | None) -> Iterator[Prepared]:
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
        if start := folder.latest():
            settings = change_settings(with_copied_roles(saved, start.policy), changes)
        folder.best()  # a damaged one is reported now, not after training
        settings, game = _resolved(settings)
        check_frozen_roles(settings, start.policy if start else None)
        if start:
            check_fit(start.policy, game, path)
            check_design(start.policy, settings, game)
            if (trained := start.policy.metadata.hidden) != settings.model.hidden:
                raise UserError(
                    f"model.hidden cannot change on resume; this run's is {list(trained)}"
                )
            for key in ("critic", "memory"):
                if getattr(settings.model, key) != (own := getattr(saved.model, key)):
                    raise UserError(f"model.{key} cannot change on resume; this run's is {own}")
        yield Prepared(RunConfig(settings, game), folder, known_as(name), start, resumed=True)


def _resolved(settings: Settings, game: Game | None = None) -> tuple[Settings, Game]:
    if not (settings.stop.steps or settings.stop.seconds):
        raise UserError(
            "stop names no limit, so the run would never end; set stop.steps or stop.seconds"
        )
    game = game or find_game(settings)
    return resolve_with_opponents(settings, game), game


def resolve_with_opponents(settings: Settings, game: Game) -> Settings:
    """Resolve the settings, and refuse a saved opponent, role or recording that does not fit."""
    settings = resolve(settings, game)
    for path in saved_opponents(settings, game):
        fitting_policy(Path(path), game)
    saved_roles(settings, game)
    Limits.of(settings, game)
    for file in settings.imitate:
        fitting_demonstrations(Path(file), game, trained_roles(settings, game))
    return settings
