"""When a run's policy is examined, and what becomes of the result."""

import logging
from concurrent.futures import Future

from rinkside_proto.errors import GameError, UserError
from rinkside_rl.evaluation.exam import Exam, ExamReport, score
from rinkside_rl.evaluation.summary import Evaluation
from rinkside_rl.metrics.scalars import outcome_scalars
from rinkside_rl.model.policy import Grade, Policy
from rinkside_rl.storage.run_folder import RunFolder
from rinkside_rl.train.loop import Loop

EXAM_SECONDS = 60.0
MAX_FAILED_EXAMS = 2  # in a row, before training matches choose the best policy instead
BY_TRAINING = "training"  # as the exam of a grade
CLIP = "clips/match"

log = logging.getLogger(__name__)


class ExamSchedule:
    """It keeps the folder's best policy, and tells the loop's policy how to act."""

    def __init__(self, exam: Exam | None, loop: Loop, folder: RunFolder) -> None:
        self.exam, self._loop, self._folder = exam, loop, folder
        self.error: str | None = None  # of the latest exam
        self._failures = 0
        self._due_at = EXAM_SECONDS
        self._pending: Future[ExamReport] | None = None

    def meanwhile(self, may_start: bool) -> None:
        """Take in an exam that has ended, and start the next if it is due."""
        loop = self._loop
        if self._pending and self._pending.done():
            done, self._pending = self._pending, None
            if error := done.exception():
                self._note_failure(getattr(error, "cause", error))  # Ray wraps it
                loop.reporter.messages.append(f"An exam failed: {self.error}")
            else:
                self._keep(*done.result())
        if may_start and loop.seconds >= self._due_at:
            self._due_at = loop.seconds + EXAM_SECONDS
            if not self.exam:
                self._grade_by_training()
            elif not self._pending:
                self._pending = loop.backend.start_exam(self.exam, loop.policy)

    def now(self) -> Evaluation | None:
        """Examine the latest policy in this process. None if there is no exam, or it failed."""
        self._loop.backend.cancel_exam()
        if not self.exam:
            self._grade_by_training()
            return None
        try:
            graded, outcome = self.exam.run(self._loop.policy)
        except (GameError, UserError) as error:
            self._note_failure(error)
            return None
        self._keep(graded, outcome, None)
        return outcome

    def film(self) -> None:
        if self.exam and (clip := self.exam.film(self._loop.policy)):
            self._loop.reporter.events.picture(CLIP, clip, self._loop.steps)

    def _keep(self, graded: Policy, outcome: Evaluation, clip: bytes | None) -> None:
        loop, metadata = self._loop, graded.metadata
        self.error, self._failures = None, 0
        loop.reporter.events.scalars(outcome_scalars("exam", outcome), metadata.steps)
        for role, own in outcome.roles.items():
            loop.reporter.events.scalars(outcome_scalars(f"exam/{role}", own), metadata.steps)
        if clip:
            loop.reporter.events.picture(CLIP, clip, metadata.steps)
        self._folder.offer_best(graded)
        if loop.policy.metadata.stochastic != metadata.stochastic:
            loop.policy = loop.policy.changed(stochastic=metadata.stochastic)

    def _note_failure(self, error: BaseException) -> None:
        log.warning("an exam failed: %s", error)
        self.error, self._failures = str(error), self._failures + 1
        grade = (best := self._folder.best()) and best.metadata.grade
        if not grade or grade.exam == BY_TRAINING or self._failures >= MAX_FAILED_EXAMS:
            self._grade_by_training()

    def _grade_by_training(self) -> None:
        """With no exam, the matches since the last grade are all there is to go on."""
        loop, best = self._loop, self._folder.best()
        if outcome := loop.reporter.take_outcome():
            grade = Grade(BY_TRAINING, score(outcome, loop.config.game))
            self._folder.offer_best(loop.policy.changed(grade=grade))
        elif not (best and best.metadata.grade):  # no match has ended yet
            self._folder.offer_best(loop.policy)
