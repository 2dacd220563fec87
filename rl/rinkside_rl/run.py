"""One run: it drives the algorithm, and keeps the folder, the charts and the exams up to date."""

import logging
import time
from collections import Counter
from collections.abc import Callable

from torch.utils.tensorboard import SummaryWriter

from rinkside_envs.game import Game
from rinkside_rl import report
from rinkside_rl.batch import Result, Sums
from rinkside_rl.checkpoint import Checkpoint
from rinkside_rl.coach import Coach, first_checkpoint
from rinkside_rl.distributed.algorithm import LearnerLostError, StreamingPPO
from rinkside_rl.distributed.examiner import Examiner
from rinkside_rl.distributed.placement import Placement
from rinkside_rl.evaluation import Outcome
from rinkside_rl.exam import Exam, graded, score
from rinkside_rl.folder import RunFolder
from rinkside_rl.policy import Grade, Policy
from rinkside_rl.report import Report
from rinkside_rl.settings import Settings

REPORT_SECONDS = 2.0
EXAM_SECONDS = 30.0

log = logging.getLogger(__name__)


class Run:
    """Call `advance` until `finished`, then `close`. Ray must be running.

    Args:
        start: the checkpoint to carry on from, under today's settings.
        algorithm: an earlier run's, whose workers and games are kept if they fit.
    """

    def __init__(
        self,
        settings: Settings,
        game: Game,
        folder: RunFolder,
        placement: Placement,
        start: Checkpoint | None = None,
        algorithm: StreamingPPO | None = None,
    ) -> None:
        self.settings, self.game, self.folder = settings, game, folder
        self.coach = Coach(settings, game, start or first_checkpoint(settings, game))
        self.exam = Exam.of(settings, game)
        self._examiner = self.exam and Examiner(self.exam)
        self._shape = (game.spaces, settings.model.hidden, placement)
        if algorithm and algorithm.shape != self._shape:
            algorithm.stop()
            algorithm = None
        self.algorithm = algorithm or StreamingPPO.launch(*self._shape)
        self.learner = self.algorithm.follow(self.coach)
        # Whatever was charted after this checkpoint has been lost, so TensorBoard drops it.
        self.charts = SummaryWriter(str(folder.path), purge_step=self.coach.steps + 1)
        self.seconds = 0.0  # of training, at the last report
        self._saved_at = self._examined_at = 0.0
        self._saved_updates: int | None = None
        self._first_steps = self.coach.steps
        self._first_report: tuple[int, float] | None = None
        self._ungraded: Counter[Result] = Counter()
        self._ungraded_return = 0.0

    @property
    def finished(self) -> bool:
        stop, coach = self.settings.stop, self.coach
        return coach.steps >= (stop.steps or float("inf")) or coach.seconds >= (
            stop.seconds or float("inf")
        )

    @property
    def steps_per_second(self) -> float:
        """Trained on, since the first report, which includes warming up."""
        steps, seconds = self._first_report or (self._first_steps, 0.0)
        return (self.coach.steps - steps) / max(self.seconds - seconds, 1e-9)

    def advance(self, interrupted: Callable[[], bool] = lambda: False) -> Report:
        """Train for a few seconds, or until the run is finished or interrupted."""
        until = time.monotonic() + REPORT_SECONDS
        while not (self.finished or interrupted() or time.monotonic() >= until):
            try:
                self.algorithm.training_step()
            except LearnerLostError as error:
                self._replace_learner(error)
            if self.coach.seconds - self._saved_at >= self.settings.checkpoint.seconds:
                self.save()
        latest = self._report()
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

    def _replace_learner(self, error: LearnerLostError) -> None:
        """The coach holds the state after the last update, so nothing is lost with the learner."""
        log.warning("the learner was lost, and is started again: %s", error)
        self.save()
        self.algorithm.stop()
        self.algorithm = StreamingPPO.launch(*self._shape)
        self.learner = self.algorithm.follow(self.coach)

    def _report(self) -> Report:
        coach, now = self.coach, self.coach.seconds
        sums, results, rewards = coach.sums, coach.results, coach.league.settings.rewards
        coach.sums, coach.results = Sums(), Counter()
        scalars = report.system_scalars(sums, now - self.seconds)
        scalars |= report.match_scalars(sums, results, rewards)
        scalars["speed/workers"] = self.algorithm.healthy_workers
        if results and self.game.info.seats > 1:
            scalars |= report.opponent_scalars(results)
            scalars["league/rating"] = coach.league.rating()
        if self.settings.curriculum:
            scalars["league/stage"] = coach.league.standing.stage
        if coach.started_at:
            self._chart(scalars, coach.steps)
        if not self._first_report and sums["steps"] and not self.finished:
            self._first_report = coach.steps, now
        self.seconds = now
        self._ungraded += results if not self.exam else Counter()
        self._ungraded_return += report.total_return(sums, rewards)
        troubles = tuple(
            f"worker {w}: {trouble}" for w, trouble in coach.troubles.items() if trouble
        )
        return Report(coach.steps, now, scalars, troubles)

    def _chart(self, scalars: report.Scalars, steps: int) -> None:
        for tag, value in scalars.items():
            self.charts.add_scalar(tag, value, steps)
        self.charts.flush()

    def _examine_meanwhile(self) -> None:
        if self.exam and self._examiner and (done := self._examiner.collect()):
            self._keep_grade(self.exam, *done)
        if self.coach.seconds - self._examined_at >= EXAM_SECONDS and not self.finished:
            self._examined_at = self.coach.seconds
            if self._examiner:
                self._examiner.submit(self.coach.policy)
            else:
                self._grade_by_training()

    def _keep_grade(self, exam: Exam, policy: Policy, outcome: Outcome) -> None:
        self._chart(report.outcome_scalars("exam", outcome), policy.about.steps)
        self.folder.offer_best(graded(policy, exam.grade(outcome)))

    def _grade_by_training(self) -> None:
        """With no exam, the matches since the last grade are all there is to go on."""
        if outcome := report.outcome_of(self._ungraded, self._ungraded_return):
            grade = Grade("training", score(outcome, self.game))
            self.folder.offer_best(graded(self.coach.policy, grade))
            self._ungraded, self._ungraded_return = Counter(), 0.0
