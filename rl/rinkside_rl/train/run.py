"""One run: it drives the loop until `stop`, and saves checkpoints on the way."""

import math
import threading
import time
from collections.abc import Callable

from rinkside_rl.config.resolution import only_imitates
from rinkside_rl.config.run_config import RunConfig
from rinkside_rl.evaluation.exam import Exam
from rinkside_rl.metrics.reporter import Report
from rinkside_rl.storage.checkpoint import Checkpoint
from rinkside_rl.storage.run_folder import RunFolder
from rinkside_rl.train.backend import Backend
from rinkside_rl.train.exam_schedule import ExamSchedule
from rinkside_rl.train.loop import Loop

REPORT_SECONDS = 2.0


class Run:
    """Call `advance` until `finished`, then `close`. Several runs may share one `exam`."""

    def __init__(
        self,
        config: RunConfig,
        backend: Backend,
        folder: RunFolder,
        start: Checkpoint | None = None,
        exam: Exam | None = None,
    ) -> None:
        self.config, self.folder = config, folder
        self.loop = loop = Loop(config, backend, folder.path, start)
        self.exams = ExamSchedule(
            exam or (config.exam and Exam(config.exam, config.game)), loop, folder
        )
        self._first_updates = loop.updates
        self._saved = None if loop.has_imitated else loop.policy
        self._saved_at, self._saving = 0.0, threading.Lock()

    @property
    def learned(self) -> bool:
        """Since this start or resume."""
        return self.loop.updates > self._first_updates or self.loop.has_imitated

    @property
    def finished(self) -> bool:
        stop, loop = self.config.stop, self.loop
        if only_imitates(self.config.settings):
            return True
        return loop.steps >= (stop.steps or math.inf) or loop.seconds >= (stop.seconds or math.inf)

    @property
    def silent_hosts(self) -> list[str]:
        """The running games that were asked, and never gave a step."""
        asked = self.loop.workers.troubles.keys() - self.loop.queue.delivered.keys()
        return [
            host for worker, host in enumerate(self.config.resources.hosts, 1) if worker in asked
        ]

    def advance(self, interrupted: Callable[[], bool] = lambda: False) -> Report:
        """Train for a few seconds, or until the run is finished or interrupted."""
        until = time.monotonic() + REPORT_SECONDS
        while not (self.finished or interrupted() or time.monotonic() >= until):
            self.loop.step()
            if self.loop.seconds - self._saved_at >= self.config.settings.checkpoint.seconds:
                self.save()
        self.exams.meanwhile(may_start=self.learned and not self.finished)
        return self.loop.report(last=self.finished or interrupted())

    def save(self) -> None:
        """Nothing is written until something is learned, so settings that fail are not kept."""
        with self._saving:
            self._saved_at = self.loop.seconds
            if self.loop.policy is not self._saved:
                checkpoint = self.loop.checkpoint()
                self.folder.write_settings(self.config.settings)
                self.folder.save(checkpoint, self.config.settings.checkpoint.keep)
                self._saved = checkpoint.policy

    def close(self) -> None:
        self.save()
        self.loop.backend.cancel_exam()
