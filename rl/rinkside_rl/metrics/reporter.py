"""Adds up what the loop sees, and every few seconds turns it into charts and a diagnosis."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from rinkside_envs.game import Game
from rinkside_rl.config.resolution import NOBODY
from rinkside_rl.config.settings import SELF
from rinkside_rl.metrics import scalars
from rinkside_rl.metrics.diagnosis import Diagnosis
from rinkside_rl.metrics.event_writer import EventWriter
from rinkside_rl.metrics.scalars import Scalars
from rinkside_rl.metrics.slider_effects import SliderEffects
from rinkside_rl.model.policy import Metadata
from rinkside_rl.rollout.action_statistics import ActionStatistics
from rinkside_rl.rollout.league import League
from rinkside_rl.rollout.messages import Fragment
from rinkside_rl.rollout.results import Outcome, Result, Totals

DIAGNOSIS_SECONDS = 20.0
MAX_MESSAGES = 40  # lines in one report


class Report(NamedTuple):
    steps: int  # since the run's start
    seconds: float  # of training, since this start or resume
    scalars: Scalars  # by chart; one with nothing to average over is left out
    troubles: tuple[str, ...]
    messages: tuple[str, ...]  # to show once: what a task printed, and failed exams


class Reporter:
    def __init__(self, game: Game, league: League, events: EventWriter, policy: Metadata) -> None:
        steps, self._sliders = policy.steps, policy.sliders
        self.seconds, self._steps = 0.0, steps  # of training, at the last report
        self.totals = Totals()  # since the last report, as are the next two
        self.results: Counter[Result] = Counter()
        self.messages: list[str] = []
        self.diagnosis = Diagnosis(game, league.conditions.rewards, self._sliders)
        self.events, self._game, self._league = events, game, league
        self._actions: ActionStatistics | None = None  # recent ones
        self._stage = league.state.stage
        self._diagnosed_at = 0.0
        self._warm = steps, 0.0  # steps and seconds at the first report with an update
        self._first_steps = steps
        self._ungraded: Counter[Result] = Counter()
        self._ungraded_return = 0.0

    @property
    def steps_per_second(self) -> float:
        """Trained on, since the first report, which includes warming up, unless that is all."""
        steps, seconds = self._warm if self._steps > self._warm[0] else (self._first_steps, 0.0)
        return (self._steps - steps) / max(self.seconds - seconds, 1e-9)

    def add(self, fragment: Fragment) -> None:
        self.totals.add(fragment.totals)
        self.results += fragment.results
        self.messages += fragment.output.splitlines()
        for actions in fragment.actions:
            self._actions = actions.after(self._actions) if self._actions else actions

    def report(
        self, steps: int, seconds: float, workers: int, troubles: Iterable[str], last: bool
    ) -> Report:
        totals, results, self.totals, self.results = self.totals, self.results, Totals(), Counter()
        shares = self._actions.shares(self._game) if self._actions else {}
        found = scalars.system_scalars(totals, seconds - self.seconds) | {"speed/workers": workers}
        found |= scalars.match_scalars(totals, results, self._league.conditions.rewards)
        found |= SliderEffects(self._sliders, totals).scalars(self._game.rewards)
        found |= scalars.role_scalars(totals, self._game.roles)
        found |= scalars.action_scalars(shares) | self._league_scalars(results)
        if seconds:
            self.events.scalars(found, steps)
        if not self._warm[1] and totals["steps"] and not last:
            self._warm = steps, seconds
        self.seconds, self._steps = seconds, steps
        for result, count in results.items():
            self._ungraded[result._replace(opponent="")] += count
        self._ungraded_return += totals["return"]
        self.diagnosis.note(totals, results, shares)
        self._show_diagnosis(last)
        return Report(steps, seconds, found, tuple(troubles), self.take_messages())

    def take_messages(self) -> tuple[str, ...]:
        """A task that prints at every step would otherwise flood the terminal."""
        lines, self.messages = self.messages, []
        more = len(lines) - MAX_MESSAGES
        return (*lines[:MAX_MESSAGES], *[f"... and {more:,} more lines"] * (more > 0))

    def take_outcome(self) -> Outcome | None:
        """Of the training matches since the last call."""
        outcome = Outcome.of(self._ungraded, self._ungraded_return)
        self._ungraded, self._ungraded_return = Counter(), 0.0
        return outcome

    def _league_scalars(self, results: Counter[Result]) -> Scalars:
        league, found = self._league, {}
        results = Counter({r: n for r, n in results.items() if r.opponent not in (SELF, NOBODY)})
        if results:
            found = scalars.opponent_scalars(results) | {"league/rating": league.rating()}
        if league.state.stage or league.conditions.until:
            found["league/stage"] = league.state.stage
        return found

    def _show_diagnosis(self, last: bool) -> None:
        moved_on = self._stage != self._league.state.stage
        due = last or moved_on or self.seconds - self._diagnosed_at >= DIAGNOSIS_SECONDS
        if self._actions and due:
            self._diagnosed_at, lines = self.seconds, self.diagnosis.shares()
            self.events.text("diagnosis/summary", lines + self.diagnosis.findings(), self._steps)
            if table := self.diagnosis.slider_table():
                self.events.text("diagnosis/sliders", table, self._steps)
            if self._actions.places.size:
                self.events.heat_map("diagnosis/where_it_stands", self._actions.places, self._steps)
        if moved_on and not last:
            self._stage = self._league.state.stage
            self.diagnosis = Diagnosis(self._game, self._league.conditions.rewards, self._sliders)
