"""One run: it drives the algorithm, and keeps the folder, the charts and the exams up to date."""

import logging
import threading
import time
from collections.abc import Callable

from rinkside_envs.game import Game
from rinkside_proto.errors import GameError, UserError
from rinkside_rl import report
from rinkside_rl.charts import Charts
from rinkside_rl.checkpoint import Checkpoint
from rinkside_rl.coach import Coach, first_checkpoint
from rinkside_rl.distributed.algorithm import StreamingPPO
from rinkside_rl.distributed.examiner import Examiner
from rinkside_rl.distributed.placement import Placement
from rinkside_rl.evaluation import Outcome
from rinkside_rl.exam import Exam, score
from rinkside_rl.folder import RunFolder
from rinkside_rl.policy import Grade, Policy
from rinkside_rl.report import Report
from rinkside_rl.reporter import Reporter
from rinkside_rl.settings import Settings, Stop

REPORT_SECONDS = 2.0
EXAM_SECONDS = 60.0
MAX_FAILED_EXAMS = 2  # in a row, before training matches choose the best policy instead
BY_TRAINING = "training"  # as the exam of a grade

log = logging.getLogger(__name__)


class Run:
    """Call `advance` until `finished`, then `close`. Ray must be running.

    Args:
        start: the checkpoint to carry on from, under today's settings.
        algorithm: an earlier run's, whose workers and games are kept if they fit.
        exam: one that several runs share, in place of this run's own.
        open_ended: the caller decides when it ends, whatever `stop` says.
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
        open_ended: bool = False,
    ) -> None:
        self.settings, self.game, self.folder = settings, game, folder
        in_force = settings.model_copy(update={"stop": Stop()}) if open_ended else settings
        self.coach = Coach(in_force, game, start or first_checkpoint(settings, game))
        self.exam = exam or Exam.of(settings, game)
        self._examiner = self.exam and Examiner(self.exam)
        spaces, hidden = self.coach.policy.about.spaces, settings.model.hidden
        if algorithm and algorithm.shape != (spaces, spaces.normalize, hidden, placement):
            algorithm.stop()
            algorithm = None
        self.algorithm = algorithm or StreamingPPO.launch(spaces, hidden, placement)
        self.algorithm.follow(self.coach)
        self.charts = Charts(folder.path, self.coach.steps)
        self.reporter = Reporter(self.coach, game, self.charts)
        self._saved_at = 0.0
        self._exam_at = EXAM_SECONDS
        self.exam_error: str | None = None  # of the latest exam
        self._failed_exams = 0
        self._first_updates = self.coach.updates
        self._saved = self.coach.policy
        self._saving = threading.Lock()

    @property
    def learned(self) -> bool:
        """Since this start or resume."""
        return self.coach.updates > self._first_updates

    @property
    def finished(self) -> bool:
        stop, coach = self.coach.settings.stop, self.coach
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
        """Nothing is written until something is learned, so settings that fail are not kept."""
        with self._saving:
            self._saved_at = self.coach.seconds
            if self.coach.policy is not self._saved:
                checkpoint = self.coach.checkpoint()
                self.folder.write_settings(self.settings)
                self.folder.save(checkpoint, self.settings.checkpoint.keep)
                self._saved = checkpoint.policy

    def examine(self) -> Outcome | None:
        """Give the latest policy its exam here and now. None if there is none, or it failed."""
        if self._examiner:
            self._examiner.close()
        if not self.exam:
            self._grade_by_training()
            return None
        try:
            graded, outcome = self.exam.sit(self.coach.policy)
        except (GameError, UserError) as error:
            self._note_failed_exam(error)
            return None
        self._keep_grade(graded, outcome)
        self.save()
        return outcome

    def close(self, keep_algorithm: bool = False) -> None:
        try:
            self.save()
        finally:
            if self._examiner:
                self._examiner.close()
            if not keep_algorithm:
                self.algorithm.stop()

    def _examine_meanwhile(self) -> None:
        try:
            if self._examiner and (done := self._examiner.collect()):
                self._keep_grade(done.policy, done.outcome)
                self._show_clip(done.clip, done.policy)
        except GameError as error:
            self._note_failed_exam(error)
            self.coach.messages.append(f"An exam failed: {error}")
        if self.coach.seconds >= self._exam_at and self.learned and not self.finished:
            self._exam_at = self.coach.seconds + EXAM_SECONDS
            if self._examiner:
                self._examiner.submit(self.coach.policy)
            else:
                self._grade_by_training()

    def _keep_grade(self, graded: Policy, outcome: Outcome) -> None:
        self.exam_error, self._failed_exams = None, 0
        self.charts.scalars(report.outcome_scalars("exam", outcome), graded.about.steps)
        self.folder.offer_best(graded)
        if self.coach.policy.about.stochastic != graded.about.stochastic:
            self.coach.policy = self.coach.policy.changed(stochastic=graded.about.stochastic)

    def _note_failed_exam(self, error: Exception) -> None:
        log.warning("an exam failed: %s", error)
        self.exam_error, self._failed_exams = str(error), self._failed_exams + 1
        grade = (best := self.folder.best()) and best.about.grade
        if not grade or grade.exam == BY_TRAINING or self._failed_exams >= MAX_FAILED_EXAMS:
            self._grade_by_training()

    def show_clip(self) -> None:
        """Film the latest policy here and now."""
        if self.exam:
            self._show_clip(self.exam.film(self.coach.policy), self.coach.policy)

    def _show_clip(self, clip: bytes | None, policy: Policy) -> None:
        if clip:
            self.charts.picture("clips/match", clip, policy.about.steps)

    def _grade_by_training(self) -> None:
        """With no exam, the matches since the last grade are all there is to go on."""
        best = self.folder.best()
        if outcome := self.reporter.take_outcome():
            grade = Grade(BY_TRAINING, score(outcome, self.game))
            self.folder.offer_best(self.coach.policy.changed(grade=grade))
        elif not (best and best.about.grade):  # no match has ended yet
            self.folder.offer_best(self.coach.policy)
