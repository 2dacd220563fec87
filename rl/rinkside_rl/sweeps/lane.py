"""Trains one leg after another, and keeps its workers and their games from each to the next."""

import contextlib
import logging
from collections.abc import Generator
from pathlib import Path

from rinkside_proto.errors import GameError, LinkError, UserError
from rinkside_rl.distributed.algorithm import StreamingPPO
from rinkside_rl.distributed.placement import place
from rinkside_rl.distributed.start import restore_home
from rinkside_rl.exam import Exam
from rinkside_rl.folder import LOG, RunFolder
from rinkside_rl.noise import noise_to
from rinkside_rl.run import Run
from rinkside_rl.settings import Settings
from rinkside_rl.sweeps.folder import STOPPING
from rinkside_rl.sweeps.ledger import Mark
from rinkside_rl.sweeps.schedule import Leg, News

log = logging.getLogger(__name__)


class Lane:
    """Call `begin`, then `advance` until the last news. `lanes` of these share the machines."""

    def __init__(self, exam: Exam, sweep_path: Path, lanes: int) -> None:
        restore_home()
        self._exam = exam
        self._sweep_path = sweep_path
        self._lanes = lanes
        self._algorithm: StreamingPPO | None = None
        self._leg: Generator[News] | None = None

    def begin(self, settings: Settings, leg: Leg) -> None:
        self._leg = self._train(settings, leg)

    def advance(self) -> News:
        assert self._leg
        try:
            return next(self._leg)
        except (UserError, GameError, LinkError, OSError) as error:
            return News(error=str(error) or type(error).__name__)

    def close(self) -> None:
        """Save a leg that is under way. The workers end with this process."""
        if self._leg:
            self._leg.close()

    def _train(self, settings: Settings, leg: Leg) -> Generator[News]:
        with RunFolder(self._sweep_path / leg.name) as folder, noise_to(folder.path / LOG):
            folder.write_settings(settings)
            with self._run(settings, folder) as run:
                yield from _advance(run, leg, self._sweep_path / STOPPING)
                run.save()
                mark = self._examine(run)
        yield News(mark.steps, mark=mark)  # only now, since the sweep may copy the folder

    @contextlib.contextmanager
    def _run(self, settings: Settings, folder: RunFolder) -> Generator[Run]:
        start, placement = folder.latest(), place(settings, self._lanes)
        algorithm, self._algorithm, exam = self._algorithm, None, self._exam
        # The leg says when to stop, in steps, however long this trial's settings make them take.
        run = Run(settings, exam.game, folder, placement, start, algorithm, exam, open_ended=True)
        self._algorithm = run.algorithm
        try:
            yield run
        except Exception as error:
            log.exception("the trial failed")
            if not isinstance(error, UserError):  # its games may be in any state
                self._algorithm = None
            raise
        finally:
            run.close(keep_algorithm=bool(self._algorithm))

    def _examine(self, run: Run) -> Mark:
        if not (outcome := run.examine()):
            raise GameError(f"its exam failed: {run.exam_error}")
        return Mark(run.coach.steps, self._exam.grade(outcome).score, **vars(outcome))


def _advance(run: Run, leg: Leg, stopping: Path) -> Generator[News]:
    def over() -> bool:
        steps = run.coach.steps
        return steps > 0 and (steps >= leg.steps or run.coach.seconds >= leg.seconds)

    while not over():
        before = run.seconds
        report = run.advance(lambda: over() or stopping.exists())
        if stopping.exists():
            run.save()
        yield News(report.steps, report.seconds - before, report.troubles, report.messages)
