"""Says in plain words what a reward is teaching, from the totals that a run reports."""

import copy
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from rinkside_envs.game import Game
from rinkside_rl.config.settings import SELF
from rinkside_rl.metrics.slider_effects import SliderEffects
from rinkside_rl.model.sliders import Slider
from rinkside_rl.rollout.league import PAST
from rinkside_rl.rollout.results import Result, Totals

PERIOD_MATCHES = 500  # are judged together; fewer would be too noisy to compare
OPENING_MATCHES = 50  # a simple trick may be learned within the first period, so these count too
RISE_DEVIATIONS = 1.0  # of the first period's returns: a smaller rise is no rise
BETTER_POINTS = 0.03  # a smaller gain in the share of points is no gain
DOING_WELL = 0.8  # with this share of points, nothing is wrong
UNUSED_SHARE = 0.001
BEATS_ITS_PAST = 0.6  # of the points; a bot that improves takes more at some time
LASTS_LONGER = 1.1  # times the first matches' length


@dataclass
class Period:
    totals: Totals = field(default_factory=Totals)
    fixed: Counter[float] = field(default_factory=Counter)  # points against all but itself
    past: Counter[float] = field(default_factory=Counter)

    def mean(self, name: str) -> float:
        return self.totals[name] / self.totals["matches"]

    def of_role(self, role: str) -> float:
        """Its mean return."""
        return self.totals[f"role/{role}/return"] / self.totals[f"role/{role}/matches"]


class Stall(NamedTuple):
    evidence: str
    aim: str  # what the bot should be getting better at


def _points(matches: Counter[float]) -> float:
    return sum(points * count for points, count in matches.items()) / max(matches.total(), 1)


