"""Has Ray Tune run the jobs that a sweep hands out."""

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

from rinkside_rl.config.settings import Settings
from rinkside_rl.distributed.placement import on_this_node
from rinkside_rl.evaluation.exam import Exam
from rinkside_rl.sweeps.scheduler import Job, TrialReport
from rinkside_rl.sweeps.trainable import DIED, JobTrainable
from rinkside_rl.sweeps.trial_manager import TrialManager

TUNE = {
    "TUNE_DISABLE_AUTO_INIT": "1",
    "TUNE_DISABLE_SIGINT_HANDLER": "1",
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",  # the trials write their own charts
    "TUNE_GLOBAL_CHECKPOINT_S": str(10**9),  # the state is what a sweep resumes from
}


class _InterruptedError(Exception):
    """Makes Tune stop its trials, which save."""


def run_jobs(
    manager: TrialManager, exam: Exam, slots: int, interrupted: Callable[[], bool]
) -> None:
    """Returns when no job is left, or soon after an interruption."""
    os.environ.update(TUNE, TUNE_MAX_PENDING_TRIALS_PG=str(slots))
    here = on_this_node()  # where the trials' folders are
    arguments = [ray.put(each) for each in (exam, manager.folder.path.resolve(), slots)]
    jobs = _Jobs(manager, slots)
    with (
        _unwrapped(),
        tempfile.TemporaryDirectory(prefix="rinkside-tune-") as scratch,
        open(sys.__stderr__.fileno(), "w", closefd=False) as log,  # type: ignore[union-attr]
        contextlib.redirect_stdout(log),
    ):
        tune.run(
            tune.with_parameters(JobTrainable, arguments=arguments),
            search_alg=jobs,
            scheduler=_Scheduler(jobs),
            callbacks=[_Callback(jobs, interrupted)],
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


class _Jobs(Searcher):
    def __init__(self, manager: TrialManager, slots: int) -> None:
        super().__init__()
        self._manager = manager
        self._slots = slots
        self._live: dict[str, Job | None] = {}  # by Tune's trial; None once its job is over
        self._next: tuple[Job, Settings] | None = None

    def suggest(self, trial_id: str) -> dict[str, Any] | str | None:
        if len(self._live) >= self._slots:
            return None
        self._next = self._next or self._manager.next_job()
        if not self._next:
            return None if any(self._live.values()) else Searcher.FINISHED
        (job, settings), self._next = self._next, None
        self._live[trial_id] = job
        return {"settings": settings, "job": job}

    def record(self, trial_id: str, report: TrialReport | None) -> None:
        if report and (job := self._live.get(trial_id)):
            self._manager.record(job, report)
            self._live[trial_id] = None if report.last else job

    def can_release(self, trial_id: str) -> bool:
        """A finished job idles until the next is due, as Tune would end an unused actor."""
        if self._live[trial_id]:
            return False
        self._next = self._next or self._manager.next_job()
        return bool(self._next) or not any(self._live.values())

    def on_trial_complete(self, trial_id: str, result: Any = None, error: bool = False) -> None:
        if not error:
            del self._live[trial_id]

    def lose(self, trial: Trial) -> None:
        """A trial reports every failure in its results, except the death of its own process."""
        self.record(trial.trial_id, TrialReport(error=DIED))
        del self._live[trial.trial_id]


class _Scheduler(FIFOScheduler):
    def __init__(self, jobs: _Jobs) -> None:
        super().__init__()
        self._jobs = jobs

    def on_trial_result(self, tune_controller: Any, trial: Trial, result: dict[str, Any]) -> str:
        self._jobs.record(trial.trial_id, result["report"])
        return self.STOP if self._jobs.can_release(trial.trial_id) else self.CONTINUE


class _Callback(tune.Callback):
    def __init__(self, jobs: _Jobs, interrupted: Callable[[], bool]) -> None:
        self._jobs = jobs
        self._interrupted = interrupted

    def on_step_begin(self, **_: Any) -> None:
        if self._interrupted():
            raise _InterruptedError

    def on_trial_error(self, trial: Trial, **_: Any) -> None:
        self._jobs.lose(trial)
