"""Takes the coach's totals every few seconds, and turns them into charts and a diagnosis."""

from collections import Counter

from rinkside_envs.game import Game
from rinkside_rl import report
from rinkside_rl.batch import Result, Sums
from rinkside_rl.charts import Charts
from rinkside_rl.coach import Coach
from rinkside_rl.diagnosis import Diagnosis
from rinkside_rl.evaluation import Outcome
from rinkside_rl.report import Report, Scalars

DIAGNOSIS_SECONDS = 20.0
MAX_MESSAGES = 40  # lines in one report


class Reporter:
    def __init__(self, coach: Coach, game: Game, charts: Charts) -> None:
        self.seconds = 0.0  # of training, at the last report
        self.diagnosis = Diagnosis(game, coach.league.settings.rewards)
        self._coach, self._game, self._charts = coach, game, charts
        self._stage = coach.league.standing.stage
        self._diagnosed_at = 0.0
        self._warm = coach.steps, 0.0  # steps and seconds at the first report with an update
        self._results: Counter[Result] = Counter()
        self._return = 0.0

    @property
    def steps_per_second(self) -> float:
        """Trained on, since the first report, which includes warming up."""
        steps, seconds = self._warm
        return (self._coach.steps - steps) / max(self.seconds - seconds, 1e-9)

    def report(self, workers: int, last: bool) -> Report:
        coach, now = self._coach, self._coach.seconds
        sums, results = coach.sums, coach.results
        coach.sums, coach.results = Sums(), Counter()
        scalars = report.system_scalars(sums, now - self.seconds) | {"speed/workers": workers}
        scalars |= self._play_scalars(sums, results)
        if coach.started_at is not None:
            self._charts.scalars(scalars, coach.steps)
        if not self._warm[1] and sums["steps"] and not last:
            self._warm = coach.steps, now
        self.seconds = now
        for result, count in results.items():
            self._results[result._replace(opponent="")] += count
        self._return += sums["return"]
        self._diagnose(sums, results, last)
        troubles = (f"worker {worker}: {text}" for worker, text in coach.troubles.items() if text)
        return Report(coach.steps, now, scalars, tuple(troubles), self.take_messages())

    def take_messages(self) -> tuple[str, ...]:
        """A task that prints at every step would otherwise flood the terminal."""
        lines, self._coach.messages = self._coach.messages, []
        more = len(lines) - MAX_MESSAGES
        return (*lines[:MAX_MESSAGES], *[f"... and {more:,} more lines"] * (more > 0))

    def take_outcome(self) -> Outcome | None:
        """Of the training matches since the last call."""
        outcome = report.outcome_of(self._results, self._return)
        self._results, self._return = Counter(), 0.0
        return outcome

    def _play_scalars(self, sums: Sums, results: Counter[Result]) -> Scalars:
        coach, league = self._coach, self._coach.league
        scalars = report.match_scalars(sums, results, league.settings.rewards)
        if coach.habits:
            scalars |= report.action_scalars(coach.habits.shares(self._game))
        if results and self._game.info.seats > 1:
            scalars |= report.opponent_scalars(results)
            scalars["league/rating"] = league.rating()
        if coach.settings.curriculum:
            scalars["league/stage"] = league.standing.stage
        return scalars

    def _diagnose(self, sums: Sums, results: Counter[Result], last: bool) -> None:
        coach, habits = self._coach, self._coach.habits
        self.diagnosis.note(sums, results, habits)
        moved_on = self._stage != coach.league.standing.stage
        if habits and (last or moved_on or self.seconds - self._diagnosed_at >= DIAGNOSIS_SECONDS):
            self._diagnosed_at = self.seconds
            self._charts.text(
                "diagnosis/summary",
                [*self.diagnosis.shares(), *self.diagnosis.findings()],
                coach.steps,
            )
            if habits.places.size:
                self._charts.heat_map("diagnosis/where_it_stands", habits.places, coach.steps)
        if moved_on and not last:
            self._stage = coach.league.standing.stage
            self.diagnosis = Diagnosis(self._game, coach.league.settings.rewards)