class Diagnosis:
    """Covers one set of weights, opponents and options. A new stage needs a new one."""

    def __init__(
        self, game: Game, rewards: Mapping[str, float], sliders: Mapping[str, Slider] | None = None
    ) -> None:
        self._game, self._sliders = game, sliders or {}
        self._rewards = {k: w for k, w in rewards.items() if w and k not in game.unreported}
        self._whole = Totals()
        self._filling = Period()
        self._opening: Period | None = None
        self._first: Period | None = None
        self._latest: Period | None = None
        self._points: list[float] = []  # of each period
        self._lost = False  # whether any match was
        self._best_against_past = 0.0
        self._shares: dict[str, dict[str, float]] = {}

    def note(
        self, totals: Totals, results: Counter[Result], shares: dict[str, dict[str, float]]
    ) -> None:
        self._whole.add(totals)
        self._filling.totals.add(totals)
        for result, count in results.items():
            period = self._filling
            outcomes = period.past if result.opponent.startswith(PAST) else period.fixed
            if result.opponent != SELF:
                outcomes[result.points] += count
            self._lost |= result.outcome < 0
        if not self._opening and self._filling.totals["matches"] >= OPENING_MATCHES:
            self._opening = copy.deepcopy(self._filling)
        if self._filling.totals["matches"] >= PERIOD_MATCHES:
            self._first = self._first or self._filling
            self._latest, self._filling = self._filling, Period()
            self._points.append(_points(self._latest.fixed))
            self._best_against_past = max(self._best_against_past, _points(self._latest.past))
        self._shares = shares

    def reward_shares(self) -> dict[str, float]:
        """Each weighted term's size in recent matches, as a share of all their sizes."""
        totals = (self._latest or self._filling).totals
        sizes = {term: abs(w) * totals[f"size/{term}"] for term, w in self._rewards.items()}
        total = sum(sizes.values())
        return {term: size / total for term, size in sizes.items()} if total else {}

    def findings(self) -> list[str]:
        if not (self._opening and self._first and self._latest):
            return []
        findings = [
            f"The term {term} has a weight but never fired, so it teaches nothing."
            for term in self._rewards
            if not self._whole[f"size/{term}"] and term in self._earnable()
        ]
        findings += SliderEffects(self._sliders, self._latest.totals).findings()
        if _points(self._latest.fixed) < DOING_WELL:
            rise = [*self._empty_rise(self._first, self._latest)]
            findings += rise or self._empty_rise(self._opening, self._latest)
            halfway = self._points[max(len(self._points) // 2 - 1, 0)]
            if self._points[-1] < halfway + BETTER_POINTS:  # or it is dropping poor choices
                findings += self._unused_actions()
        return findings

    def shares(self) -> list[str]:
        shares = self.reward_shares()
        lines = [f"Share of the return: {_listed(shares)}."] if shares else []
        if roles := self._role_returns():
            lines.append(f"Return of each role: {', '.join(roles)}.")
        return lines + [f"Use of {branch}: {_listed(use)}." for branch, use in self._shares.items()]

    def slider_table(self) -> list[str]:
        effects = SliderEffects(self._sliders, (self._latest or self._filling).totals)
        return effects.table(self._game.info.has_rivals)

    def _earnable(self) -> set[str]:
        """The terms of the roles that are being trained."""
        roles = self._game.by_role.items()
        played = (own for role, own in roles if not role or self._whole[f"role/{role}/matches"])
        return {term for own in played for term in own.rewards}

    def _role_returns(self) -> list[str]:
        first, latest = self._opening, self._latest or self._filling
        return [
            f"{role} {latest.of_role(role):.3g}"
            + (f" (at first {first.of_role(role):.3g})" if first else "")
            for role in self._game.roles
            if all(each.totals[f"role/{role}/matches"] for each in (first or latest, latest))
        ]

    def _empty_rise(self, first: Period, latest: Period) -> Iterable[str]:
        before, now = first.mean("return"), latest.mean("return")
        spread = math.sqrt(max(first.mean("return_squared") - before**2, 0))
        if now - before <= RISE_DEVIATIONS * spread:
            return
        gains = {
            term: weight * (latest.mean(f"term/{term}") - first.mean(f"term/{term}"))
            for term, weight in self._rewards.items()
        }
        culprit = max(gains, key=gains.__getitem__)
        if stalled := self._stalled_results(first, latest, culprit):
            evidence, aim = stalled
            habit, remedy = (
                ("collect", "Lower that term's weight")
                if self._rewards[culprit] > 0
                else ("avoid", "Soften that penalty")
            )
            yield (
                f"The return rose from {before:.3g} to {now:.3g}, but results did not: {evidence}. "
                f"It has learned to {habit} {culprit}, which does not help with {aim}. {remedy}, "
                f"or pay more for {aim}."
            )

    def _stalled_results(self, first: Period, latest: Period, culprit: str) -> Stall | None:
        """What counts as a result depends on how this game's matches have been seen to end."""
        has_winners = self._whole["matches_with_winner"] > 0
        if self._lost and not has_winners:
            return self._stalled_survival(first, latest)
        if not has_winners and (not self._game.info.has_rivals or self._game.roles):
            return self._stalled_objective(first, latest, culprit)
        if not (first.fixed and latest.fixed):
            best = self._best_against_past
            evidence = f"the bot never took more than {best:.0%} of the points from its own past"
            return Stall(evidence, "winning") if best < BEATS_ITS_PAST else None
        before, now = _points(first.fixed), _points(latest.fixed)
        evidence = f"the bot took {before:.0%} of the points at first, and takes {now:.0%} now"
        evidence = evidence if has_winners else "every match has been a draw"
        return Stall(evidence, "winning") if now < before + BETTER_POINTS else None

    def _stalled_survival(self, first: Period, latest: Period) -> Stall | None:
        """Nobody can win, so lasting is what counts."""
        before, now = first.mean("match_steps"), latest.mean("match_steps")
        outcomes = [period.fixed + period.past for period in (first, latest)]
        if (
            now > LASTS_LONGER * before
            or _points(outcomes[1]) > _points(outcomes[0]) + BETTER_POINTS
        ):
            return None
        return Stall(
            f"the bot lasted {before:.0f} steps at first, and lasts {now:.0f} now", "surviving"
        )

    def _stalled_objective(self, first: Period, latest: Period, culprit: str) -> Stall | None:
        """There is nothing to win, so the game's own reward counts, or else the best paid term."""
        paid = [term for term, weight in self._rewards.items() if weight > 0]
        if self._game.objective in self._game.rewards:
            goal = self._game.objective
        else:
            paid.sort(key=lambda term: (-self._rewards[term], first.mean(f"paid/{term}")))
            goal = paid[0] if paid and latest.mean(f"paid/{paid[0]}") < DOING_WELL else None
        if goal is None or goal == culprit:
            return None
        before, now = first.mean(f"term/{goal}"), latest.mean(f"term/{goal}")
        if now > before + BETTER_POINTS * first.mean(f"size/{goal}"):
            return None
        return Stall(f"{goal} came to {before:.3g} a match at first, and {now:.3g} now", goal)

    def _unused_actions(self) -> Iterable[str]:
        for branch, use in self._shares.items():
            rare = UNUSED_SHARE * min(1, 10 / len(use))  # of many choices, each is rarer
            if unused := [choice for choice, share in use.items() if share < rare]:
                yield (
                    f"The bot has stopped using {branch} {', '.join(unused[:10])}"
                    f"{' and more' * (len(unused) > 10)}. If it should, look for a term that "
                    "punishes the attempt more than success pays, or raise ppo.entropy."
                )


def _listed(shares: Mapping[str, float], most: int = 12) -> str:
    ranked = sorted(shares.items(), key=lambda item: -item[1])
    return ", ".join(f"{name} {share:.1%}" for name, share in ranked[:most])
