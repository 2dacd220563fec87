"""Trains one job after another, and keeps its workers and their games from each to the next."""

import contextlib
import dataclasses
import logging
from collections.abc import Generator
from pathlib import Path

from rinkside_proto.errors import GameError, LinkError, UserError
from rinkside_rl.config.run_config import RunConfig
from rinkside_rl.config.settings import Settings, Stop
from rinkside_rl.distributed.placement import place
from rinkside_rl.distributed.ray_session import restore_home
from rinkside_rl.distributed.rllib_backend import RLlibBackend
from rinkside_rl.evaluation.exam import Exam
from rinkside_rl.rollout.results import Outcome
from rinkside_rl.storage.run_folder import LOG, RunFolder
from rinkside_rl.sweeps.folder import STOPPING
from rinkside_rl.sweeps.scheduler import Job, TrialReport
from rinkside_rl.sweeps.state import ExamResult
from rinkside_rl.train.log_redirect import redirect_logs
from rinkside_rl.train.run import Run

log = logging.getLogger(__name__)


class TrialSlot:
    """Call `begin`, then `advance` until the last report. `slots` of these share the machines."""

    def __init__(self, exam: Exam, sweep_path: Path, slots: int) -> None:
        restore_home()
        self._exam = exam
        self._sweep_path = sweep_path
        self._slots = slots
        self._algorithm: RLlibBackend | None = None
        self._job: Generator[TrialReport] | None = None

    def begin(self, settings: Settings, job: Job) -> None:
        self._job = self._train(settings, job)

    def advance(self) -> TrialReport:
        assert self._job
        try:
            return next(self._job)
        except (UserError, GameError, LinkError, OSError) as error:
            return TrialReport(error=str(error) or type(error).__name__)

    def close(self) -> None:
        """Save a job that is under way. The workers end with this process."""
        if self._job:
            self._job.close()

    def _train(self, settings: Settings, job: Job) -> Generator[TrialReport]:
        with RunFolder(self._sweep_path / job.name) as folder, redirect_logs(folder.path / LOG):
            folder.write_settings(settings)
            with self._run(settings, job, folder) as run:
                yield from _advance(run, job, self._sweep_path / STOPPING)
                run.save()
                if not (outcome := run.exams.now()):
                    raise GameError(f"its exam failed: {run.exams.error}")
        figures = {each.name: getattr(outcome, each.name) for each in dataclasses.fields(Outcome)}
        result = ExamResult(**figures, steps=run.loop.steps, score=self._exam.grade(outcome).score)
        yield TrialReport(
            result.steps, exam=result
        )  # only now, since the sweep may copy the folder

    @contextlib.contextmanager
    def _run(self, settings: Settings, job: Job, folder: RunFolder) -> Generator[Run]:
        # The job says when to stop, in steps, however long this trial's settings make them take.
        budget = Stop(steps=job.trial_steps) if job.trial_steps else settings.stop
        config = RunConfig(settings, self._exam.game, budget)
        placement = place(config.resources, self._slots)
        if self._algorithm and self._algorithm.placement != placement:
            self._stop_workers()
        self._algorithm = self._algorithm or RLlibBackend.launch(placement, config.resources)
        try:
            with contextlib.closing(
                Run(config, self._algorithm, folder, folder.latest(), self._exam)
            ) as run:
                yield run
        except Exception as error:
            log.exception("the trial failed")
            if not isinstance(error, UserError):  # its games may be in any state
                self._stop_workers()
            raise

    def _stop_workers(self) -> None:
        if self._algorithm:
            self._algorithm.stop()
        self._algorithm = None


def _advance(run: Run, job: Job, stopping: Path) -> Generator[TrialReport]:
    loop = run.loop

    def over() -> bool:
        is_due = loop.steps >= job.steps or loop.seconds >= job.seconds
        return run.finished or (loop.steps > 0 and is_due)

    while not over():
        before = loop.reporter.seconds
        report = run.advance(lambda: over() or stopping.exists())
        if stopping.exists():
            run.save()
        if loop.seconds >= job.seconds and not loop.queue.delivered and report.troubles:
            raise GameError(f"no step came in its time: {report.troubles[0]}")
        yield TrialReport(report.steps, report.seconds - before, report.troubles, report.messages)
