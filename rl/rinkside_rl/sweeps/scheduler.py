"""Decides which trial trains next, and how far: in order, by ASHA, or as a population.

Tune's own schedulers judge each seed alone, and forget their rungs and scores when a sweep is
resumed. These rules read nothing but the state, and judge a candidate by its seeds' mean.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from rinkside_rl.sweeps.plan import Plan
from rinkside_rl.sweeps.search import mutate, propose
from rinkside_rl.sweeps.space import Values
from rinkside_rl.sweeps.state import Candidate, ExamResult, SweepState, Takeover, Trial

REPLACED = 1 / 4  # of a population, after each round


@dataclass(frozen=True)
class Job:
    """One round of one trial. It ends at a total of `steps`, or after `seconds` more."""

    name: str
    values: Values
    steps: float
    seconds: float = math.inf
    trial_steps: int | None = None  # of all its rounds together, once that is known


@dataclass(frozen=True)
class TrialReport:
    """From a job, every few seconds. The last holds a result or an error."""

    steps: int | None = None
    seconds: float = 0.0  # of training, since the last report
    troubles: tuple[str, ...] = ()
    messages: tuple[str, ...] = ()
    exam: ExamResult | None = None
    error: str | None = None

    @property
    def last(self) -> bool:
        return bool(self.exam or self.error)


class Schedule:
    """`copy(a, b)` must make trial b's folder carry on from trial a's checkpoint."""

    def __init__(self, plan: Plan, state: SweepState, copy: Callable[[str, str], None]) -> None:
        self.plan, self.state = plan, state
        self.running: dict[str, tuple[Candidate, Trial]] = {}
        self._copy = copy
        if not plan.base.stop.seconds:
            state.steps = plan.base.stop.steps

    @property
    def over(self) -> bool:
        if self.running or len(self.state.candidates) < self.plan.candidates or self._due():
            return False
        if self.plan.sweep.early_stopping:
            return not self._promising(math.ceil)
        return all(each.rounds == len(self.plan.shares) for each in self._alive())

    def next_job(self) -> Job | None:
        """None if there is nothing to start now."""
        if self.state.steps is None and self.running:
            return None  # the first job is still finding out how many steps fit the time
        while not (due := self._due()):
            if not self._grant():
                return None
        candidate, trial = due
        self.running[trial.name] = due
        share, stop = self.plan.shares[len(trial.marks)], self.plan.base.stop
        values = candidate.values | {"seed": trial.seed}
        if self.state.steps:
            return Job(trial.name, values, share * self.state.steps, trial_steps=self.state.steps)
        seconds = share * (stop.seconds or math.inf) - trial.seconds
        return Job(trial.name, values, share * (stop.steps or math.inf), seconds)

    def record(self, job: Job, report: TrialReport) -> tuple[Candidate, Trial]:
        candidate, trial = self.running.pop(job.name) if report.last else self.running[job.name]
        trial.steps = report.steps or trial.steps
        trial.seconds += report.seconds
        trial.error = report.error
        if report.exam:
            trial.marks.append(report.exam)
            if self.state.steps is None:
                fitting = round(report.exam.steps / self.plan.shares[0])
                self.state.steps = min(fitting, self.plan.base.stop.steps or fitting)
        return candidate, trial

    def status(self, candidate: Candidate, trial: Trial | None = None) -> str:
        """Of one trial, or of all the candidate's."""
        trials = [trial] if trial else candidate.trials
        if any(each.error for each in trials):
            return "failed"
        if any(each.name in self.running for each in trials):
            return "running"
        if all(len(each.marks) == len(self.plan.shares) for each in trials):
            return "finished"
        return "stopped" if candidate.failed or self.over else "waiting"

    def _due(self) -> tuple[Candidate, Trial] | None:
        for candidate in self._alive():
            for trial in candidate.trials:
                if len(trial.marks) < candidate.granted and trial.name not in self.running:
                    return candidate, trial
        return None

    def _grant(self) -> bool:
        """Make work: a new candidate, or another round for some. False if there is none to make."""
        if self.plan.sweep.search == "pbt":
            return self._add_candidate() or (not self.running and self._breed())
        if self.plan.sweep.early_stopping:
            # Rounding up only at the very end lets the best finish, however few there are.
            return (
                self._promote(math.floor)
                or self._add_candidate()
                or (not self.running and self._promote(math.ceil))
            )
        return self._add_candidate(len(self.plan.shares))

    def _add_candidate(self, rounds: int = 1) -> bool:
        plan, candidates = self.plan, self.state.candidates
        if len(candidates) >= plan.candidates:
            return False
        values = propose(plan, self.state)
        candidates.append(Candidate.of(len(candidates) + 1, values, plan.seeds(values)))
        candidates[-1].granted = rounds
        return True

    def _promote(self, rounding: Callable[[float], int]) -> bool:
        if candidate := self._promising(rounding):
            candidate.granted += 1
        return bool(candidate)

    def _promising(self, rounding: Callable[[float], int]) -> Candidate | None:
        """ASHA: a candidate goes on if it is among the best of all that finished its round."""
        for round in range(1, len(self.plan.shares)):
            rivals = self._standings(round)
            for candidate in rivals[: rounding(len(rivals) / self.plan.sweep.reduction)]:
                if candidate.granted == round:
                    return candidate
        return None

    def _breed(self) -> bool:
        """Between two rounds, the worst take the policies and the mutated values of the best."""
        round = min((each.rounds for each in self._alive()), default=len(self.plan.shares))
        if round == len(self.plan.shares):
            return False
        population = [each for each in self._standings(round) if each.granted == round]
        count = min(math.ceil(REPLACED * len(population)), len(population) // 2)
        random = Random(f"{self.plan.base.seed} round {round}")
        for loser in population[len(population) - count :]:
            self._take_over(loser, random.choice(population[:count]), random)
        for candidate in population:
            candidate.granted += 1
        return True

    def _take_over(self, loser: Candidate, donor: Candidate, random: Random) -> None:
        for own, theirs in zip(loser.trials, donor.trials, strict=True):
            self._copy(theirs.name, own.name)
            own.marks[-1], own.steps, own.seed = theirs.marks[-1], theirs.steps, theirs.seed
        loser.takeovers.append(Takeover(loser.rounds, donor.name, loser.values))
        loser.values = mutate(self.plan, donor.values, random)

    def _standings(self, round: int) -> list[Candidate]:
        finishers = [each for each in self._alive() if each.rounds >= round]
        return sorted(finishers, key=lambda each: -each.score(round))

    def _alive(self) -> list[Candidate]:
        return [each for each in self.state.candidates if not each.failed]
