"""All that `sweep` checks and sets up before it starts Ray. Quick, so mistakes show at once."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rinkside_proto.errors import UserError
from rinkside_rl.config.experiment import load_settings
from rinkside_rl.config.settings import Settings
from rinkside_rl.config.validation import validate
from rinkside_rl.storage.location import kept_at
from rinkside_rl.storage.locked_folder import unused_path
from rinkside_rl.storage.migration import migrate_settings
from rinkside_rl.storage.paths import known_as
from rinkside_rl.sweeps.folder import SweepFolder, read_state
from rinkside_rl.sweeps.plan import Plan, read_plan
from rinkside_rl.sweeps.state import SweepState


@dataclass(frozen=True)
class Prepared:
    plan: Plan
    state: SweepState
    folder: SweepFolder
    name: str  # what --resume takes: the folder's path, or its place in S3


def prepare(
    experiment: str | None, overrides: Sequence[str], *, out: str | None, resume: str | None
) -> contextlib.AbstractContextManager[Prepared]:
    if resume is None:
        return _new_sweep(load_settings(experiment, overrides), out)
    if experiment or overrides or out:
        raise UserError("--resume takes everything from the sweep's folder; give nothing else")
    return _resumed_sweep(resume)


@contextlib.contextmanager
def _new_sweep(settings: Settings, out: str | None) -> Iterator[Prepared]:
    plan = read_plan(settings)
    state = SweepState(
        plan.base.model_copy(update={"sweep": settings.sweep}).model_dump(mode="json")
    )
    name = out or str(unused_path(f"sweep-{plan.game.info.name}"))
    with kept_at(name, resume=False) as path, SweepFolder.create(path, state) as folder:
        yield Prepared(plan, state, folder, known_as(name))


@contextlib.contextmanager
def _resumed_sweep(name: str) -> Iterator[Prepared]:
    with kept_at(name, resume=True) as path, SweepFolder.reopen(path) as folder:
        state = read_state(path)
        plan = read_plan(validate(Settings, migrate_settings(state.settings)))
        for trial in state.trials():
            trial.error = None  # its cause may have been mended since
        yield Prepared(plan, state, folder, known_as(name))
