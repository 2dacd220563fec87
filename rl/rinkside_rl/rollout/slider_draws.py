"""Draws the sliders' values for each training match, and counts what each one changes."""

from collections.abc import Mapping

import numpy as np

from rinkside_envs.env import Env
from rinkside_envs.game import Floats, Ints
from rinkside_rl.model.sliders import Slider
from rinkside_rl.rollout.match_totals import MatchTotals
from rinkside_rl.rollout.results import Totals

END_SHARE = 0.25  # of the matches lie exactly at each end, which designers use most
SIDES = {"low": (0.0, 0.25), "high": (0.75, 1.0)}  # the values that are compared


def draw_values(rng: np.random.Generator, *shape: int) -> Floats:
    reach = END_SHARE / (1 - 2 * END_SHARE)
    return rng.uniform(-reach, 1 + reach, shape).clip(0, 1).astype(np.float32)


def weights_for(
    values: Floats, sliders: Mapping[str, Slider], terms: list[str], base: Floats
) -> Floats:
    """[player, term] for values[player, slider]."""
    weights = np.tile(base, (len(values), 1))
    for own, slider in zip(values.T, sliders.values(), strict=True):
        for term, (low, high) in slider.weights.items():
            weights[:, terms.index(term)] = low + own * (high - low)
    return weights


class SliderDraws:
    """Keeps `values[row, slider]` and the environment's weights. Teammates share their values."""

    def __init__(self, env: Env, sliders: Mapping[str, Slider], rng: np.random.Generator) -> None:
        self._env, self._sliders, self._rng = env, sliders, rng
        self.values = np.zeros((env.size, len(sliders)), np.float32)
        self._due: list[Ints] = []

    def weigh(self, base: Floats) -> None:
        """Take these weights for the terms that no slider moves."""
        self._base = self._env.weights = base
        if self._sliders:
            terms = [*self._env.game.rewards]
            self._env.weights = weights_for(self.values, self._sliders, terms, base)

    def request(self, slots: Ints) -> None:
        """The old values hold until the new matches show, for the last rewards of the old ones."""
        if self._sliders:
            self._due.append(slots)

    def after_step(self) -> None:
        if self._due:
            env, info = self._env, self._env.game.info
            rows, self._due = env.rows_in(np.concatenate(self._due)), []
            shape = len(env.slots), len(info.team_seats), len(self._sliders)
            teams = env.players.slots[rows], info.team_of[env.players.seats[rows]]
            self.values[rows] = draw_values(self._rng, *shape)[teams]
            self.weigh(self._base)

    def totals(self, slots: Ints, counter: MatchTotals, results: Floats) -> Totals:
        """Of the matches that have ended in these slots, as slider/NAME/SIDE/FIGURE."""
        if not self._sliders:
            return Totals()
        terms, names = counter.mean(self._env.totals, slots), [*self._env.game.rewards]
        figures = np.column_stack([np.ones(len(slots)), results > 0, terms, terms**2])
        labels = ["matches", "wins", *(f"{kind}/{n}" for kind in ("term", "square") for n in names)]
        totals, values = Totals(), counter.mean(self.values, slots).round(4)
        for name, own in zip(self._sliders, values.T, strict=True):
            for side, (low, high) in SIDES.items():
                sums = figures[(low <= own) & (own <= high)].sum(0).tolist()
                totals.update(zip((f"slider/{name}/{side}/{n}" for n in labels), sums, strict=True))
        return totals
