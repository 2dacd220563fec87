"""One run: it drives the algorithm, and keeps the folder, the charts and the exams up to date."""

import logging
import time
from collections.abc import Callable

from rinkside_envs.game import Game
from rinkside_rl import report
from rinkside_rl.charts import Charts
from rinkside_rl.checkpoint import Checkpoint
from rinkside_rl.coach import Coach, first_checkpoint
from rinkside_rl.distributed.algorithm import StreamingPPO
from rinkside_rl.distributed.examiner import Examiner
from rinkside_rl.distributed.placement import Placement
from rinkside_rl.evaluation import Outcome
from rinkside_rl.exam import Exam, graded, score
from rinkside_rl.folder import RunFolder
from rinkside_rl.policy import Grade, Policy
from rinkside_rl.report import Report
from rinkside_rl.reporter import Reporter
from rinkside_rl.settings import Settings

REPORT_SECONDS = 2.0
EXAM_SECONDS = 60.0

log = logging.getLogger(__name__)


class Run:
    """Call `advance` until `finished`, then `close`. Ray must be running.

    Args:
        start: the checkpoint to carry on from, under today's settings.
        algorithm: an earlier run's, whose workers and games are kept if they fit.
        exam: one that several runs share, in place of this run's own.
    """

    def __init__(
        self,
        settings: Settings,
        game: Game,
        folder: RunFolder,
        placement: Placement,
        start: Checkpoint | None = None,
        algorithm: StreamingPPO | None = None,
        exam: Exam | None = None,
    ) -> None:
        self.settings, self.game, self.folder = settings, game, folder
        self.coach = Coach(settings, game, start or first_checkpoint(settings, game))
        self.exam = exam or Exam.of(settings, game)
        self._examiner = self.exam and Examiner(self.exam)
        self._shape = (game.spaces, settings.model.hidden, placement)
        if algorithm and algorithm.shape != self._shape:
            algorithm.stop()
            algorithm = None
        self.algorithm = algorithm or StreamingPPO.launch(*self._shape)
        self.algorithm.follow(self.coach)
        self.charts = Charts(folder.path, self.coach.steps)
        self.reporter = Reporter(self.coach, game, self.charts)
        self._saved_at = 0.0
        self._exam_at = EXAM_SECONDS
        self._saved_updates: int | None = None

    @property
    def finished(self) -> bool:
        stop, coach = self.settings.stop, self.coach
        return coach.steps >= (stop.steps or float("inf")) or coach.seconds >= (
            stop.seconds or float("inf")
        )

    @property
    def seconds(self) -> float:
        """Of training, at the last report."""
        return self.reporter.seconds

    @property
    def steps_per_second(self) -> float:
        return self.reporter.steps_per_second

    def advance(self, interrupted: Callable[[], bool] = lambda: False) -> Report:
        """Train for a few seconds, or until the run is finished or interrupted."""
        until = time.monotonic() + REPORT_SECONDS
        while not (self.finished or interrupted() or time.monotonic() >= until):
            self.algorithm.training_step()
            if self.coach.seconds - self._saved_at >= self.settings.checkpoint.seconds:
                self.save()
        latest = self.reporter.report(
            self.algorithm.healthy_workers, last=self.finished or interrupted()
        )
        self._examine_meanwhile()
        return latest

    def save(self) -> None:
        self._saved_at = self.coach.seconds
        if self._saved_updates != self.coach.updates:
            self._saved_updates = self.coach.updates
            self.folder.save(self.coach.checkpoint(), self.settings.checkpoint.keep)

    def examine(self) -> Outcome | None:
        """Give the latest policy its exam here and now."""
        if self._examiner:
            self._examiner.close()
        if not self.exam:
            self._grade_by_training()
            return None
        try:
            outcome = self.exam.sit(self.coach.policy)
        except TimeoutError as error:
            log.warning("the exam was given up (see exam.seconds): %s", error)
            return None
        self._keep_grade(self.exam, self.coach.policy, outcome)
        return outcome

    def close(self, keep_algorithm: bool = False) -> None:
        try:
            self.save()
        finally:
            self.charts.close()
            if self._examiner:
                self._examiner.close()
            if not keep_algorithm:
                self.algorithm.stop()

    def _examine_meanwhile(self) -> None:
        if self.exam and self._examiner and (done := self._examiner.collect()):
            self._keep_grade(self.exam, done.policy, done.outcome)
            self._show_clip(done.clip, done.policy)
        if self.coach.seconds >= self._exam_at and not self.finished:
            self._exam_at = self.coach.seconds + EXAM_SECONDS
            if self._examiner:
                self._examiner.submit(self.coach.policy)
            else:
                self._grade_by_training()

    def _keep_grade(self, exam: Exam, policy: Policy, outcome: Outcome) -> None:
        self.charts.scalars(report.outcome_scalars("exam", outcome), policy.about.steps)
        self.folder.offer_best(graded(policy, exam.grade(outcome)))

    def show_clip(self) -> None:
        """Film the latest policy here and now."""
        if self.exam:
            self._show_clip(self.exam.film(self.coach.policy), self.coach.policy)

    def _show_clip(self, clip: bytes | None, policy: Policy) -> None:
        if clip:
            self.charts.picture("clips/match", clip, policy.about.steps)

    def _grade_by_training(self) -> None:
        """With no exam, the matches since the last grade are all there is to go on."""
        if outcome := self.reporter.take_outcome():
            grade = Grade("training", score(outcome, self.game))
            self.folder.offer_best(graded(self.coach.policy, grade))
