"""Has Ray Tune run the legs that a sweep hands out."""

import contextlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from typing import Any

import ray
from ray import tune
from ray.tune.experiment import Trial
from ray.tune.schedulers import FIFOScheduler
from ray.tune.search import Searcher

from rinkside_rl.distributed.placement import on_this_node
from rinkside_rl.exam import Exam
from rinkside_rl.settings import Settings
from rinkside_rl.sweeps.schedule import Leg, News
from rinkside_rl.sweeps.steward import Steward
from rinkside_rl.sweeps.trainable import DIED, LegTrainable

TUNE = {
    "TUNE_DISABLE_AUTO_INIT": "1",
    "TUNE_DISABLE_SIGINT_HANDLER": "1",
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",  # the trials write their own charts
    "TUNE_GLOBAL_CHECKPOINT_S": str(10**9),  # the ledger is what a sweep resumes from
}


class _InterruptedError(Exception):
    """Makes Tune stop its trials, which save."""


def run_legs(steward: Steward, exam: Exam, lanes: int, interrupted: Callable[[], bool]) -> None:
    """Returns when no leg is left, or soon after an interruption."""
    os.environ.update(TUNE, TUNE_MAX_PENDING_TRIALS_PG=str(lanes))
    here = on_this_node()  # where the trials' folders are
    arguments = [ray.put(each) for each in (exam, steward.folder.path.resolve(), lanes)]
    legs = _Legs(steward, lanes)
    with (
        _unwrapped(),
        tempfile.TemporaryDirectory(prefix="rinkside-tune-") as scratch,
        open(sys.__stderr__.fileno(), "w", closefd=False) as log,  # type: ignore[union-attr]
        contextlib.redirect_stdout(log),
    ):
        tune.run(
            tune.with_parameters(LegTrainable, arguments=arguments),
            search_alg=legs,
            scheduler=_Turns(legs),
            callbacks=[_Watch(legs, interrupted)],
            num_samples=-1,
            resources_per_trial=tune.PlacementGroupFactory([here["resources"]]),
            reuse_actors=True,
            raise_on_failed_trial=False,
            storage_path=scratch,
            trial_dirname_creator=lambda trial: trial.trial_id,
            verbose=0,
        )


@contextlib.contextmanager
def _unwrapped() -> Iterator[None]:
    """Tune wraps what our own code raises while it handles a result, such as a full disk."""
    try:
        yield
    except _InterruptedError:
        pass
    except tune.TuneError as error:
        raise error.__context__ or error from None


class _Legs(Searcher):
    def __init__(self, steward: Steward, lanes: int) -> None:
        super().__init__()
        self._steward = steward
        self._lanes = lanes
        self._live: dict[str, Leg | None] = {}  # by Tune's trial; None once its leg is over
        self._next: tuple[Leg, Settings] | None = None

    def suggest(self, trial_id: str) -> dict[str, Any] | str | None:
        if len(self._live) >= self._lanes:
            return None
        self._next = self._next or self._steward.next_leg()
        if not self._next:
            return None if any(self._live.values()) else Searcher.FINISHED
        (leg, settings), self._next = self._next, None
        self._live[trial_id] = leg
        return {"settings": settings, "leg": leg}

    def hear(self, trial_id: str, news: News | None) -> None:
        if news and (leg := self._live.get(trial_id)):
            self._steward.record(leg, news)
            self._live[trial_id] = None if news.last else leg

    def can_release(self, trial_id: str) -> bool:
        """A finished leg idles until the next is due, as Tune would end an unused actor."""
        if self._live[trial_id]:
            return False
        self._next = self._next or self._steward.next_leg()
        return bool(self._next) or not any(self._live.values())

    def on_trial_complete(self, trial_id: str, result: Any = None, error: bool = False) -> None:
        if not error:
            del self._live[trial_id]

    def lose(self, trial: Trial) -> None:
        """A trial reports every failure as news, except the death of its own process."""
        self.hear(trial.trial_id, News(error=DIED))
        del self._live[trial.trial_id]


class _Turns(FIFOScheduler):
    def __init__(self, legs: _Legs) -> None:
        super().__init__()
        self._legs = legs

    def on_trial_result(self, tune_controller: Any, trial: Trial, result: dict[str, Any]) -> str:
        self._legs.hear(trial.trial_id, result["news"])
        return self.STOP if self._legs.can_release(trial.trial_id) else self.CONTINUE


class _Watch(tune.Callback):
    def __init__(self, legs: _Legs, interrupted: Callable[[], bool]) -> None:
        self._legs = legs
        self._interrupted = interrupted

    def on_step_begin(self, **_: Any) -> None:
        if self._interrupted():
            raise _InterruptedError

    def on_trial_error(self, trial: Trial, **_: Any) -> None:
        self._legs.lose(trial)
